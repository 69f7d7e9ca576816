package abi

import "github.com/broadside/broadside/internal/block"

// Gather writes new boxes to the lanes of some leaves. There is at least one leaf, and one box.
type Gather struct {
	Leaves []Link
	// Sources has a row for each block of the slab. That has the position of each lane's new box plus
	// one, or 0 if the lane keeps its box.
	Sources [][block.Lanes]uint32

	Positions [block.Lanes]uint32 // scratch for the kernel
}
