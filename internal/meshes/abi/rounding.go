package abi

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
)

// The bounds on rounding that the face tests use, in units of Epsilon.
const (
	// SlabSlack covers the four roundings of a distance in the slab test.
	SlabSlack = 4
	// SideNoise3 bounds the error in the side of a triangle's edge on which a ray passes, which is at most 10.
	SideNoise3 = 12
	// SideNoise2 is the same for the side of a ray on which a segment's corner lies.
	SideNoise2 = 4
	// FrameNoise bounds the error of a corner in a capsule's frame. No radius counts as less.
	FrameNoise = 16
	// EdgeNoise is how far inside a face a cast must land to skip the tests of its edges.
	EdgeNoise = 4
	// RestNoise is how much of its radius a capsule may have sunk into a plane, and still rest on it.
	RestNoise = 8
	// CornerNoise is how much nearer a corner must be than the middle of an edge, to be an overlap's contact.
	CornerNoise = 2
	// InwardNoise bounds the error in how far inside an edge a point lies.
	InwardNoise = 8
	// ApplyNoise bounds the error of a transformed vertex, over the sum of its terms' magnitudes. It includes
	// the error of a ray's direction in the mesh's space, over the length of the mesh.
	ApplyNoise = 3
	// LocalNoise bounds the error of a ray in a mesh's space, over the size of its origin there.
	LocalNoise = 2
)

// InverseNoise bounds the relative error that a steady transform's inverse gives a point, over the transform's
// condition number. That arithmetic is in float64.
const InverseNoise = 0x1p-42

// A normal at a face's rim is the way to the axis, which rounding turns the more the shorter it is. A kernel leaves
// the contact to Go unless that way is longer than these shares of the face's reach and of the radius.
const (
	RimReach  = 1.0 / 128
	RimRadius = 1.0 / 4
)

// EdgeLength bounds the length of a triangle's edges, as a multiple of its SizeRow.
const EdgeLength = 4

// Epsilon returns the gap between 1 and the next T.
func Epsilon[T broadside.Float]() T {
	if query.Wide[T]() {
		return 0x1p-52
	}
	return 0x1p-23
}

// Tiny returns more than a few products can lose to underflow.
func Tiny[T broadside.Float]() T {
	if query.Wide[T]() {
		return query.FromBits[T]((1023 - 1000) << 52)
	}
	return 0x1p-120
}

// PlaneNoise bounds the error of a dot product with a face's normal, over the sum of its terms' magnitudes.
// In float64 most of it is the normal's own, which is good to 2^-42.
func PlaneNoise[T broadside.Float]() T {
	if query.Wide[T]() {
		return 0x1p-38
	}
	return 6 * 0x1p-23
}

// RayMargin is twice the greatest relative error of a ray's t. A kernel leaves a face to Go if it cannot be
// that sure. A walk opens the boxes within this margin of its range, so the tree never changes an answer.
func RayMargin[T broadside.Float]() T {
	if query.Wide[T]() {
		return 0x1p-14
	}
	return 0x1p-11
}
