// Package abi is what Go and the kernels of meshes share. The generator takes its offsets from these types.
package abi

import (
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/meshes/geom"
)

// Lanes is the most children of a node, and the most faces of a leaf.
const Lanes = block.Lanes

// Word is the unit of a slab, in which a mesh keeps its nodes and leaves. A node is a block.Block.
type Word uint64

// WordSize is the bytes in a Word.
const WordSize = 8

// Ref names a node or a leaf: its position in the slab, which is a multiple of eight, plus flags.
type Ref uint32

// The flags of a Ref.
const (
	IsLeaf Ref = 1
	IsDone Ref = 2
	Flags  Ref = Lanes - 1

	// Done is the Ref that follows the last one of a walk.
	Done = IsLeaf | IsDone
)

// Addr names a face: the position of its leaf, plus its lane.
type Addr uint32

// Addr returns the address of a lane of a leaf.
func (r Ref) Addr(lane int) Addr { return Addr(r&^Flags) | Addr(lane) }

// Leaf returns the leaf of a face.
func (a Addr) Leaf() Ref { return Ref(a)&^Flags | IsLeaf }

// Lane returns the lane of a face.
func (a Addr) Lane() int { return int(a % Lanes) }

// NodeAt returns a node of the slab that starts at a word.
func NodeAt[T broadside.Float, V broadside.Vec[T]](slab *Word, r Ref) *block.Block[T, V] {
	return (*block.Block[T, V])(unsafe.Add(unsafe.Pointer(slab), uintptr(r)*WordSize))
}

// LeafAt returns a leaf of the slab that starts at a word.
func LeafAt[T broadside.Float, V broadside.Vec[T]](slab *Word, r Ref) *Leaf[T, V] {
	return (*Leaf[T, V])(unsafe.Add(unsafe.Pointer(slab), uintptr(r&^Flags)*WordSize))
}

// Leaf is the head of up to eight faces, in rising order. Rows of eight floats follow it: for each axis
// a row for each corner, and then the normals, a row for each axis. Triangles have two more rows.
//
// A normal is divided by a power of two, so that its largest coordinate is from 1 to 2. A face with no
// area has the normal 0. A spare lane repeats the first face, with category 0.
type Leaf[T broadside.Float, V broadside.Vec[T]] struct {
	Faces [Lanes]uint32
	Cats  [Lanes]uint32
}

const leafHead = 2 * 4 * Lanes

// The last rows of a leaf of triangles.
const (
	ScaleRow = 12 // what the cross product of the edges from the first corner was divided by
	SizeRow  = 13 // the greatest magnitude of a coordinate of those edges
)

// Rows returns how many a leaf has.
func Rows(dims int) int { return (dims+1)*dims + 2*(dims-2) }

// LeafSize returns the bytes in a leaf with its rows.
func LeafSize(dims, floatSize int) int { return leafHead + Rows(dims)*Lanes*floatSize }

// Row returns a row by its number: axis*dims + corner, or for a normal dims*dims + axis.
func (l *Leaf[T, V]) Row(r int) *[Lanes]T {
	return (*[Lanes]T)(unsafe.Add(unsafe.Pointer(l), leafHead+r*int(unsafe.Sizeof([Lanes]T{}))))
}

// Corner returns a corner of the face in a lane.
func (l *Leaf[T, V]) Corner(corner, lane int) (p geom.Vec[T]) {
	var v V
	p.X, p.Y = l.Row(corner)[lane&7], l.Row(len(v) + corner)[lane&7]
	if len(v) == 3 {
		p.Z = l.Row(6 + corner)[lane&7]
	}
	return p
}

// Normal returns the normal of the face in a lane.
func (l *Leaf[T, V]) Normal(lane int) geom.Vec[T] {
	var v V
	if len(v) == 2 {
		return geom.Vec[T]{X: l.Row(4)[lane&7], Y: l.Row(5)[lane&7]}
	}
	return geom.Vec[T]{X: l.Row(9)[lane&7], Y: l.Row(10)[lane&7], Z: l.Row(11)[lane&7]}
}
