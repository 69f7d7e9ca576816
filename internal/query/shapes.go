package query

import (
	"math"
	"unsafe"
)

const all = ^uint32(0)

// The setters below fill a zero query in place. They take whole shapes, so that the root package's
// constructors are short enough to inline, which spares the hot path two copies.

// Corners has the layout of the root package's Box.
type Corners[T Float, V Vec[T]] struct{ Min, Max V }

var boxHeader = Header{Mask: all, Skip: -1, Shape: Box}

// SetBox makes p a box query. Callers copy a query sixteen bytes at a time, and store forwarding
// fails if those were just stored in smaller pieces. So this stores whole structs.
func (p *Params[T, V]) SetBox(b *Corners[T, V]) {
	p.Header = boxHeader
	*(*Corners[T, V])(unsafe.Pointer(&p.A)) = *b
	z := len(b.Min) - 1
	if !(b.Min[0] <= b.Max[0] && b.Min[1] <= b.Max[1] && b.Min[z] <= b.Max[z]) { //nolint:staticcheck // NaN must fail
		p.Shape = Invalid
		p.Fault = BadBox
	}
}

// Ball has the layout of the root package's Sphere.
type Ball[T Float, V Vec[T]] struct {
	Center V
	Radius T
}

// SetSphere makes p a sphere query.
func (p *Params[T, V]) SetSphere(s *Ball[T, V]) {
	p.Mask = all
	p.Skip = -1
	p.A = s.Center
	p.Range[1] = s.Radius * s.Radius
	switch {
	case !FiniteVec[T](&s.Center):
		p.Fault = BadCenter
	case s.Radius >= 0:
		p.Shape = Sphere
	default:
		p.Fault = BadRadius
	}
}

// Ray has the layout of the root package's Ray.
type Ray[T Float, V Vec[T]] struct {
	Origin, Dir V
	TMin, TMax  T
}

// SetRay makes p a ray query.
func (p *Params[T, V]) SetRay(r *Ray[T, V]) {
	z := len(r.Dir) - 1
	p.Range[0], p.Range[1] = r.TMin+0, r.TMax+0 // -0 becomes +0
	p.A, p.B = r.Origin, r.Origin
	p.Aim(0, r.Dir[0])
	p.Aim(1, r.Dir[1])
	if z == 2 {
		p.Aim(z, r.Dir[z])
	}
	switch {
	case !FiniteVec[T](&r.Origin) || !FiniteVec[T](&r.Dir):
		p.Fault = BadRay
	case r.TMin >= 0 && r.TMin <= r.TMax:
		p.Shape = Slab
		p.Mask = all
		p.Skip = -1
	default:
		p.Fault = BadRange
	}
}

// SetSweep makes p the query of a box that moves by delta.
func (p *Params[T, V]) SetSweep(lo, hi, delta *V) {
	p.Fault = BadSweep
	for k := range len(*lo) {
		if (*lo)[k] > (*hi)[k] {
			return
		}
	}
	if !FiniteVec[T](lo) || !FiniteVec[T](hi) || !FiniteVec[T](delta) {
		return
	}
	p.Shape = Slab
	p.Mask = all
	p.Skip = -1
	p.Range[1] = 1
	for k := range len(*lo) {
		p.Aim(k, (*delta)[k])
		// The leading face meets the near face of a box, and the trailing one leaves the far face.
		p.A[k], p.B[k] = (*hi)[k], (*lo)[k]
		if p.Near[k] > p.Far[k] {
			p.A[k], p.B[k] = p.B[k], p.A[k]
		}
	}
}

// Aim sets the direction on an axis. Its sign cannot be predicted, so there is no branch on it.
func (p *Params[T, V]) Aim(k int, dir T) {
	// The maxima lie len(A) rows after the minima. A negative direction meets them first.
	back := uint8(int64(math.Float64bits(float64(dir)))>>63) & uint8(RowStep*len(p.A))
	p.Dir[k] = dir
	p.Inv[k] = 1 / dir
	p.Near[k] = uint8(RowStep*k) + back
	p.Far[k] = uint8(RowStep*(k+len(p.A))) - back
}

// Frustum returns the query of the n planes that start at first.
func Frustum[T Float, V Vec[T]](first *Plane[T, V], n int) Params[T, V] {
	if n > MaxPlanes {
		return Params[T, V]{Header: Header{Fault: TooManyPlanes}}
	}
	return Params[T, V]{
		Header: Header{Shape: Planes, Fault: BadPlane, Mask: all, Skip: -1}, Planes: first, PlaneCount: uint8(n),
	}
}

// Span returns where a slab query enters and leaves a box, and the axis that sets the entry,
// or -1 if it starts inside.
func (p *Params[T, V]) Span(lo, hi *V) (entry, exit T, axis int) {
	entry, exit = p.Start(), p.Reach()
	axis = -1
	for k := range len(*lo) {
		near, far := (*lo)[k], (*hi)[k]
		if p.Near[k] > p.Far[k] {
			near, far = far, near
		}
		if t := (near - p.A[k]) * p.Inv[k]; t > entry || t == entry && axis < 0 {
			entry = Max(t, entry)
			axis = k
		}
		exit = Min((far-p.B[k])*p.Inv[k], exit)
	}
	return entry, exit, axis
}

// Meets reports whether a span is a hit.
func Meets[T Float](entry, exit T) bool { return entry <= exit*Slack[T]() && Finite(entry) }

// Gap returns the distance from c to the interval from lo to hi.
func Gap[T Float](lo, hi, c T) T { return Max(Max(lo-c, c-hi), 0) }

// Distance returns the Entry or DistSq of a box that matches p.
func (p *Params[T, V]) Distance(lo, hi *V) (dist T) {
	switch p.Shape {
	case Sphere:
		for k := range len(*lo) {
			d := Gap((*lo)[k], (*hi)[k], p.A[k])
			dist += T(d * d) // the conversion forbids a fused multiply-add
		}
	case Slab:
		entry, _, _ := p.Span(lo, hi)
		dist = Min(entry, p.Reach())
	}
	return dist
}
