package meshes

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/unwrap"
	"github.com/broadside/broadside/trees"
)

const (
	// windowSize is the most queries of a batch that go through a Scene together.
	windowSize = 256
	// mostRounds is the most instances that a ray tries in a window. One that needs more starts again by itself.
	mostRounds = 16
)

// window casts rays together. In each round every ray tries the nearest instance that it has not tried,
// and all those tries are one batch of the kernels.
type window[T broadside.Float, V broadside.Vec[T]] struct {
	members [windowSize]member[T, V]
	rays    [windowSize]broadside.Query[T, V] // for the scene's tree
	near    trees.Neighbors[T]

	// The tries of a round.
	tries     int
	owners    [windowSize]uint8
	instances [windowSize]*instance[T, V]
	meshes    [windowSize]*Mesh[T, V]
	locals    [windowSize]query.Params[T, V]
	hits      [windowSize]Hit[T, V]
	found     [windowSize]bool
}

// member is a ray of a window.
type member[T broadside.Float, V broadside.Vec[T]] struct {
	leader[T, V]
	query   int                 // its position in the batch
	reach   T                   // it falls with each hit
	tried   int32               // the position of the instance that it tried before the others, or -1
	untried []trees.Neighbor[T] // the instances whose bounds it meets
	alone   bool                // it must start again by itself
}

// Batch sets hits[i] to the First of qs[i], or if hits is nil, found[i] to its Any. The queries are valid.
func (s *Scene[T, V]) Batch(hits []Hit[T, V], found []bool, qs []query.Params[T, V]) {
	alone := func(i int) {
		if hits == nil {
			found[i] = s.Any(&qs[i])
		} else if !s.First(&qs[i], &hits[i]) {
			hits[i] = Hit[T, V]{Face: -1}
		}
	}
	loan := borrow[T, V]()
	if loan.window == nil {
		loan.window = new(window[T, V])
	}
	w := loan.window
	for i := 0; i < len(qs); {
		n := 0
		for ; i < len(qs) && n < windowSize; i++ {
			if q := &qs[i]; q.Kind != query.Slab || q.IsSweep() {
				alone(i)
				continue
			}
			m := &w.members[n]
			m.query, m.reach, m.tried, m.found, m.alone = i, qs[i].Reach(), -1, false, false
			n++
		}
		w.tryWidest(s, n, qs, hits != nil)
		w.tryRest(s, n, qs, hits != nil)
		for j := range w.members[:n] {
			switch m := &w.members[j]; {
			case m.alone:
				alone(m.query)
			case hits == nil:
				found[m.query] = m.found
			case !m.finish(&hits[m.query]):
				hits[m.query] = Hit[T, V]{Face: -1}
			}
			w.members[j].local = nil
		}
		clear(w.instances[:n]) // the window must not keep a mesh alive
		clear(w.meshes[:n])
	}
	loan.giveBack()
}

// tryWidest tries the widest instance for the rays that start in its bounds. It is mostly a level, whose
// walls then leave little of each ray for the scene's tree.
func (w *window[T, V]) tryWidest(s *Scene[T, V], n int, qs []query.Params[T, V], first bool) {
	if s.widest.span == 0 {
		return
	}
	in, box := &s.instances[s.widest.position], &s.widest.box
	for j := range w.members[:n] {
		m := &w.members[j]
		q, inside := &qs[m.query], 1
		for k := range len(q.A) {
			inside &= query.Bit(q.A[k] >= box.Min[k]) & query.Bit(q.A[k] <= box.Max[k])
		}
		if inside != 0 && q.Mask&in.category != 0 && q.Skip != in.id {
			m.tried, m.alone = s.widest.position, !w.add(uint8(j), in, q)
		}
	}
	w.run(first)
}

// tryRest finds the first hit of each of n rays, or else any hit.
func (w *window[T, V]) tryRest(s *Scene[T, V], n int, qs []query.Params[T, V], first bool) {
	live := 0
	for j := range w.members[:n] {
		if m := &w.members[j]; first || !m.found {
			ray := unwrap.Query(&w.rays[live])
			*ray = qs[m.query]
			ray.Skip, ray.Range[1] = -1, m.reach
			w.owners[live] = uint8(j)
			live++
		}
	}
	_ = s.tree.FindNeighbors(&w.near, w.rays[:live], 0) // the rays are valid
	for i, j := range w.owners[:live] {
		w.members[j].untried = w.near.Of(i)
	}
	for round := 0; live > 0; round++ {
		for _, j := range w.owners[:live] {
			m := &w.members[j]
			if m.found && !first {
				continue
			}
			if q := &qs[m.query]; len(m.untried) > 0 {
				if in := m.next(s, q.Skip); in != nil && (round == mostRounds || !w.add(j, in, q)) {
					m.alone = true
				}
			}
		}
		live = w.tries
		w.run(first)
	}
}

// add lists a try. It is false if the instance must be searched in the world's space.
func (w *window[T, V]) add(owner uint8, in *instance[T, V], q *query.Params[T, V]) bool {
	if !in.localRay(&w.locals[w.tries], q, w.members[owner].reach) {
		return false
	}
	w.owners[w.tries], w.instances[w.tries], w.meshes[w.tries] = owner, in, in.mesh
	w.tries++
	return true
}

// run makes the tries that are listed.
func (w *window[T, V]) run(first bool) {
	n := w.tries
	w.tries = 0
	if !first {
		AnyOfEach(w.found[:n], w.meshes[:n], w.locals[:n])
		for k, j := range w.owners[:n] {
			w.members[j].found = w.found[k]
		}
		return
	}
	FirstOfEach(w.hits[:n], w.meshes[:n], w.locals[:n])
	for k, j := range w.owners[:n] {
		if m, hit := &w.members[j], &w.hits[k]; hit.Face >= 0 {
			if hit.ID = w.instances[k].id; m.offer(hit, &m.reach) {
				m.local = w.instances[k]
			}
		}
	}
}

// next takes the nearest untried instance within reach, or returns nil.
func (m *member[T, V]) next(s *Scene[T, V], except int32) *instance[T, V] {
	for len(m.untried) > 0 {
		// The nearest cannot be predicted, so this compares bits, which needs no branch.
		nearest, least := 0, query.Bits(m.untried[0].Dist)
		for i := range m.untried {
			if dist := query.Bits(m.untried[i].Dist); dist < least {
				nearest, least = i, dist
			}
		}
		taken := m.untried[nearest]
		if taken.Dist > m.reach {
			break
		}
		m.untried[nearest] = m.untried[0]
		m.untried = m.untried[1:]
		if in := &s.instances[taken.ID]; in.id != except && taken.ID != m.tried {
			return in
		}
	}
	return nil
}
