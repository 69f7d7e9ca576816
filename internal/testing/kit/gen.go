package kit

import (
	"math"
	"math/rand/v2"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/oracle"
)

// Style is the sort of numbers that a Gen draws.
type Style uint8

// The styles. Styles is their number.
const (
	Mixed   Style = iota // each box or shape in one of the other styles, seldom Wild
	Smooth               // numbers that use the whole mantissa
	Lattice              // small integers, so that touching, ties, flat boxes and points are common
	Wild                 // Lattice with infinities, signed zeros, denormals and huge numbers thrown in
	Styles
)

func (s Style) String() string { return [...]string{"mixed", "smooth", "lattice", "wild"}[s] }

// Gen makes valid inputs, the same to the bit on every platform: no product here can be fused with
// a sum. A copy of a Gen goes on as the original does.
type Gen[T broadside.Float, V broadside.Vec[T]] struct {
	Style Style
	Span  int    // ordinary boxes start between -Span and Span, and are up to 3 long
	Log   Digest // for a test to note what it saw, so that runs can be compared

	source rand.PCG
	script []byte
}

// NewGen returns a Gen of Mixed style and Span 8.
func NewGen[T broadside.Float, V broadside.Vec[T]](seed uint64) *Gen[T, V] {
	return &Gen[T, V]{Span: 8, source: *rand.NewPCG(seed, 0)}
}

// Seed restarts the sequence.
func (g *Gen[T, V]) Seed(seed uint64) { g.source.Seed(seed, 0) }

// Follow makes g take its choices from script, a byte or a few each, so that a fuzzer steers it.
// Past the end of the script it goes back to its seeded sequence.
func (g *Gen[T, V]) Follow(script []byte) { g.script = script }

// Following reports whether any of the script is left.
func (g *Gen[T, V]) Following() bool { return len(g.script) > 0 }

// Intn returns a number in [0, n).
func (g *Gen[T, V]) Intn(n int) int {
	if !g.Following() {
		return int(g.source.Uint64() % uint64(n))
	}
	var x uint64
	for left := n - 1; left > 0 && g.Following(); left >>= 8 {
		x, g.script = x<<8|uint64(g.script[0]), g.script[1:]
	}
	return int(x % uint64(n))
}

// OneIn is true once in n calls.
func (g *Gen[T, V]) OneIn(n int) bool { return g.Intn(n) == n-1 }

// Between returns a number from lo to hi.
func (g *Gen[T, V]) Between(lo, hi T) T {
	const steps = 65521 // a prime, so that the quotient fills the mantissa
	return lo + T((hi-lo)*T(g.Intn(steps+1)))/steps
}

// Vec returns a vector with coordinates from -limit to limit.
func (g *Gen[T, V]) Vec(limit T) (v V) {
	for a := range len(v) {
		v[a] = g.Between(-limit, limit)
	}
	return v
}

// Special returns a number from the edges of T's range, of either sign, and never NaN.
func (g *Gen[T, V]) Special() T {
	edges := [...]float64{0, 0x1p-1074, 0x1p-1040, 0x1p-1022, 0x1p-530, 1 + 0x1p-52, 0x1p53, 0x1p512, 0x1p1023, math.MaxFloat64, math.Inf(1)}
	if Is32[T]() {
		edges = [...]float64{0, 0x1p-149, 0x1p-135, 0x1p-126, 0x1p-70, 1 + 0x1p-23, 0x1p24, 0x1p64, 0x1p127, math.MaxFloat32, math.Inf(1)}
	}
	x := T(edges[g.Intn(len(edges))])
	if g.OneIn(2) {
		return -x
	}
	return x
}

func (g *Gen[T, V]) pickStyle() Style {
	switch {
	case g.Style != Mixed:
		return g.Style
	case g.OneIn(16):
		return Wild
	case g.OneIn(2):
		return Smooth
	}
	return Lattice
}

// number returns a finite number, between lo and hi unless it is special.
func (g *Gen[T, V]) number(style Style, lo, hi int) T {
	if style == Smooth {
		return g.Between(T(lo), T(hi))
	}
	if style == Wild && g.OneIn(4) {
		if x := g.Special(); !math.IsInf(float64(x), 0) {
			return x
		}
	}
	return T(lo + g.Intn(hi-lo+1))
}

func (g *Gen[T, V]) vector(style Style, limit int) (v V) {
	for a := range len(v) {
		v[a] = g.number(style, -limit, limit)
	}
	return v
}

// Box returns a box that can be stored.
func (g *Gen[T, V]) Box() broadside.Box[T, V] { return g.box(g.pickStyle(), 3, true) }

