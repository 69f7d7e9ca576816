package abi

// Collect copies the boxes of some pieces to columns of faces, Stride apart: the minima, and then the maxima.
type Collect struct {
	Names    []uint32 // of the pieces
	From, To int      // the pieces to take: whole rows, and at least one
	Stride   int
}
