package abi

import "github.com/broadside/broadside/internal/block"

// Fill writes eight items to each of some leaves, and the union of their categories to the lane that
// holds the leaf. There is at least one leaf.
type Fill struct {
	Leaves []Link
	Order  []uint32 // the position of each item
	// Ahead is empty, or as long as Order and has the positions of the items that come next. Items lie
	// anywhere in memory, so the kernel prefetches those.
	Ahead []uint32

	Addrs    []block.Addr // receives the address of each item, by id, for the ids within its length
	LeastIDs []uint32     // receives the least id of each leaf, by the leaf's index

	Prefetched uint32 // scratch for the kernel
}
