package trees

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/nocopy"
)

// LooseOptions configures a [Loose]. Only Strict changes what it holds, and none what a query finds.
type LooseOptions struct {
	// MaxDepth is the number of levels, the root included, up to 64. The default is 8, and 1 never splits.
	MaxDepth int
	// MaxItems is the number of items past which a node splits. The default is 16. The edit that splits
	// a node places all of those anew, so with tens of thousands it takes as long as a Load of as many.
	MaxItems int
	// Looseness is a node's loose size over its size: finite, and at least 1. The default is 1.5.
	Looseness float64
	// Strict refuses every box that sticks out of the root's loose bounds.
	Strict bool
	// Capacity is the number of items to make room for.
	Capacity int
}

// Loose is a loose quadtree or octree, and an [Index]. Make one with [NewQuadtree] or [NewOctree].
//
// An item lives in the deepest node whose loose bounds hold it, and stays there while they do.
// A box is accepted if it fits the root's loose bounds or, unless Strict is set, if its centre is in
// the world; an axis that is endless both ways counts as centred. Any other is an ErrOutside.
type Loose[T broadside.Float, V broadside.Vec[T]] struct {
	_ [0]*Loose[T, V]
	_ nocopy.Marker
	handle[*Loose[T, V]]
}

// NewQuadtree returns an empty loose quadtree over a finite world.
func NewQuadtree[T broadside.Float](world broadside.Box2[T], o LooseOptions) (*Loose2[T], error) {
	return newLoose(world, o)
}

// NewOctree returns an empty loose octree over a finite world.
func NewOctree[T broadside.Float](world broadside.Box3[T], o LooseOptions) (*Loose3[T], error) {
	return newLoose(world, o)
}

// DepthFor returns the MaxDepth at which cells are no larger than smallestCell, that is
// ceil(log2(worldSize/smallestCell)) + 1, and at least 1. Unless both are positive and finite it
// returns -1, which the constructors refuse.
func DepthFor(worldSize, smallestCell float64) int {
	positive := worldSize > 0 && smallestCell > 0
	if !positive || math.IsInf(max(worldSize, smallestCell), 1) {
		return -1
	}
	depth := 1
	for ; smallestCell < worldSize; smallestCell *= 2 {
		depth++
	}
	return depth
}

//nolint:unused // the linter misses calls through a generic interface
func (t *Loose[T, V]) assign(dst Index[T, V]) Index[T, V] { return assign(dst, t) }
