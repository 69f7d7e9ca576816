package mesh_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/faces"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/mesh"
)

// walker is a capsule that slides through a world.
type walker[T broadside.Float, V broadside.Vec[T]] struct {
	*world[T, V]
	body broadside.Capsule[T, V]
	skin T
	hits []mesh.Hit[T, V]
}

func (w *world[T, V]) walker(a, axis vec, radius, skin T) *walker[T, V] {
	return &walker[T, V]{world: w, body: broadside.Capsule[T, V]{A: narrow[T, V](a), B: narrow[T, V](along(a, axis, 1)), Radius: radius}, skin: skin}
}

func (w *walker[T, V]) move(delta vec) vec {
	moved, hits, err := w.Slide(w.hits[:0], w.body, narrow[T, V](delta), w.skin, broadside.All)
	w.need(err == nil, "Slide fails", err)
	w.hits = hits
	for k := range len(moved) {
		w.body.A[k] += moved[k]
		w.body.B[k] += moved[k]
	}
	return wide[T](moved)
}

// gap returns the exact distance from the capsule to the nearest face, or reach if that is less.
func (w *walker[T, V]) gap(reach float64) float64 {
	radius := float64(w.body.Radius)
	for _, f := range w.faces {
		if f.MayReach(wide[T](w.body.A), wide[T](w.body.B), radius+reach) {
			reach = min(reach, faces.Gap(axisOf(w.body), f.Hull())-radius)
		}
	}
	return reach
}

// strip returns segments that join some points, in 3D drawn out along z.
func strip(dim int, points ...vec) model { return ring(points...)[:len(points)-1].drawnOut(dim, 8, 7) }

// frames returns a model as it is and turned, as a mesh and as a scene, with the turn of each.
func frames[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], m model) (worlds []*world[T, V], turns []func(vec) vec) {
	for _, x := range []broadside.Transform[T, V]{shifted(g, g.Vec(0)), turned(g, vec{1, 1, 1}, g.Vec(0))} {
		turn := func(p vec) vec { return wide[T](x.Apply(narrow[T, V](p))) }
		halves, stretched := newScene[T, V](t), x
		halves.place(0, meshOf[T, V](t, m[:len(m)/2]), x, 1)
		stretched.X = narrow[T, V](scaled(wide[T](x.X), 2))
		halves.place(1, meshOf[T, V](t, m[len(m)/2:].mapped(func(p vec) vec { return vec{p[0] / 2, p[1], p[2]} })), stretched, 1)
		worlds, turns = append(worlds, meshOf[T, V](t, m.mapped(turn)), halves), append(turns, turn, turn)
	}
	return worlds, turns
}

func TestSlideOverInnerEdges(t *testing.T) {
	kit.Everywhere(t, innerEdges, innerEdges, innerEdges, innerEdges)
}

func innerEdges[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	// The floor is blocks side by side, so the tops of their walls lie in it too.
	var floor model
	for x := -8.0; x < 8; x++ {
		floor = append(floor, strip(g.Dim(), vec{x + 1, -1}, vec{x + 1, 0}, vec{x, 0})...)
	}
	worlds, turns := frames(t, g, floor)
	for i, world := range worlds {
		turn, z := turns[i], float64(g.Dim()-2)
		for range effort(12) {
			skin, radius := []T{0, 0.001, 0.05}[g.Intn(3)], []float64{0.5, 0.05, 2}[g.Intn(3)]
			gap, axis := []float64{0, float64(skin), float64(skin) / 3, -radius / 4}[g.Intn(4)], []vec{{}, {0, 1}, {1, 0, z}}[g.Intn(3)]
			w := world.walker(turn(vec{-7, radius + gap, -2 * z}), turn(axis), T(radius), skin)
			steps := []int{1, 12, 50}[g.Intn(3)]
			step, press := scaled(vec{12, 0, 4 * z}, 1/float64(steps)), []float64{0, 0.01, 3}[g.Intn(3)]
			for range steps {
				moved := w.move(turn(along(step, vec{0, -press}, 1)))
				// A turned floor is flat only to within the rounding of its corners.
				w.need(distance(moved, turn(step)) <= []float64{64, 1024 + 512*press/radius}[i/2]*epsilon[T](), "an inner edge turns the capsule", i, w.body, skin, gap, press, moved, turn(step), w.hits)
				if press > 0 && gap <= 0 {
					w.need(len(w.hits) > 0 && distance(wide[T](w.hits[0].Normal), turn(vec{0, 1})) < 1e-3, "the floor is not reported", i, w.body, w.hits)
				}
			}
			w.need(w.gap(1) >= min(gap, float64(skin)/4)-200*epsilon[T](), "the capsule sinks", i, w.body, skin, gap, w.gap(1))
		}
	}
}

