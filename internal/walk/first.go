package walk

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// noItem is the tag of a best candidate until there is one. It loses every tie.
const noItem = math.MaxUint64

// unbeaten returns the best candidate at the start of a search: no item, at the limit of q.
func unbeaten[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V]) abi.Candidate {
	return abi.Candidate{Dist: query.Bits(q.Reach()), Tag: noItem}
}

// better returns the nearer of best and c, where c has the distance that its exact test gave. A distance
// before start never wins. Nor does a NaN, whose bits sort after all distances. The function has no branch,
// since the result of an exact test cannot be predicted.
func better[T broadside.Float](best, c abi.Candidate, dist, start T, ok bool) abi.Candidate {
	raised := -uint64(query.Bit(dist <= query.FromBits[T](c.Dist)))
	c.Dist = choose(raised, c.Dist, query.Bits(dist))
	wins := -(c.Before(best) & uint64(query.Bit(ok)&query.Bit(dist >= start)))
	return abi.Candidate{Dist: choose(wins, c.Dist, best.Dist), Tag: choose(wins, c.Tag, best.Tag)}
}

// choose returns a if mask is all ones, and b if it is zero.
func choose(mask, a, b uint64) uint64 { return b ^ (a^b)&mask }

// FirstExact is First by the distances that exact gives. It calls exact with the candidates in order.
func FirstExact[T broadside.Float, V broadside.Vec[T]](
	first *broadside.Hit[T, V], t *block.Tree[T, V], q *query.Params[T, V], exact func(broadside.Hit[T, V], T) (T, bool),
) bool {
	if !plainlyReady(t, q) && !ready(t, q) {
		return false
	}
	var best abi.Candidate
	if q.Shape == query.Slab {
		best = firstOnPath(t, q, exact)
	} else {
		best = firstBeyond(t, q, 0, unbeaten(q), exact)
	}
	if best.Tag == noItem {
		return false
	}
	hitOf(first, t, q.Shape, best)
	return true
}

// firstBeyond goes on with a search that has tried the items nearer than floor, which is the bits of a distance.
func firstBeyond[T broadside.Float, V broadside.Vec[T]](
	t *block.Tree[T, V], q *query.Params[T, V], floor uint64, best abi.Candidate, exact func(broadside.Hit[T, V], T) (T, bool),
) abi.Candidate {
	if q.Shape == query.Box || q.Shape == query.Planes {
		return leastValued(t, q, exact)
	}
	start := q.Start()
	if q.Shape == query.Sphere {
		start = -query.Inf[T]() // nothing lies behind a sphere's centre, so any value is raised
	}
	var h broadside.Hit[T, V]
	bestFirst(t, q, best.Dist, func(c abi.Candidate) (uint64, bool) {
		if !c.Less(best) {
			return best.Dist, false
		}
		if c.Dist >= floor {
			hitOf(&h, t, q.Shape, c)
			dist, ok := exact(h, query.FromBits[T](best.Dist))
			best = better(best, c, dist, start, ok)
		}
		return best.Dist, true
	})
	return best
}

// leastValued returns the match of a box or frustum to which exact gives the least value. A match's box
// says nothing about that value, so all are offered, in order of id.
func leastValued[T broadside.Float, V broadside.Vec[T]](
	t *block.Tree[T, V], q *query.Params[T, V], exact func(broadside.Hit[T, V], T) (T, bool),
) abi.Candidate {
	var h broadside.Hit[T, V]
	best, least := abi.Candidate{Tag: noItem}, query.Inf[T]()
	endless := query.Bits(least)
	bestFirst(t, q, endless, func(c abi.Candidate) (uint64, bool) {
		hitOf(&h, t, q.Shape, c)
		value, ok := exact(h, least)
		if ok && (value < least || value == least && best.Tag == noItem) {
			best, least = c, value
		}
		return endless, least > -query.Inf[T]()
	})
	return best
}
