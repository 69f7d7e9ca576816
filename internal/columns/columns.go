// Package columns is what soa.Boxes is inside, so that package kernels can read it and users cannot.
package columns

import "github.com/broadside/broadside"

// Data is boxes as columns of one length.
type Data[T broadside.Float] struct {
	Rows    [6][]T   // the minima axis by axis, then the maxima
	Cats    []uint32 // nil means all, for every box
	Wrapped bool     // the memory is the caller's
	Hiding  bool     // a category may be 0, and so miss even a full mask

	Sketch *Sketch[T] // nil for few boxes, and for wrapped ones, which change unseen
}