func TestSlideComesToRest(t *testing.T) {
	kit.Everywhere(t, comesToRest, comesToRest, comesToRest, comesToRest)
}

func comesToRest[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	const radius = 0.5
	dim := g.Dim()
	pit := octahedron(dim, 6).mapped(func(p vec) vec { return vec{p[0] / 2, p[1] + 6, p[2] / 2} })
	for name, c := range map[string]struct {
		model  model
		height float64 // at which the centre of a ball touches both sides
	}{
		"a right angle": {strip(dim, vec{-9, 9}, vec{}, vec{9, 9}), radius * math.Sqrt2},
		"a wide crease": {strip(dim, vec{-20, 5}, vec{}, vec{20, 5}), radius * math.Hypot(4, 1) / 4},
		"a thin wedge":  {strip(dim, vec{-2, 16}, vec{}, vec{2, 16}), radius * math.Hypot(8, 1)},
		"a corner":      {pit, radius * math.Sqrt(float64(4*dim-3))},
		"a gap":         {slices.Concat(strip(dim, vec{-0.3, -5}, vec{-0.3, 0}, vec{-5, 6}), strip(dim, vec{0.3, -5}, vec{0.3, 0}, vec{5, 6})), radius*math.Hypot(4.7, 6)/4.7 - 0.3*6/4.7},
		"a trench":      {slices.Concat(strip(dim, vec{-0.45, -5}, vec{-0.45, 0}, vec{-5, 5}), strip(dim, vec{0.45, -5}, vec{0.45, 0}, vec{5, 5})), math.Sqrt(radius*radius - 0.45*0.45)},
	} {
		worlds, turns := frames(t, g, c.model)
		for i, world := range worlds {
			for _, speed := range []float64{0.2, 3, 1000} {
				turn, skin := turns[i], []T{0, 0.002}[g.Intn(2)]
				w := world.walker(turn(vec{0.13, 6, 0.07}), turn(vec{0, float64(g.Intn(2))}), radius, skin)
				down := turn(vec{0, -speed})
				for range int(20/speed) + 3 {
					w.move(down)
				}
				height := dot(wide[T](w.body.A), turn(vec{0, 1}))
				w.need(math.Abs(height-c.height) < 0.025 && w.gap(1) >= 0, "the capsule is not at the bottom", name, i, speed, skin, height, c.height, w.gap(1))
				for range 5 {
					moved := w.move(down)
					// A turned crease is level only to within the rounding of its corners.
					w.need(length(moved) <= float64(i/2)*64*epsilon[T]()*speed && len(w.hits) >= 2, "the capsule jitters", name, i, speed, skin, moved, w.hits)
				}
				up := turn(vec{0, 1})
				w.need(distance(w.move(up), up) < 1e-4 && len(w.hits) == 0, "the capsule cannot back out", name, i, speed, w.hits)
			}
		}
	}
}

func TestSlideReportsWhatStoppedIt(t *testing.T) { kit.Spaces(t, stops, stops, stops, stops) }

