package query

import (
	"math"
	"unsafe"
)

const all = ^uint32(0)

// The setters below fill a zero Params in place, which spares the hot path a copy.

// Corners has the layout of the root package's Box.
type Corners[T Float, V Vec[T]] struct{ Min, Max V }

var boxHeader = Header{Mask: all, Skip: -1, Kind: Box}

// SetBox makes p a box query. Callers copy a query sixteen bytes at a time, and the CPU stalls if
// those were just stored in smaller pieces. So this stores whole structs.
func (p *Params[T, V]) SetBox(b *Corners[T, V]) {
	p.Header = boxHeader
	*(*Corners[T, V])(unsafe.Pointer(&p.A)) = *b
	if z := len(b.Min) - 1; !(b.Min[0] <= b.Max[0] && b.Min[1] <= b.Max[1] && b.Min[z] <= b.Max[z]) { //nolint:staticcheck // NaN must fail
		p.Kind, p.Fault = Invalid, BadBox
	}
}

// SetSphere makes p a sphere query.
func (p *Params[T, V]) SetSphere(center *V, radius T) {
	p.Mask, p.Skip = all, -1
	p.A, p.Range[1] = *center, radius*radius
	switch {
	case !FiniteVec[T](center):
		p.Fault = BadCenter
	case radius >= 0:
		p.Kind = Sphere
	default:
		p.Fault = BadRadius
	}
}

// SetRay makes p a ray query.
func (p *Params[T, V]) SetRay(origin, dir *V, start, reach T) {
	switch {
	case !FiniteVec[T](origin) || !FiniteVec[T](dir):
		p.Fault = BadRay
	case start >= 0 && start <= reach:
		p.setSlab(origin, origin, dir, start, reach)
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
	if FiniteVec[T](lo) && FiniteVec[T](hi) && FiniteVec[T](delta) {
		p.setSlab(lo, hi, delta, 0, 1)
		for k := range len(*lo) {
			if p.Near[k] > p.Far[k] {
				p.A[k], p.B[k] = p.B[k], p.A[k]
			}
		}
	}
}

func (p *Params[T, V]) setSlab(lo, hi, dir *V, start, reach T) {
	p.Kind, p.Mask, p.Skip = Slab, all, -1
	p.Range[0], p.Range[1] = start+0, reach+0 // -0 becomes +0
	p.A = *hi
	p.B = *lo
	p.aim(0, (*dir)[0])
	p.aim(1, (*dir)[1])
	if z := len(*dir) - 1; z == 2 {
		p.aim(z, (*dir)[z])
	}
}

// aim sets the direction on an axis. Its sign cannot be predicted, so there is no branch on it.
func (p *Params[T, V]) aim(k int, dir T) {
	back := uint8(int64(math.Float64bits(float64(dir)))>>63) & uint8(RowStep*len(p.A))
	p.Inv[k], p.Near[k], p.Far[k] = 1/dir, uint8(RowStep*k)+back, uint8(RowStep*(k+len(p.A)))-back
}

// Frustum returns the query of the n planes that start at first.
func Frustum[T Float, V Vec[T]](first *Plane[T, V], n int) Query[T, V] {
	if n > MaxPlanes {
		return Query[T, V]{params: Params[T, V]{Header: Header{Fault: TooManyPlanes}}}
	}
	return Query[T, V]{params: Params[T, V]{
		Header: Header{Kind: Planes, Fault: BadPlane, Mask: all, Skip: -1}, Planes: first, PlaneCount: uint8(n),
	}}
}

// Span returns where a slab query enters and leaves a box, and the axis that sets the entry,
// or -1 if it starts inside.
func (p *Params[T, V]) Span(lo, hi *V) (entry, exit T, axis int) {
	entry, exit, axis = p.Start(), p.Reach(), -1
	for k := range len(*lo) {
		near, far := (*lo)[k], (*hi)[k]
		if p.Near[k] > p.Far[k] {
			near, far = far, near
		}
		if t := (near - p.A[k]) * p.Inv[k]; t > entry || t == entry && axis < 0 {
			entry, axis = Max(t, entry), k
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
	switch p.Kind {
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
