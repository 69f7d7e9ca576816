package abi

import "github.com/broadside/broadside/internal/block"

// StackEntry is an open block of a Nearest search. A sort key is the top 29 bits of a lane's
// distance and then the lane; it is all ones if the lane failed or has been visited.
type StackEntry struct {
	SortKeys [block.Lanes]uint32
	Least    uint32 // of SortKeys
	Ref      block.Ref
}

// Nearest finds the K nearest items depth first, nearest lane first.
type Nearest struct {
	Stack []StackEntry // the kernel stops if it fills
	Depth int          // a kernel may leave out an entry that has no lane worth opening

	// Best[1:Found+1] is sorted. Best[0] is zero, Best[K] starts at an infinite distance, and
	// Best[K+1] receives the item that an insertion pushes out.
	Best     []Candidate
	Found, K int

	// Pool, unless 0, makes the kernel append the items that are no farther than Best[K] to Best,
	// unsorted, and stop once Found reaches it. K must be more than a block's lanes beyond it.
	Pool int
	// Ties counts down for each item that is about as far as Best[K], while sorting. At 0 the kernel
	// gives up: depth first, it would have to visit every one of them to find the least id.
	Ties int

	Next  block.Ref // the block to open
	Done  bool
	Steps int // blocks that this call may open

	Dist [block.Lanes]uint64 // scratch: the distances of one block's lanes
}
