package abi

import "github.com/broadside/broadside/internal/block"

// Place descends from a lane to a leaf, by way of the lane of each block where a box costs least:
//
//	size   = the sum over the axes of the lane's side, up to EndlessSide, where the box is finite
//	growth = the sum over the axes of how much that side must grow to take in the box
//	cost   = (growth + size*SizeWeight) * (size + growth)
//
// That is about the area that the lane gains. The bits of a float are about its logarithm, so the
// kernels add the bits of the two factors in place of multiplying them, which cannot overflow.
//
// Unless Sizes is nil, each lane on the way takes in the box and Category, and its child counts one more.
type Place struct {
	Sizes    []int32
	Addr     block.Addr // where to start, and then the lane that holds Leaf
	Leaf     block.Ref
	Category uint32
}

// EndlessSide is what an endless side counts for. So a line goes with others of its own direction, and
// not into a lane that is endless every way, which holds anything.
const EndlessSide = 0x1p120

// SizeWeight is the share of a lane's own size that Place adds to its growth, so that of two lanes
// that hold the box the smaller wins, and a huge lane does not attract everything. Much more than
// this, and a small lane would grow into a larger one that holds the box already.
const SizeWeight = 1.0 / 1024