func stops[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	floor, wall := meshOf[T, V](t, strip(g.Dim(), vec{9, 0}, vec{-9, 0})), meshOf[T, V](t, strip(g.Dim(), vec{5, 9}, vec{5, 0}))
	room := newScene[T, V](t).place(7, floor, shifted(g, g.Vec(0)), 1).place(3, wall, shifted(g, g.Vec(0)), 2)
	w := room.walker(vec{0, 3, 0.3}, vec{0, 1}, 0.75, 0.25)
	require.Zero(t, w.move(vec{}))
	moved, _, _ := w.Slide(nil, w.body, g.At(8, -8, 0), w.skin, 1)
	require.Less(t, distance(vec{8, -2}, wide[T](moved)), 1e-5, "the mask hides the wall")

	require.Less(t, distance(vec{4, -2}, w.move(vec{8, -8})), 1e-5)
	require.Len(t, w.hits, 2)
	for i, want := range []mesh.Hit[T, V]{{ID: 7, Entry: 0.25, Normal: g.At(0, 1, 0)}, {ID: 3, Entry: 0.5, Normal: g.At(-1, 0, 0)}} {
		require.Equal(t, want.ID, w.hits[i].ID)
		require.Equal(t, want.Normal, w.hits[i].Normal)
		require.InDelta(t, want.Entry, w.hits[i].Entry, 1e-5)
	}

	// A capsule that is deep in the floor keeps its distance from the wall, and can rise.
	for _, depth := range []float64{0.5, 1} {
		w = room.walker(vec{0, 0.75 - depth, 0.3}, vec{0, 2}, 0.75, 0.25)
		if depth < 0.75 {
			for range 20 {
				w.move(vec{0.3, -1})
			}
			require.Less(t, distance(vec{4, 0.75 - depth}, vec{float64(w.body.A[0]), float64(w.body.A[1])}), 1e-4)
		}
		require.Equal(t, vec{0, 2}, w.move(vec{0, 2}))
	}

	// A corridor that is just as wide as the capsule.
	worlds, turns := frames(t, g, slices.Concat(strip(g.Dim(), vec{-9, 1}, vec{0, 1}, vec{9, 1}), strip(g.Dim(), vec{-9, -1}, vec{1, -1}, vec{9, -1})))
	for i, world := range worlds {
		w = world.walker(turns[i](vec{-7}), vec{}, 0.992, 0.01)
		for range 14 {
			require.Less(t, distance(turns[i](vec{1}), w.move(turns[i](vec{1, float64(g.Between(-1, 1))}))), 1e-3)
		}
	}
}

func TestSlideOnAWideFloor(t *testing.T) { kit.Spaces(t, wideFloor, wideFloor, wideFloor, wideFloor) }

// The corners of the floor are rounded far more coarsely than the capsule's place is.
func wideFloor[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, side := range []float64{1e3, 1e5} {
		floor := model{{{side, 0}, {0.3, 0}}, {{0.3, 0}, {-side, 0}}}.drawnOut(g.Dim(), side, 1)
		worlds, turns := frames(t, g, floor)
		for i, world := range worlds {
			for _, skin := range []T{0, 0.01} {
				turn := turns[i]
				w := world.walker(turn(vec{-3, 1, 0.1}), turn(vec{0, 1}), 0.4, skin)
				w.move(turn(vec{0, -5}))
				for range 60 {
					step := turn(vec{0.1})
					moved := w.move(turn(vec{0.1, -0.05}))
					// A turned floor is flat only to within the rounding of its corners.
					w.need(distance(moved, step) <= epsilon[T]()*(64+float64(i/2)*side), "a wide floor turns the capsule", side, i, skin, w.body, moved, step, w.hits)
				}
				gap := w.gap(1)
				w.need(gap >= -w.size*epsilon[T]() && gap < 0.05, "the capsule is not on the floor", side, i, skin, gap)
			}
		}
	}
}
