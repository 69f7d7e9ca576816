// Package meshes is what package mesh is inside: a tree with faces in its leaves, and the queries on it.
//
// The kernels walk the tree and test faces. Go sets each walk up, settles the faces that a kernel leaves
// in doubt, and describes the hits.
package meshes

import (
	"cmp"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
)

// Mesh is faces in a tree. It never changes. The zero value has no faces.
type Mesh[T broadside.Float, V broadside.Vec[T]] struct {
	slab   *abi.Word // nil if there are no faces
	root   abi.Ref
	addrs  []abi.Addr // by face
	bounds broadside.Box[T, V]
	hull   hull
}

// Hit has the fields of the public type.
type Hit[T broadside.Float, V broadside.Vec[T]] struct {
	ID, Face      int32
	Entry, DistSq T
	Depth         T
	Point         V
	Normal        V
	Back          bool
}

// CompareHits orders hits by distance, then ID, then Face.
func CompareHits[T broadside.Float, V broadside.Vec[T]](a, b Hit[T, V]) int {
	return cmp.Or(cmp.Compare(a.Entry+a.DistSq, b.Entry+b.DistSq), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Face, b.Face))
}

// CompareOverlaps orders hits deepest first, then by ID, then by Face.
func CompareOverlaps[T broadside.Float, V broadside.Vec[T]](a, b Hit[T, V]) int {
	if order := cmp.Compare(b.Depth, a.Depth); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Face, b.Face))
}

// Len returns the number of faces.
func (m *Mesh[T, V]) Len() int { return len(m.addrs) }

// Bounds returns the smallest box around all faces, and whether there are any.
func (m *Mesh[T, V]) Bounds() (broadside.Box[T, V], bool) { return m.bounds, m.slab != nil }

func (m *Mesh[T, V]) leaf(r abi.Ref) *abi.Leaf[T, V] { return abi.LeafAt[T, V](m.slab, r) }

// Face is a triangle, or in 2D a segment, whose third corner is unused.
type Face[T broadside.Float, V broadside.Vec[T]] struct {
	ID       int32
	Category uint32
	Corners  [3]V
}

// Leaf is room for the faces of a Patch, in any space.
type Leaf [(2*4 + (abi.SizeRow+1)*8) * abi.Lanes / abi.WordSize]abi.Word

// Patch returns a mesh of one to eight faces, which lives in a leaf. It serves every query but Contains
// and Weights, and has no Len or Bounds. Patch sorts the faces.
func Patch[T broadside.Float, V broadside.Vec[T]](leaf *Leaf, faces []Face[T, V]) Mesh[T, V] {
	for i := range faces {
		for j := i; j > 0 && faces[j].ID < faces[j-1].ID; j-- {
			faces[j], faces[j-1] = faces[j-1], faces[j]
		}
	}
	to := (*abi.Leaf[T, V])(unsafe.Pointer(leaf))
	for lane := range faces {
		setFace(to, lane, &faces[lane])
	}
	fillSpares(to, len(faces))
	return Mesh[T, V]{slab: &leaf[0], root: abi.IsLeaf}
}
