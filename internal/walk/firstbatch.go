package walk

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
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

// firstOfEach casts the rays and sweeps of each window together. Other shapes go one by one.
func firstOfEach[T broadside.Float, V broadside.Vec[T]](hits []broadside.Hit[T, V], t *block.Tree[T, V], qs []query.Params[T, V], exact memberTest[T, V]) {
	var paths [castWindow]query.Params[T, V]
	loan := castRooms.Get()
	c := caster[T, V]{tree: t}
	for c.first = 0; c.first < len(qs); c.first += castWindow {
		members := qs[c.first:min(c.first+castWindow, len(qs))]
		room := &loan.Value
		c.paths = paths[:copy(paths[:], members)]
		c.open = 0
		for i := range members {
			room.members[i] = castMember{best: unbeaten(&members[i]), clip: noClip}
			if members[i].Kind == query.Slab {
				c.open |= 1 << i
			} else {
				c.finish(room, i, exact)
			}
		}
		c.seed(room, castShare)
		c.run(room, members, exact)
		for i := range members {
			if h, best := &hits[c.first+i], room.members[i].best; best.Tag == noItem {
				setMiss(h)
			} else {
				hitOf(h, t, members[i].Kind, best)
			}
		}
	}
	castRooms.Put(loan, 0)
}

// firstOnCrowdedPath goes on with a Cast that has run out of room, as a batch of one.
func firstOnCrowdedPath[T broadside.Float, V broadside.Vec[T]](
	begun *abi.Cast, t *block.Tree[T, V], q *query.Params[T, V], exact func(broadside.Hit[T, V], T) (T, bool),
) abi.Candidate {
	loan := castRooms.Get()
	room := &loan.Value
	room.members[0] = castMember{best: unbeaten(q), clip: noClip}
	paths, members := [1]query.Params[T, V]{*q}, [1]query.Params[T, V]{*q}
	c := caster[T, V]{tree: t, paths: paths[:], open: 1}
	c.seed(room, abi.CastWidth)
	room.adopt(begun)
	c.run(room, members[:], func(_ int, h broadside.Hit[T, V], best T) (T, bool) { return exact(h, best) })
	best := room.members[0].best
	castRooms.Put(loan, 0)
	return best
}
