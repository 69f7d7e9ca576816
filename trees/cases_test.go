package trees_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/kernels"
)

// The inputs in this file are of kinds that have broken other spatial indexes. Their right values
// are written out, so they check the oracle too.

// numbered gives boxes the ids from 0 up.
func numbered[T broadside.Float, V broadside.Vec[T]](boxes []broadside.Box[T, V]) []broadside.Item[T, V] {
	return series(len(boxes), func(i int) broadside.Box[T, V] { return boxes[i] })
}

func series[T broadside.Float, V broadside.Vec[T]](n int, box func(i int) broadside.Box[T, V]) []broadside.Item[T, V] {
	items := make([]broadside.Item[T, V], n)
	for i := range items {
		items[i] = broadside.Item[T, V]{ID: int32(i), Box: box(i), Category: 1}
	}
	return items
}

func firstIDs(n int) []int32 {
	ids := make([]int32, n)
	for i := range ids {
		ids[i] = int32(i)
	}
	return ids
}

// knownCase is a scene and the answer that each of its shapes must get.
type knownCase[T broadside.Float, V broadside.Vec[T]] struct {
	name      string
	items     []broadside.Item[T, V]
	shapes    []*oracle.Shape[T, V]
	k         int     // look at only the k nearest, unless 0
	ids       []int32 // nearest first
	distances []T     // not checked if nil
	pairs     int
}

func knownCases[T broadside.Float, V broadside.Vec[T]](g *kit.Gen[T, V]) []knownCase[T, V] {
	type box = broadside.Box[T, V]
	type shape = *oracle.Shape[T, V]
	type known = knownCase[T, V]
	at, point, inf, u, only := g.At, g.Point, kit.Inf[T](), g.Cube(0, 2), []int32{0}
	span := func(lo, hi V) box { return box{Min: lo, Max: hi} }
	scene := func(boxes ...box) []broadside.Item[T, V] { return numbered(boxes) }
	inBox := func(b broadside.Box[T, V]) shape { return &oracle.Shape[T, V]{Box: b} }
	ball := func(c V, r T) shape {
		return &oracle.Shape[T, V]{Type: oracle.Sphere, Sphere: broadside.Sphere[T, V]{Center: c, Radius: r}}
	}
	ray := func(origin, dir V) shape {
		return &oracle.Shape[T, V]{Type: oracle.Ray, Ray: broadside.Ray[T, V]{Origin: origin, Dir: dir, TMax: inf}}
	}
	// lastUp puts z on the last axis, so that a case along z has a twin along y in 2D.
	lastUp := func(xy, z T) V {
		v := at(xy, xy)
		v[g.Dim()-1] = z
		return v
	}
	minusZero := T(math.Copysign(0, -1))
	far := broadside.Narrow2(broadside.Box2[float64]{Min: [2]float64{99999}, Max: [2]float64{100000.003}})
	pyramid := &oracle.Shape[T, V]{Type: oracle.Frustum, Planes: []broadside.Plane[T, V]{
		{Normal: at(1, 0, 1)}, {Normal: at(-1, 0, 1)}, {Normal: at(0, 1, 1)}, {Normal: at(0, -1, 1)},
		{Normal: at(0, 0, 1), Offset: -1}, {Normal: at(0, 0, -1), Offset: 10},
	}}

	cases := []known{
		{name: "negative zero", items: scene(u), shapes: []shape{ray(lastUp(1, -3), lastUp(minusZero, 1))}, ids: only, distances: []T{3}},
		{name: "flat box", items: scene(span(lastUp(0, 4), lastUp(2, 4))), shapes: []shape{ray(lastUp(1, 0), lastUp(0, 1))}, ids: only, distances: []T{4}},
		{name: "ray leaving a face", items: scene(u), shapes: []shape{ray(lastUp(1, 0), lastUp(0, -1))}, ids: only, distances: []T{0}},
		{name: "rounded reciprocal", items: scene(span(at(0, 1), at(41, 2))), shapes: []shape{ray(at(), at(41, 1))}, ids: only},
		{name: "empty lanes", items: scene(point(1), point(2), point(3)), ids: firstIDs(3),
			shapes: []shape{inBox(g.Cube(-inf, inf)), ball(at(), inf), {Type: oracle.Frustum}}},
		{name: "no volume, as query", items: scene(u), shapes: []shape{inBox(point(1, 1, 1)), inBox(span(at(2), at(3, 2, 2)))}, ids: only},
		{name: "no volume, as item", items: scene(u, point(1, 1, 1), span(at(2), at(3, 2, 2))), shapes: []shape{inBox(u)}, ids: firstIDs(3), pairs: 2},
		{name: "the rim", items: scene(point(-0.25)), shapes: []shape{ball(at(0.25), 0.5)}, ids: only, distances: []T{0.25}},
		{name: "identical points", items: series(100, func(int) box { return point(3, 3) }), shapes: []shape{inBox(point(3, 3))}, ids: firstIDs(100), pairs: 4950},
		{name: "areas overflow", items: series(40, func(i int) box { return span(at(T(i)), at(3e38, 3e38)) }),
			shapes: []shape{inBox(point(9, 1))}, ids: firstIDs(10), pairs: 780},
		{name: "far from the origin", items: scene(span(at(T(far.Min[0])), at(T(far.Max[0])))), shapes: []shape{inBox(point(100000.002))}, ids: only},
		{name: "k over n", items: scene(point(1, 0), point(0, 2), point(3, 0)), shapes: []shape{ball(at(), inf)}, k: 5, ids: firstIDs(3), distances: []T{1, 4, 9}},
		{name: "ties", items: series(10, func(i int) box { return point(T(i)) }), shapes: []shape{ball(at(6.5), inf)}, k: 3, ids: []int32{6, 7, 5}},
		{name: "nothing there", shapes: g.Everything()},
	}
	if g.Dim() == 3 {
		cases = append(cases, known{name: "frustum inside a box", items: scene(span(at(-99, 0, -99), at(99, 0, 99))), shapes: []shape{pyramid}, ids: only})
	}
	if kit.Is32[T]() {
		cases = append(cases, known{name: "fused multiply-add", items: scene(point(4097, 1), point(1, 4097)), shapes: []shape{ball(at(), 4097)}, ids: firstIDs(2)})
	}
	for lane := range 8 {
		// The others lie to both sides, so that the box takes each lane by position as well as by id.
		cases = append(cases, known{
			name:   fmt.Sprint("ray in a face's plane, lane ", lane),
			items:  series(8, func(i int) box { return kit.Shifted(u, at(0, T(5*(i-lane)))) }),
			shapes: []shape{ray(at(-1, 0, 1), at(1)), ray(at(-1, 2, 1), at(1)), ray(at(-1, 2, 2), at(1)), ray(at(-1), at(1, minusZero, minusZero))},
			ids:    []int32{int32(lane)}, distances: []T{1},
		})
	}
	return cases
}

