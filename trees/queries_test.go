package trees_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/trees"
)

func TestEveryVerb(t *testing.T) { kit.Everywhere(t, everyVerb, everyVerb, everyVerb, everyVerb) }

func everyVerb[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for g.Style = range kit.Styles {
		t.Run(g.Style.String(), func(t *testing.T) {
			eachSearcher(t, g, arena(g), g.Items(kit.Scale(150, 80)), func(c checker[T, V]) {
				for range kit.Scale(3, 1) {
					c.everyVerb()
				}
			})
		})
	}
}

// Answers of thousands overflow every queue and buffer, so that walks stop and resume many times.
func TestLargeAnswers(t *testing.T) {
	kit.Everywhere(t, largeAnswers, largeAnswers, largeAnswers, largeAnswers)
}

func largeAnswers[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span, g.Style = 30, kit.Lattice
	items := g.Items(kit.Scale(2000, 500))
	for i := 0; i < len(items); i += 8 { // for the ray, which runs along the diagonal
		x := g.Between(-30, 30)
		items[i].Box = g.Cube(x, x+0.5)
	}
	eachSearcher(t, g, arena(g), items, func(c checker[T, V]) {
		all := g.Everything()
		for _, s := range all {
			c.query(s)
		}
		c.query(&oracle.Shape[T, V]{Box: g.Cube(-25, 27), Hidden: 2, HasExcept: true, Except: 8})
		c.batch(all)
		c.pairs()
	})
}

func TestHugeAnswers(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	g.Span = 300
	items := g.Items(kit.Scale(70_000, 7_000))
	var tree trees.BVH2[float32]
	require.NoError(t, tree.Load(items))
	kit.AllBackends(func(t *testing.T, g *kit.Gen[float32, [2]float32]) {
		c, all := checker[float32, [2]float32]{t, g, &tree, items}, g.Everything()
		all[oracle.Box].Hidden = 2 // so that no subtree can be taken whole
		c.query(all[oracle.Box])
		c.query(all[oracle.Sphere])
		c.batch(all[:oracle.Sweep])
	})(t, g)
}

// Whole subtrees inside a query are taken without tests, which must still honour masks and Except.
func TestWholeSubtrees(t *testing.T) {
	kit.Everywhere(t, wholeSubtrees, wholeSubtrees, wholeSubtrees, wholeSubtrees)
}

func wholeSubtrees[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span, g.Style = 12, kit.Lattice
	items := g.Items(kit.Scale(700, 300))
	for i := range items {
		b := &items[i].Box
		b.Max = b.Min // points on a lattice lie exactly on the rim of many queries
		items[i].Category = 1
		if b.Min[0] > 0 {
			items[i].Category = 2 << (i % 2)
		}
	}
	eachSearcher(t, g, arena(g), items, func(c checker[T, V]) {
		shapes := []*oracle.Shape[T, V]{
			{Box: g.Cube(-11, 9)},
			{Type: oracle.Sphere, Sphere: broadside.Sphere[T, V]{Center: g.At(1), Radius: 13}},
			{Type: oracle.Frustum, Planes: []broadside.Plane[T, V]{{Normal: g.At(0.1, -0.3, 0.7), Offset: 2.1}, {Normal: g.At(1), Offset: 9}}},
		}
		for _, hidden := range []uint32{0, 1, 2, 6} {
			for _, s := range shapes {
				s.Hidden, s.HasExcept, s.Except = hidden, hidden != 6, int32(g.Intn(len(items)))
				c.listing(kit.Query(s), s.Hits(items), s)
			}
			c.batch(shapes)
		}
	})
}

func TestBatches(t *testing.T) { kit.Everywhere(t, batches, batches, batches, batches) }

func batches[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span = 12
	eachSearcher(t, g, arena(g), g.Items(kit.Scale(300, 100)), func(c checker[T, V]) {
		for _, n := range []int{0, 1, 9, 65} {
			c.batch(c.shapes(n))
		}
		for typ := range oracle.Types {
			alike := make([]*oracle.Shape[T, V], 19)
			for i := range alike {
				alike[i] = g.Filter(g.Shape(typ), c.items)
			}
			c.batch(alike)
		}
		for _, n := range []int{8, 64, kit.Scale(530, 130)} {
			squad, centre := make([]*oracle.Shape[T, V], n), g.Vec(8)
			for i := range squad {
				sphere := broadside.Sphere[T, V]{Center: kit.Shifted(broadside.Box[T, V]{Min: centre}, g.Vec(2)).Min, Radius: g.Between(0, 3)}
				squad[i] = g.Filter(&oracle.Shape[T, V]{Type: oracle.Sphere, Sphere: sphere}, c.items)
			}
			squad[n/2].Sphere.Center = g.At(1e9) // a straggler
			c.batch(squad)
		}
	})
}

