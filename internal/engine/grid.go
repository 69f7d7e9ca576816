package engine

import (
	"cmp"
	"fmt"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/layout"
)

const (
	maxCells     = 1 << 24
	defaultCells = 64
)

// Grid is the engine of trees.Grid.
type Grid[T broadside.Float, V broadside.Vec[T]] struct {
	index    index[T, V]
	cells    *layout.Grid[T, V] // nil in a zero value
	world    broadside.Box[T, V]
	cellSize float64
}

// NewGrid returns an empty grid over a finite world.
func NewGrid[T broadside.Float, V broadside.Vec[T]](world broadside.Box[T, V], o GridOptions) (*Grid[T, V], error) {
	err := cmp.Or(
		checkWorld(world),
		checkAmount[float64]("CellSize", o.CellSize, 0),
		checkCount("Capacity", o.Capacity, maxItems),
	)
	if err != nil {
		return nil, err
	}
	size := o.CellSize
	if size == 0 {
		for k := range len(world.Min) {
			size = max(size, divideSide(world.Min[k], world.Max[k], defaultCells), math.SmallestNonzeroFloat64)
		}
	}
	counts := [3]int{1, 1, 1}
	cells := 1.0
	for k := range len(world.Min) {
		n := max(math.Ceil(divideSide(world.Min[k], world.Max[k], size)), 1)
		cells *= n
		if cells > maxCells {
			return nil, fmt.Errorf("%w: CellSize %v gives this world more than %d cells", broadside.ErrLimit, size, maxCells)
		}
		counts[k] = int(n)
	}
	g := &Grid[T, V]{world: world, cellSize: size}
	g.startCells(world.Min, size, counts, o.Capacity)
	return g, nil
}

// divideSide returns (hi-lo)/by, even where hi-lo overflows.
func divideSide[T broadside.Float](lo, hi T, by float64) float64 {
	if side := float64(hi) - float64(lo); !math.IsInf(side, 1) {
		return side / by
	}
	return float64(float64(hi)/by) - float64(float64(lo)/by)
}

const zeroGridMessage = "broadside: a zero Grid has no world; make one with NewGrid"

// zeroGrid has no world to divide. It is empty, and takes no edit until it is given a copy or a file.
func zeroGrid[T broadside.Float, V broadside.Vec[T]]() *Grid[T, V] {
	g := new(Grid[T, V])
	startTree(&g.index, BVHOptions{})
	g.index.sealed = zeroGridMessage
	return g
}

func (g *Grid[T, V]) startCells(origin V, cellSize float64, counts [3]int, capacity int) {
	g.cells = layout.NewGrid(g.index.start(1), origin, cellSize, counts, capacity)
}

// mustCells returns the cells, for a method that cannot do without.
func (g *Grid[T, V]) mustCells() *layout.Grid[T, V] {
	if g.cells == nil {
		panic(zeroGridMessage)
	}
	return g.cells
}

// InsertStatic adds items that seldom move, or on an error none of them. They stay static when
// they do move. Every other way of adding items, Load included, makes them dynamic.
func (g *Grid[T, V]) InsertStatic(items ...broadside.Item[T, V]) error {
	return g.index.insertAll(items, len(items))
}

// IsStatic reports whether an item is there, and was added by InsertStatic.
func (g *Grid[T, V]) IsStatic(id int32) bool { return g.index.isStatic(id) }

// Stats measures the index, by visiting all of it.
func (g *Grid[T, V]) Stats() Stats {
	g.mustCells()
	return g.index.Stats()
}

// Clone returns a copy that behaves as g would from here on, order included.
func (g *Grid[T, V]) Clone() *Grid[T, V] {
	c := zeroGrid[T, V]()
	c.CopyFrom(g)
	return c
}

// CopyFrom makes g a copy of src as Clone does, world and cell size included, in the memory that it has.
func (g *Grid[T, V]) CopyFrom(src *Grid[T, V]) {
	if g == src {
		return
	}
	cells := src.mustCells()
	if g.cells == nil {
		g.index.searcher.guard.write()
		g.index.sealed = ""
		var origin V
		g.startCells(origin, 1, [3]int{1, 1, 1}, 0)
	}
	g.index.copyForest(&src.index)
	g.cells.CopyFrom(cells)
	g.world = src.world
	g.cellSize = src.cellSize
}
