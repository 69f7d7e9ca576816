package abi

import "github.com/broadside/broadside/internal/block"

// Fill writes eight items to each of some leaves, and the union of their categories to the lane that
// holds the leaf. There is at least one leaf.
type Fill struct {
	Leaves []Link
	Order  []uint32 // the position of each item
	// Ahead is empty, or as long as Order and has the positions of items that are soon due. Items lie
	// anywhere, so asking for those early keeps many loads in flight.
	Ahead []uint32

	Addrs    []block.Addr // takes the address of each id that it is long enough for
	LeastIDs []uint32     // takes the least id of each leaf, by the leaf's index

	Touched uint32 // the kernel's own
}
