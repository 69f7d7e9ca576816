package kit

import (
	"math"

	"github.com/broadside/broadside"
)

// Layout is a scene of a shape that is hard for some way of finding pairs.
type Layout[T broadside.Float, V broadside.Vec[T]] struct {
	Name  string
	Boxes []broadside.Box[T, V]
}

// Layouts returns scenes of n boxes. Only in those whose name starts with "heap" do most boxes have many neighbours.
func (g *Gen[T, V]) Layouts(n int) (all []Layout[T, V]) {
	type box = broadside.Box[T, V]
	across := 1
	for math.Pow(float64(across), float64(g.Dim())) < float64(n) {
		across++
	}
	unit := func(at V) box { return box{Min: at, Max: at}.Expand(0.5) }
	add := func(name string, bend func(i int, b box) box) {
		boxes := make([]box, n)
		for i := range boxes {
			boxes[i] = bend(i, unit(g.Vec(T(across))))
		}
		all = append(all, Layout[T, V]{name, boxes})
	}
	// every bends one box in each so many.
	every := func(each int, name string, bend func(b box) box) {
		add(name, func(i int, b box) box {
			if i%each == 0 {
				return bend(b)
			}
			return b
		})
	}
	add("even", func(_ int, b box) box { return b })
	add("points", func(_ int, b box) box { return box{Min: b.Min, Max: b.Min} })
	add("tiles", func(i int, _ box) box { return unit(g.At(T(i%across), T(i/across%across), T(i/across/across))) })
	add("column", func(i int, _ box) box { return unit(g.At(0, T(i), 0)) })
	add("far-away", func(_ int, b box) box { return Shifted(b, g.At(1e6, -1e6, 1e6)) })
	every(16, "mixed-sizes", func(b box) box { return b.Expand(g.Between(0, 2)) })
	every(50, "outliers", func(box) box { return unit(g.Vec(1e30)) })
	every(1000, "giants", func(b box) box { return b.Expand(1e6) })
	every(1000, "endless-floors", func(b box) box {
		floor := b.Expand(Inf[T]())
		floor.Min[1], floor.Max[1] = b.Min[1], b.Max[1]
		return floor
	})
	every(2, "two-towns", func(b box) box { return Shifted(b, g.At(1e5, 1e5, 1e5)) })
	every(20, "heap-of-giants", func(b box) box { return b.Expand(1e6) })
	add("heap", func(int, box) box { return unit(g.Vec(1)) })
	return all
}
