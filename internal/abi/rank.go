package abi

import "github.com/broadside/broadside"

// MaxRanked is the most values that Rank takes. Its work is the square of their count.
const MaxRanked = 32

// Rank finds the value that would be at Position if the values were sorted, with padding last.
// The value at Position must not be padding. A zero comes out as +0.
type Rank[T broadside.Float, V broadside.Vec[T]] struct {
	Count    int
	Position int
	Below    int // the values that are less than the one found
}
