package abi

import "github.com/broadside/broadside"

// Sift counts the points that lie under Lo in one column. Of those from Lo up to but not including
// Hi, it keeps the values in another column, or in the same. A column is given by its first element.
//
// It adds to Below and Kept, so a cell can be sifted in pieces. What lies after the kept values is
// undefined, up to Count elements from where this call began to write.
type Sift[T broadside.Float, V broadside.Vec[T]] struct {
	Count            int
	Compared, Copied int // the columns
	Below, Kept      int
	Lo, Hi           T // Lo is not above Hi
}
