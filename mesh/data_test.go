package mesh_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/mesh"
)

func TestCountries(t *testing.T) { inWidths(t, countries[float32], countries[float64]) }

func countries[T broadside.Float](t *testing.T) {
	text, err := os.ReadFile(dataPath(t, "countries.json"))
	require.NoError(t, err)
	var data struct {
		Countries []struct {
			Code  string
			Rings [][]vec
		}
		Places []struct {
			At [2]T
			In string
		}
	}
	require.NoError(t, json.Unmarshal(text, &data))
	var atlas mesh.Scene2[T]
	for id, country := range data.Countries {
		var outline model
		for _, points := range country.Rings {
			outline = append(outline, ring(points...)...)
		}
		m := meshOf[T, [2]T](t, outline).mesh
		require.NoError(t, atlas.Place(int32(id), m, broadside.Translation2([2]T{}), broadside.All))
		for _, place := range data.Places {
			if m.Contains(place.At) {
				require.Equal(t, place.In, country.Code, "%v", place.At)
			}
		}
	}
	require.Len(t, data.Places, 243)
	for _, place := range data.Places {
		in := ""
		for _, id := range atlas.AppendContaining(nil, place.At) {
			in += data.Countries[id].Code
		}
		require.Equal(t, place.In, in, "%v", place.At)
	}
}

// targets returns each vertex of m, and a point on each edge, as nearly as T can hold it.
func targets[T broadside.Float](m model) (points [][3]T) {
	seen := map[vec]bool{}
	for _, f := range m {
		for i, p := range f {
			for _, target := range []vec{p, scaled(along(p, f[(i+1)%3], 1), 0.5)} {
				if !seen[target] {
					seen[target], points = true, append(points, narrow[T, [3]T](target))
				}
			}
		}
	}
	return points
}

// noLeaks casts a ray from inside a closed surface at each target. Such a ray must meet the surface.
func noLeaks[T broadside.Float](w *world[T, [3]T], eye [3]T, targets [][3]T) {
	var rays []broadside.Query3[T]
	for i := 0; i < len(targets); i += kit.Scale(1, 16) {
		rays = append(rays, broadside.Toward3(eye, narrow[T, [3]T](along(wide[T](targets[i]), wide[T](eye), -1))))
	}
	hits, found := make([]mesh.Hit3[T], len(rays)), make([]bool, len(rays))
	require.NoError(w.t, w.FirstBatch(hits, rays))
	require.NoError(w.t, w.AnyBatch(found, rays))
	for i, ray := range rays {
		h, ok := w.First(ray)
		if !ok || !found[i] || h != hits[i] {
			require.FailNow(w.t, "a ray leaks", "%+v: %+v, %+v", ray, h, hits[i])
		}
	}
}

func TestNoRayLeaks(t *testing.T) {
	onModels(t, func(t *testing.T, m model) {
		inWidths(t, func(t *testing.T) { leaks[float32](t, m) }, func(t *testing.T) { leaks[float64](t, m) })
	}, "rock", "spot.obj")
}

func leaks[T broadside.Float](t *testing.T, m model) {
	g := kit.NewGen[T, [3]T](1)
	w, eye, points := meshOf[T, [3]T](t, m), [3]T{0.01, 0.1, 0.2}, targets[T](m)
	require.True(t, w.mesh.Contains(eye))
	noLeaks(w, eye, points)

	x := turned(g, vec{3, -2, 0.7}, g.Vec(50))
	var some [][3]T
	for i := 0; i < len(points); i += 5 {
		some = append(some, x.Apply(points[i]))
	}
	s := newScene[T, [3]T](t)
	require.NoError(t, s.scene.Place(0, w.mesh, x, 1))
	noLeaks(s, x.Apply(eye), some)
}

func TestDetailOnAHugeFloor(t *testing.T) { onModels(t, onHugeFloor, "rock", "spot.obj") }

func onHugeFloor(t *testing.T, detail model) {
	const far = 1e6
	floor := model{{{-far / 2, -0.74, -far / 2}, {0, -0.74, far / 2}, {far / 2, -0.74, -far / 2}}}
	alone, w := meshOf[float32, [3]float32](t, detail), meshOf[float32, [3]float32](t, slices.Concat(detail, floor))
	points := targets[float32](detail)
	for i := 0; i < len(points); i += kit.Scale(7, 70) {
		eye := [3]float32{0.01, 0.1, 0.2}
		ray := broadside.Toward3(eye, narrow[float32, [3]float32](along(wide[float32](points[i]), wide[float32](eye), -1)))
		want, _ := alone.First(ray)
		got, _ := w.First(ray)
		require.Equal(t, want, got, "the floor changes a hit on the detail")
	}

	// From far away the distances are too coarse to tell faces apart, but a line that goes in must come out.
	g := kit.NewGen[float32, [3]float32](1)
	for range effort(300) {
		from := g.Vec(far)
		from[1] = far
		ray := broadside.Toward3(from, g.At(-from[0], -from[1], -from[2])) // through the origin
		fronts, backs := 0, 0
		for _, h := range w.AppendHits(nil, ray.Except(int32(len(detail)))) {
			if h.Back {
				backs++
			} else {
				fronts++
			}
		}
		require.True(t, fronts > 0 && fronts == backs, "from %v: %d fronts and %d backs", from, fronts, backs)
	}
	require.True(t, alone.mesh.Contains([3]float32{}))
}

func TestWholeModelsAgreeWithTheOracle(t *testing.T) {
	onModels(t, modelOracle, "building", "spot.obj", "box3d-building.obj", "box3d-level.obj")
}

func modelOracle(t *testing.T, m model) {
	g, w := kit.NewGen[float32, [3]float32](1), meshOf[float32, [3]float32](t, m)
	bounds, _ := w.mesh.Bounds()
	size, hits := float32(distance(wide[float32](bounds.Min), wide[float32](bounds.Max))), 0
	for range effort(5) {
		at := wide[float32](g.Vec(size / 50))
		at = along(at, w.faces[g.Intn(len(w.faces))].Face[0], 1)
		p, delta := narrow[float32, [3]float32](at), g.Vec(size/20)
		hits += w.check(
			&oracle.Shape[float32, [3]float32]{Type: oracle.Ray, Ray: broadside.Ray3[float32]{Origin: p, Dir: delta, TMax: 20}},
			&oracle.Shape[float32, [3]float32]{Type: oracle.Sphere, Sphere: broadside.Sphere3[float32]{Center: p, Radius: size / 60}},
		)
		w.checkCast(broadside.Capsule3[float32]{A: p, B: g.At(p[0], p[1]+size/100, p[2]), Radius: size / 200}, delta, broadside.All)
	}
	require.Positive(t, hits)
}
