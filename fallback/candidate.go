package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// appendCandidates appends the candidates of a block that are no farther than bound.
func appendCandidates[T broadside.Float, V broadside.Vec[T]](
	found []abi.Candidate, q *query.Params[T, V], ref block.Ref, b *block.Block[T, V], bound uint64,
) []abi.Candidate {
	var dist [lanes]T
	for pass := passingWithin(q, b, bound, &dist); pass != 0; pass &= pass - 1 {
		lane := bits.TrailingZeros(pass) % lanes
		c := abi.Candidate{Dist: query.Bits(dist[lane]), Tag: uint64(b.Refs[lane])}
		if c.Dist > bound || b.Cats[lane]&q.Mask == 0 || ref.IsLeaf() && int32(c.Tag) == q.Skip {
			continue
		}
		if ref.IsLeaf() {
			c.Tag = abi.ItemTag(b.Refs[lane], ref.Addr(lane))
		}
		found = append(found, c)
	}
	return found
}

// passingWithin is passing, but may leave out boxes that are farther than bound. An endless sphere would
// pass every lane, and the caller's branch on each one's distance would often be mispredicted.
func passingWithin[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *block.Block[T, V], bound uint64, dist *[lanes]T) uint {
	var r boxes[T]
	view(&r, b)
	if q.Shape == query.Sphere {
		return sphere(&q.A, query.FromBits[T](min(query.Bits(q.Reach()), bound)), &r, dist)
	}
	return evaluate(q, &r, dist)
}
