package walk

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// maxSorted is the largest k for which a sorted list beats a heap.
const maxSorted = 32

// nearest returns the k nearest items in order. best must be zero, and have k+2 places: the kernel
// keeps one on each side of its list.
func nearest[T broadside.Float, V broadside.Vec[T]](best []abi.Candidate, t *block.Tree[T, V], q *query.Params[T, V]) []abi.Candidate {
	var frames [smallFrames]abi.StackEntry
	var large *scratch
	var s abi.Nearest
	s.Stack = frames[:sizes.frames]
	s.Best = best
	s.K = len(best) - 2
	s.Next = t.Root
	best[s.K].Dist = query.Bits(query.Inf[T]())
	for {
		s.Steps = sizes.steps
		dispatch.Nearest(&s, t.Blocks, q)
		if s.Done {
			large.release()
			return best[1 : s.Found+1]
		}
		if n := len(s.Stack); s.Depth == n {
			if large == nil {
				large = borrow()
			}
			if len(large.frames) < 2*n {
				large.frames = make([]abi.StackEntry, 2*n)
			}
			copy(large.frames, s.Stack)
			s.Stack = large.frames
			large.needed = bytesOf(s.Stack[:2*n])
		}
	}
}

func hitOf[T broadside.Float, V broadside.Vec[T]](h *broadside.Hit[T, V], t *block.Tree[T, V], kind query.Kind, c abi.Candidate) {
	t.Item(block.Slot(c.Tag), &h.Item)
	h.Entry, h.DistSq = 0, 0
	setDistance(h, kind, query.FromBits[T](c.Dist))
}

// AppendNearest appends the first k hits of Ordered.
func AppendNearest[T broadside.Float, V broadside.Vec[T]](dst []broadside.Hit[T, V], t *block.Tree[T, V], q *query.Params[T, V], k int) []broadside.Hit[T, V] {
	if k <= 0 || !ready(t, q) {
		return dst
	}
	k = min(k, t.Len)
	if k > maxSorted {
		Ordered(t, q, func(h broadside.Hit[T, V]) bool {
			dst = append(dst, h)
			k--
			return k > 0
		})
		return dst
	}
	var best []abi.Candidate
	if k <= block.Lanes { // less to zero
		best = new([block.Lanes + 2]abi.Candidate)[:k+2]
	} else {
		best = new([maxSorted + 2]abi.Candidate)[:k+2]
	}
	best = nearest(best, t, q)
	dst = slices.Grow(dst, len(best))[:len(dst)+len(best)]
	hits := dst[len(dst)-len(best):]
	for i, c := range best {
		hitOf(&hits[i], t, q.Kind, c)
	}
	return dst
}

// First sets h, which must be zero, to the first hit of Ordered, if there is one.
func First[T broadside.Float, V broadside.Vec[T]](h *broadside.Hit[T, V], t *block.Tree[T, V], q *query.Params[T, V]) bool {
	var best [1 + 2]abi.Candidate
	if !plainlyReady(t, q) && !ready(t, q) || len(nearest(best[:], t, q)) == 0 {
		return false
	}
	hitOf(h, t, q.Kind, best[1])
	return true
}

// bestFirst gives f the items in order of distance, until it returns false. f also returns a bound,
// past which the search need not look.
func bestFirst[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V], f func(abi.Candidate) (T, bool)) {
	s := borrow()
	if s.heap == nil {
		s.heap = make([]abi.Candidate, heapStart)
	}
	o := abi.Ordered{Heap: s.heap[:sizes.heap], Size: 1, Bound: query.Bits(query.Inf[T]())}
	o.Heap[1] = abi.Candidate{Dist: 1, Tag: uint64(t.Root)} // anything that sorts after Heap[0]
	for o.Size > 0 {
		if n := len(o.Heap); o.Size+block.Lanes > n {
			if len(s.heap) < 2*n {
				s.heap = append(s.heap, make([]abi.Candidate, 2*n-len(s.heap))...)
			}
			o.Heap = s.heap[:2*n]
			s.needed = bytesOf(o.Heap)
		}
		o.Steps = sizes.steps/2 + 1
		dispatch.Ordered(&o, t.Blocks, q)
		if o.Found.IsItem() {
			bound, more := f(o.Found)
			o.Bound = query.Bits(bound)
			if !more || o.Size > 0 && o.Heap[1].Dist > o.Bound {
				break
			}
		}
	}
	s.release()
}

// Ordered calls f for each match by distance and then id, until it returns false.
func Ordered[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V], f func(broadside.Hit[T, V]) bool) {
	if !ready(t, q) {
		return
	}
	var h broadside.Hit[T, V]
	bestFirst(t, q, func(c abi.Candidate) (T, bool) {
		hitOf(&h, t, q.Kind, c)
		return query.Inf[T](), f(h)
	})
}

// FirstExact is First by the distances that exact gives. Going front to back calls it the fewest times.
func FirstExact[T broadside.Float, V broadside.Vec[T]](
	first *broadside.Hit[T, V], t *block.Tree[T, V], q *query.Params[T, V], exact func(broadside.Hit[T, V], T) (T, bool),
) (found bool) {
	if !ready(t, q) {
		return false
	}
	best := q.Reach()
	if q.Kind == query.Box || q.Kind == query.Planes {
		best = query.Inf[T]()
	}
	var h broadside.Hit[T, V]
	beats := func(dist T) bool { return dist < best || dist == best && (!found || h.ID < first.ID) }
	bestFirst(t, q, func(c abi.Candidate) (T, bool) {
		hitOf(&h, t, q.Kind, c)
		own := query.FromBits[T](c.Dist)
		if !beats(own) {
			return best, false
		}
		dist, ok := exact(h, best)
		if dist <= own {
			dist = own
		}
		if ok && beats(dist) {
			*first = h
			best = dist
			found = true
			setDistance(first, q.Kind, dist)
		}
		return best, true
	})
	return found
}
