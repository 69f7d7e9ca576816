// Package mesh answers queries on triangles in 3D and on segments in 2D. Both are called faces.
//
// The front of a triangle is the side from which its corners run counter-clockwise. The front of a segment is
// on the right of the way from its first corner to its second, so the fronts of a counter-clockwise polygon
// look outward. Queries meet a face from either side.
//
// No ray slips between faces that share an edge or a vertex, and there is no epsilon to set. Queries allocate
// nothing once warm, and give the same bits in the same order on every CPU.
package mesh

//go:generate go run -C ../gen ./face ../internal/meshes/engine ../mesh

import (
	"fmt"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes"
	"github.com/broadside/broadside/internal/meshes/engine"
)

// Mesh is faces in a tree. It never changes, so any number of goroutines may query it.
// The zero value has no faces.
type Mesh[T broadside.Float, V broadside.Vec[T]] struct {
	noJSON
	handle engine.Handle // the entry points read it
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
	return fromIndices[T](*(*[][2]T)(unsafe.Pointer(&vertices)), indices, categories)
}

// New3 returns a mesh of triangles, and copies its input. Face i has the vertices that indices[3*i:3*i+3] name.
// There is a category for each face, or categories is nil and each has [broadside.All].
//
// A bad index, count or category, or a used vertex that is not finite, is a [broadside.ErrInvalid] that names it.
// Over 2^25 faces are a [broadside.ErrLimit]. Slivers, faces with no area and repeated faces are fine.
func New3[T broadside.Float, P ~[3]T, I ~int | ~int32 | ~uint16 | ~uint32](vertices []P, indices []I, categories []uint32) (*Mesh3[T], error) {
	return fromIndices[T](*(*[][3]T)(unsafe.Pointer(&vertices)), indices, categories)
}

// fromIndices is all of a build that depends on the type of the indices.
func fromIndices[T broadside.Float, V broadside.Vec[T], I ~int | ~int32 | ~uint16 | ~uint32](vertices []V, indices []I, categories []uint32) (*Mesh[T, V], error) {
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
	return newMesh[T](vertices, checked, categories)
}

// This compiles only if a Hit has the same fields in both packages, since the entry points take one for the other.
func _[T broadside.Float, V broadside.Vec[T]]() { _ = engine.Hit[T, V](Hit[T, V]{}) }
