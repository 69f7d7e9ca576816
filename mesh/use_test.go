package mesh_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/mesh"
)

func TestBadMeshesAreRefused(t *testing.T) { kit.Spaces(t, badMeshes, badMeshes, badMeshes, badMeshes) }

func badMeshes[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	vertices := []V{g.At(0, 0, 0), g.At(1, 0, 0), g.At(0, 1, 0), g.At(1, 1, 1)}
	two := func(last int) []int { return append([]int{0, 1, 2, 1, 2}[:2*g.Dim()-1], last) }
	refused := func(indices []int, categories []uint32, names string) {
		m, err := newMesh[T](vertices, indices, categories)
		require.ErrorIs(t, err, broadside.ErrInvalid)
		require.ErrorContains(t, err, names)
		require.Nil(t, m)
	}
	refused(two(4), nil, "face 1")
	refused(two(-1), nil, "face 1")
	refused(two(3)[1:], nil, "indices")
	refused(two(3), []uint32{1}, "categories")
	refused(two(3), []uint32{1, 0}, "face 1")
	for _, vertices[3] = range g.BadVecs() {
		refused(two(3), nil, "vertex 3")
		m, err := newMesh[T](vertices, two(0), nil)
		require.NoError(t, err, "no face uses the bad vertex")
		bounds, _ := m.Bounds()
		require.Equal(t, broadside.Box[T, V]{Max: g.At(1, 1, 0)}, bounds)
	}
}

func TestNewCopiesItsInput(t *testing.T) {
	type vec3 [3]float32
	vertices, indices, categories := []vec3{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}, []uint16{0, 1, 2}, []uint32{2}
	m, err := mesh.New3(vertices, indices, categories)
	require.NoError(t, err)
	clear(vertices)
	clear(indices)
	clear(categories)
	require.Equal(t, 1, m.Len())
	require.True(t, m.Any(broadside.Between3([3]float32{1, 1, 1}, [3]float32{1, 1, -1}).Only(2)))
	require.Equal(t, [3]float32{0.25, 0.25, 0.5}, m.Weights(0, [3]float32{1, 2, 0}))
}

// searchers returns a mesh, and a scene with an instance of each sort. All surround the origin.
func searchers[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) []*world[T, V] {
	w, s := meshOf[T, V](t, blob(g.Dim())), newScene[T, V](t)
	for id, scales := range []vec{{1, 1, 1}, {1.3, 1.3, -1.3}, {1, 2, 0.8}} {
		s.place(int32(id), w, turned(g, scales, g.Vec(0.5)), 1)
	}
	return []*world[T, V]{w, s}
}

func TestBadQueriesMatchNothing(t *testing.T) {
	kit.Spaces(t, badQueries, badQueries, badQueries, badQueries)
}

func badQueries[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	good := broadside.InBox(g.Cube(-9, 9))
	for _, w := range append(searchers(t, g), newScene[T, V](t), meshOf[T, V](t, nil)) {
		for _, bad := range g.BadQueries() {
			_, ok := w.First(bad.Query)
			require.False(t, ok || w.Any(bad.Query), bad.Name)
			require.Empty(t, w.AppendHits(nil, bad.Query), bad.Name)
			hits, found, qs := make([]mesh.Hit[T, V], 2), make([]bool, 2), []broadside.Query[T, V]{good, bad.Query}
			for _, err := range []error{w.FirstBatch(hits, qs), w.AnyBatch(found, qs)} {
				require.ErrorIs(t, err, bad.Err, bad.Name)
				require.ErrorContains(t, err, "query 1")
			}
			require.True(t, hits[0] == mesh.Hit[T, V]{} && !found[0], "a refused batch has output")
		}
		require.ErrorIs(t, w.FirstBatch(nil, []broadside.Query[T, V]{good}), broadside.ErrInvalid)
		require.ErrorIs(t, w.AnyBatch(nil, []broadside.Query[T, V]{good}), broadside.ErrInvalid)
		require.NoError(t, w.FirstBatch(nil, nil))

		var none V
		refused := func(c broadside.Capsule[T, V], delta V, skin T) {
			moved, hits, err := w.Slide(make([]mesh.Hit[T, V], 1), c, delta, skin, broadside.All)
			require.ErrorIs(t, err, broadside.ErrInvalid)
			require.True(t, moved == none && len(hits) == 1)
		}
		far, capsules := g.At(20, 0, 0), []broadside.Capsule[T, V]{ball[T](none, -9), ball(none, kit.NaN[T]()), ball(none, kit.Inf[T]())}
		for _, v := range g.BadVecs() {
			capsules = append(capsules, broadside.Capsule[T, V]{A: v, Radius: 9}, broadside.Capsule[T, V]{B: v, Radius: 9})
			_, ok := w.Cast(ball[T](none, 1), v, broadside.All)
			require.False(t, ok)
			refused(ball[T](none, 1), v, 0)
		}
		for _, c := range capsules {
			_, ok := w.Cast(c, far, broadside.All)
			require.False(t, ok)
			require.Empty(t, w.AppendOverlaps(nil, c, broadside.All))
			refused(c, far, 0)
		}
		for _, skin := range []T{-1, kit.NaN[T](), kit.Inf[T]()} {
			refused(ball[T](none, 1), far, skin)
		}
	}
}

