package abi

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
)

// MaxBins is the most bins on an axis. More of them find better cuts, and take longer to compare.
const MaxBins = 32

// Bin adds each of some shapes, which must be at least one, to a bin on each axis.
type Bin[T broadside.Float, V broadside.Vec[T]] struct {
	Count        int
	Sign         T    // 1 to bin twice the centres, or -1 for the sides
	Least, Scale [8]T // by axis
	Places       [8]T // room for a kernel
}

// Place returns a float whose second lowest byte is the bin of a shape on an axis.
func (b *Bin[T, V]) Place(s *Shape[T], axis int) T {
	return T((T(b.Sign*s.Low[axis&3])-s.NegatedHigh[axis&3]-b.Least[axis&3])*b.Scale[axis&3]) + BinOffset[T]()
}

// BinOffset returns the least float that has just eight bits after the point.
func BinOffset[T broadside.Float]() T {
	if query.Wide[T]() {
		return 0x1p44
	}
	return 0x1p15
}

// Bins is the union and the number of the shapes in each bin, by axis. A zero may have either sign.
type Bins[T broadside.Float] struct {
	Hulls  [3][MaxBins]Shape[T]
	Counts [3][MaxBins]uint32
}
