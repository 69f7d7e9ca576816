package walk

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// noItem is the tag of a best candidate until there is one. It loses every tie.
const noItem = math.MaxUint64

// A rank is the top 32 bits of a distance. Ranks sort as their distances do, but may tie.
func rankOf[T broadside.Float](dist uint64) uint32 {
	if query.Wide[T]() {
		return uint32(dist >> 32)
	}
	return uint32(dist)
}

// leastOfRank returns the bits of the least distance that has a rank.
func leastOfRank[T broadside.Float](rank uint32) uint64 {
	if query.Wide[T]() {
		return uint64(rank) << 32
	}
	return uint64(rank)
}

// unbeaten returns what a candidate must sort before to be the first hit of q.
func unbeaten[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V]) abi.Candidate {
	if q.Kind == query.Box || q.Kind == query.Planes {
		return abi.Candidate{Dist: query.Bits(query.Inf[T]()), Tag: noItem}
	}
	return abi.Candidate{Dist: query.Bits(q.Reach()), Tag: noItem}
}

// better returns whichever is first: best, or c with the answer of its exact test.
// The bits of a NaN sort after all distances, so it never wins.
func better[T broadside.Float](best, c abi.Candidate, dist T, ok bool) abi.Candidate {
	if !ok {
		return best
	}
	if raised := dist <= query.FromBits[T](c.Dist); !raised {
		c.Dist = query.Bits(dist)
	}
	if c.Before(best) != 0 {
		return c
	}
	return best
}

// castItem returns the candidate for an item that a Cast has listed.
func castItem[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], s block.Slot, rank uint32) abi.Candidate {
	return abi.Candidate{Dist: uint64(rank), Tag: abi.ItemTag(t.Blocks[s.Index()].Refs[s.Lane()], s)}
}

// distanceAt returns the bits of an item's distance, for float64, where a rank is only half of them.
func distanceAt[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V], s block.Slot) uint64 {
	var box broadside.Box[T, V]
	t.Blocks[s.Index()].Box(s.Lane(), &box)
	return query.Bits(q.Distance(&box.Min, &box.Max))
}

// FirstExact is First by the distances that exact gives. It offers it the candidates in order.
func FirstExact[T broadside.Float, V broadside.Vec[T]](
	first *broadside.Hit[T, V], t *block.Tree[T, V], q *query.Params[T, V], exact func(broadside.Hit[T, V], T) (T, bool),
) bool {
	if !plainlyReady(t, q) && !ready(t, q) {
		return false
	}
	var best abi.Candidate
	if q.Kind == query.Slab {
		best = firstOnPath(t, q, exact)
	} else {
		best = firstBeyond(t, q, 0, unbeaten(q), exact)
	}
	if best.Tag == noItem {
		return false
	}
	hitOf(first, t, q.Kind, best)
	return true
}

// firstBeyond improves on best with the items whose distances have at least the bits of floor.
func firstBeyond[T broadside.Float, V broadside.Vec[T]](
	t *block.Tree[T, V], q *query.Params[T, V], floor uint64, best abi.Candidate, exact func(broadside.Hit[T, V], T) (T, bool),
) abi.Candidate {
	var h broadside.Hit[T, V]
	bestFirst(t, q, best.Dist, func(c abi.Candidate) (uint64, bool) {
		if !c.Less(best) {
			return best.Dist, false
		}
		if c.Dist >= floor {
			hitOf(&h, t, q.Kind, c)
			dist, ok := exact(h, query.FromBits[T](best.Dist))
			best = better(best, c, dist, ok)
		}
		return best.Dist, true
	})
	return best
}

// firstOnPath serves rays and sweeps. Listing all items on a path opens more blocks than going front
// to back does, but many at once, and so is quicker while they are few. If they are not, a caster takes over.
func firstOnPath[T broadside.Float, V broadside.Vec[T]](
	t *block.Tree[T, V], q *query.Params[T, V], exact func(broadside.Hit[T, V], T) (T, bool),
) abi.Candidate {
	const queueStart = abi.CastWidth + block.Lanes
	var entries [2 * abi.CastStride]uint32
	var c abi.Cast
	c.Entries = entries[:]
	c.Head = queueStart
	c.Tail = queueStart + 1
	c.Limit = min(abi.CastLimit, queueStart+sizes.limit)
	c.Width = min(abi.CastWidth, sizes.limit)
	entries[queueStart] = uint32(t.Root)
	dispatch.Cast(&c, t.Blocks, q)
	if c.Head != c.Tail {
		return firstOnCrowdedPath(&c, t, q, exact)
	}

	var list []abi.Candidate
	if c.N <= block.Lanes { // less to zero
		list = new([block.Lanes]abi.Candidate)[:]
	} else {
		list = new([queueStart]abi.Candidate)[:]
	}
	n := 0
	for i, slot := range entries[:c.N] {
		item := castItem(t, block.Slot(slot), entries[abi.CastStride+i])
		if query.Wide[T]() {
			item.Dist = distanceAt(t, q, block.Slot(slot))
		}
		list[n] = item
		n += query.Bit(item.ID() != q.Skip)
	}

	var h broadside.Hit[T, V]
	best := unbeaten(q)
	for ; n > 0; n-- {
		item := takeNearest(list[:n])
		if item.Before(best) == 0 {
			break
		}
		hitOf(&h, t, query.Slab, item)
		dist, ok := exact(h, query.FromBits[T](best.Dist))
		best = better(best, item, dist, ok)
	}
	return best
}

// takeNearest returns the first of some candidates, and puts the last in its place.
func takeNearest(list []abi.Candidate) abi.Candidate {
	least, at := list[0], 0
	for i := 1; i < len(list); i++ {
		mask := -list[i].Before(least)
		least = choose(mask, list[i], least)
		at ^= (at ^ i) & int(mask)
	}
	list[at] = list[len(list)-1]
	return least
}

// choose returns a if mask is all ones, and b if it is zero.
func choose(mask uint64, a, b abi.Candidate) abi.Candidate {
	return abi.Candidate{Dist: b.Dist ^ (a.Dist^b.Dist)&mask, Tag: b.Tag ^ (a.Tag^b.Tag)&mask}
}
