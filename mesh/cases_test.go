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

// The answers of these cases are exact.

var triangle = model{{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}}

// inWidths runs a 3D test in both widths, on every back end.
func inWidths(t *testing.T, a, b func(*testing.T)) {
	kit.Backends(t, func(t *testing.T) {
		t.Run("float32", a)
		t.Run("float64", b)
	})
}

// bothWays returns a mesh of m, and a scene that holds just that mesh.
func bothWays[T broadside.Float](t *testing.T, m model) []*world[T, [3]T] {
	w := meshOf[T, [3]T](t, m)
	return []*world[T, [3]T]{w, newScene[T, [3]T](t).place(0, w, broadside.Translation3([3]T{}), 1)}
}

func TestKnownRays(t *testing.T) { inWidths(t, knownRays[float32], knownRays[float64]) }

func knownRays[T broadside.Float](t *testing.T) {
	const small, large = 0x1p-45, 0x1p45
	for name, c := range map[string]struct {
		model model
		ray   broadside.Query3[T]
		hits  int
	}{
		"a shared edge": {
			model{{{0, 0, 0}, {1, 0, 0}, {0, 5, 0}}, {{1, 5, 0}, {0, 5, 0}, {1, 0, 0}}},
			broadside.Toward3([3]T{1, 0, 3}, [3]T{-3.0 / 8, 15.0 / 8, -3}), 2,
		},
		"a vertex":           {octahedron(3, 4097), broadside.Toward3([3]T{1, 5, 3}, [3]T{-1, -5, 4094}), 4},
		"in the plane":       {model{{{0, 0, 0}, {501, 101, 103}, {1, 400, -99}}}, broadside.Toward3([3]T{1004, 1002, 8}, [3]T{500, -299, 202}), 0},
		"edge-on":            {triangle, broadside.Toward3([3]T{-1, 1, 0}, [3]T{1, 0, 0}), 0},
		"no area":            {model{{{0, 0, 0}, {2, 0, 0}, {4, 0, 0}}}, broadside.Toward3([3]T{1, 0, 1}, [3]T{0, 0, -1}), 0},
		"no direction":       {triangle, broadside.Toward3([3]T{1, 1, 0}, [3]T{}), 0},
		"small":              {triangle.scaled(small), broadside.Toward3([3]T{small, small, small}, [3]T{0, 0, -small}), 1},
		"large":              {triangle.scaled(large), broadside.Toward3([3]T{large, large, large}, [3]T{0, 0, -large}), 1},
		"a segment's end":    {triangle, broadside.Between3([3]T{1, 1, 3}, [3]T{1, 1, 0}), 1},
		"a range of one hit": {triangle, broadside.OnRay(broadside.Ray3[T]{Origin: [3]T{1, 1, -3}, Dir: [3]T{0, 0, 3}, TMin: 1, TMax: 1}), 1},
	} {
		for _, w := range bothWays[T](t, c.model) {
			hits := w.answers([]broadside.Query3[T]{c.ray})[0]
			require.Len(t, hits, c.hits, name)
			for _, h := range hits {
				require.EqualValues(t, 1, h.Entry, name)
			}
		}
	}
}

func TestKnownPoints(t *testing.T) { inWidths(t, knownPoints[float32], knownPoints[float64]) }

