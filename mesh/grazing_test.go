package mesh_test

import (
	"math"
	"testing"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
)

func TestCastLandsBesideAnEdge(t *testing.T) {
	kit.Everywhere(t, besideAnEdge, besideAnEdge, besideAnEdge, besideAnEdge)
}

// A capsule comes in over an edge at a shallow angle, and lands within a few roundings of it. So it barely
// touches the edge, and is barely over the face, but it must not sink in.
func besideAnEdge[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	face, z := model{{{0, 0}, {4, 0}}}, float64(g.Dim()-2)
	if g.Dim() == 3 {
		face = model{{{0, 0, -1}, {0, 0, 3}, {4, 0, -1}}}
	}
	for range effort(20) {
		x := turned(g, vec{1, 1, 1}, g.Vec(0))
		turn := func(p vec) V { return x.Apply(narrow[T, V](p)) }
		w := meshOf[T, V](t, face.mapped(func(p vec) vec { return wide[T](turn(p)) }))
		for range 100 {
			radius := []float64{1, 0.01, 200 * epsilon[T]()}[g.Intn(3)]
			slope := math.Sqrt(epsilon[T]()) * []float64{0.1, 1, 10, 100}[g.Intn(4)]
			way := vec{1, -slope, z * float64(g.Between(-0.3, 0.3))}
			from := along(vec{float64(g.Between(-20, 20)) * epsilon[T](), radius}, way, -0.5)
			c := broadside.Capsule[T, V]{A: turn(from), B: turn(along(from, vec{0, 1, z / 10}, float64(g.Intn(2)))), Radius: T(radius)}
			_, ok := w.Cast(c, turn(scaled(way, 2)), broadside.All)
			w.need(ok, "the capsule sinks into the face", c, turn(scaled(way, 2)), w.faces)
		}
	}
}
