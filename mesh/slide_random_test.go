package mesh_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/mesh"
)

// roam makes random moves at all speeds inside a closed surface, and checks each of them.
func (w *walker[T, V]) roam(g *kit.Gen[T, V], moves int, size float64, inside func(V) bool) {
	var overlaps []mesh.Hit[T, V]
	var delta vec
	for i := range moves {
		if i%8 == 0 || g.OneIn(4) { // to go on the same way leads into corners
			delta = scaled(wide[T](g.Vec(1)), size*[]float64{1e-5, 1e-3, 0.02, 0.2, 1, 100}[g.Intn(6)])
		}
		from := w.body
		moved := w.move(delta)
		overlaps = w.AppendOverlaps(overlaps[:0], w.body, broadside.All)
		if len(overlaps) > 0 || !inside(w.body.A) || length(moved) > length(delta)*1.001+1e-4*size {
			w.need(false, "the capsule got out, sank in or jumped", from, w.skin, delta, moved, overlaps)
		}
		if length(moved) > 1e-3*length(delta) {
			continue
		}
		// The capsule is at rest. Faces must hold it there, and it must be able to leave.
		w.need(len(w.hits) > 0, "nothing stopped the capsule", from, w.skin, delta, moved)
		free := false
		for try := 0; try < 200 && !free; try++ {
			way := wide[T](g.Vec(T(size / 100)))
			if try == 0 {
				way = scaled(delta, -size/100/length(delta))
			}
			out, _, _ := w.Slide(nil, w.body, narrow[T, V](way), w.skin, broadside.All)
			free = length(wide[T](out)) > size/2000
		}
		w.need(free, "the capsule is stuck", w.body, w.skin)
	}
	w.need(w.gap(size/100) > 0, "the capsule sank in", w.body)
}

// This makes 100,000 moves, and the next test more.
func TestCapsulesStayInside(t *testing.T) {
	kit.Spaces(t, stayInside, stayInside, stayInside, stayInside)
}

func stayInside[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	bumpy, pointed := meshOf[T, V](t, blob(g.Dim())), meshOf[T, V](t, octahedron(g.Dim(), 3).mapped(func(p vec) vec { return vec{5 * p[0], p[1], p[2]} }))
	for _, skin := range []T{0, 0.01} {
		for _, part := range []*world[T, V]{bumpy, pointed} {
			axis := wide[T](g.Vec(T(g.Intn(3)) / 2))
			part.walker(vec{}, axis, g.Between(0.02, 0.5), skin).roam(g, effort(5000), 4, part.mesh.Contains)
		}
		for _, scales := range []vec{{2, 2, -2}, {1, 2, 1.5}} {
			x := turned(g, scales, g.Vec(100))
			s := newScene[T, V](t).place(0, bumpy, x, 1).place(1, pointed, turned(g, vec{0.3, 0.3, 0.3}, x.Apply(g.At(0, 3.5, 0))), 1)
			inside := func(p V) bool { return slices.Equal(s.scene.AppendContaining(nil, p), []int32{0}) }
			s.walker(wide[T](x.Apply(g.At(0, -2, 0))), vec{0.2, 0.1}, 0.2, skin).roam(g, effort(1250), 6, inside)
		}
	}
}

func TestCapsulesStayInsideModels(t *testing.T) {
	onModels(t, func(t *testing.T, m model) {
		g, w := kit.NewGen[float32, [3]float32](1), meshOf[float32, [3]float32](t, m)
		for _, radius := range []float32{0, 0.003, 0.03, 0.1} {
			for _, skin := range []float32{0, 0.001} {
				w.walker(vec{0, 0, 0.2}, wide[float32](g.Vec(radius)), radius, skin).roam(g, effort(2500), 0.5, w.mesh.Contains)
			}
		}
	}, "rock", "spot.obj")
}

func TestPointsStayInsideAFarInstance(t *testing.T) {
	kit.Spaces(t, farInstance, farInstance, farInstance, farInstance)
}

// The mesh lies far from its own origin, so a query in its space is rounded far more than in the world.
func farInstance[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	far := vec{300, -200}
	part := meshOf[T, V](t, blob(g.Dim()).moved(far))
	for _, scales := range []vec{{1, 1, 1}, {1, 2, 1.5}} {
		x := turned(g, scales, g.Vec(0))
		x.Origin = x.Apply(narrow[T, V](scaled(far, -1)))
		s := newScene[T, V](t).place(0, part, x, 1)
		s.walker(vec{}, vec{}, 0, 0).roam(g, effort(1000), 4, func(p V) bool { return len(s.scene.AppendContaining(nil, p)) == 1 })
	}
}

