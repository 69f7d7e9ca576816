package trees

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/nocopy"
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
// categories. Neighbouring cells share clusters, so sparse ones waste no room. Static items have
// clusters of their own, which moving items never disturb. Empty cells cost nothing, and a crowded
// one grows a tree. Boxes that are over two cells long, or lie outside the world, are accepted too,
// and kept in a tree beside the cells.
type Grid[T broadside.Float, V broadside.Vec[T]] struct {
	_ [0]*Grid[T, V]
	_ nocopy.Marker
	handle[*Grid[T, V]]
}

// NewGrid returns an empty grid over a finite world.
func NewGrid[T broadside.Float, V broadside.Vec[T]](world broadside.Box[T, V], o GridOptions) (*Grid[T, V], error) {
	return newGrid(world, o)
}

//nolint:unused // the linter misses calls through a generic interface
func (g *Grid[T, V]) assign(dst Index[T, V]) Index[T, V] { return assign(dst, g) }
