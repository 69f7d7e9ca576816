package abi

import "github.com/broadside/broadside"

// Divide moves points to the two ends of a gap. The back fills from its end downward.
//
// A point goes to the front if it lies under Cut. If there are Ties, it also does if it lies at Cut
// and under Tiebreak, or if it is one of the first Quota that lie at both.
//
// The gap must be a whole number of rows, and no shorter than Count. Afterwards the rest of the gap
// holds undefined values. Quota, Front and Back are brought up to date, so a cell can be divided in pieces.
type Divide[T broadside.Float, V broadside.Vec[T]] struct {
	Stride, Count int
	Front, Back   int // the gap
	Ties, Quota   int
	Cut, Tiebreak Plane[T]
}

// Plane is a coordinate on one axis.
type Plane[T broadside.Float] struct {
	Column int // elements from the first column to that of the axis
	At     T
}
