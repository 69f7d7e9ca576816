package walk

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// firstOnPath is FirstExact for rays and sweeps. If the Cast kernel runs out of room, a heap takes over.
func firstOnPath[T broadside.Float, V broadside.Vec[T]](
	t *block.Tree[T, V], q *query.Params[T, V], exact func(broadside.Hit[T, V], T) (T, bool),
) abi.Candidate {
	var c abi.Cast
	var h broadside.Hit[T, V]
	var few [4]abi.Candidate
	beginCast(&c, t.Root)
	best := unbeaten(q)
	for c.Key <= c.Cut {
		dispatch.Cast(&c, t.Blocks, q)
		if c.Found == 0 {
			if c.Key <= c.Cut && !makeRoom(&c) {
				return firstBeyond(t, q, levelStart[T](c.Key), best, exact)
			}
			continue
		}
		few[0] = foundBy(&c, t)
		level, end := few[:1], levelEnd[T](few[0].Dist)
		if c.Key <= end {
			level = takeLevel(level, &c, t, q, end)
		}
		if c.Key <= end {
			var many [abi.CastKeys]abi.Candidate // enough, since every item of a level has a key before the level starts
			level = takeLevel(many[:copy(many[:], level)], &c, t, q, end)
		}
		for _, item := range level {
			if item.Before(best) == 0 {
				return best
			}
			if item.ID() != q.Skip {
				readHit(&h, t, query.Slab, neighborOf[T](item))
				dist, ok := exact(h, query.FromBits[T](best.Dist))
				best = better(best, item, dist, q.Start(), ok)
			}
		}
		c.Cut = levelEnd[T](best.Dist)
	}
	return best
}

// takeLevel adds the items whose keys are at most end to a sorted list, as far as its capacity goes.
func takeLevel[T broadside.Float, V broadside.Vec[T]](
	list []abi.Candidate, c *abi.Cast, t *block.Tree[T, V], q *query.Params[T, V], end uint64,
) []abi.Candidate {
	for c.Key <= end && len(list) < cap(list) {
		dispatch.Cast(c, t.Blocks, q)
		item := foundBy(c, t)
		for i, other := range list {
			before := -item.Before(other)
			list[i] = abi.Candidate{Dist: choose(before, item.Dist, other.Dist), Tag: choose(before, item.Tag, other.Tag)}
			item = abi.Candidate{Dist: choose(before, other.Dist, item.Dist), Tag: choose(before, other.Tag, item.Tag)}
		}
		list = list[:len(list)+1]
		list[len(list)-1] = item
	}
	return list
}

// beginCast readies a zero Cast.
func beginCast(c *abi.Cast, root block.Ref) {
	c.Next = uint32(root)
	c.Cut = math.MaxUint32
}

// foundBy returns the item that a Cast has taken.
func foundBy[T broadside.Float, V broadside.Vec[T]](c *abi.Cast, t *block.Tree[T, V]) abi.Candidate {
	dist := c.Dist
	if !query.Wide[T]() {
		dist = uint64(uint32(c.Dist)) // the kernel stored four bytes, and a wider load would stall
	}
	return abi.Candidate{Dist: dist, Tag: abi.ItemTag(t.Blocks[c.Found.Index()].Refs[c.Found.Lane()], c.Found)}
}

// levelEnd returns the greatest key that has the level of a distance.
func levelEnd[T broadside.Float](dist uint64) uint64 {
	if query.Wide[T]() {
		dist >>= 32
	}
	return dist<<1 | abi.CastTieBreak
}

// levelStart returns the bits of the least distance that has the level of a key.
func levelStart[T broadside.Float](key uint64) uint64 {
	dist := key &^ abi.CastTieBreak >> 1
	if query.Wide[T]() {
		dist <<= 32
	}
	return dist
}

// makeRoom keeps only the keys of a full Cast that are still to come, and their blocks. It reports
// whether enough room is now free for the cast to go on.
func makeRoom(c *abi.Cast) bool {
	const positionBits = (abi.CastBlocks - 1) * block.Lanes
	n := 0
	for _, key := range c.Keys[:c.N] {
		c.Keys[n] = key
		n += query.Bit(uint64(key) > c.Key) & query.Bit(uint64(key) <= c.Cut)
	}
	clear(c.Keys[n:])
	// The keys of a block lie together, in the order of Opened.
	last, previous := 0, uint32(0)
	for i, key := range c.Keys[:n] {
		position := key & positionBits / block.Lanes
		last += query.Bit(position != previous)
		previous = position
		c.Opened[last%abi.CastBlocks] = c.Opened[position]
		c.Keys[i] = key&^positionBits | uint32(last*block.Lanes)
	}
	c.N = n
	c.Last = last
	c.Key &^= abi.CastTieBreak
	return n <= abi.CastKeys-block.Lanes-leastCastRoom && last < abi.CastBlocks-leastCastRoom
}
