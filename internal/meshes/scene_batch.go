package meshes

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/unwrap"
	"github.com/broadside/broadside/trees"
)

const (
	// windowSize is the most queries of a batch that go through a Scene together.
	windowSize = 128
	// mostRounds is the most instances that a ray tries in a window. One that needs more starts again by itself.
	mostRounds = 16
)

// window casts rays together. In each round every ray tries the nearest instance that it has not tried,
// and all those tries are one batch of the kernels.
type window[T broadside.Float, V broadside.Vec[T]] struct {
	near    trees.Neighbors[T]
	rays    [windowSize]broadside.Query[T, V] // with no Skip, and a Reach that falls
	members [windowSize]member[T, V]

	// The tries of a round.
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
			q := &qs[i]
			if q.Kind != query.Slab || q.IsSweep() {
				alone(i)
				continue
			}
			ray := unwrap.Query(&w.rays[n])
			ray.Header, ray.A, ray.B, ray.Inv, ray.Dir, ray.Range = q.Header, q.A, q.B, q.Inv, q.Dir, q.Range
			ray.Skip = -1
			w.members[n].query = i
			n++
		}
		w.run(s, n, qs, hits != nil)
		for j := range w.members[:n] {
			switch m := &w.members[j]; {
			case m.alone:
				alone(m.query)
			case hits == nil:
				found[m.query] = m.found
			case !m.finish(&hits[m.query]):
				hits[m.query] = Hit[T, V]{Face: -1}
			}
			w.members[j].local, w.instances[j], w.meshes[j] = nil, nil, nil // the window must not keep a mesh alive
		}
	}
	loan.giveBack()
}

// run finds the first hit of each of n rays, or else any hit.
func (w *window[T, V]) run(s *Scene[T, V], n int, qs []query.Params[T, V], first bool) {
	_ = s.tree.FindNeighbors(&w.near, w.rays[:n], 0) // the rays are valid
	for j := range n {
		m := &w.members[j]
		m.found, m.alone, m.untried = false, false, w.near.Of(j)
		w.owners[j] = uint8(j)
	}
	for round := 0; n > 0; round++ {
		tries := 0
		for _, j := range w.owners[:n] {
			m, ray := &w.members[j], unwrap.Query(&w.rays[j])
			if m.found && !first {
				continue
			}
			in := m.next(s, ray.Reach(), qs[m.query].Skip)
			if in == nil {
				continue
			}
			if m.alone = round == mostRounds || !in.localRay(&w.locals[tries], ray); !m.alone {
				w.owners[tries], w.instances[tries], w.meshes[tries] = j, in, in.mesh
				tries++
			}
		}
		n = tries
		if !first {
			AnyOfEach(w.found[:n], w.meshes[:n], w.locals[:n])
			for k, j := range w.owners[:n] {
				w.members[j].found = w.found[k]
			}
			continue
		}
		FirstOfEach(w.hits[:n], w.meshes[:n], w.locals[:n])
		for k, j := range w.owners[:n] {
			if m, hit := &w.members[j], &w.hits[k]; hit.Face >= 0 {
				if hit.ID = w.instances[k].id; m.offer(hit, unwrap.Query(&w.rays[j])) {
					m.local = w.instances[k]
				}
			}
		}
	}
}

// next takes the nearest untried instance within reach, or returns nil.
func (m *member[T, V]) next(s *Scene[T, V], reach T, except int32) *instance[T, V] {
	for len(m.untried) > 0 {
		nearest := 0
		for i := range m.untried {
			if m.untried[i].Dist < m.untried[nearest].Dist {
				nearest = i
			}
		}
		taken := m.untried[nearest]
		if taken.Dist > reach {
			break
		}
		m.untried[nearest] = m.untried[0]
		m.untried = m.untried[1:]
		if in := &s.instances[taken.ID]; in.id != except {
			return in
		}
	}
	return nil
}
