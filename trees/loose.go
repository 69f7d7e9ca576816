package trees

import (
	"cmp"
	"fmt"
	"iter"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/layout"
	"github.com/broadside/broadside/internal/query"
)

const maxDepth = 64

// LooseOptions configures a [Loose]. Only Strict changes what it holds, and none what a query finds.
type LooseOptions struct {
	// MaxDepth is the number of levels, the root included, up to 64. The default is 8, and 1 never splits.
	MaxDepth int
	// MaxItems is the number of items past which a node splits. The default is 16.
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
	index[T, V]
	cells   *layout.Loose[T, V]
	options LooseOptions
}

// NewQuadtree returns an empty loose quadtree over a finite world.
func NewQuadtree[T broadside.Float](world broadside.Box2[T], o LooseOptions) (*Loose2[T], error) {
	return newLoose(world, o)
}

// NewOctree returns an empty loose octree over a finite world.
func NewOctree[T broadside.Float](world broadside.Box3[T], o LooseOptions) (*Loose3[T], error) {
	return newLoose(world, o)
}

func newLoose[T broadside.Float, V broadside.Vec[T]](world broadside.Box[T, V], o LooseOptions) (*Loose[T, V], error) {
	err := cmp.Or(checkWorld(world), checkCount("MaxDepth", o.MaxDepth, maxDepth), checkCount("MaxItems", o.MaxItems, math.MaxInt),
		checkAmount[float64]("Looseness", o.Looseness, 1), checkCount("Capacity", o.Capacity, maxItems))
	if err != nil {
		return nil, err
	}
	o.MaxDepth, o.MaxItems, o.Looseness = cmp.Or(o.MaxDepth, 8), cmp.Or(o.MaxItems, 16), cmp.Or(o.Looseness, 1.5)
	t := new(Loose[T, V])
	t.configure(world, o)
	return t, nil
}

func (t *Loose[T, V]) configure(world broadside.Box[T, V], o LooseOptions) {
	t.cells = layout.NewLoose(t.start(o.Capacity, 1), world, o.MaxDepth, min(o.MaxItems, maxItems), o.Looseness)
	t.layout, t.world, t.options = t.cells, t, o
}

// DepthFor returns the MaxDepth at which cells are no larger than smallestCell, that is
// ceil(log2(worldSize/smallestCell)) + 1, and at least 1. Unless both are positive and finite it
// returns -1, which the constructors refuse.
func DepthFor(worldSize, smallestCell float64) int {
	if positive := worldSize > 0 && smallestCell > 0; !positive || math.IsInf(max(worldSize, smallestCell), 1) {
		return -1
	}
	depth := 1
	for ; smallestCell < worldSize; smallestCell *= 2 {
		depth++
	}
	return depth
}

func (t *Loose[T, V]) accepts(b *broadside.Box[T, V]) bool {
	return t.cells.Accepts(b, t.options.Strict)
}

// World returns the root's tight bounds.
func (t *Loose[T, V]) World() broadside.Box[T, V] { return t.cells.World() }

// LooseWorld returns the root's loose bounds.
func (t *Loose[T, V]) LooseWorld() broadside.Box[T, V] { return t.cells.LooseWorld() }

// Options returns the options in force, with defaults filled in.
func (t *Loose[T, V]) Options() LooseOptions { return t.options }

// Expand doubles the world toward a point, under a new root, and adds one to MaxDepth, so that the
// smallest cells keep their size. No item is touched.
func (t *Loose[T, V]) Expand(toward V) error {
	t.edit()
	world, digit, finite := t.cells.Doubled(toward)
	switch {
	case !query.FiniteVec[T](&toward):
		return fmt.Errorf("%w: the point to expand toward is NaN or infinite", broadside.ErrInvalid)
	case t.options.MaxDepth == maxDepth:
		return fmt.Errorf("%w: MaxDepth is already %d", broadside.ErrLimit, maxDepth)
	case !finite:
		return fmt.Errorf("%w: a world twice the size would not be finite", broadside.ErrLimit)
	}
	t.cells.Expand(world, digit)
	t.options.MaxDepth++
	return nil
}

// Nodes yields the cells that hold items, each before its children. Children come with x varying
// fastest, low side first.
func (t *Loose[T, V]) Nodes() iter.Seq[Node[T, V]] {
	return func(yield func(Node[T, V]) bool) {
		t.enter()
		defer t.leave()
		t.cells.Cells(func(bounds broadside.Box[T, V], depth, items int, split bool) bool {
			return yield(Node[T, V]{Box: bounds, Depth: depth, Items: items, Leaf: !split})
		})
	}
}

// Stats measures the index, by visiting all of it.
func (t *Loose[T, V]) Stats() Stats {
	stats := t.stats(t.bytes() + t.cells.Bytes())
	stats.Depth = 0
	for node := range t.Nodes() {
		stats.Depth = max(stats.Depth, node.Depth+1)
	}
	return stats
}

// Clone returns a copy that behaves as t would from here on, order included.
func (t *Loose[T, V]) Clone() *Loose[T, V] { return assign[T, V](nil, t) }

// CopyFrom makes t such a copy of src, world and options included, in the memory that it has.
func (t *Loose[T, V]) CopyFrom(src *Loose[T, V]) {
	if t.cells == nil {
		t.configure(src.World(), LooseOptions{})
	}
	if t != src {
		t.copyForest(&src.index)
		t.cells.CopyFrom(src.cells)
		t.options = src.options
	}
}

//nolint:unused // the linter misses calls through a generic interface
func (t *Loose[T, V]) assign(dst Index[T, V]) Index[T, V] { return assign(dst, t) }
