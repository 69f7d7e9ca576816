package layout

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// The zones of a grid's layer.
const (
	overflowZone = iota // a bucket of the boxes that are too large for a cell, or lie outside
	cellZone
)

const (
	// maxCellsWide is the longest side, in cells, of a box that is filed by its centre.
	maxCellsWide = 2
	digitBits    = 3
)

// Grid is the layout of a uniform grid. A cell's number interleaves the bits of its coordinates, so
// each three bits pick a lane in a pyramid of blocks over the cells. Neighbouring cells that have
// no more than one cluster's items between them share that cluster.
type Grid[T broadside.Float, V broadside.Vec[T]] struct {
	cells[T, V]
	shape gridShape
}

type gridShape struct {
	origin   [3]float64
	cellSize float64
	counts   [3]int
	masks    [3]uint32 // per axis, its bits in a cell's number
	levels   int
}

// NewGrid returns the layout for an empty forest.
func NewGrid[T broadside.Float, V broadside.Vec[T]](f *forest.Forest[T, V], origin V, cellSize float64, counts [3]int, capacity int) *Grid[T, V] {
	g := &Grid[T, V]{shape: gridShape{cellSize: cellSize, counts: counts}}
	g.cells = cells[T, V]{buckets: buckets[T, V]{f: f}, space: g, fan: block.Lanes, maxItems: block.Lanes}
	f.Reserve(cellRoom(capacity))
	used := 0
	for bit := range 32 {
		for k := range len(origin) {
			g.shape.origin[k] = float64(origin[k])
			if bit < bits.Len(uint(counts[k]-1)) {
				g.shape.masks[k] |= 1 << used
				used++
			}
		}
	}
	g.shape.levels = (used + digitBits - 1) / digitBits
	return g
}

// CopyFrom copies all but the forest.
func (g *Grid[T, V]) CopyFrom(src *Grid[T, V]) {
	g.copyFrom(&src.cells)
	g.shape = src.shape
}

// coordinates returns the cell of a box's centre, or false if the box belongs in no cell.
func (g *Grid[T, V]) coordinates(b *broadside.Box[T, V]) (x, y, z int, ok bool) {
	var at [3]int
	for k := range len(b.Min) {
		lo, hi := float64(b.Min[k]), float64(b.Max[k])
		cell := (middle(lo, hi) - g.shape.origin[k]) / g.shape.cellSize
		if inside := cell >= 0 && cell <= float64(g.shape.counts[k]); !inside || hi-lo > maxCellsWide*g.shape.cellSize {
			return 0, 0, 0, false
		}
		at[k] = min(int(cell), g.shape.counts[k]-1)
	}
	return at[0], at[1], at[2], true
}

// Locate implements space.
func (g *Grid[T, V]) Locate(b broadside.Box[T, V]) (zone int, key uint32) {
	x, y, z, ok := g.coordinates(&b)
	if !ok {
		return overflowZone, 0
	}
	return cellZone, deposit(x, g.shape.masks[0]) | deposit(y, g.shape.masks[1]) | deposit(z, g.shape.masks[2])
}

// deposit spreads the low bits of x over the ones of mask.
func deposit(x int, mask uint32) (spread uint32) {
	for ; mask != 0; mask, x = mask&(mask-1), x>>1 {
		spread |= mask & -mask * uint32(x&1)
	}
	return spread
}

// Root implements space.
func (g *Grid[T, V]) Root(zone int) Cell[T, V] {
	if zone == cellZone {
		return Cell[T, V]{left: g.shape.levels}
	}
	return Cell[T, V]{}
}

// Digit implements space.
func (g *Grid[T, V]) Digit(c *Cell[T, V], key uint32, _ broadside.Box[T, V]) int {
	return int(key >> (digitBits * (c.left - 1)) % block.Lanes)
}

// Child implements space.
func (g *Grid[T, V]) Child(c *Cell[T, V], _ int) Cell[T, V] { return Cell[T, V]{left: c.left - 1} }

// Keeps implements space.
func (g *Grid[T, V]) Keeps(s block.Slot, b broadside.Box[T, V]) bool {
	var old broadside.Box[T, V]
	g.f.Blocks[s.Index()].Box(s.Lane(), &old)
	x, y, z, ok := g.coordinates(&b)
	wasX, wasY, wasZ, wasOK := g.coordinates(&old)
	return x == wasX && y == wasY && z == wasZ && ok == wasOK
}
