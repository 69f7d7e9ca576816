package abi

// CenterScale is what the sum of two faces is multiplied by to give a point, so that sums and
// differences of a few points stay finite.
const CenterScale = 1.0 / 16

// Locate writes a point for each of some items, in the columns that Measure describes:
//
//	point = (Min + Max) * CenterScale
//	name  = the item's position
type Locate struct {
	Stride   int
	Picks    []uint32 // positions of items; if it is empty, they are taken in order
	From, To int      // the picks or items to take, a whole number of rows
	Endless  bool     // is set if the sum of a point's coordinates is not finite
}
