package abi

import "github.com/broadside/broadside"

// Scan asks one query of the boxes From to To of some columns. Their number is a multiple of eight, and if it
// reaches columns.LeastSketched, From is a multiple of columns.Group.
type Scan[T broadside.Float] struct {
	From, To int
	Masked   bool // the categories count

	// The output, from its start: distances, or -1 for no match; if that is nil, one bit a box.
	Distances []T
	Bits      []uint64
	Found     int // grows by one for each bit that is set

	BreakEven int // scratch: a 3D scan gives up its early out on x and y if that fails before this box
}
