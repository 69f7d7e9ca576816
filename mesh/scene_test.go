package mesh_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/faces"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/mesh"
)

// anyTransform returns a shift, a turn, an even or uneven scale, a mirror or a shear.
func anyTransform[T broadside.Float, V broadside.Vec[T]](g *kit.Gen[T, V], sort int) broadside.Transform[T, V] {
	origin := g.Vec(4)
	switch sort % 7 {
	case 0:
		return shifted(g, g.At(T(g.Intn(5)), 1, 0))
	case 1:
		return turned(g, vec{1, 1, 1}, origin)
	case 2:
		return turned(g, vec{0.7, -0.7, 0.7}, origin)
	case 3:
		return turned(g, vec{1.3, 1.3, 1.3}, origin)
	case 4:
		return turned(g, vec{-0.2, 1.5, 0.9}, origin)
	case 5:
		return broadside.Transform[T, V]{X: g.At(1, 0.5, 0), Y: g.At(0.7, 1, 0.2), Z: g.At(0, 0.3, 1), Origin: origin}
	}
	return broadside.Transform[T, V]{X: g.At(0.5, 0.5, 0), Y: g.At(0.5, 0.499, 0), Z: g.At(0, 0.3, 1), Origin: origin} // nearly flat
}

func TestSceneAgreesWithTheOracle(t *testing.T) {
	kit.Spaces(t, sceneOracle, sceneOracle, sceneOracle, sceneOracle)
}

func sceneOracle[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	hits := 0
	for _, g.Style = range []kit.Style{kit.Smooth, kit.Lattice} {
		w, parts := newScene[T, V](t), []*world[T, V]{mixedMesh(t, g, 20, 0.6), mixedMesh(t, g, 5, 1)}
		w.check(w.shapes(g, 1, 1)...)
		for sort := range 7 {
			w.place(int32(1000*(7-sort)), parts[g.Intn(4)/3], anyTransform(g, sort), g.Category())
		}
		w.place(3, meshOf[T, V](t, nil), anyTransform(g, 4), 1)
		hits += w.check(w.shapes(g, effort(5), 1)...) + w.checkCapsules(g, effort(20), 1)
	}
	require.Greater(t, hits, 100)
}

// Whatever the way, the first hit is as near as that of one mesh of the transformed faces.
func TestSceneIsOneMesh(t *testing.T) { kit.Spaces(t, oneMesh, oneMesh, oneMesh, oneMesh) }

func oneMesh[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style = kit.Smooth
	w, part := newScene[T, V](t), meshOf[T, V](t, blob(g.Dim()).scaled(0.3))
	for id := range 27 {
		x := anyTransform(g, id%6)
		x.Origin = g.Vec(7)
		w.place(int32(id), part, x, 1)
	}
	var all model
	for _, f := range w.faces {
		all = append(all, f.Face)
	}
	one := meshOf[T, V](t, all)
	var qs []broadside.Query[T, V]
	for range effort(200) {
		ray := broadside.OnRay(broadside.Ray[T, V]{Origin: g.Vec(9), Dir: g.Vec(1), TMax: 20})
		qs = append(qs, ray, broadside.InSphere(broadside.Sphere[T, V]{Center: g.Vec(9), Radius: 1}))
	}
	same := func(want, got mesh.Hit[T, V]) {
		require.Equal(t, want.Face < 0, got.Face < 0)
		require.InDelta(t, want.Entry+want.DistSq, got.Entry+got.DistSq, 1e5*epsilon[T]())
	}
	for i, hits := range everywhere(t, func() [][]mesh.Hit[T, V] { return w.answers(qs) }) {
		want, _ := one.First(qs[i])
		same(want, append(hits, mesh.Hit[T, V]{Face: -1})[0])
		c, delta := broadside.Capsule[T, V]{A: g.Vec(9), Radius: 0.2}, g.Vec(9)
		c.B = narrow[T, V](along(wide[T](c.A), wide[T](g.Vec(1)), 1))
		if len(w.AppendOverlaps(nil, c, broadside.All)) == 0 {
			want, _ = one.Cast(c, delta, broadside.All)
			got, _ := w.Cast(c, delta, broadside.All)
			same(want, got)
		}
	}
}

