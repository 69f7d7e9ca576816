// Package query is what a Query is inside: a shape, checked and laid out as the kernels read it.
package query

import "unsafe"

// Shape says what a query looks with, and so which predicate it asks.
type Shape uint8

// The shapes. Rays and sweeps are both slabs.
const (
	Invalid Shape = iota
	Box
	Sphere
	Slab
	Planes
)

// Settled reports whether a query of this shape is valid and stays so: a box, a sphere or a slab.
// A frustum's planes are the caller's, and can change.
func (s Shape) Settled() bool { return s-Box < Planes-Box }

// Fault says why a query is invalid.
type Fault uint8

// The faults.
const (
	Unset Fault = iota
	BadBox
	BadCenter
	BadRadius
	BadRay
	BadRange
	BadSweep
	BadPlane
	TooManyPlanes
)

// MaxPlanes is the most planes that a frustum may have.
const MaxPlanes = 32

// RowStep is the unit of Params.Near and Params.Far. With it, the size of a row is a scale that
// an x86 address can have.
const RowStep = 8

// Plane has the layout of the root package's Plane.
type Plane[T Float, V Vec[T]] struct {
	Normal V
	Offset T
}

// Header is the part of Params that is the same in every space.
type Header struct {
	Mask      uint32
	Skip      int32 // an id to leave out, or a negative number
	Shape     Shape
	Fault     Fault
	Near, Far [3]uint8 // slab: per axis, the row of the face met first and last
}

// Params is a query as the kernels read it. The generator takes its offsets from this type.
type Params[T Float, V Vec[T]] struct {
	Header

	// A box is A to B. A sphere is centred on A, and reaches as far as its squared radius. A slab
	// measures near faces from A and far faces from B.
	A, B, Inv V
	// Dir is a ray's direction or a sweep's delta, which Inv does not give back exactly.
	Dir V
	// Range holds Start and Reach. Two spare numbers make the size a multiple of sixteen in every space;
	// at any other size the stores of a copy overlap, and store forwarding fails when it is copied again.
	Range [4]T

	PlaneCount uint8
	Planes     *Plane[T, V]
}

// Start returns the least distance that matches.
func (p *Params[T, V]) Start() T { return p.Range[0] }

// Reach returns the greatest distance that matches.
func (p *Params[T, V]) Reach() T { return p.Range[1] }

// IsSweep tells the slab of a sweep from that of a ray. SetSweep leaves Fault at BadSweep even if the sweep is valid.
func (p *Params[T, V]) IsSweep() bool { return p.Fault == BadSweep }

// PlaneSlice returns the frustum's planes.
func (p *Params[T, V]) PlaneSlice() []Plane[T, V] { return unsafe.Slice(p.Planes, p.PlaneCount) }

// Valid reports whether p may reach a kernel.
func (p *Params[T, V]) Valid() bool { return p.Shape.Settled() || p.validFrustum() }

func (p *Params[T, V]) validFrustum() bool {
	for _, plane := range p.PlaneSlice() {
		if !FiniteVec[T](&plane.Normal) || !Finite(plane.Offset) {
			return false
		}
	}
	return p.Shape == Planes
}