func (k knownCase[T, V]) check(c checker[T, V]) {
	limit := k.k
	if limit == 0 {
		limit = len(k.items) + 1
	}
	for _, s := range k.shapes {
		hits := c.searcher.AppendNearest(nil, kit.Query(s), limit)
		kit.Equal(c.t, k.ids, oracle.IDs(hits), "%v", s)
		for i, want := range k.distances {
			require.Equal(c.t, want, oracle.Distance(hits[i]), "%v", s)
		}
		c.query(s)
	}
	c.batch(k.shapes)
	require.Equal(c.t, k.pairs, c.pairs())
}

func TestKnownCases(t *testing.T) { kit.Everywhere(t, known, known, known, known) }

func known[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, k := range knownCases(g) {
		t.Run(k.name, func(t *testing.T) {
			eachSearcher(t, g, around(k.items), k.items, k.check)
			flat := kit.NewColumns(k.items).Wrap(t)
			for _, s := range k.shapes {
				kit.Equal(t, oracle.IDs(s.Hits(k.items)), kernels.AppendIDs(nil, flat, kit.Query(s)), "flat scan of %v", s)
			}
		})
	}
}

func TestKnownHistories(t *testing.T) {
	kit.Everywhere(t, histories, histories, histories, histories)
}

func histories[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	type box = broadside.Box[T, V]
	run := func(name string, items []broadside.Item[T, V], body func(*session[T, V])) {
		t.Run(name, func(t *testing.T) {
			eachSubject(t, g, len(items), func(t *testing.T, sub subject[T, V]) {
				s := newSession(t, g, sub, around(items))
				s.items = items
				body(s)
			})
		})
	}
	run("identical points", series(100, func(int) box { return g.Point(3, 3) }), func(s *session[T, V]) {
		s.insertEach()
		require.Equal(s.t, 4950, s.pairs())
		s.requireShallow()
	})
	run("sorted inserts", series(1000, func(i int) box { return box{Min: g.At(T(i)), Max: g.At(T(i+1), 1)} }), func(s *session[T, V]) {
		s.insertEach()
		require.Equal(s.t, 999, s.pairs())
		s.requireShallow()
	})
	run("areas overflow", series(40, func(i int) box { return box{Min: g.At(T(i)), Max: g.At(3e38, 3e38)} }), func(s *session[T, V]) {
		s.insertEach()
		require.ElementsMatch(s.t, firstIDs(10), s.index.AppendIDs(nil, broadside.InBox(g.Point(9, 1))))
		require.Equal(s.t, 780, s.pairs())
	})
	run("NaN spreads", series(40, func(i int) box { return g.Point(T(i), T(i%7)) }), func(s *session[T, V]) {
		require.ErrorIs(s.t, s.index.Insert(0, g.Point(kit.NaN[T]()), 1), broadside.ErrInvalid)
		s.insertEach()
		require.Len(s.t, s.index.AppendIDs(nil, broadside.InBox(g.Cube(0, 40))), 40)
	})
	line := kit.Scale(10000, 1000)
	run("bulk sort degenerates", series(2*line, func(i int) box { return g.Point(T(i % line)) }), func(s *session[T, V]) {
		require.NoError(s.t, s.index.Load(s.items))
		require.Len(s.t, s.index.AppendIDs(nil, broadside.InBox(box{Min: g.At(10), Max: g.At(12)})), 6)
		s.requireShallow()
	})
	run("nothing there", series(50, func(i int) box { return g.Point(T(i), T(i%7)) }), func(s *session[T, V]) {
		items := s.items
		s.items = nil
		for _, empty := range []func(){
			func() {},
			func() { require.NoError(s.t, s.index.Load(nil)) },
			func() { s.items = slices.Clone(items); s.insertEach(); s.remove(len(items)) },
			func() { require.NoError(s.t, s.index.Load(items)); s.index.Clear() },
			s.index.Rebuild,
			func() {
				require.NoError(s.t, s.index.InsertAll(nil))
				require.NoError(s.t, s.index.UpdateAll(nil, nil))
			},
		} {
			empty()
			s.contents()
			for _, shape := range g.Everything() {
				s.query(shape)
			}
			s.everyVerb()
			s.pairsWith(s.checker)
		}
	})
}

// insertEach inserts the model's items one by one.
func (s *session[T, V]) insertEach() {
	for _, item := range s.items {
		if err := s.index.Insert(item.ID, item.Box, item.Category); err != nil {
			require.NoError(s.t, err)
		}
	}
	s.structure()
}
