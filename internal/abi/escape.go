package abi

import "github.com/broadside/broadside"

const (
	// MaxEscapes is how many positions Escape lists in a call.
	MaxEscapes = 256
	// EscapeSlack is how many elements Escape may read beyond those that it uses. It loads a whole
	// vector where it needs a point.
	EscapeSlack = 3
)

// Escape lists the positions at which a stored box does not serve a new one. A box serves if on every axis
//
//	the new box is valid, and its delta finite
//	stored.Min <= new.Min, and new.Max <= stored.Max
//	stored.Max - stored.Min <= 2 * (new.Max - new.Min + Padding + Stretch*|delta|)
//
// Stored boxes lie by the number of their body. A stored box whose Min[0] is +Inf serves nothing. Escape
// sets that in each one that fails, so a body that is listed is listed again wherever it recurs.
type Escape[T broadside.Float, V broadside.Vec[T]] struct {
	Numbers          []int32
	Deltas           []V // may be empty
	At, End          int // the positions to look at
	Stored           int // the numbers from here on have no stored box, and are listed
	N                int // positions in Out, from this call
	Padding, Stretch T
	Out              [MaxEscapes]int
}
