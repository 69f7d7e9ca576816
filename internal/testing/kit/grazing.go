package kit

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/oracle"
)

// Graze returns a ray or sweep aimed at a corner of b, so that rounding decides whether it touches.
// Its start lies within about scale of the origin.
func (g *Gen[T, V]) Graze(b broadside.Box[T, V], scale T) *oracle.Shape[T, V] {
	sweep := g.OneIn(2)
	var from broadside.Box[T, V]
	var dir V
	for a := range len(dir) {
		from.Min[a] = T(g.Between(-1, 1) * scale)
		from.Max[a] = from.Min[a]
		if sweep {
			from.Max[a] += T(g.Between(0, 0.1) * scale)
		}
		dir[a] = [...]T{b.Min[a] - from.Max[a], b.Max[a] - from.Min[a]}[g.Intn(2)]
		if dir[a] != 0 && g.OneIn(4) {
			dir[a] = Nudge(dir[a], g.Between(-1, 1)*4*scale)
		}
	}
	if sweep {
		return &oracle.Shape[T, V]{Type: oracle.Sweep, Sweep: broadside.Sweep[T, V]{Box: from, Delta: dir}}
	}
	tMax := [...]T{1, Inf[T]()}[g.Intn(2)]
	return &oracle.Shape[T, V]{Type: oracle.Ray, Ray: broadside.Ray[T, V]{Origin: from.Min, Dir: dir, TMax: tMax}}
}

// WatertightScales returns powers of two that keep Graze in the range where rays are watertight.
func (*Gen[T, V]) WatertightScales() []T {
	e := 440
	if Is32[T]() {
		e = 24
	}
	return []T{1, T(math.Ldexp(1, e)), T(math.Ldexp(1, -e))}
}

// ScaledItems returns n finite items within about scale of the origin. Some are flat.
func (g *Gen[T, V]) ScaledItems(n int, scale T) []broadside.Item[T, V] {
	items := make([]broadside.Item[T, V], n)
	for i := range items {
		items[i].ID, items[i].Category = int32(i), 1
		b := &items[i].Box
		for a := range len(b.Min) {
			b.Min[a] = T(g.Between(-1, 1) * scale)
			b.Max[a] = b.Min[a] + T(max(0, g.Between(-0.05, 0.2))*scale)
		}
	}
	return items
}
