package build

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// hull is a finite box. Its maxima are negated, since Go's min is quicker than its max.
type hull[T query.Float, V query.Vec[T]] abi.Shape[T]

// A shape is an item's box. An endless or huge box is clamped, so that its area is finite. The spare
// coordinate of its low corner has the item's position, in the low bits of a plain number.
func setPick[T query.Float](s *abi.Shape[T], pick uint32) {
	s.Low[3] = query.FromBits[T](query.Bits(T(2)) | uint64(pick))
}

func pickOf[T query.Float](s *abi.Shape[T]) uint32 {
	return uint32(query.Bits(s.Low[3]) ^ query.Bits(T(2)))
}

func emptyHull[T query.Float, V query.Vec[T]]() hull[T, V] {
	inf := query.Inf[T]()
	return hull[T, V]{Low: [4]T{inf, inf, inf, inf}, NegatedHigh: [4]T{inf, inf, inf, inf}}
}

func (h *hull[T, V]) extend(o *abi.Shape[T]) {
	h.Low[0], h.NegatedHigh[0] = min(h.Low[0], o.Low[0]), min(h.NegatedHigh[0], o.NegatedHigh[0])
	h.Low[1], h.NegatedHigh[1] = min(h.Low[1], o.Low[1]), min(h.NegatedHigh[1], o.NegatedHigh[1])
	if dims[T, V]() == 3 {
		h.Low[2], h.NegatedHigh[2] = min(h.Low[2], o.Low[2]), min(h.NegatedHigh[2], o.NegatedHigh[2])
	}
}

func dims[T query.Float, V query.Vec[T]]() int {
	var v V
	return len(v)
}

// area says how often a query meets a box:
//
//	in 2D  x*y
//	in 3D  x*y + y*z + z*x
//
// Each side is padded, which stands for the size of a query and tells flat boxes apart.
func (h *hull[T, V]) area(pad float64) float64 {
	side := func(k int) float64 { return pad - float64(h.Low[k]+h.NegatedHigh[k]) }
	return areaOf(dims[T, V](), side(0), side(1), side(2))
}

func areaOf(dims int, x, y, z float64) float64 {
	if dims == 2 {
		return float64(x * y)
	}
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
	s := &splitter[T, V]{shapes: make([]abi.Shape[T], n), empty: abi.Shape[T](emptyHull[T, V]())}
	far := farthest[T]()
	finite := emptyHull[T, V]()
	endless := false
	for i := range s.shapes {
		to := &s.shapes[i]
		setPick(to, pick(picks, i))
		box := &items[pick(picks, i)].Box
		for k := range len(box.Min) {
			to.Low[k], to.NegatedHigh[k] = box.Min[k], -box.Max[k]
			for _, face := range [2]T{box.Min[k], box.Max[k]} {
				switch {
				case face <= -far || face >= far:
					endless = true
				case face < finite.Low[k] || -face < finite.NegatedHigh[k]:
					finite.Low[k] = min(finite.Low[k], face)
					finite.NegatedHigh[k] = min(finite.NegatedHigh[k], -face)
				}
			}
		}
	}
	var span T
	for k := range dims[T, V]() {
		if !query.Finite(finite.Low[k]) {
			finite.Low[k], finite.NegatedHigh[k] = 0, 0
		}
		span = max(span, -finite.Low[k]-finite.NegatedHigh[k])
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
		h := &s.shapes[i]
		for k := range dims[T, V]() {
			low, high := to.Low[k]-margin, margin-to.NegatedHigh[k]
			h.Low[k] = min(max(h.Low[k], low), high)
			h.NegatedHigh[k] = min(max(h.NegatedHigh[k], -high), -low)
		}
	}
}
