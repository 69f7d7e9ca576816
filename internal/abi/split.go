package abi

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

// Split divides the boxes of a full block and one more at the mean of their centres, but leaves at
// least MinSide on each side. It cuts the axis with the greatest
//
//	spread = the sum of |centre - mean| over the nine boxes
//
// The lanes on the side of the extra box move to the same lanes of To, whose others become empty.
type Split[T broadside.Float, V broadside.Vec[T]] struct {
	Kept, Moved broadside.Box[T, V] // around each side
	From, To    block.Ref
	Lanes       uint8 // a bit for each that moved
}

// MinSide keeps a tree shallow, whatever its boxes.
const MinSide = 2