func TestTiesGoToTheLowestInstance(t *testing.T) { kit.Spaces(t, ties, ties, ties, ties) }

func ties[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	part := meshOf[T, V](t, octahedron(g.Dim(), 2))
	for sort := range 7 {
		w, x := newScene[T, V](t), anyTransform(g, sort)
		for _, id := range rand.New(rand.NewPCG(1, 2)).Perm(40) {
			w.place(int32(id), part, x, 1)
		}
		// There are more instances than a batch has rounds.
		ray := broadside.OnRay(broadside.Ray[T, V]{Origin: x.Origin, Dir: g.Vec(1), TMax: kit.Inf[T]()})
		qs := []broadside.Query[T, V]{ray, ray.Except(0), broadside.InSphere(broadside.Sphere[T, V]{Center: g.Vec(3), Radius: 99}), broadside.InBox(g.Cube(-99, 99))}
		for i, hits := range w.answers(qs) {
			require.Equal(t, []int32{0, 1, 0, 0}[i], hits[0].ID)
		}
	}
}

// In a crowd, a batch goes along its rays a stretch at a time. No hit may fall between two stretches.
func TestBatchesInACrowd(t *testing.T) { kit.Spaces(t, crowd, crowd, crowd, crowd) }

func crowd[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	w, part := newScene[T, V](t), meshOf[T, V](t, octahedron(g.Dim(), 1))
	const length = 120
	for id := range length {
		// The bounds of neighbours touch, so stretches end on them. Only the last third stands in the way of most rays.
		w.place(int32(id), part, shifted(g, g.At(T(2*id), T(id/(2*length/3)))), 1)
	}
	var qs []broadside.Query[T, V]
	for i := range effort(300) {
		ray := broadside.Ray[T, V]{Origin: g.At(T(g.Intn(2*length)), T(g.Intn(9))/8), Dir: g.At(T(int(1) << g.Intn(3))), TMin: T(g.Intn(3)), TMax: kit.Inf[T]()}
		if i%2 == 0 { // it passes the bounds of the first instances, and misses their faces
			ray.Origin = g.At(T(g.Intn(length)), 0.75, 0.75)
		}
		qs = append(qs, broadside.OnRay(ray).Except(int32(g.Intn(length))))
	}
	farthest := T(0)
	for _, hits := range w.answers(qs) {
		if len(hits) > 0 {
			farthest = max(farthest, hits[0].Entry)
		}
	}
	if g.Dim() == 3 {
		require.Greater(t, farthest, T(100), "no ray needed a later stretch")
	}
}

func TestAppendContaining(t *testing.T) {
	kit.Spaces(t, containing, containing, containing, containing)
}

func containing[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	w, part := newScene[T, V](t), meshOf[T, V](t, blob(g.Dim()))
	var places [7]broadside.Transform[T, V]
	for id := len(places) - 1; id >= 0; id-- {
		places[id] = anyTransform(g, id)
		w.place(int32(id), part, places[id], 1)
	}
	var surfaces [7][]faces.Face
	for _, f := range w.faces {
		surfaces[f.id] = append(surfaces[f.id], f.Face)
	}
	for i := range effort(35) {
		p, want := places[i%7].Apply(g.Vec(4)), []int32{99}
		for id, surface := range surfaces {
			if faces.Inside(surface, wide[T](p)) {
				want = append(want, int32(id))
			}
		}
		require.Equal(t, want, w.scene.AppendContaining([]int32{99}, p), "%v", p)
	}
	require.Contains(t, w.scene.AppendContaining(nil, narrow[T, V](surfaces[6][0][0])), int32(6), "the surface is inside")
	for _, p := range g.BadVecs() {
		require.Empty(t, w.scene.AppendContaining(nil, p))
	}
}

func TestSceneEdits(t *testing.T) { kit.Spaces(t, edits, edits, edits, edits) }

