package abi

import "github.com/broadside/broadside"

// Shape is a finite box in a build by the surface area heuristic. It fills one row of floats, and its maxima are
// negated, so the union of two is one min. Kernels pass over the coordinates beyond the last axis, which must be finite.
type Shape[T broadside.Float] struct{ Low, NegatedHigh [4]T }

// Extent asks for the Ranges of some shapes, which must be at least one.
type Extent[T broadside.Float, V broadside.Vec[T]] struct{ Count int }

// Ranges has the least and the greatest on each axis: of twice the centres, and then of the sides. A kernel makes them
// take in more shapes. It may give a zero either sign, and write anything beyond the last axis.
type Ranges[T broadside.Float] [2]struct{ Least, Most [8]T }
