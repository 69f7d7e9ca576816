package abi

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

// MaxPending is how many pairs of leaves with overlaps Cross handles in a call.
const MaxPending = 128

// Pending is a pair of leaves. Bit 8i+j of Mask says that lane i of A overlaps lane j of B.
type Pending struct {
	Mask uint64
	A, B block.Ref
}

// Apart marks a Cross between two trees. It is above every id.
const Apart = 1 << 32

// Cross finds overlapping pairs of items by descending pairs of blocks.
type Cross struct {
	Queue
	Apart   uint64 // Apart, or 0 if both sides are one tree: each pair then comes once, lower id first
	N       int    // pairs in Out, from this call
	Pending [MaxPending + 1]Pending
	Out     [MaxPending * CrossSlack]broadside.Pair
}
