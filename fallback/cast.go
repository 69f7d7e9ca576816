package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// Cast lists the items on a ray or sweep.
func Cast[T broadside.Float, V broadside.Vec[T]](s *abi.Cast, blocks []block.Block[T, V], q *query.Params[T, V]) {
	for canCast(s) {
		castInto(s, abi.CastStride, blocks, q)
	}
}

func canCast(s *abi.Cast) bool {
	return s.Head < s.Tail && s.Tail < s.Limit && s.N+s.Tail-s.Head < s.Width
}

// castInto opens the first block of the queue, and returns where it put the lanes that pass.
func castInto[T broadside.Float, V broadside.Vec[T]](s *abi.Cast, stride int, blocks []block.Block[T, V], q *query.Params[T, V]) (from, to int) {
	ref := block.Ref(s.Entries[s.Head])
	s.Head++
	b := &blocks[ref.Index()]
	end := &s.Tail
	if ref.IsLeaf() {
		end = &s.N
	}
	from = *end
	var dist [lanes]T
	for pass := passing(q, b, &dist) & sharing(&b.Cats, q.Mask); pass != 0; pass &= pass - 1 {
		lane := bits.TrailingZeros(pass) % lanes
		s.Entries[*end] = b.Refs[lane]
		if ref.IsLeaf() {
			s.Entries[*end] = uint32(ref.Slot(lane))
		}
		s.Entries[stride+*end] = top(dist[lane])
		*end++
	}
	return from, *end
}
