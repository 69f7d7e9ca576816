package trees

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

// GridOptions configures a [Grid]. Neither changes what a query finds.
type GridOptions struct {
	// CellSize is the side of a cell. The default gives 64 cells along the world's longest axis.
	// There may be up to 2^24 cells.
	CellSize float64
	// Capacity is the number of items to make room for.
	Capacity int
}

// Grid is a clustered uniform grid, and an [Index]. Make one with [NewGrid].
//
// An item lives in the cell of its centre, in a cluster of up to eight with its own bounds and
// categories. Static items have clusters of their own, which moving items never disturb. Empty cells
// cost nothing, and a crowded one grows a tree. Boxes that are over two cells long, or lie outside
// the world, are accepted too, and kept in a tree beside the cells.
type Grid[T broadside.Float, V broadside.Vec[T]] struct {
	index[T, V]
	cells *layout.Grid[T, V]
}

// NewGrid returns an empty grid over a finite world.
func NewGrid[T broadside.Float, V broadside.Vec[T]](world broadside.Box[T, V], o GridOptions) (*Grid[T, V], error) {
	err := cmp.Or(checkWorld(world), checkAmount[float64]("CellSize", o.CellSize, 0), checkCount("Capacity", o.Capacity, maxItems))
	if err != nil {
		return nil, err
	}
	// A side may overflow, so it is divided before it is whole.
	side := func(k int, unit float64) float64 {
		if whole := float64(world.Max[k]) - float64(world.Min[k]); !math.IsInf(whole, 1) {
			return whole / unit
		}
		return float64(float64(world.Max[k])/unit) - float64(float64(world.Min[k])/unit)
	}
	size := o.CellSize
	for k := 0; o.CellSize == 0 && k < len(world.Min); k++ {
		size = max(size, side(k, defaultCells), math.SmallestNonzeroFloat64)
	}
	counts, cells := [3]int{1, 1, 1}, 1.0
	for k := range len(world.Min) {
		n := max(math.Ceil(side(k, size)), 1)
		if cells *= n; cells > maxCells {
			return nil, fmt.Errorf("%w: CellSize %v gives this world more than %d cells", broadside.ErrLimit, size, maxCells)
		}
		counts[k] = int(n)
	}
	g := new(Grid[T, V])
	g.configure(world.Min, size, counts, o.Capacity)
	return g, nil
}

func (g *Grid[T, V]) configure(origin V, cellSize float64, counts [3]int, capacity int) {
	g.cells = layout.NewGrid(g.start(capacity, 1), origin, cellSize, counts)
	g.layout = g.cells
}

// InsertStatic adds items that seldom move, or on an error none of them. They stay static when
// they do move. Every other way of adding items, Load included, makes them dynamic.
func (g *Grid[T, V]) InsertStatic(items ...broadside.Item[T, V]) error {
	return g.insertAll(items, layout.Static)
}

// IsStatic reports whether an item is there, and was added by InsertStatic.
func (g *Grid[T, V]) IsStatic(id int32) bool { return g.isStatic(id) }

func (x *index[T, V]) isStatic(id int32) bool {
	s := x.find(id)
	return s != 0 && layout.LayerOf(x.forest, s) == layout.Static
}

// Stats measures the index, by visiting all of it.
func (g *Grid[T, V]) Stats() Stats { return g.stats(g.bytes() + g.cells.Bytes()) }

// Clone returns a copy that behaves as g would from here on, order included.
func (g *Grid[T, V]) Clone() *Grid[T, V] { return assign[T, V](nil, g) }

// CopyFrom makes g such a copy of src, world and cell size included, in the memory that it has.
func (g *Grid[T, V]) CopyFrom(src *Grid[T, V]) {
	if g.cells == nil {
		var origin V
		g.configure(origin, 1, [3]int{1, 1, 1}, 0)
	}
	if g != src {
		g.copyForest(&src.index)
		g.cells.CopyFrom(src.cells)
	}
}

//nolint:unused // the linter misses calls through a generic interface
func (g *Grid[T, V]) assign(dst Index[T, V]) Index[T, V] { return assign(dst, g) }