func knownPoints[T broadside.Float](t *testing.T) {
	solid := meshOf[T, [3]T](t, octahedron(3, 2)).mesh
	for p, want := range map[[3]T]bool{{0, 0, 0}: true, {-1.5, 1, 1}: false, {1, 0.5, 0.5}: true} {
		require.Equal(t, want, solid.Contains(p), "%v", p)
	}
	corners := []vec{{0, 0}, {4, 0}, {4, 4}, {3, 2}, {2, 4}, {0, 4}}
	for range 2 {
		outline := meshOf[T, [2]T](t, ring(corners...)).mesh
		for p, want := range map[[2]T]bool{{1, 2}: true, {0, 1}: true, {3, 2}: true, {3, 4}: false, {-1, 0}: false, {6, 0}: false} {
			require.Equal(t, want, outline.Contains(p), "%v", p)
		}
		slices.Reverse(corners)
	}

	for _, c := range []struct {
		face        faces.Face
		from, point [3]T
		distSq      T
	}{
		{faces.Face{{0, 0, 0}, {2, 0, 0}, {4, 0, 0}}, [3]T{3, 3, 4}, [3]T{3, 0, 0}, 25},
		{faces.Face{{3, 0, 0}, {3, 0, 0}, {3, 0, 0}}, [3]T{3, 3, 4}, [3]T{3, 0, 0}, 25},
		{faces.Face{{0, 0, 0}, {4096, 0, 0}, {4096, 1, 0}}, [3]T{2048, 0.25, 1}, [3]T{2048, 0.25, 0}, 1},
	} {
		for _, w := range bothWays[T](t, model{c.face}) {
			h, ok := w.First(broadside.Near3(c.from))
			require.True(t, ok)
			require.Equal(t, c.point, h.Point)
			require.Equal(t, c.distSq, h.DistSq)
		}
	}
	for _, w := range bothWays[T](t, triangle) {
		h, _ := w.First(broadside.InSphere(broadside.Sphere3[T]{Center: [3]T{1, 1, 0}}))
		require.Equal(t, mesh.Hit3[T]{Point: [3]T{1, 1, 0}, Normal: [3]T{0, 0, 1}}, h, "a centre on the face is in front")
		for b, want := range map[broadside.Box3[T]]bool{
			{Min: [3]T{1, 1, -1}, Max: [3]T{1.5, 1.5, 1}}: true,
			{Min: [3]T{2, 2, 0}, Max: [3]T{3, 3, 1}}:      true,
			{Min: [3]T{2.25, 2, -1}, Max: [3]T{3, 3, 1}}:  false,
		} {
			require.Equal(t, want, w.Any(broadside.InBox(b)), "%v", b)
		}
	}
}

func TestHeapsOfFaces(t *testing.T) { inWidths(t, heaps[float32], heaps[float64]) }

func heaps[T broadside.Float](t *testing.T) {
	var nested model
	for power := range 60 {
		nested = append(nested, triangle.scaled(math.Ldexp(1, 30-power))...)
	}
	const p = 0x1p-30
	for _, m := range []model{slices.Repeat(triangle, kit.Scale(20_000, 2000)), nested, slices.Repeat(nested, 50)} {
		w := meshOf[T, [3]T](t, m)
		qs := []broadside.Query3[T]{broadside.Toward3([3]T{p, p, 1}, [3]T{0, 0, -1}), broadside.Near3([3]T{p, p, 1})}
		for _, hits := range w.answers(qs) {
			require.Equal(t, len(m), len(hits)) //nolint:testifylint // Len would print them all
			require.Zero(t, hits[0].Face)
		}
		h, ok := w.Cast(ball[T]([3]T{p, p, 2}, 1), [3]T{0, 0, -2}, broadside.All)
		require.True(t, ok)
		require.Equal(t, [2]T{0, 0.5}, [2]T{T(h.Face), h.Entry})
	}
}

func ball[T broadside.Float, V broadside.Vec[T]](center V, radius T) broadside.Capsule[T, V] {
	return broadside.Capsule[T, V]{A: center, B: center, Radius: radius}
}

func TestKnownCasts(t *testing.T) { inWidths(t, knownCasts[float32], knownCasts[float64]) }

