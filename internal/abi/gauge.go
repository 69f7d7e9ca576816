package abi

// Gauge reads the boxes of some items, and raises a length, which is not negative, to their longest
// side. It passes over a side that is NaN.
type Gauge struct {
	Count  int
	Faulty bool // is set if a box cannot be stored
}