func edits[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style = kit.Smooth
	type instance struct {
		part     *world[T, V]
		category uint32
	}
	w, live := newScene[T, V](t), map[int32]instance{}
	parts := []*world[T, V]{meshOf[T, V](t, soup(g, 2)), meshOf[T, V](t, soup(g, 3)), meshOf[T, V](t, nil)}
	for step := range effort(120) {
		id := int32(g.Intn(12)) << 27
		switch _, had := live[id]; g.Intn(3) {
		case 0:
			live[id] = instance{parts[g.Intn(3)], g.Category()}
			w.place(id, live[id].part, anyTransform(g, step), live[id].category)
		case 1:
			require.Equal(t, had, w.scene.Remove(id))
			delete(live, id)
			w.expect(id, nil, shifted(g, g.Vec(0)), 0)
		default:
			var ids []int32
			var at []broadside.Transform[T, V]
			for range 9 {
				id := int32(g.Intn(12)) << 27
				if in, ok := live[id]; ok {
					ids, at = append(ids, id), append(at, anyTransform(g, g.Intn(7)))
					w.expect(id, in.part, at[len(at)-1], in.category)
				}
			}
			require.NoError(t, w.scene.MoveAll(ids, at))
		}
		require.Equal(t, len(live), w.scene.Len())
		if step%8 == 0 {
			w.check(w.shapes(g, 1, 1)...)
		}
	}
}

func TestBadEditsChangeNothing(t *testing.T) { kit.Spaces(t, badEdits, badEdits, badEdits, badEdits) }

func badEdits[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	type transform = broadside.Transform[T, V]
	part, good := meshOf[T, V](t, octahedron(g.Dim(), 2)), shifted(g, g.At(50, 0, 0))
	w := newScene[T, V](t).place(1, part, anyTransform(g, 1), 1).place(2, part, anyTransform(g, 4), 1)
	all := broadside.InSphere(broadside.Sphere[T, V]{Radius: kit.Inf[T]()})
	before := w.AppendHits(nil, all)
	refused := func(err, want error, names string) {
		require.ErrorIs(t, err, want)
		require.ErrorContains(t, err, names)
		require.Equal(t, 2, w.scene.Len())
		require.Equal(t, before, w.AppendHits(nil, all))
	}
	largest := kit.Nudge(kit.Inf[T](), 0)
	bad := []transform{{}, {X: g.At(0.1, 0.3, 0.7), Y: g.At(0.2, 0.6, 1.4), Z: g.At(0.9, 0.1, 0.3)}, {X: g.At(largest, 0, 0), Y: good.Y, Z: good.Z}}
	for _, v := range g.BadVecs() {
		bad = append(bad, transform{X: v, Y: good.Y, Z: good.Z}, shifted(g, v))
	}
	for _, x := range bad {
		refused(w.scene.Place(2, part.mesh, x, 2), broadside.ErrInvalid, "instance 2")
		refused(w.scene.Place(3, part.mesh, x, 2), broadside.ErrInvalid, "instance 3")
		refused(w.scene.MoveAll([]int32{1, 2}, []transform{good, x}), broadside.ErrInvalid, "instance 2")
	}
	refused(w.scene.Place(-1, part.mesh, good, 1), broadside.ErrInvalid, "negative")
	refused(w.scene.Place(1, nil, good, 1), broadside.ErrInvalid, "nil")
	refused(w.scene.Place(1, part.mesh, good, 0), broadside.ErrInvalid, "category")
	refused(w.scene.MoveAll([]int32{1, 2}, []transform{good}), broadside.ErrInvalid, "1 transforms for 2 ids")
	refused(w.scene.MoveAll([]int32{1, 7}, []transform{good, good}), broadside.ErrNotFound, "instance 7")
	refused(w.scene.MoveAll([]int32{-1}, []transform{good}), broadside.ErrNotFound, "instance -1")
	require.False(t, w.scene.Remove(-1))

	ids, at := []int32{2, 1}, []transform{good, anyTransform(g, 6)}
	kit.NoAllocs(t, "MoveAll", func() { _ = w.scene.MoveAll(ids, at) })
}

func TestExtremeScales(t *testing.T) {
	kit.Spaces(t, extremeScales, extremeScales, extremeScales, extremeScales)
}

func extremeScales[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style = kit.Smooth
	for _, scale := range []float64{0x1p-45, 0x1p-19, 0x1p19, 0x1p45} {
		w := newScene[T, V](t).place(0, meshOf[T, V](t, soup(g, 20).scaled(1/scale)), turned(g, vec{scale, scale, scale}, g.Vec(1)), 1)
		require.Positive(t, w.check(w.shapes(g, effort(4), 1)...)+w.checkCapsules(g, effort(4), 1))
	}
}
