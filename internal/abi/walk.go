package abi

import (
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

// Mode selects what a Walk does.
type Mode uint64

// The modes, which combine.
const (
	// Addrs outputs an item's address in place of its id.
	Addrs Mode = 1 << iota
	// Count adds a leaf's matches to Counts, and outputs only the refs of subtrees that match whole.
	Count
	// Whole looks for subtrees that match whole, and evaluates no predicate in them.
	Whole
	// Distances outputs a Neighbor for each item. It goes with neither Count nor Whole, which skip
	// the predicate. In a Batch it needs Grouped.
	Distances
	// Grouped makes a Batch add each output to its member's count, and not write the member beside it.
	// It goes without Count, and with Addrs only beside Distances.
	Grouped
)

// Neighbor is an output in mode Distances.
type Neighbor[T broadside.Float] struct {
	ID   int32 // or the address
	Dist T     // Entry or DistSq, else 0
}

// Outputs views the words of Walk.Out as a slice of outputs.
func Outputs[E any](words []uint32) []E {
	var e E
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(words))), len(words)/int(unsafe.Sizeof(e)/4))
}

// Words undoes Outputs.
func Words[E any](outputs []E) []uint32 {
	var e E
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(outputs))), len(outputs)*int(unsafe.Sizeof(e)/4))
}

// Walk finds the items that match one query.
type Walk struct {
	Queue
	Mode    Mode
	Out     []uint32 // with room for a block's lanes beyond Want
	N, Want int      // the kernel stops once it has Want outputs
	Counts  []int    // one for each query

	Dist [block.Lanes]uint64 // scratch: the distances of one block's lanes
}
