package walk

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// memberTest is the exact test of a batch. Nil takes each box as it is.
type memberTest[T broadside.Float, V broadside.Vec[T]] = func(member int, h broadside.Hit[T, V], best T) (T, bool)

// FirstBatch sets hits[i] to the first hit of qs[i], or to one whose ID is -1. All of qs are valid.
func FirstBatch[T broadside.Float, V broadside.Vec[T]](
	hits []broadside.Hit[T, V], t *block.Tree[T, V], qs []query.Params[T, V], exact memberTest[T, V], workers int,
) {
	if t == nil || t.Len == 0 {
		for i := range qs {
			setMiss(&hits[i])
		}
		return
	}
	if workers := par.Parts(workers, len(qs), batchGrain); workers > 1 && exact == nil {
		tasks := workers * tasksEach
		par.Do(workers, tasks, func(i int) {
			from, to := par.Range(len(qs), tasks, i)
			firstOfEach(hits[from:to], t, qs[from:to], nil)
		})
		return
	}
	firstOfEach(hits, t, qs, exact)
}

func setMiss[T broadside.Float, V broadside.Vec[T]](h *broadside.Hit[T, V]) {
	*h = broadside.Hit[T, V]{}
	h.ID = -1
}

var castBatches = reuse.NewFreeList[abi.CastBatch]()

// firstOfEach casts the rays and sweeps of each window together. Other shapes go one by one.
func firstOfEach[T broadside.Float, V broadside.Vec[T]](hits []broadside.Hit[T, V], t *block.Tree[T, V], qs []query.Params[T, V], exact memberTest[T, V]) {
	loan := castBatches.Get()
	w := castWindow[T, V]{tree: t}
	for w.first = 0; w.first < len(qs); w.first += abi.CastWindow {
		w.qs = qs[w.first:min(w.first+abi.CastWindow, len(qs))]
		w.run(&loan.Value, exact)
		for i, best := range w.best[:len(w.qs)] {
			if h := &hits[w.first+i]; best.Tag == noItem {
				setMiss(h)
			} else {
				hitOf(h, t, w.qs[i].Shape, best)
			}
		}
	}
	castBatches.Put(loan, 0)
}

// castWindow is the members of a batch that are cast together. The kernel's state and the exact test are
// kept apart from it, since escape analysis would otherwise move the caller's closure to the heap.
type castWindow[T broadside.Float, V broadside.Vec[T]] struct {
	tree  *block.Tree[T, V]
	qs    []query.Params[T, V]
	first int // the position of the first member in its batch
	best  [abi.CastWindow]abi.Candidate

	offers [abi.CastWindow]offer[T, V]
}

// offer is an item for the exact test, and the answer.
type offer[T broadside.Float, V broadside.Vec[T]] struct {
	hit    broadside.Hit[T, V]
	item   abi.Candidate
	dist   T
	ok     bool
	member uint8
}

// run finds the best of each member.
func (w *castWindow[T, V]) run(s *abi.CastBatch, exact memberTest[T, V]) {
	s.Head = 0
	s.Tail = 0
	s.N = 0
	clear(s.Casts[:len(w.qs)])
	for i := range w.qs {
		w.best[i] = unbeaten(&w.qs[i])
		if w.qs[i].Shape != query.Slab {
			w.finish(i, 0, exact)
			continue
		}
		beginCast(&s.Casts[i], w.tree.Root)
		s.AtBlock[s.Tail] = uint8(i)
		s.Tail++
	}
	for s.Head != s.Tail || s.N > 0 {
		dispatch.CastBatch(s, w.tree.Blocks, w.qs)
		if s.Head != s.Tail {
			i := int(s.AtBlock[s.Head%abi.CastWindow])
			if c := &s.Casts[i]; !makeRoom(c) {
				w.finish(i, levelStart[T](c.Key), exact)
				s.Head++
			}
		}
		w.offer(s, exact)
	}
}

// offer runs the exact test on the items that the kernel has found, and queues the members that might still find
// a nearer one. Each stage has a loop of its own, so that the CPU can overlap the work for different members.
func (w *castWindow[T, V]) offer(s *abi.CastBatch, exact memberTest[T, V]) {
	members := s.AtItem[:s.N]
	n := 0
	for _, member := range members {
		i := member % abi.CastWindow
		o := &w.offers[n%abi.CastWindow]
		item := foundBy(&s.Casts[i], w.tree)
		o.item = item
		o.member = i
		if exact != nil {
			readHit(&o.hit, w.tree, query.Slab, neighborOf[T](item))
		}
		n += int(item.Before(w.best[i])) & query.Bit(item.ID() != w.qs[i].Skip)
	}
	offers := w.offers[:n]
	for k := range offers {
		o := &offers[k]
		if exact == nil {
			o.dist, o.ok = query.FromBits[T](o.item.Dist), true
			continue
		}
		o.dist, o.ok = exact(w.first+int(o.member), o.hit, query.FromBits[T](w.best[o.member%abi.CastWindow].Dist))
	}
	for k := range offers {
		o := &offers[k]
		i := o.member % abi.CastWindow
		best := better(w.best[i], o.item, o.dist, w.qs[i].Start(), o.ok)
		w.best[i] = best
		s.Casts[i].Cut = levelEnd[T](best.Dist)
	}
	s.N = 0
	for _, member := range members {
		s.Enlist(member)
	}
}

// finish searches for a member by itself. The items nearer than floor, as bits, have been tried.
func (w *castWindow[T, V]) finish(i int, floor uint64, exact memberTest[T, V]) {
	if exact != nil {
		w.best[i] = firstBeyond(w.tree, &w.qs[i], floor, w.best[i], func(h broadside.Hit[T, V], best T) (T, bool) {
			return exact(w.first+i, h, best)
		})
		return
	}
	var best [1 + 2]abi.Candidate
	if len(nearest(best[:], w.tree, &w.qs[i])) > 0 {
		w.best[i] = best[1]
	}
}
