package engine

import (
	"cmp"
	"fmt"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/layout"
	"github.com/broadside/broadside/internal/query"
)

const (
	maxDepth         = 64
	defaultDepth     = 8
	defaultItems     = 16
	defaultLooseness = 1.5
)

// Loose is the engine of trees.Loose.
type Loose[T broadside.Float, V broadside.Vec[T]] struct {
	index   index[T, V]
	cells   *layout.Loose[T, V] // nil in a zero value
	options LooseOptions
}

// NewLoose returns an empty loose quadtree or octree over a finite world.
func NewLoose[T broadside.Float, V broadside.Vec[T]](world broadside.Box[T, V], o LooseOptions) (*Loose[T, V], error) {
	err := cmp.Or(
		checkWorld(world),
		checkCount("MaxDepth", o.MaxDepth, maxDepth),
		checkCount("MaxItems", o.MaxItems, math.MaxInt),
		checkAmount[float64]("Looseness", o.Looseness, 1),
		checkCount("Capacity", o.Capacity, maxItems),
	)
	if err != nil {
		return nil, err
	}
	o.MaxDepth = cmp.Or(o.MaxDepth, defaultDepth)
	o.MaxItems = cmp.Or(o.MaxItems, defaultItems)
	o.Looseness = cmp.Or(o.Looseness, defaultLooseness)
	t := new(Loose[T, V])
	t.startCells(world, o)
	return t, nil
}

const zeroLooseMessage = "broadside: a zero Loose has no world; make one with NewQuadtree or NewOctree"

// zeroLoose has no world to divide. It is empty, and takes no edit until it is given a copy or a file.
func zeroLoose[T broadside.Float, V broadside.Vec[T]]() *Loose[T, V] {
	t := new(Loose[T, V])
	startTree(&t.index, BVHOptions{})
	t.index.sealed = zeroLooseMessage
	return t
}

func (t *Loose[T, V]) startCells(world broadside.Box[T, V], o LooseOptions) {
	t.cells = layout.NewLoose(t.index.start(1), world, o.MaxDepth, min(o.MaxItems, maxItems), o.Looseness, o.Capacity)
	t.index.searcher.confine = t.checkInside
	t.index.safe = t.cells.LooseWorld()
	t.options = o
}

// mustCells returns the cells, for a method that cannot do without.
func (t *Loose[T, V]) mustCells() *layout.Loose[T, V] {
	t.index.searcher.guard.read()
	if t.cells == nil {
		panic(zeroLooseMessage)
	}
	return t.cells
}

func (t *Loose[T, V]) checkInside(b broadside.Box[T, V]) error {
	if t.cells.Accepts(&b, t.options.Strict) {
		return nil
	}
	world := t.cells.World()
	return fmt.Errorf("%w: box %v to %v, world %v to %v", broadside.ErrOutside, b.Min, b.Max, world.Min, world.Max)
}

// World returns the root's tight bounds.
func (t *Loose[T, V]) World() broadside.Box[T, V] { return t.mustCells().World() }

// LooseWorld returns the root's loose bounds.
func (t *Loose[T, V]) LooseWorld() broadside.Box[T, V] { return t.mustCells().LooseWorld() }

// Options returns the options in force, with defaults filled in.
func (t *Loose[T, V]) Options() LooseOptions { return t.options }

// Expand doubles the world toward a point, under a new root, and adds one to MaxDepth, so that the
// smallest cells keep their size. No item is touched.
func (t *Loose[T, V]) Expand(toward V) error {
	t.index.edit()
	world, digit, finite := t.mustCells().Doubled(toward)
	switch {
	case !query.FiniteVec[T](&toward):
		return fmt.Errorf("%w: the point to expand toward is NaN or infinite", broadside.ErrInvalid)
	case t.options.MaxDepth == maxDepth:
		return fmt.Errorf("%w: MaxDepth is already %d", broadside.ErrLimit, maxDepth)
	case !finite:
		return fmt.Errorf("%w: a world twice the size would not be finite", broadside.ErrLimit)
	}
	t.cells.Expand(world, digit)
	t.index.safe = t.cells.LooseWorld()
	t.options.MaxDepth++
	return nil
}

// Nodes yields the cells that hold items, each before its children. Children come with x varying
// fastest, low side first.
func (t *Loose[T, V]) Nodes(yield func(Node[T, V]) bool) {
	t.index.searcher.enter()
	defer t.index.searcher.leave()
	t.mustCells().Cells(func(bounds broadside.Box[T, V], depth, items int, split bool) bool {
		return yield(Node[T, V]{Box: bounds, Depth: depth, Items: items, Leaf: !split})
	})
}

// Stats measures the index, by visiting all of it.
func (t *Loose[T, V]) Stats() Stats {
	stats := t.index.Stats()
	stats.Depth = 0
	for node := range t.Nodes {
		stats.Depth = max(stats.Depth, node.Depth+1)
	}
	return stats
}

// Clone returns a copy that behaves as t would from here on, order included.
func (t *Loose[T, V]) Clone() *Loose[T, V] {
	c := zeroLoose[T, V]()
	c.CopyFrom(t)
	return c
}

// CopyFrom makes t a copy of src as Clone does, world and options included, in the memory that it has.
func (t *Loose[T, V]) CopyFrom(src *Loose[T, V]) {
	if t == src {
		return
	}
	cells := src.mustCells()
	if t.cells == nil {
		t.index.searcher.guard.write()
		t.index.sealed = ""
		t.startCells(cells.World(), LooseOptions{})
	}
	t.index.copyForest(&src.index)
	t.cells.CopyFrom(cells)
	t.index.safe = src.index.safe
	t.options = src.options
}
