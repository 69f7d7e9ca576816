package abi

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
)

// Search names a test of boxes, a test of faces, and what to do with the faces that pass.
//
// A First search goes to the nearest child first, and keeps the nearest face. An Each search stops
// at every leaf that has a match.
type Search uint8

// The searches. The first four can run in a batch.
const (
	FirstRay Search = iota
	EachRay
	FirstPoint
	EachPoint
	FirstSweep   // leaves every face whose box passes to Go
	EachBox      // likewise
	EachOverlap  // leaves every face that may be within a Capsule's radius to Go
	FirstBall    // a Capsule that moves, whose ends are the same
	FirstCapsule // a Capsule that moves
)

// First reports whether s keeps the nearest face.
func (s Search) First() bool {
	return s != EachRay && s != EachPoint && s != EachBox && s != EachOverlap
}

// Moves reports whether s tests boxes by the slab test. Otherwise it measures their distance.
func (s Search) Moves() bool { return s <= EachRay || s == FirstSweep || s >= FirstBall }

const (
	// Depth is the size of a walk's stack. A build makes no tree that needs over MaxWaiting entries.
	Depth = 88
	// MaxWaiting leaves room for Done at the bottom, and for a whole row to be stored at the top.
	MaxWaiting = Depth - 1 - Lanes
	// Fuel is the most nodes and leaves that a call opens, since assembly cannot be preempted.
	Fuel = 512
	// NoFace is the Face of a walk that has found none.
	NoFace = ^uint32(0)
	// Doubt is the distance of a face that the kernel leaves to Go.
	Doubt = -1
)

// Walker is one query on its way through a mesh, depth first.
type Walker[T broadside.Float, V broadside.Vec[T]] struct {
	Next Ref    // to open
	Top  uint32 // the entries on the stack
	Mask uint32
	Skip int32

	// The nearest face so far, whose distance is Best.
	Face uint32
	Addr Addr

	// A call that stops at a leaf sets Lanes to those that match or are in doubt, and Dist to their distances.
	Leaf  Ref
	Lanes uint32

	// Near and Far are as in query.Params. Axes is the order of a ray's axes, with its longest last,
	// as the distance of their rows in a leaf, in units of query.RowStep floats.
	Near, Far, Axes [4]uint8

	// Distances from Start to Best match.
	Start, Best T
	// The slab test measures near faces from From and far faces from To. The other test measures
	// the distance to the box between them.
	From, To V
	// These are the inverse of Dir, made a little smaller and larger, so that rounding loses no box.
	InvNear, InvFar V
	Dir             V
	// Eye is a ray's origin in the order of Axes. Shear is the slope of its first two axes against the last.
	Eye   V
	Shear [2]T

	Dist [Lanes]T
	// The stack. A key is the top word of the distance of a box. Only a First search has keys.
	Refs [Depth]Ref
	Keys [Depth]uint32
}

// Capsule is the shape of a search for overlaps or of a cast. Its frame is three rows of unit length.
// Z points along the axis for overlaps. For a cast Z points along the move, and the axis has no Y.
// In 2D, Y is unused.
type Capsule[T broadside.Float, V broadside.Vec[T]] struct {
	A, Axis        V // one end, and the way to the other
	X, Y, Z        V
	AxisX, AxisZ   T // Axis in the frame
	AlongX, AlongZ T // the same, of unit length
	Length         T // of Axis
	Radius         T
	Travel         T // the length of the move

	// Spills is room for the vectors that do not fit in registers.
	Spills [SpillSize]byte
}

// SpillSize is the bytes in Capsule.Spills.
const SpillSize = 24 * 32

// The bounds on rounding that the face tests use, in units of Epsilon.
const (
	// SlabSlack covers the four roundings of a distance in the slab test.
	SlabSlack = 4
	// ShearNoise bounds the error of a sheared corner, and SideNoise that of a corner's side in 2D.
	ShearNoise, SideNoise = 16, 4
	// FrameNoise bounds the error of a corner in a capsule's frame. No radius counts as less.
	FrameNoise = 16
	// EdgeNoise is how far inside a face a cast must land to skip the tests of its edges.
	EdgeNoise = 4
	// RestNoise is how much of its radius a capsule may have sunk into a plane, and still rest on it.
	RestNoise = 8
)

// Epsilon returns the gap between 1 and the next T.
func Epsilon[T broadside.Float]() T {
	if query.Wide[T]() {
		return 0x1p-52
	}
	return 0x1p-23
}

// Tiny returns more than a few products can lose to underflow.
func Tiny[T broadside.Float]() T {
	if query.Wide[T]() {
		return query.FromBits[T]((1023 - 1000) << 52)
	}
	return 0x1p-120
}
