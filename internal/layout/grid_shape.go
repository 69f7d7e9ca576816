package layout

import (
	"math/bits"

	"github.com/broadside/broadside"
)

const (
	// maxCellsWide is the longest side, in cells, of a box that is filed by its centre.
	maxCellsWide = 2
	digitBits    = 3
	// tableBits is how many bits of a coordinate are spread by one look-up. Two cover any coordinate.
	tableBits = 12
)

// gridShape numbers the cells of a grid. A cell's code interleaves the bits of its coordinates, as in
// Morton order. A shape never changes, so copies of a grid share it.
type gridShape struct {
	axes     [3]gridAxis
	cellSize float64
	width    int    // the bits of a code
	noCell   uint32 // the code of a box that belongs in no cell, which is above all others
}

type gridAxis struct {
	origin    float64
	count     int
	mask      uint32   // its bits in a code
	low, high []uint32 // those bits, by the low and by the high part of a coordinate
	lowCount  float64  // the length of low
}

func newGridShape(origin [3]float64, cellSize float64, counts [3]int) *gridShape {
	shape := &gridShape{cellSize: cellSize}
	for bit := range 2 * tableBits {
		for k, count := range counts {
			if bit < bits.Len(uint(count-1)) {
				shape.axes[k].mask |= 1 << shape.width
				shape.width++
			}
		}
	}
	shape.noCell = 1 << shape.width
	for k, count := range counts {
		a := &shape.axes[k]
		a.origin = origin[k]
		a.count = count
		a.low = a.table(min(count, 1<<tableBits), 0)
		a.lowCount = float64(len(a.low))
		a.high = a.table((count-1)>>tableBits+1, tableBits)
	}
	return shape
}

// levels returns the number of digits in a code.
func (s *gridShape) levels() int { return (s.width + digitBits - 1) / digitBits }

// table returns the bits in a code of the first n multiples of 1<<shift.
func (a *gridAxis) table(n, shift int) []uint32 {
	mask := a.mask
	for range shift {
		mask &= mask - 1
	}
	table := make([]uint32, n)
	for i := 1; i < n; i++ {
		table[i] = (table[i-1] - mask) & mask // adds one, and carries across the gaps
	}
	return table
}

// coordinate returns the axis's part of a code as a number.
func (a *gridAxis) coordinate(code uint32) (x int) {
	for code &= a.mask; code != 0; code &= code - 1 {
		lowest := code & -code
		x |= 1 << bits.OnesCount32(a.mask&(lowest-1))
	}
	return x
}

// span returns where the cells from one code to another begin and end on the axis.
func (a *gridAxis) span(first, last uint32, cellSize float64) (lo, hi float64) {
	lo = a.origin + float64(float64(a.coordinate(first))*cellSize)
	hi = a.origin + float64(float64(min(a.coordinate(last)+1, a.count))*cellSize)
	return lo, hi
}

// codeOf returns the code of the cell that holds a box's centre, or noCell.
func codeOf[T broadside.Float, V broadside.Vec[T]](s *gridShape, b *broadside.Box[T, V]) uint32 {
	return codeUpTo(s, b, s.longest())
}

// longest returns the longest side of a box that belongs in a cell.
func (s *gridShape) longest() float64 { return maxCellsWide * s.cellSize }

// codeUpTo is codeOf with another limit for the sides.
func codeUpTo[T broadside.Float, V broadside.Vec[T]](s *gridShape, b *broadside.Box[T, V], longest float64) (code uint32) {
	for k := range len(b.Min) {
		a := &s.axes[k]
		lo, hi := float64(b.Min[k]), float64(b.Max[k])
		cell := (middle(lo, hi) - a.origin) / s.cellSize
		if inside := cell >= 0 && cell <= float64(a.count); !inside || hi-lo > longest {
			return s.noCell
		}
		x := uint(min(int(cell), a.count-1))
		code |= a.low[x%(1<<tableBits)] | a.high[x>>tableBits]
	}
	return code
}

// encode is codeUpTo for many items. It multiplies where that divides, and so may round a centre on the
// border of two cells into the other one.
func encode[T broadside.Float, V broadside.Vec[T]](s *gridShape, items []broadside.Item[T, V], codes []uint32, longest float64) {
	scale := 0.5 / s.cellSize
	x, y, z := &s.axes[0], &s.axes[1], &s.axes[2]
	codes = codes[:len(items)]
	for i := range items {
		b := &items[i].Box
		code := x.quickCode(float64(b.Min[0]), float64(b.Max[0]), scale, longest)
		code |= y.quickCode(float64(b.Min[1]), float64(b.Max[1]), scale, longest)
		if last := len(b.Min) - 1; last == 2 {
			code |= z.quickCode(float64(b.Min[last]), float64(b.Max[last]), scale, longest)
		}
		if code == unknownCode {
			code = codeUpTo(s, b, longest)
		}
		codes[i] = code
	}
}

const unknownCode = ^uint32(0)

// quickCode returns the axis's bits of a code, or unknownCode if that takes more than one look-up.
func (a *gridAxis) quickCode(lo, hi, scale, longest float64) uint32 {
	if cell := (lo + hi - a.origin - a.origin) * scale; cell >= 0 && cell < a.lowCount && hi-lo <= longest {
		return a.low[int(cell)]
	}
	return unknownCode
}
