// Package mesh answers queries on triangles in 3D and on segments in 2D. Both are called faces.
//
// The front of a triangle is the side from which its corners run counter-clockwise. The front of a segment is
// on the right of the way from its first corner to its second, so the fronts of a counter-clockwise polygon
// look outward. Queries meet a face from either side.
//
// No ray slips between faces that share an edge or a vertex, and there is no epsilon to set. Queries allocate
// nothing once warm, and give the same bits in the same order on every CPU.
package mesh

import (
	"fmt"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes"
	"github.com/broadside/broadside/internal/unwrap"
)

// Mesh is faces in a tree. It never changes, so any number of goroutines may query it.
// The zero value has no faces.
type Mesh[T broadside.Float, V broadside.Vec[T]] struct {
	noJSON
	core meshes.Mesh[T, V]
}

// noJSON is embedded in the types that encoding/json would otherwise write as {}.
type noJSON struct{}

// MarshalJSON returns an error, so that no data is lost without a word.
func (noJSON) MarshalJSON() ([]byte, error) {
	return nil, fmt.Errorf(`%w: this type cannot be saved; save what it was made from, or tag the field json:"-"`, broadside.ErrInvalid)
}

// Mesh2 is [Mesh] in 2D.
type Mesh2[T broadside.Float] = Mesh[T, [2]T]

// Mesh3 is [Mesh] in 3D.
type Mesh3[T broadside.Float] = Mesh[T, [3]T]

// Hit is a face that matches a query. A box or a frustum sets only ID and Face, and a sweep Entry and Normal too.
type Hit[T broadside.Float, V broadside.Vec[T]] struct {
	ID, Face      int32 // ID is the instance in a Scene, and 0 on a Mesh
	Entry, DistSq T     // as in broadside.Hit, but to the face
	Depth         T     // of a capsule's overlap, along Normal
	Point         V     // on the face
	Normal        V     // of unit length, from Point toward the query
	Back          bool  // the query is behind the face
}

// Hit2 is [Hit] in 2D.
type Hit2[T broadside.Float] = Hit[T, [2]T]

// Hit3 is [Hit] in 3D.
type Hit3[T broadside.Float] = Hit[T, [3]T]

// New2 returns a mesh of segments. It is [New3] with two indices a face.
func New2[T broadside.Float, P ~[2]T, I ~int | ~int32 | ~uint16 | ~uint32](vertices []P, indices []I, categories []uint32) (*Mesh2[T], error) {
	return newMesh[T](recast[[2]T](vertices), indices, categories)
}

// New3 returns a mesh of triangles, and copies its input. Face i has the vertices that indices[3*i:3*i+3] name.
// There is a category for each face, or categories is nil and each has [broadside.All].
//
// A bad index, count or category, or a used vertex that is not finite, is a [broadside.ErrInvalid] that names it.
// Over 2^25 faces are a [broadside.ErrLimit]. Slivers, faces with no area and repeated faces are fine.
func New3[T broadside.Float, P ~[3]T, I ~int | ~int32 | ~uint16 | ~uint32](vertices []P, indices []I, categories []uint32) (*Mesh3[T], error) {
	return newMesh[T](recast[[3]T](vertices), indices, categories)
}

func newMesh[T broadside.Float, V broadside.Vec[T], I ~int | ~int32 | ~uint16 | ~uint32](vertices []V, indices []I, categories []uint32) (*Mesh[T, V], error) {
	var v V
	if err := meshes.CheckCounts(len(v), len(indices), categories); err != nil {
		return nil, err
	}
	checked := make([]int, len(indices))
	for i, index := range indices {
		if uint64(index) >= uint64(len(vertices)) {
			return nil, meshes.IndexError(i/len(v), int64(index), len(vertices))
		}
		checked[i] = int(index)
	}
	core, err := meshes.New[T](vertices, checked, categories)
	if err != nil {
		return nil, err
	}
	return &Mesh[T, V]{core: *core}, nil
}

// recast returns a slice as one of another type with the same layout.
func recast[To, From any](s []From) []To { return *(*[]To)(unsafe.Pointer(&s)) }

// Len returns the number of faces.
func (m *Mesh[T, V]) Len() int { return m.core.Len() }

// Bounds returns the smallest box around all faces, and whether there are any.
func (m *Mesh[T, V]) Bounds() (broadside.Box[T, V], bool) { return m.core.Bounds() }

// Contains reports whether a closed mesh, of any winding, encloses p. The surface counts as inside.
func (m *Mesh[T, V]) Contains(p V) bool { return m.core.Contains(&p) }

// Weights returns the weight of each corner of a face at a point on it, to interpolate with.
// They add up to 1, or are all 0 if there is no such face.
func (m *Mesh[T, V]) Weights(face int32, p V) V { return m.core.Weights(face, &p) }

// First returns the nearest face that matches, and of those the lowest. On a miss, Face is -1.
func (m *Mesh[T, V]) First(q broadside.Query[T, V]) (hit Hit[T, V], ok bool) {
	hit.Face = -1
	p := unwrap.Query(&q)
	ok = p.Valid() && m.core.First(p, (*meshes.Hit[T, V])(&hit))
	return hit, ok
}

// Any reports whether a face matches.
func (m *Mesh[T, V]) Any(q broadside.Query[T, V]) bool {
	p := unwrap.Query(&q)
	return p.Valid() && m.core.Any(p)
}

// AppendHits appends each face that matches, once, in the order of First.
func (m *Mesh[T, V]) AppendHits(dst []Hit[T, V], q broadside.Query[T, V]) []Hit[T, V] {
	p := unwrap.Query(&q)
	if !p.Valid() {
		return dst
	}
	return recast[Hit[T, V]](m.core.AppendHits(recast[meshes.Hit[T, V]](dst), p))
}

// FirstBatch sets hits[i] to the First of qs[i], whose Face is -1 for a miss. It is quicker than a loop.
func (m *Mesh[T, V]) FirstBatch(hits []Hit[T, V], qs []broadside.Query[T, V]) error {
	if err := meshes.CheckBatch(len(hits), qs); err != nil {
		return err
	}
	meshes.FirstOfEach(recast[meshes.Hit[T, V]](hits), []*meshes.Mesh[T, V]{&m.core}, unwrap.Queries(qs))
	return nil
}

// AnyBatch sets found[i] to the Any of qs[i]. It is quicker than a loop.
func (m *Mesh[T, V]) AnyBatch(found []bool, qs []broadside.Query[T, V]) error {
	if err := meshes.CheckBatch(len(found), qs); err != nil {
		return err
	}
	meshes.AnyOfEach(found, []*meshes.Mesh[T, V]{&m.core}, unwrap.Queries(qs))
	return nil
}

// Cast moves a capsule by t*delta, for t from 0 to 1, to its first touch, which is at Entry. A face that the
// capsule starts on or in stops it, at 0, only if the move goes deeper. On a miss, Face is -1.
func (m *Mesh[T, V]) Cast(c broadside.Capsule[T, V], delta V, mask uint32) (hit Hit[T, V], ok bool) {
	hit.Face = -1
	ok = m.core.Cast(&c, &delta, mask, 1, (*meshes.Hit[T, V])(&hit))
	return hit, ok
}

// AppendOverlaps appends each face that a capsule touches, deepest first.
func (m *Mesh[T, V]) AppendOverlaps(dst []Hit[T, V], c broadside.Capsule[T, V], mask uint32) []Hit[T, V] {
	return recast[Hit[T, V]](m.core.AppendOverlaps(recast[meshes.Hit[T, V]](dst), &c, mask))
}
