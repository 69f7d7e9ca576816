package abi

import (
	"math/bits"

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
	EachOverlap  // finds the contacts of a Capsule that stands still
	FirstCapsule // a Capsule that moves
)

// First reports whether s keeps the nearest face.
func (s Search) First() bool {
	return s != EachRay && s != EachPoint && !s.IsBox()
}

// IsRay reports whether s is one of the two searches of a ray.
func (s Search) IsRay() bool { return s <= EachRay }

// IsBox reports whether s tests boxes for overlap with the one from From to To.
func (s Search) IsBox() bool { return EachBox <= s && s <= EachOverlap }

// Moves reports whether s tests boxes by the slab test. A search of a point measures their distance.
func (s Search) Moves() bool { return s.IsRay() || s == FirstSweep || s == FirstCapsule }

const (
	// Depth is the size of a walk's stack. A build makes no tree that needs over MaxWaiting entries.
	Depth = 88
	// MaxWaiting leaves room for Done at the bottom, and for a whole row to be stored at the top.
	MaxWaiting = Depth - 1 - Lanes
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
	// Otherwise Lanes is 0, and Leaf and Dist mean nothing.
	Leaf  Ref
	Lanes uint32

	// Near and Far are as in query.Params.
	Near, Far [3]uint8

	// Distances from Start to Best match.
	Start, Best T
	// The slab test measures near faces from From and far faces from To. The other tests take
	// the box between them, which may be a point.
	From, To V
	// These are the inverse of the direction, and a few roundings apart, so that rounding loses no box.
	InvNear, InvFar V

	// Only a ray has these. Boxes from Floor to Limit pass: those are Start and Best, widened by RayMargin.
	Floor, Limit T
	Origin       V
	// Dir is the direction times Per, a power of two, so that products do not overflow. Spread is the sum of
	// its magnitudes.
	Dir         V
	Per, Spread T
	// Blur is 0, or leaves in doubt the faces that the ray passes within some distance of. It is
	// that distance times Spread and EdgeLength.
	Blur T

	Dist [Lanes]T
	// The stack. A key is the top word of the distance of a box. Only a First search has keys.
	Refs [Depth]Ref
	Keys [Depth]uint32
}

// Ended reports whether the walk has nothing left to open, and has left nothing to Go.
func (w *Walker[T, V]) Ended() bool { return w.Lanes|uint32(w.Next^Done) == 0 }

// Settled reports whether the walk has ended, or has stopped at a sure match. Which of those it is cannot
// be predicted, so there is no branch on it.
func (w *Walker[T, V]) Settled() bool {
	sure := w.Dist[bits.TrailingZeros32(w.Lanes)%Lanes] >= 0
	return query.Bit(w.Lanes != 0)&query.Bit(sure)|query.Bit(w.Ended()) != 0
}

// Capsule is the shape of a search for overlaps or of a cast. A cast has a frame of three rows of unit length,
// in which Z points along the move, and the axis has no Y. In 2D, Y is unused. Overlaps need only A, Length,
// Radius, and a Z that points along the axis, or for a ball is zero.
type Capsule[T broadside.Float, V broadside.Vec[T]] struct {
	A, Axis        V // one end, and the way to the other
	X, Y, Z        V
	AxisX, AxisZ   T // Axis in the frame
	AlongX, AlongZ T // the same, of unit length
	Length         T // of Axis
	Radius         T
	Travel         T // the length of the move

	// A search for overlaps sets these in each lane that it stops at and that is not in doubt.
	Depth, Facing [Lanes]T // Facing is negative behind the face
	Point, Normal [3][Lanes]T

	// Spills is room for the vectors that do not fit in registers.
	Spills [SpillSize]byte
}

// SpillSize is the bytes in Capsule.Spills.
const SpillSize = 18 * 32