func TestInvalidQueries(t *testing.T) {
	kit.Spaces(t, invalidQueries, invalidQueries, invalidQueries, invalidQueries)
}

func invalidQueries[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	items := g.Items(30)
	items[0].Box = g.Cube(-kit.Inf[T](), kit.Inf[T]())
	good := slices.Repeat(kit.Queries(g.Everything()), 20)
	eachSearcher(t, g, arena(g), items, func(c checker[T, V]) {
		t, blank := c.t, slices.Repeat([]int{-7}, len(good)+1)
		counts, firsts := slices.Clone(blank), make([]broadside.Hit[T, V], len(blank))
		for _, bad := range g.BadQueries() {
			c.listing(bad.Query, nil, bad.Name)
			c.ordering(bad.Query, nil, bad.Name)

			qs := append(slices.Clip(good[:g.Intn(len(good))]), bad.Query)
			require.ErrorIs(t, c.searcher.CountBatch(counts, qs), bad.Err, bad.Name)
			require.Empty(t, kit.Appended(t, 50, broadside.Match{ID: -7}, func(dst []broadside.Match) []broadside.Match {
				dst, err := c.searcher.AppendBatch(dst, qs)
				require.ErrorIs(t, err, bad.Err, bad.Name)
				return dst
			}))
			require.ErrorIs(t, c.searcher.EachBatch(qs, func(int, broadside.Hit[T, V]) bool { panic("output before the error") }), bad.Err, bad.Name)
			require.ErrorIs(t, c.searcher.FirstBatch(firsts, qs, nil), bad.Err, bad.Name)
		}
		require.ErrorIs(t, c.searcher.FirstBatch(firsts[:len(good)-1], good, nil), broadside.ErrInvalid, "too few hits")
		require.Equal(t, make([]broadside.Hit[T, V], len(firsts)), firsts)
		require.ErrorIs(t, c.searcher.CountBatch(counts[:len(good)-1], good), broadside.ErrInvalid, "too few counts")
		require.Equal(t, blank, counts)
	})
}

func TestCallbacksMayQueryAndPanic(t *testing.T) {
	kit.Everywhere(t, callbacks, callbacks, callbacks, callbacks)
}

func callbacks[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span = 30
	q := broadside.InSphere(broadside.Sphere[T, V]{Radius: 50})
	eachSearcher(t, g, arena(g), g.Items(kit.Scale(300, 100)), func(c checker[T, V]) {
		test := func(s trees.Searcher[T, V]) {
			usual := fingerprint(*g, s)
			for verb, visit := range callbackVerbs(s, q) {
				var plain, nested []int32
				visit(func(id int32) { plain = append(plain, id) })
				require.Len(c.t, plain, s.Count(q), verb)
				visit(func(id int32) {
					if nested = append(nested, id); len(nested)%128 == 1 {
						require.Equal(c.t, usual, fingerprint(*g, s), "queries inside %s", verb)
					}
				})
				kit.Equal(c.t, plain, nested, "%s around other queries", verb)

				require.PanicsWithValue(c.t, verb, func() { visit(func(int32) { panic(verb) }) })
				require.Equal(c.t, usual, fingerprint(*g, s), "after a panic in %s", verb)
			}
		}
		if l, ok := c.searcher.(*trees.Locked[T, V]); ok {
			l.Read(test)
		} else {
			test(c.searcher)
		}
		if editable, ok := c.searcher.(interface{ Remove(int32) bool }); ok {
			require.True(c.t, editable.Remove(c.items[0].ID), "a panic must not leave edits barred")
		}
	})
}

func TestIteratorsRunAgain(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	eachIndex(t, g, func(s *session[float32, [2]float32]) {
		q := broadside.Near2(g.At())
		hits, ordered, items := s.index.Hits(q), s.index.Ordered(q), s.index.Items()
		s.insert(40) // an iterator that is not running bars no edit
		for range 2 {
			kit.EqualHits(s.t, s.each(q, math.MaxInt), slices.Collect(hits), "Hits")
			kit.EqualHits(s.t, s.index.AppendNearest(nil, q, 40), slices.Collect(ordered), "Ordered")
			require.ElementsMatch(s.t, s.items, slices.Collect(items))
		}
	})
}

func TestFirstShrinksItsSearch(t *testing.T) {
	kit.Everywhere(t, firstShrinks, firstShrinks, firstShrinks, firstShrinks)
}

