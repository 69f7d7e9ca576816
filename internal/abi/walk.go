package abi

// Mode selects what a Walk does.
type Mode uint64

// The modes, which combine.
const (
	// Slots outputs an item's slot in place of its id.
	Slots Mode = 1 << iota
	// Count adds a leaf's matches to Counts, and outputs only the refs of subtrees that match whole.
	Count
	// Whole looks for subtrees that match whole, and evaluates no predicate in them.
	Whole
)

// Walk finds the items that match one query.
type Walk struct {
	Queue
	Mode    Mode
	Out     []uint32 // with room for a block's lanes beyond Want
	N, Want int      // the kernel stops once it has Want outputs
	Counts  []int    // one for each query
}
