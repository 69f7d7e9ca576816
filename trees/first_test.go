package trees_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/trees"
)

// firstBatch checks FirstBatch, by boxes and with a test that accepts one item in so many.
func (c checker[T, V]) firstBatch(shapes []*oracle.Shape[T, V], oneIn int32) {
	qs, spare := kit.Queries(shapes), broadside.Hit[T, V]{Entry: -7}
	verdict := func(member int, h broadside.Hit[T, V]) (T, bool) {
		beyond := [...]T{0, -1, 0.25, 9, kit.NaN[T]()}[(int(h.ID%5)+member)%5]
		return oracle.Distance(h) + beyond, h.ID%oneIn == 0
	}
	offered := map[broadside.Match]broadside.Hit[T, V]{}
	byBox, byTest := slices.Repeat([]broadside.Hit[T, V]{spare}, len(qs)+1), make([]broadside.Hit[T, V], len(qs))
	require.NoError(c.t, c.searcher.FirstBatch(byBox, qs, nil))
	require.Equal(c.t, spare, byBox[len(qs)], "FirstBatch past its members")
	require.NoError(c.t, c.searcher.FirstBatch(byTest, qs, func(member int, h broadside.Hit[T, V], _ T) (T, bool) {
		m := broadside.Match{Query: int32(member), ID: h.ID}
		if _, twice := offered[m]; twice {
			require.FailNowf(c.t, "FirstBatch offers a candidate twice", "%+v for %v", h, shapes[member])
		}
		offered[m] = h
		c.g.Log.Add(uint64(member)<<32 | uint64(h.ID))
		return verdict(member, h)
	}))

	firstOf := func(hits []broadside.Hit[T, V]) []broadside.Hit[T, V] {
		var miss broadside.Hit[T, V]
		miss.ID = -1
		return append(oracle.Ordered(hits), miss)[:1]
	}
	for i, s := range shapes {
		hits := s.Hits(c.items)
		accepted, _ := s.First(hits, func(h broadside.Hit[T, V]) (T, bool) { return verdict(i, h) })
		for _, h := range hits {
			if m := (broadside.Match{Query: int32(i), ID: h.ID}); kit.Identical(offered[m], h) {
				delete(offered, m)
			}
		}
		kit.EqualHits(c.t, firstOf(hits), byBox[i:i+1], "FirstBatch member %d, %v", i, s)
		kit.EqualHits(c.t, firstOf(accepted), byTest[i:i+1], "FirstBatch member %d with a test, %v", i, s)
	}
	require.Empty(c.t, offered, "FirstBatch offers candidates that are no hits")
}

// offersInOrder checks that First offers what Ordered yields, up to the one that it accepts.
func (c checker[T, V]) offersInOrder(s *oracle.Shape[T, V]) {
	want := oracle.Ordered(s.Hits(c.items))
	want = want[:min(len(want), 1+c.g.Intn(len(want)+1))]
	var got []broadside.Hit[T, V]
	c.first(kit.Query(s), func(h broadside.Hit[T, V], _ T) (T, bool) {
		got = append(got, h)
		if s.Type == oracle.Box || s.Type == oracle.Frustum {
			return -kit.Inf[T](), len(got) == len(want) // no other value is sure to be the least
		}
		return oracle.Distance(h), len(got) == len(want)
	})
	kit.EqualHits(c.t, want, got, "the candidates of First for %v", s)
}

// Paths with hundreds of boxes, of which many tie, are cut short and resumed in every way.
func TestFirstOnCrowdedPaths(t *testing.T) {
	kit.Everywhere(t, crowdedPaths, crowdedPaths, crowdedPaths, crowdedPaths)
}

func crowdedPaths[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	boxes := make([]broadside.Box[T, V], kit.Scale(900, 400))
	for i := range boxes {
		x := [...]T{g.Between(-30, 30), T(g.Intn(6)), 20}[i%5%3]
		boxes[i] = g.Cube(x, x+g.Between(0.5, 3))
	}
	items := numbered(boxes)
	shapes := make([]*oracle.Shape[T, V], 36)
	for i := range shapes {
		start := g.Between(-35, 25)
		ray := broadside.Ray[T, V]{Origin: g.Cube(start, start).Min, Dir: g.Cube(1, 1).Min, TMin: T(i % 2), TMax: T(math.Inf(1))}
		ray.Dir[0] += T(i%3) / 64
		shapes[i] = &oracle.Shape[T, V]{Type: oracle.Ray, Ray: ray, HasExcept: i%4 == 0, Except: int32(g.Intn(len(items)))}
		if i%6 == 5 {
			shapes[i].Type = oracle.Sweep
			shapes[i].Sweep = broadside.Sweep[T, V]{Box: g.Cube(start, start+1), Delta: g.Cube(40, 40).Min}
		}
	}
	s := newSession(t, g, subjectsOf[T, V]("BVH")[0], around(items))
	s.items = items
	require.NoError(t, s.index.Load(items))
	for _, oneIn := range []int32{1, 30, 1000} {
		s.firstBatch(shapes, oneIn)
		s.firstBatch(shapes[oneIn%7:][:1], oneIn)
		for _, shape := range shapes[:12] {
			s.offersInOrder(shape)
		}
		s.index.Optimize()
	}
}

func TestExactValuesBeforeTheStart(t *testing.T) {
	var tree trees.BVH2[float32]
	require.NoError(t, tree.Load(numbered(slices.Repeat([]box2{{Min: vec2{2, -1}, Max: vec2{9, 1}}}, 3))))
	ray := broadside.OnRay(broadside.Ray2[float32]{Dir: vec2{1, 0}, TMin: 1, TMax: 20})
	sweep := broadside.OnSweep(broadside.Sweep2[float32]{Delta: vec2{4, 0}})
	for name, c := range map[string]struct {
		q      broadside.Query2[float32]
		values [3]float32
		id     int32
		entry  float32
	}{
		"behind a ray":       {ray, [3]float32{-4, 0.5, 7}, 2, 7},
		"at a ray's start":   {ray, [3]float32{0, 1, 7}, 1, 2},
		"behind a sweep":     {sweep, [3]float32{-0.25, 0.75, 1}, 1, 0.75},
		"at a sweep's start": {sweep, [3]float32{-1, 0.75, 0}, 2, 0.5},
		"deepest in a box":   {broadside.InBox(box2{Max: vec2{5, 5}}), [3]float32{-1, -3, -3}, 1, 0},
	} {
		hit, found := tree.First(c.q, func(h broadside.Hit2[float32], _ float32) (float32, bool) { return c.values[h.ID], true })
		require.True(t, found, name)
		require.Equal(t, c.id, hit.ID, name)
		require.Equal(t, c.entry, hit.Entry, name)
	}
}
