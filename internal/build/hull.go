package build

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
)

// hull is a finite box. Its maxima are negated, since Go's min is quicker than its max.
type hull[T query.Float, V query.Vec[T]] struct{ low, negatedHigh V }

// shape is an item's box. An endless or huge box is clamped, so that its area is finite.
type shape[T query.Float, V query.Vec[T]] struct {
	hull[T, V]
	pick uint32
}

func emptyHull[T query.Float, V query.Vec[T]]() (h hull[T, V]) {
	for k := range len(h.low) {
		h.low[k] = query.Inf[T]()
	}
	h.negatedHigh = h.low
	return h
}

func (h *hull[T, V]) extend(o *hull[T, V]) {
	h.low[0], h.negatedHigh[0] = min(h.low[0], o.low[0]), min(h.negatedHigh[0], o.negatedHigh[0])
	h.low[1], h.negatedHigh[1] = min(h.low[1], o.low[1]), min(h.negatedHigh[1], o.negatedHigh[1])
	if z := len(h.low) - 1; z == 2 {
		h.low[z], h.negatedHigh[z] = min(h.low[z], o.low[z]), min(h.negatedHigh[z], o.negatedHigh[z])
	}
}

// area says how often a query meets a box:
//
//	in 2D  x*y
//	in 3D  x*y + y*z + z*x
//
// Each side is padded, which stands for the size of a query and tells flat boxes apart.
func (h *hull[T, V]) area(pad float64) float64 {
	last := len(h.low) - 1
	x := pad - float64(h.low[0]+h.negatedHigh[0])
	y := pad - float64(h.low[1]+h.negatedHigh[1])
	if last == 1 {
		return float64(x * y)
	}
	z := pad - float64(h.low[last]+h.negatedHigh[last])
	return float64(x*y) + float64((x+y)*z)
}

// farthest returns a coordinate under which no side or area overflows.
func farthest[T query.Float]() T {
	if query.Wide[T]() {
		return query.FromBits[T](math.Float64bits(1e100))
	}
	return 1e37
}

// newSplitter makes shapes of the items that picks names, or of all if that is nil.
// An endless side reaches as far beyond the finite faces as those span.
func newSplitter[T query.Float, V query.Vec[T]](items []broadside.Item[T, V], picks []uint32) *splitter[T, V] {
	n := len(picks)
	if picks == nil {
		n = len(items)
	}
	s := &splitter[T, V]{shapes: make([]shape[T, V], n)}
	far := farthest[T]()
	finite := emptyHull[T, V]()
	endless := false
	for i := range s.shapes {
		to := &s.shapes[i]
		to.pick = pick(picks, i)
		box := &items[to.pick].Box
		for k := range len(box.Min) {
			to.low[k], to.negatedHigh[k] = box.Min[k], -box.Max[k]
			for _, face := range [2]T{box.Min[k], box.Max[k]} {
				switch {
				case face <= -far || face >= far:
					endless = true
				case face < finite.low[k] || -face < finite.negatedHigh[k]:
					finite.low[k] = min(finite.low[k], face)
					finite.negatedHigh[k] = min(finite.negatedHigh[k], -face)
				}
			}
		}
	}
	var span T
	for k := range len(finite.low) {
		if !query.Finite(finite.low[k]) {
			finite.low[k], finite.negatedHigh[k] = 0, 0
		}
		span = max(span, -finite.low[k]-finite.negatedHigh[k])
	}
	if endless {
		s.confine(&finite, span)
	}
	s.pad = padFor[T, V](span, n)
	return s
}

// padFor returns the pad for n shapes that are spread over a span. In 2D it is their spacing. With no pad
// the tree would suit only point queries, and with a huge one only rays.
func padFor[T query.Float, V query.Vec[T]](span T, n int) float64 {
	var v V
	spacing := float64(float64(span) / math.Sqrt(float64(n)))
	if len(v) == 3 {
		return float64(spacing / 16)
	}
	return spacing
}

// confine brings every face to within a margin of a hull.
func (s *splitter[T, V]) confine(to *hull[T, V], margin T) {
	for i := range s.shapes {
		h := &s.shapes[i].hull
		for k := range len(h.low) {
			low, high := to.low[k]-margin, margin-to.negatedHigh[k]
			h.low[k] = min(max(h.low[k], low), high)
			h.negatedHigh[k] = min(max(h.negatedHigh[k], -high), -low)
		}
	}
}
