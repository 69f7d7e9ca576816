package abi

import "github.com/broadside/broadside/internal/block"

// Ordered finds the next nearest item, best first.
type Ordered struct {
	Heap  []Candidate // a binary heap in Heap[1:Size+1], and Heap[0] is zero; the kernel stops if it fills
	Size  int
	Bound uint64    // the bits of the greatest distance worth queueing
	Found Candidate // zero if the kernel stopped without an item
	Steps int

	LeastIDs []uint32 // those of the tree

	Dist [block.Lanes]uint64 // scratch: the distances of one block's lanes
}
