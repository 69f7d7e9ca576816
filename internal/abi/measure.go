package abi

import "github.com/broadside/broadside"

// The kernels of a build work on points in columns, Stride elements apart: a column for each axis,
// and then one whose bits name the item. A count of points is a whole number of rows of eight, and
// not 0. Points that only fill up a row are padding, and are NaN on every axis.

// Measure makes a box take in the points of some rows. A face that is zero comes out as +0.
type Measure[T broadside.Float, V broadside.Vec[T]] struct {
	Stride int
	Rows   int
	Step   int // elements from the start of one row to that of the next
}
