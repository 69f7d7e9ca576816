package walk

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// nearest returns the k nearest items in order. best must be zero, and have k+2 places: the kernel
// keeps one on each side of its list.
func nearest[T broadside.Float, V broadside.Vec[T]](best []abi.Candidate, t *block.Tree[T, V], q *query.Params[T, V]) []abi.Candidate {
	var frames [smallFrames]abi.StackEntry
	var large *scratch
	var s abi.Nearest
	s.Stack = frames[:sizes.frames]
	s.Best = best
	s.K = len(best) - 2
	s.Ties = maxTies + s.K
	s.Next = t.Root
	best[s.K].Dist = query.Bits(query.Inf[T]())
	for {
		s.Steps = sizes.steps
		dispatch.Nearest(&s, t.Blocks, q)
		if s.Done {
			large.release()
			return best[1 : s.Found+1]
		}
		if s.Ties == 0 {
			large.release()
			return nearestAmongTies(best[1:s.K+1], t, q, best[s.K].Dist)
		}
		if s.Depth == len(s.Stack) {
			if large == nil {
				large = borrow()
			}
			s.Stack = large.deepen(s.Stack)
		}
	}
}

// deepen returns a longer copy of a full stack.
func (s *scratch) deepen(stack []abi.StackEntry) []abi.StackEntry {
	n := 2 * len(stack)
	if len(s.frames) < n {
		s.frames = make([]abi.StackEntry, n)
	}
	copy(s.frames, stack)
	s.needed = max(s.needed, bytesOf(s.frames[:n]))
	return s.frames
}

// nearestAmongTies fills best with the nearest items, which are no farther than bound.
func nearestAmongTies[T broadside.Float, V broadside.Vec[T]](
	best []abi.Candidate, t *block.Tree[T, V], q *query.Params[T, V], bound uint64,
) []abi.Candidate {
	n := 0
	bestFirst(t, q, bound, func(c abi.Candidate) (uint64, bool) {
		best[n] = c
		n++
		return bound, n < len(best)
	})
	return best[:n]
}

// manyNearest is nearest for any k, in time that is about linear in it. It pools items unsorted, and
// searches no farther than a histogram of them says that it must.
// The result lies in the scratch.
func manyNearest[T broadside.Float, V broadside.Vec[T]](large *scratch, t *block.Tree[T, V], q *query.Params[T, V], k int) []abi.Candidate {
	if large.frames == nil {
		large.frames = make([]abi.StackEntry, smallFrames)
	}
	var s abi.Nearest
	s.Stack = large.frames[:min(sizes.frames, len(large.frames))]
	s.Next = t.Root
	bound := query.Bits(query.Inf[T]())
	large.ranker.reset()
	for !s.Done {
		// The first k candidates give only a loose bound, so the histogram is not made until there are more.
		// A query may have far fewer matches, so the pool grows only as it fills.
		s.Pool = min(max(k+k/2, s.Found+k/4), 2*s.Found+sizes.heap)
		s.K = s.Pool + block.Lanes
		s.Best = large.candidates(s.K + 1)
		s.Best[s.K].Dist = bound
		s.Steps = sizes.steps
		dispatch.Nearest(&s, t.Blocks, q)
		if s.Depth == len(s.Stack) {
			s.Stack = large.deepen(s.Stack)
		}
		if s.Found < k+k/2 || s.Done {
			continue
		}
		pool := s.Best[1 : s.Found+1]
		bound = tally[T](&large.ranker, pool, k)
		if s.Found < mostPooled*k {
			continue
		}
		s.Found = copy(pool, keepNearest[T](&large.ranker, pool, k))
		if pool[k-1].Dist == bound {
			return nearestAmongTies(pool[:k], t, q, bound)
		}
		bound = pool[k-1].Dist
	}
	return keepNearest[T](&large.ranker, s.Best[1:s.Found+1], k)
}

// neighborOf returns an item as readHit takes it.
func neighborOf[T broadside.Float](c abi.Candidate) abi.Neighbor[T] {
	return abi.Neighbor[T]{ID: int32(c.Tag), Dist: query.FromBits[T](c.Dist)}
}

func hitOf[T broadside.Float, V broadside.Vec[T]](h *broadside.Hit[T, V], t *block.Tree[T, V], shape query.Shape, c abi.Candidate) {
	t.Item(block.Addr(c.Tag), &h.Item)
	h.Entry, h.DistSq = 0, 0
	setDistance(h, shape, query.FromBits[T](c.Dist))
}

// AppendNearest appends the first k hits of Ordered.
func AppendNearest[T broadside.Float, V broadside.Vec[T]](dst []broadside.Hit[T, V], t *block.Tree[T, V], q *query.Params[T, V], k int) []broadside.Hit[T, V] {
	if k <= 0 || !ready(t, q) {
		return dst
	}
	var best []abi.Candidate
	var large *scratch
	switch k = min(k, t.Len); {
	case k <= block.Lanes: // a smaller array takes less time to zero
		best = nearest(new([block.Lanes + 2]abi.Candidate)[:k+2], t, q)
	case k <= maxSorted:
		best = nearest(new([maxSorted + 2]abi.Candidate)[:k+2], t, q)
	default:
		large = borrow()
		best = manyNearest(large, t, q, k)
	}
	dst = slices.Grow(dst, len(best))[:len(dst)+len(best)]
	hits := dst[len(dst)-len(best):]
	clear(hits)
	for i, c := range best {
		readHit(&hits[i], t, q.Shape, neighborOf[T](c))
	}
	large.release()
	return dst
}

// First sets h, which must be zero, to the first hit of Ordered, if there is one.
func First[T broadside.Float, V broadside.Vec[T]](h *broadside.Hit[T, V], t *block.Tree[T, V], q *query.Params[T, V]) bool {
	var best [1 + 2]abi.Candidate
	if !plainlyReady(t, q) && !ready(t, q) || len(nearest(best[:], t, q)) == 0 {
		return false
	}
	hitOf(h, t, q.Shape, best[1])
	return true
}