func (g *Gen[T, V]) box(style Style, size int, endless bool) (b broadside.Box[T, V]) {
	for a := range len(b.Min) {
		lo := g.number(style, -g.Span, g.Span)
		hi := lo + g.number(min(style, Lattice), 0, size)
		if style == Wild {
			switch g.Intn(12) {
			case 0, 1:
				hi = g.number(Wild, -g.Span, g.Span)
			case 2:
				hi = -lo
			case 3:
				if endless {
					lo, hi = [...]T{-Inf[T](), -Inf[T](), lo}[g.Intn(3)], [...]T{Inf[T](), Inf[T](), hi}[g.Intn(3)]
				}
			}
		}
		if lo > hi {
			lo, hi = hi, lo
		}
		b.Min[a], b.Max[a] = lo, hi
	}
	return b
}

// Category returns a nonzero category, mostly of few bits. The sign bit is among them.
func (g *Gen[T, V]) Category() uint32 {
	return [...]uint32{1, 1, 2, 4, 3, 6, 1 << 15, 1 << 16, 1 << 31, 1<<31 | 1, broadside.All}[g.Intn(11)]
}

// Items returns n items, with ids from 0 up.
func (g *Gen[T, V]) Items(n int) []broadside.Item[T, V] {
	items := make([]broadside.Item[T, V], n)
	for i := range items {
		items[i] = broadside.Item[T, V]{ID: int32(i), Box: g.Box(), Category: g.Category()}
	}
	return items
}

// Shape returns a valid shape with no filter.
func (g *Gen[T, V]) Shape(typ oracle.Type) *oracle.Shape[T, V] {
	s, style := &oracle.Shape[T, V]{Type: typ}, g.pickStyle()
	length := func(limit int) T {
		if g.OneIn(8) {
			return Inf[T]()
		}
		x := g.number(style, 0, limit)
		if x < 0 { // keeps -0, which is valid
			return -x
		}
		return x
	}
	switch typ {
	case oracle.Box:
		s.Box = g.box(style, g.Span, true)
	case oracle.Sphere:
		s.Sphere = broadside.Sphere[T, V]{Center: g.vector(style, g.Span), Radius: length(g.Span)}
	case oracle.Ray:
		s.Ray = broadside.Ray[T, V]{Origin: g.vector(style, g.Span), Dir: g.direction(style, 3), TMax: length(g.Span)}
		if start := length(2); start <= s.Ray.TMax && start != Inf[T]() && g.OneIn(2) {
			s.Ray.TMin = start
		}
	case oracle.Sweep:
		s.Sweep = broadside.Sweep[T, V]{Box: g.box(style, 3, false), Delta: g.direction(style, g.Span)}
	default:
		s.Planes = make([]broadside.Plane[T, V], [...]int{1, 2, 3, 4, 5, 6, 6, 0, 9, 32}[g.Intn(10)])
		for i := range s.Planes {
			// The more planes, the farther out, or nothing would be inside all of them.
			n := len(s.Planes)
			s.Planes[i] = broadside.Plane[T, V]{Normal: g.direction(style, 2), Offset: g.number(style, min(n, g.Span)-4, 2*g.Span)}
		}
	}
	return s
}

// direction is often parallel to a face, by a zero of either sign.
func (g *Gen[T, V]) direction(style Style, limit int) V {
	v := g.vector(style, limit)
	if g.OneIn(3) {
		v[g.Intn(len(v))] *= 0
	}
	return v
}

// Filter gives s a mask now and then, and now and then one of items to skip. It returns s.
func (g *Gen[T, V]) Filter(s *oracle.Shape[T, V], items []broadside.Item[T, V]) *oracle.Shape[T, V] {
	if g.OneIn(3) {
		s.Hidden = [...]uint32{^g.Category(), g.Category()}[g.Intn(2)]
	}
	if g.OneIn(3) {
		// Skipping a miss would prove little, so look for a hit.
		s.HasExcept, s.Except = true, int32(g.Intn(3)-1)
		if len(items) > 0 {
			from := g.Intn(len(items))
			if hits := s.Hits(items[from:min(from+64, len(items))]); len(hits) > 0 {
				s.Except = hits[0].ID
			}
		}
	}
	return s
}

// AnyShape returns a filtered shape of any kind.
func (g *Gen[T, V]) AnyShape(items []broadside.Item[T, V]) *oracle.Shape[T, V] {
	return g.Filter(g.Shape(oracle.Type(g.Intn(int(oracle.Types)))), items)
}