func TestSlideGoesNoDeeper(t *testing.T) { kit.Spaces(t, noDeeper, noDeeper, noDeeper, noDeeper) }

// Capsules start anywhere among loose faces, and so often in several.
func noDeeper[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	sunk := 0
	for _, g.Style = range []kit.Style{kit.Smooth, kit.Lattice} {
		part := meshOf[T, V](t, soup(g, 30*g.Dim()-40))
		s := newScene[T, V](t).place(0, part, anyTransform(g, 2), 1).place(1, part, anyTransform(g, 4), 1)
		for _, world := range []*world[T, V]{part, s} {
			for range effort(100) {
				w := world.walker(wide[T](g.Vec(6)), wide[T](g.Vec(T(g.Intn(2)))), g.Between(0.05, 1.5), []T{0, 0.02}[g.Intn(2)])
				depth := func() float64 {
					return float64(append(w.AppendOverlaps(nil, w.body, broadside.All), mesh.Hit[T, V]{})[0].Depth)
				}
				for range 6 {
					from, before, delta := w.body, depth(), wide[T](g.Vec([]T{0.03, 0.5, 10}[g.Intn(3)]))
					w.move(delta)
					w.need(depth() <= before+w.rounding(nil, wide[T](from.A), vec{8}), "the capsule ends deeper", from, w.skin, delta, before, depth(), w.hits)
					sunk += int(math.Ceil(min(before, 1)))
				}
			}
		}
	}
	require.Greater(t, sunk, effort(100))
}

func TestSlideIgnoresTheOrderOfEdits(t *testing.T) {
	kit.Spaces(t, editOrder, editOrder, editOrder, editOrder)
}

func editOrder[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style = kit.Smooth
	part, scenes := meshOf[T, V](t, octahedron(g.Dim(), 1)), [2]*world[T, V]{newScene[T, V](t), newScene[T, V](t)}
	var places []broadside.Transform[T, V]
	for id := range 40 {
		places = append(places, anyTransform(g, id))
		scenes[0].place(int32(id), part, places[id], 1)
	}
	for id, x := range slices.Backward(places) {
		scenes[1].place(int32(id), part, x, 1)
	}
	for range effort(300) {
		at, delta := wide[T](g.Vec(5)), wide[T](g.Vec([]T{0.3, 5}[g.Intn(2)]))
		a, b := scenes[0].walker(at, vec{0, 1}, 0.4, 0.01), scenes[1].walker(at, vec{0, 1}, 0.4, 0.01)
		require.Equal(t, a.move(delta), b.move(delta))
		require.Equal(t, a.hits, b.hits)
	}
}

func TestWalkersPassThroughNoFace(t *testing.T) {
	onModels(t, func(t *testing.T, m model) { walkers(t, m, vec{0, 1, 0}, 0.2) }, "building", "box3d-building.obj")
	onModels(t, func(t *testing.T, m model) { walkers(t, m, vec{0, 0, 1}, 20) }, "box3d-level.obj")
}

func walkers(t *testing.T, m model, up vec, radius float64) {
	g, level := kit.NewGen[float32, [3]float32](1), meshOf[float32, [3]float32](t, m)
	walked, landed := 0.0, 0
	for placed := 0; placed < effort(24); {
		start := along(level.faces[g.Intn(len(level.faces))].Face[0], along(wide[float32](g.Vec(3)), up, 4), radius)
		w := level.walker(start, scaled(up, 3*radius), float32(radius), float32(radius/50))
		if len(w.AppendOverlaps(nil, w.body, broadside.All)) > 0 {
			continue
		}
		placed++
		var pace vec
		for frame := range 150 {
			if frame%25 == 0 {
				pace = wide[float32](g.Vec(float32(radius / 2)))
				pace = along(pace, up, -dot(pace, up)-radius/3)
			}
			// A step is shorter than the radius, so a capsule that passed through a face would cross it in a straight line too.
			from := w.body
			walked += length(w.move(pace)) / radius
			landed += min(len(w.hits), 1)
			w.need(!w.Any(broadside.Between3(from.A, w.body.A)) && len(w.AppendOverlaps(nil, w.body, broadside.All)) == 0, "a walker is in a face", from, pace)
		}
		w.need(w.gap(radius) > 0, "a walker is in a face", w.body)
	}
	require.Greater(t, walked, float64(effort(24)*20))
	require.Greater(t, landed, effort(24)*20)
}
