package engine

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes"
	"github.com/broadside/broadside/internal/unwrap"
)

// Hit has the fields of the public type.
type Hit[T broadside.Float, V broadside.Vec[T]] = meshes.Hit[T, V]

// Mesh is behind the public type.
type Mesh[T broadside.Float, V broadside.Vec[T]] struct{ core meshes.Mesh[T, V] }

func zeroMesh[T broadside.Float, V broadside.Vec[T]]() *Mesh[T, V] { return new(Mesh[T, V]) }

// NewMesh returns the mesh of some faces, whose counts and indices have been checked.
func NewMesh[T broadside.Float, V broadside.Vec[T]](vertices []V, indices []int, categories []uint32) (*Mesh[T, V], error) {
	core, err := meshes.New[T](vertices, indices, categories)
	if err != nil {
		return nil, err
	}
	return &Mesh[T, V]{*core}, nil
}

// Len returns the number of faces.
func (m *Mesh[T, V]) Len() int { return m.core.Len() }

// Bounds returns the smallest box around all faces, and whether there are any.
func (m *Mesh[T, V]) Bounds() (broadside.Box[T, V], bool) { return m.core.Bounds() }

// Contains reports whether a closed mesh, of any winding, encloses p. The surface counts as inside.
func (m *Mesh[T, V]) Contains(p *V) bool { return m.core.Contains(p) }

// Weights returns the weight of each corner of a face at a point on it, to interpolate with.
// They add up to 1, or are all 0 if there is no such face.
func (m *Mesh[T, V]) Weights(face int32, p *V) V { return m.core.Weights(face, p) }

// First returns the nearest face that matches, and of those the lowest. On a miss, Face is -1.
func (m *Mesh[T, V]) First(q *broadside.Query[T, V], hitOut *Hit[T, V]) (ok bool) {
	hitOut.Face = -1
	p := unwrap.Query(q)
	return (p.Shape.Settled() || p.Valid()) && m.core.First(p, nil, hitOut) // Valid is too long to inline
}

// Any reports whether a face matches.
func (m *Mesh[T, V]) Any(q *broadside.Query[T, V]) bool {
	p := unwrap.Query(q)
	return (p.Shape.Settled() || p.Valid()) && m.core.Any(p, nil)
}

// AppendHits appends each face that matches, once, in the order of First.
func (m *Mesh[T, V]) AppendHits(dst []Hit[T, V], q *broadside.Query[T, V]) []Hit[T, V] {
	if p := unwrap.Query(q); p.Valid() {
		return m.core.AppendHits(dst, p, nil)
	}
	return dst
}

// FirstBatch sets hits[i] to the First of qs[i], whose Face is -1 for a miss. It is quicker than a loop.
func (m *Mesh[T, V]) FirstBatch(hits []Hit[T, V], qs []broadside.Query[T, V]) error {
	if err := meshes.CheckBatch(len(hits), qs); err != nil {
		return err
	}
	m.core.Batch(hits, nil, unwrap.Queries(qs))
	return nil
}

// AnyBatch sets found[i] to the Any of qs[i]. It is quicker than a loop.
func (m *Mesh[T, V]) AnyBatch(found []bool, qs []broadside.Query[T, V]) error {
	if err := meshes.CheckBatch(len(found), qs); err != nil {
		return err
	}
	m.core.Batch(nil, found, unwrap.Queries(qs))
	return nil
}

// Cast moves a capsule by t*delta, for t from 0 to 1, to its first touch, which is at Entry. A face that the
// capsule starts on or in stops it, at 0, only if the move goes deeper. On a miss, Face is -1.
func (m *Mesh[T, V]) Cast(c *broadside.Capsule[T, V], delta *V, mask uint32, hitOut *Hit[T, V]) (ok bool) {
	hitOut.Face = -1
	return m.core.Cast(c, delta, mask, 1, hitOut)
}

// AppendOverlaps appends each face that a capsule touches, deepest first.
func (m *Mesh[T, V]) AppendOverlaps(dst []Hit[T, V], c *broadside.Capsule[T, V], mask uint32) []Hit[T, V] {
	return m.core.AppendOverlaps(dst, c, mask)
}

// Slide moves a capsule along all that stops it, and keeps it about skin away. [Searcher] has the rules.
func (m *Mesh[T, V]) Slide(dst []Hit[T, V], c *broadside.Capsule[T, V], delta *V, skin T, mask uint32, movedOut *V) (hits []Hit[T, V], err error) {
	return m.core.Slide(dst, c, delta, skin, mask, movedOut)
}
