package abi

// Check reads some boxes, and sets a flag if one cannot be stored.
type Check struct {
	Count int
}
