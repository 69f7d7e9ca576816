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

// aimedAtEdge returns an endless ray toward a corner of a face of the world, or toward a point of an edge.
func (w *world[T, V]) aimedAtEdge(g *kit.Gen[T, V], from V) broadside.Ray[T, V] {
	f, i := w.faces[g.Intn(len(w.faces))].Face, g.Intn(g.Dim())
	target := f[i]
	if g.Dim() == 3 && !g.OneIn(3) {
		target = along(target, along(f[(i+1)%3], target, -1), float64(g.Between(0, 1)))
	}
	dir := narrow[T, V](along(target, wide[T](from), -1))
	return broadside.Ray[T, V]{Origin: from, Dir: dir, TMax: kit.Inf[T]()}
}

// The walls of a closed room are instances of one mesh, and only abut.
func TestNoRayLeavesARoomOfInstances(t *testing.T) { kit.Spaces(t, room, room, room, room) }

func room[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style = kit.Smooth
	dim := g.Dim()
	wall := meshOf[T, V](t, model{{{0, -1}, {0, 0}}, {{0, 0}, {0, 1}}}.drawnOut(dim, 1, 3))
	for _, center := range []vec{{}, {3, -70, 1000}} {
		w := newScene[T, V](t)
		const half = 3
		for id := range 2 * dim {
			var columns [3]vec
			for k := range dim {
				columns[k][(k+id)%dim] = half
			}
			origin := along(center, columns[0], float64(id/dim*2-1))
			x := broadside.Transform[T, V]{X: narrow[T, V](columns[0]), Y: narrow[T, V](columns[1]), Z: narrow[T, V](columns[2]), Origin: narrow[T, V](origin)}
			w.place(int32(id), wall, x, 1)
		}
		var qs []broadside.Query[T, V]
		for range effort(1000) {
			ray := w.aimedAtEdge(g, narrow[T, V](along(center, wide[T](g.Vec(0.9*half)), 1)))
			qs = append(qs, broadside.OnRay(ray))
			point := broadside.Capsule[T, V]{A: ray.Origin, B: ray.Origin}
			_, stopped := w.Cast(point, narrow[T, V](scaled(wide[T](ray.Dir), 2)), broadside.All)
			require.True(t, stopped, "a cast leaks along %+v", ray)
		}
		leaks := 0
		for _, hits := range everywhere(t, func() [][]mesh.Hit[T, V] { return w.answers(qs) }) {
			if len(hits) == 0 {
				leaks++
			}
		}
		require.Zero(t, leaks, "of %d rays around %v", len(qs), center)
	}
}

// So instances whose transformed vertices are the same have no gap, whatever their transforms.
func TestRaysHitEachTransformedFace(t *testing.T) {
	kit.Spaces(t, eachTransformed, eachTransformed, eachTransformed, eachTransformed)
}

func eachTransformed[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style = kit.Smooth
	count := 0
	for round := range effort(56) {
		// The mesh, the instance and the rays' origins each lie near or far.
		far := func() T { return T(math.Ldexp(1, 4*g.Intn(4))) }
		part := meshOf[T, V](t, soup(g, 30).moved(wide[T](g.Vec(far()))))
		x := anyTransform(g, round)
		if round%8 == 7 {
			x = turned(g, vec{1000, 0.01, 30}, x.Origin)
		}
		x.Origin = g.Vec(far())
		w := newScene[T, V](t).place(0, part, x, 1)
		var all model
		for _, f := range w.faces {
			all = append(all, f.Face)
		}
		one := meshOf[T, V](t, all)
		var qs []broadside.Query[T, V]
		var origins []vec
		for range 60 {
			from := narrow[T, V](along(all[0][0], wide[T](g.Vec(far())), 1))
			origins = append(origins, wide[T](from))
			qs = append(qs, broadside.OnRay(w.aimedAtEdge(g, from)))
		}
		for i, hits := range w.answers(qs) {
			for _, want := range one.AppendHits(nil, qs[i]) {
				if f := all[want.Face]; faces.Gap(faces.HullOf(origins[i]), f.Hull()) <= w.rounding(f) {
					continue // the face may be rounded to behind the ray's origin
				}
				count++
				found := slices.ContainsFunc(hits, func(h mesh.Hit[T, V]) bool { return h.Face == want.Face })
				require.True(t, found, "round %d, ray %d misses %+v", round, i, want)
			}
		}
	}
	require.Greater(t, count, 100)
}

// A point on the surface is inside, so none falls between two instances that abut.
func TestAnInstanceContainsItsSurface(t *testing.T) {
	kit.Spaces(t, surface, surface, surface, surface)
}

func surface[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style = kit.Smooth
	part := meshOf[T, V](t, octahedron(g.Dim(), 1))
	for round := range effort(100) {
		w := newScene[T, V](t).place(0, part, anyTransform(g, round), 1)
		for _, f := range w.faces {
			for _, corner := range f.Face {
				require.Equal(t, []int32{0}, w.scene.AppendContaining(nil, narrow[T, V](corner)), "round %d", round)
			}
		}
	}
}
