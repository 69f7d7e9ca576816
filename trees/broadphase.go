package trees

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/nocopy"
)

// Body is what a [Broadphase] stores.
type Body[T broadside.Float, V broadside.Vec[T]] struct {
	Box      broadside.Box[T, V]
	Category uint32 // must not be 0
	Ignore   uint32 // no contact when all of the other's Category is in here
	Group    int32  // no contact within one nonzero group
	Static   bool   // no contact between two static bodies
}

// Contact is a pair of bodies, with A < B, and a Slot that indexes the caller's own slice of manifolds.
//
// A contact keeps its slot from when it began to when it ended, and through copies and saves. Slots are
// reused, perhaps in the step that frees them, so they stay under the most contacts held at once.
type Contact struct{ A, B, Slot int32 }

// Broadphase is what a physics step calls: add bodies, move them, and StepContacts reports the contacts
// that began and ended. It is a [Searcher] over all its bodies, and its zero value is ready to use.
//
// A contact is a pair of bodies whose stored boxes overlap, and that Ignore, Group and Static allow.
// Move stores a box as given. Follow stores a larger one, so its margin adds contacts; the option
// [BVHOptions.Margin] never does. Bodies that did not move keep their contacts at next to no cost,
// and bodies that the filters keep apart cost little however much they overlap.
// Edits are checked as an [Index]'s are.
type Broadphase[T broadside.Float, V broadside.Vec[T]] struct {
	_ [0]func(*Broadphase[T, V])
	_ nocopy.Marker
	handle[*Broadphase[T, V]]
}

// NewBroadphase returns an empty Broadphase.
func NewBroadphase[T broadside.Float, V broadside.Vec[T]](o BVHOptions) (*Broadphase[T, V], error) {
	return newBroadphase[T, V](o)
}

// NewBroadphase2 is [NewBroadphase] in 2D.
func NewBroadphase2[T broadside.Float](o BVHOptions) (*Broadphase2[T], error) {
	return NewBroadphase[T, [2]T](o)
}

// NewBroadphase3 is [NewBroadphase] in 3D.
func NewBroadphase3[T broadside.Float](o BVHOptions) (*Broadphase3[T], error) {
	return NewBroadphase[T, [3]T](o)
}
