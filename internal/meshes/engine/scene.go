package engine

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes"
	"github.com/broadside/broadside/internal/unwrap"
)

// Scene is behind the public type.
type Scene[T broadside.Float, V broadside.Vec[T]] struct{ core meshes.Scene[T, V] }

func zeroScene[T broadside.Float, V broadside.Vec[T]]() *Scene[T, V] { return new(Scene[T, V]) }

// Place adds an instance or replaces it. The category must not be 0. at may scale unevenly, shear and mirror,
// but must be finite and have an inverse. Turns and even scales are the fastest to search.
func (s *Scene[T, V]) Place(id int32, m *Mesh[T, V], at *broadside.Transform[T, V], category uint32) error {
	if m == nil {
		return s.core.Place(id, nil, at, category)
	}
	return s.core.Place(id, &m.core, at, category)
}

// MoveAll gives instances new transforms. An id's last transform wins.
func (s *Scene[T, V]) MoveAll(ids []int32, at []broadside.Transform[T, V]) error {
	return s.core.MoveAll(ids, at)
}

// Remove removes an instance, and reports whether it was there.
func (s *Scene[T, V]) Remove(id int32) bool { return s.core.Remove(id) }

// Len returns the number of instances.
func (s *Scene[T, V]) Len() int { return s.core.Len() }

// AppendContaining appends the id of each instance that contains p, as in [Mesh.Contains], in rising order.
func (s *Scene[T, V]) AppendContaining(dst []int32, p *V) []int32 {
	return s.core.AppendContaining(dst, p)
}

// First returns the least hit by distance, then ID, then Face. On a miss, Face is -1.
func (s *Scene[T, V]) First(q *broadside.Query[T, V], hitOut *Hit[T, V]) (ok bool) {
	hitOut.Face = -1
	p := unwrap.Query(q)
	return p.Valid() && s.core.First(p, hitOut)
}

// Any reports whether a face matches.
func (s *Scene[T, V]) Any(q *broadside.Query[T, V]) bool {
	p := unwrap.Query(q)
	return p.Valid() && s.core.Any(p)
}

// AppendHits appends each face that matches, once, in the order of First.
func (s *Scene[T, V]) AppendHits(dst []Hit[T, V], q *broadside.Query[T, V]) []Hit[T, V] {
	if p := unwrap.Query(q); p.Valid() {
		return s.core.AppendHits(dst, p)
	}
	return dst
}

// FirstBatch sets hits[i] to the First of qs[i], whose Face is -1 for a miss. For rays it is quicker than a loop.
func (s *Scene[T, V]) FirstBatch(hits []Hit[T, V], qs []broadside.Query[T, V]) error {
	if err := meshes.CheckBatch(len(hits), qs); err != nil {
		return err
	}
	s.core.Batch(hits, nil, unwrap.Queries(qs))
	return nil
}

// AnyBatch sets found[i] to the Any of qs[i]. For rays it is quicker than a loop.
func (s *Scene[T, V]) AnyBatch(found []bool, qs []broadside.Query[T, V]) error {
	if err := meshes.CheckBatch(len(found), qs); err != nil {
		return err
	}
	s.core.Batch(nil, found, unwrap.Queries(qs))
	return nil
}

// Cast moves a capsule by t*delta, for t from 0 to 1, to its first touch. [Searcher] has the rules.
func (s *Scene[T, V]) Cast(c *broadside.Capsule[T, V], delta *V, mask uint32, hitOut *Hit[T, V]) (ok bool) {
	hitOut.Face = -1
	return s.core.Cast(c, delta, mask, hitOut)
}

// AppendOverlaps appends each face that a capsule touches, deepest first.
func (s *Scene[T, V]) AppendOverlaps(dst []Hit[T, V], c *broadside.Capsule[T, V], mask uint32) []Hit[T, V] {
	return s.core.AppendOverlaps(dst, c, mask)
}

// Slide moves a capsule along all that stops it, and keeps it about skin away. [Searcher] has the rules.
func (s *Scene[T, V]) Slide(dst []Hit[T, V], c *broadside.Capsule[T, V], delta *V, skin T, mask uint32, movedOut *V) (hits []Hit[T, V], err error) {
	return s.core.Slide(dst, c, delta, skin, mask, movedOut)
}