func knownCasts[T broadside.Float](t *testing.T) {
	const miss = -1
	sliver := model{{{0, 0, 0}, {4, 0, 0}, {8, 0x1p-12, 0}}}
	for _, c := range []struct {
		model   model
		capsule broadside.Capsule3[T]
		delta   [3]T
		entry   float64
		normal  vec
	}{
		{triangle, ball[T]([3]T{2, -3, 10}, 5), [3]T{0, 0, -12}, 0.5, vec{0, -0.6, 0.8}},
		{triangle, ball[T]([3]T{-1, -2, 6}, 3), [3]T{0, 0, -8}, 0.5, vec{-1.0 / 3, -2.0 / 3, 2.0 / 3}},
		{triangle, broadside.Capsule3[T]{A: [3]T{-2, -3, 10}, B: [3]T{6, -3, 10}, Radius: 5}, [3]T{0, 0, -12}, 0.5, vec{0, -0.6, 0.8}},
		{triangle, ball[T]([3]T{1, 1, 1}, 1), [3]T{0, 0, -1}, 0, vec{0, 0, 1}},
		{triangle, ball[T]([3]T{1, 1, 1}, 1), [3]T{1, 0, 0}, miss, vec{}},
		{triangle, ball[T]([3]T{1, 1, 1}, 1), [3]T{0, 0, 1}, miss, vec{}},
		{triangle, ball[T]([3]T{1, 1, 0.5}, 1), [3]T{0, 0, -1}, 0, vec{0, 0, 1}},
		{triangle, ball[T]([3]T{1, 1, 0.5}, 1), [3]T{1, 0, 0}, miss, vec{}},
		{triangle, ball[T]([3]T{1, 1, 0.5}, 1), [3]T{0, 0, 1}, miss, vec{}},
		{triangle, ball[T]([3]T{1, 1, 0.5}, 1), [3]T{}, miss, vec{}},
		{sliver, ball[T]([3]T{4, -3, 2}, 1), [3]T{0, 0, -4}, miss, vec{}},
		{sliver, ball[T]([3]T{2, 0, 3}, 1), [3]T{0, 0, -4}, 0.5, vec{0, 0, 1}},
	} {
		for _, w := range bothWays[T](t, c.model) {
			h, ok := w.Cast(c.capsule, c.delta, broadside.All)
			require.Equal(t, c.entry != miss, ok, "%+v", c)
			if ok {
				require.InDelta(t, c.entry, h.Entry, 2*epsilon[T](), "%+v", c)
				require.LessOrEqual(t, distance(c.normal, wide[T](h.Normal)), 8*epsilon[T](), "%+v: %+v", c, h)
			}
		}
	}
	for _, w := range bothWays[T](t, triangle) {
		require.Len(t, w.checkOverlaps(broadside.Capsule3[T]{A: [3]T{1, 1, -5}, B: [3]T{1, 1, 5}, Radius: 0.25}, broadside.All), 1)
	}
}

func TestTheLongestCast(t *testing.T) {
	longestCast[float32](t, math.MaxFloat32)
	longestCast[float64](t, math.MaxFloat64)
}

// The length of this move is beyond the largest float.
func longestCast[T broadside.Float](t *testing.T, most T) {
	for _, w := range bothWays[T](t, triangle) {
		for _, top := range []T{9, 10} {
			h, ok := w.Cast(broadside.Capsule3[T]{A: [3]T{-7, -7, 9}, B: [3]T{-7, -7, top}, Radius: 1}, [3]T{most, most, -most}, broadside.All)
			require.True(t, ok)
			require.InEpsilon(t, 8, h.Entry*most, 8*epsilon[T]())
			require.LessOrEqual(t, distance(vec{1, 1, 0}, wide[T](h.Point)), 64*epsilon[T](), "%+v", h)
			require.Equal(t, [3]T{0, 0, 1}, h.Normal)
		}
	}
}

func TestKnownInstances(t *testing.T) { inWidths(t, knownInstances[float32], knownInstances[float64]) }

func knownInstances[T broadside.Float](t *testing.T) {
	stretched := func(m model, x, y, z T) *world[T, [3]T] {
		return newScene[T, [3]T](t).place(5, meshOf[T, [3]T](t, m), broadside.Transform3[T]{X: [3]T{0: x}, Y: [3]T{1: y}, Z: [3]T{2: z}}, 1)
	}
	h, ok := stretched(octahedron(3, 2), -1, 1, 1).First(broadside.Toward3([3]T{3, 0.5, 0.5}, [3]T{-1, 0, 0}))
	require.True(t, ok && !h.Back && h.Entry == 2 && h.ID == 5, "%+v", h)
	require.LessOrEqual(t, distance(scaled(vec{1, 1, 1}, 1/math.Sqrt(3)), wide[T](h.Normal)), 2*epsilon[T]())

	h, ok = stretched(model{{{1, 0, 0}, {0, 1, -1}, {0, 1, 1}}}, 4, 3, 1).First(broadside.Near3([3]T{}))
	require.True(t, ok)
	require.InEpsilon(t, 12.0/5, math.Sqrt(float64(h.DistSq)), 2*epsilon[T]())
}
