package trees

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/nocopy"
)

// BVHOptions configures a [BVH] or a [Broadphase]. None of them changes what a query finds, except
// that Stretch also sizes the boxes that [Broadphase.Follow] stores.
type BVHOptions struct {
	// Margin gives each item of a BVH a fat box. Update and Move return false while the item stays in it, for
	// callers that act only on larger moves. It makes nothing faster, and a Broadphase does not use it.
	// It is in world units, so the default is none. 2 suits a world in pixels, and 0.05 one in metres.
	Margin float64
	// Stretch is how many deltas Move and Follow extend a fat box by. The default is 4.
	Stretch float64
	// Capacity is the number of items to make room for.
	Capacity int
	// Workers is how many goroutines share large loads, updates, batches, pairs and steps.
	// The default is 1. Results and their order do not depend on it.
	Workers int
}

// BVH is a dynamic AABB tree, and the default choice of [Index]. Its zero value is ready to use.
//
// It stays balanced and fast under any edits, by rebuilding itself in small pieces. At worst, one
// edit rebuilds a few thousand items.
type BVH[T broadside.Float, V broadside.Vec[T]] struct {
	_ [0]*BVH[T, V]
	_ nocopy.Marker
	handle[*BVH[T, V]]
}

// NewBVH returns an empty BVH.
func NewBVH[T broadside.Float, V broadside.Vec[T]](o BVHOptions) (*BVH[T, V], error) {
	return newBVH[T, V](o)
}

// NewBVH2 is [NewBVH] in 2D.
func NewBVH2[T broadside.Float](o BVHOptions) (*BVH2[T], error) { return NewBVH[T, [2]T](o) }

// NewBVH3 is [NewBVH] in 3D.
func NewBVH3[T broadside.Float](o BVHOptions) (*BVH3[T], error) { return NewBVH[T, [3]T](o) }

//nolint:unused // the linter misses calls through a generic interface
func (t *BVH[T, V]) assign(dst Index[T, V]) Index[T, V] { return assign(dst, t) }