// Numbers from the edges of the range promise no answer, but must not panic, hang or make the verbs disagree.
func TestWildQueries(t *testing.T) { kit.Spaces(t, wild, wild, wild, wild) }

func wild[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style = kit.Wild
	for _, w := range searchers(t, g) {
		for range effort(60) {
			q, move := kit.Query(g.AnyShape(nil)), g.Shape(oracle.Sweep).Sweep
			_, ok := w.First(q)
			require.Equal(t, ok, w.Any(q), "%+v", q)
			require.Equal(t, ok, len(w.AppendHits(nil, q)) > 0, "%+v", q)
			c := broadside.Capsule[T, V]{A: move.Box.Min, B: move.Box.Max, Radius: g.Shape(oracle.Sphere).Sphere.Radius}
			moved, _, err := w.Slide(nil, c, move.Delta, 0.01, broadside.All)
			require.NoError(t, ball[T](moved, 0).Err(), "%+v by %v: %v", c, move.Delta, err)
			stop, _ := w.Cast(c, move.Delta, broadside.All)
			require.NotContains(t, fmt.Sprint(stop), "NaN", "%+v by %v", c, move.Delta)
			require.NotContains(t, fmt.Sprint(w.AppendOverlaps(nil, c, broadside.All)), "NaN", "%+v", c)
		}
	}
}

// workload returns a function that uses every verb, and hashes the results.
func workload[T broadside.Float, V broadside.Vec[T]](w *world[T, V], g kit.Gen[T, V]) func() kit.Digest {
	g.Style = kit.Smooth
	qs := kit.Queries(w.shapes(&g, 6, 1))
	firsts, found, c, delta := make([]mesh.Hit[T, V], len(qs)), make([]bool, len(qs)), broadside.Capsule[T, V]{B: g.Vec(1), Radius: 1}, g.Vec(20)
	var hits []mesh.Hit[T, V]
	var ids []int32
	return func() (d kit.Digest) {
		d.AddBool(w.FirstBatch(firsts, qs) == nil && w.AnyBatch(found, qs) == nil)
		hits = append(hits[:0], firsts...)
		for i, q := range qs {
			h, ok := w.First(q)
			d.AddBool(ok && found[i] && w.Any(q))
			hits = w.AppendHits(append(hits, h), q)
		}
		h, _ := w.Cast(c, delta, broadside.All)
		_, hits, _ = w.Slide(append(hits, h), c, delta, 0.01, broadside.All)
		hits = w.AppendOverlaps(hits, ball[T](c.A, 9), broadside.All)
		if w.scene != nil {
			ids = w.scene.AppendContaining(ids[:0], c.B)
			d.Add(uint64(len(ids)))
		} else {
			d.AddBool(w.mesh.Contains(c.B) && w.mesh.Weights(h.Face, h.Point)[0] > 0)
		}
		for _, h := range hits {
			d.Add(uint64(h.Face) + kit.Bits(h.Entry+h.DistSq+h.Depth+h.Normal[0]))
		}
		return d
	}
}

func TestQueriesDoNotAllocate(t *testing.T) {
	kit.Everywhere(t, noAllocs, noAllocs, noAllocs, noAllocs)
}

func noAllocs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, w := range searchers(t, g) {
		work := workload(w, *g)
		kit.NoAllocs(t, fmt.Sprintf("%T", w.Searcher), func() { work() })
	}
}

func TestConcurrentQueries(t *testing.T) {
	kit.Spaces(t, concurrent, concurrent, concurrent, concurrent)
}

func concurrent[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, w := range searchers(t, g) {
		var got [4]kit.Digest
		var wg sync.WaitGroup
		for i := range got {
			wg.Add(1)
			go func() {
				defer wg.Done()
				got[i] = workload(w, *g)()
			}()
		}
		wg.Wait()
		want := workload(w, *g)()
		require.Equal(t, [4]kit.Digest{want, want, want, want}, got)
	}
}
