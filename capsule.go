package broadside

import (
	"fmt"

	"github.com/broadside/broadside/internal/query"
)

// Capsule is all points within Radius of the segment from A to B. With A == B it is a ball or a disc.
type Capsule[T Float, V Vec[T]] struct {
	A, B   V
	Radius T
}

// Bounds returns the smallest box that contains c, with its faces rounded outward.
func (c Capsule[T, V]) Bounds() (b Box[T, V]) {
	for k := range len(c.A) {
		b.Min[k] = 0 - addUp(-min(c.A[k], c.B[k]), c.Radius)
		b.Max[k] = addUp(max(c.A[k], c.B[k]), c.Radius)
	}
	return b
}

// addUp returns a+b, rounded toward +Inf.
func addUp[T Float](a, b T) T {
	sum := T(a) + T(b) // the conversions keep a caller's product from fusing with the sum
	// Taking the larger term away again is exact, so one of these shows a sum that was rounded down.
	if sum-a < b || sum-b < a {
		return query.Next(sum)
	}
	return sum
}

// Err returns nil for a valid capsule, or else an [ErrInvalid] that says why not.
func (c Capsule[T, V]) Err() error {
	switch {
	case !query.FiniteVec[T](&c.A) || !query.FiniteVec[T](&c.B):
		return fmt.Errorf("%w: an end of the capsule from %v to %v is NaN or infinite", ErrInvalid, c.A, c.B)
	case c.Radius < 0 || !query.Finite(c.Radius):
		return fmt.Errorf("%w: the capsule's radius %v is negative, NaN or infinite", ErrInvalid, c.Radius)
	}
	return nil
}
