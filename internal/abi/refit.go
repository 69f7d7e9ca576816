package abi

import "github.com/broadside/broadside/internal/block"

// Link is a block and the lane that holds its bounds.
type Link struct {
	Child block.Ref
	Addr  block.Addr
}

// Refit writes the box around each link's child into the lane at its Addr, in order. No child may be empty.
type Refit struct{ Links []Link }
