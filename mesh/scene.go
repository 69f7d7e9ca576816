package mesh

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes"
	"github.com/broadside/broadside/internal/unwrap"
)

// Scene is meshes in places, each of which is an instance. Instances share their mesh, so a copy costs little.
// It answers as one mesh of the transformed vertices would, to within rounding, except that a mirror keeps fronts in front.
//
// The zero value is ready to use. Ids are the caller's own, and any that is not negative will do. An edit that is
// refused returns an error that names the instance and the cause, and changes nothing. Any number of goroutines
// may query a Scene while none edits it. Do not copy it.
type Scene[T broadside.Float, V broadside.Vec[T]] struct {
	noJSON
	core meshes.Scene[T, V]
}

// Scene2 is [Scene] in 2D.
type Scene2[T broadside.Float] = Scene[T, [2]T]

// Scene3 is [Scene] in 3D.
type Scene3[T broadside.Float] = Scene[T, [3]T]

// Place adds an instance or replaces it. The category must not be 0. at may scale unevenly, shear and mirror,
// but must be finite and have an inverse. Turns and even scales are the fastest to search.
func (s *Scene[T, V]) Place(id int32, m *Mesh[T, V], at broadside.Transform[T, V], category uint32) error {
	if m == nil {
		return s.core.Place(id, nil, &at, category)
	}
	return s.core.Place(id, &m.core, &at, category)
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
func (s *Scene[T, V]) AppendContaining(dst []int32, p V) []int32 {
	return s.core.AppendContaining(dst, &p)
}

// First returns the least hit by distance, then ID, then Face. On a miss, Face is -1.
func (s *Scene[T, V]) First(q broadside.Query[T, V]) (hit Hit[T, V], ok bool) {
	hit.Face = -1
	p := unwrap.Query(&q)
	ok = p.Valid() && s.core.First(p, (*meshes.Hit[T, V])(&hit))
	return hit, ok
}

// Any reports whether a face matches.
func (s *Scene[T, V]) Any(q broadside.Query[T, V]) bool {
	p := unwrap.Query(&q)
	return p.Valid() && s.core.Any(p)
}

// AppendHits appends each face that matches, once, in the order of First.
func (s *Scene[T, V]) AppendHits(dst []Hit[T, V], q broadside.Query[T, V]) []Hit[T, V] {
	p := unwrap.Query(&q)
	if !p.Valid() {
		return dst
	}
	return recast[Hit[T, V]](s.core.AppendHits(recast[meshes.Hit[T, V]](dst), p))
}

// FirstBatch sets hits[i] to the First of qs[i], whose Face is -1 for a miss. For rays it is quicker than a loop.
func (s *Scene[T, V]) FirstBatch(hits []Hit[T, V], qs []broadside.Query[T, V]) error {
	if err := meshes.CheckBatch(len(hits), qs); err != nil {
		return err
	}
	s.core.Batch(recast[meshes.Hit[T, V]](hits), nil, unwrap.Queries(qs))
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
func (s *Scene[T, V]) Cast(c broadside.Capsule[T, V], delta V, mask uint32) (hit Hit[T, V], ok bool) {
	hit.Face = -1
	ok = s.core.Cast(&c, &delta, mask, (*meshes.Hit[T, V])(&hit))
	return hit, ok
}

// AppendOverlaps appends each face that a capsule touches, deepest first.
func (s *Scene[T, V]) AppendOverlaps(dst []Hit[T, V], c broadside.Capsule[T, V], mask uint32) []Hit[T, V] {
	return recast[Hit[T, V]](s.core.AppendOverlaps(recast[meshes.Hit[T, V]](dst), &c, mask))
}

// Slide moves a capsule along all that stops it, and keeps it about skin away. [Searcher] has the rules.
func (s *Scene[T, V]) Slide(dst []Hit[T, V], c broadside.Capsule[T, V], delta V, skin T, mask uint32) (moved V, hits []Hit[T, V], err error) {
	stops, err := s.core.Slide(recast[meshes.Hit[T, V]](dst), &c, &delta, skin, mask, &moved)
	return moved, recast[Hit[T, V]](stops), err
}