func firstShrinks[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	boxes := make([]broadside.Box[T, V], 500)
	for i := range boxes {
		x := T(i * 37 % len(boxes))
		boxes[i] = g.Cube(x, x+0.5)
	}
	items := numbered(boxes)
	eachSearcher(t, g, around(items), items, func(c checker[T, V]) {
		for _, s := range g.Everything()[oracle.Sphere:oracle.Frustum] {
			offered := 0
			got := c.first(kit.Query(s), func(h broadside.Hit[T, V], _ T) (T, bool) {
				offered++
				return oracle.Distance(h), true
			})
			kit.EqualHits(c.t, s.Hits(items[:1]), got, "%v", s)
			require.Less(c.t, offered, len(items)/10, "%v", s)
		}
	})
}

func TestPairsBetweenAnyTwo(t *testing.T) {
	kit.Everywhere(t, pairsBetween, pairsBetween, pairsBetween, pairsBetween)
}

func pairsBetween[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	// Unequal sizes make unequal depths. Ids are shared, and equal ids still pair.
	var others []checker[T, V]
	for _, n := range []int{0, 5, 70} {
		eachSearcher(t, g, arena(g), g.Items(n), func(c checker[T, V]) { others = append(others, c) })
	}
	eachSearcher(t, g, arena(g), g.Items(kit.Scale(150, 90)), func(c checker[T, V]) {
		c.pairsWith(c)
		for _, other := range others {
			other.t = c.t
			c.pairsWith(other)
			if len(other.items) < 10 {
				other.pairsWith(c)
			}
		}
	})
}

func TestDensePairs(t *testing.T) {
	kit.Everywhere(t, densePairs, densePairs, densePairs, densePairs)
}

func densePairs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span, g.Style = 1, kit.Smooth
	eachSearcher(t, g, arena(g), g.Items(kit.Scale(160, 90)), func(c checker[T, V]) {
		require.Greater(c.t, c.pairs(), 10*len(c.items))
		c.pairsWith(c)
	})
}

func TestRaysAreWatertight(t *testing.T) {
	kit.Spaces(t, watertight, watertight, watertight, watertight)
}

func watertight[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, scale := range g.WatertightScales() {
		items := g.ScaledItems(100, scale)
		var shapes []*oracle.Shape[T, V]
		touched := map[broadside.Match]bool{}
		for i := range kit.Scale(300, 40) {
			target := items[i%len(items)]
			shapes = append(shapes, g.Graze(target.Box, scale))
			if shapes[i].Touches(target.Box, 0) {
				touched[broadside.Match{Query: int32(i), ID: target.ID}] = true
			}
		}
		require.NotEmpty(t, touched)
		require.Less(t, len(touched), len(shapes), "no ray is a close call")
		kit.Backends(t, func(t *testing.T) {
			eachSearcher(t, g, g.Cube(-2*scale, 2*scale), items, func(c checker[T, V]) {
				for m := range touched {
					if s := shapes[m.Query]; !slices.Contains(c.searcher.AppendIDs(nil, kit.Query(s)), m.ID) {
						require.FailNowf(c.t, "a touched box is missed", "%v, %v", s, items[m.ID])
					}
				}
				c.batch(shapes[:40])
				for _, s := range shapes[:10] {
					c.query(s)
				}
			})
		})
	}
}

func TestConcurrentQueries(t *testing.T) {
	g := kit.NewGen[float32, [3]float32](1)
	kit.Backends(t, func(t *testing.T) {
		eachSearcher(t, g, arena(g), g.Items(300), func(c checker[float32, [3]float32]) {
			// The searcher is untouched when they start, so that lazy work would race too.
			const readers = 4
			var seen [readers][]kit.Digest
			kit.Meanwhile(readers, func(i int) { seen[i] = append(seen[i], fingerprint(*g, c.searcher)) }, func() {
				for range 5 {
					fingerprint(*g, c.searcher)
				}
			})
			assert.Equal(c.t, []kit.Digest{fingerprint(*g, c.searcher)}, slices.Compact(slices.Concat(seen[:]...)))
		})
	})
}

func TestUnderTracerProfilerAndCollector(t *testing.T) {
	kit.Observed(t, func() { kit.Everywhere(t, observed, observed, observed, observed) })
}

func observed[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span = 20
	n := kit.Scale(600, 100)
	eachSubject(t, g, n, func(t *testing.T, sub subject[T, V]) {
		s := newSession(t, g, sub, arena(g))
		s.load(n)
		for range kit.Scale(3, 1) {
			require.NoError(t, s.index.UpdateAll(s.motion(s.nearby)))
			s.everyVerb()
			g.Log.AddPairs(s.index.AppendPairsWith(nil, s.index))
		}
	})
}
