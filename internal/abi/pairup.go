package abi

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

const (
	// MaxTables is how many tables PairUp makes in a call.
	MaxTables = 128
	// PairUpSlack is how far past the last row PairUp may read the names and faces. What lies there does not matter.
	PairUpSlack = 2 * block.Lanes
)

// Table is 64 tests. Bit 8d+i of Mask says that the pieces Row+i and Other+i+d are a pair.
type Table struct {
	Mask       uint64
	Row, Other uint32
}

// PairUp tests each piece against those in its window, which are the next few, and outputs the positions of
// the boxes that overlap. It makes tables for a row of pieces, at least one, until the longest window is done.
type PairUp[T broadside.Float, V broadside.Vec[T]] struct {
	Windows []uint32 // of each piece, as a count
	Stride  int      // between the columns that Collect wrote
	Row, To int      // the next row starts at piece Row, which is before To
	Ahead   int      // how much of that row's windows is done

	N      int                  // pairs in Out, from this call
	Tables [MaxTables + 1]Table // scratch for the kernel
	Out    [MaxTables * block.Lanes * block.Lanes]broadside.Pair
}
