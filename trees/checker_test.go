package trees_test

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/trees"
)

// checker holds a Searcher to brute force over the items that it should have, which are in order
// of id. Orders that are the searcher's own choice go to g.Log, for comparison between runs.
type checker[T broadside.Float, V broadside.Vec[T]] struct {
	t        *testing.T
	g        *kit.Gen[T, V]
	searcher trees.Searcher[T, V]
	items    []broadside.Item[T, V]
}

// take returns the first n elements of seq. Go itself panics if seq goes on after that.
func take[E any](seq iter.Seq[E], n int) (out []E) {
	for e := range seq {
		if out = append(out, e); len(out) >= n {
			break
		}
	}
	return out
}

func sortedPairs(pairs []broadside.Pair) []broadside.Pair {
	slices.SortFunc(pairs, oracle.ComparePairs)
	return pairs
}

func (c checker[T, V]) each(q broadside.Query[T, V], limit int) (hits []broadside.Hit[T, V]) {
	c.searcher.Each(q, func(h broadside.Hit[T, V]) bool {
		hits = append(hits, h)
		return len(hits) < limit
	})
	return hits
}

// query checks every verb that takes one query.
func (c checker[T, V]) query(s *oracle.Shape[T, V]) {
	q, want := kit.Query(s), s.Hits(c.items)
	c.listing(q, want, s)
	c.ordering(q, oracle.Ordered(want), s)
	c.offersInOrder(s)
	c.exactFirst(s, want)
}

func (c checker[T, V]) listing(q broadside.Query[T, V], want []broadside.Hit[T, V], about any) {
	t, n := c.t, len(want)
	got := c.each(q, math.MaxInt)
	c.g.LogHits(got)
	byID := slices.Clone(got)
	slices.SortFunc(byID, func(p, q broadside.Hit[T, V]) int { return cmp.Compare(p.ID, q.ID) })
	kit.EqualHits(t, want, byID, "Each of %v", about)

	ids := kit.Appended(t, c.g.Spare(n), -7, func(dst []int32) []int32 { return c.searcher.AppendIDs(dst, q) })
	kit.Equal(t, oracle.IDs(got), ids, "AppendIDs against Each of %v", about)
	kit.EqualHits(t, got, take(c.searcher.Hits(q), math.MaxInt), "Hits against Each of %v", about)
	require.Equal(t, n, c.searcher.Count(q), "Count of %v", about)
	require.Equal(t, n > 0, c.searcher.Any(q), "Any of %v", about)
	if n > 0 {
		k := 1 + c.g.Intn(n)
		kit.EqualHits(t, got[:k], c.each(q, k), "Each, stopped early, of %v", about)
		kit.EqualHits(t, got[:k], take(c.searcher.Hits(q), k), "Hits, stopped early, of %v", about)
	}
}

func (c checker[T, V]) ordering(q broadside.Query[T, V], want []broadside.Hit[T, V], about any) {
	t, n := c.t, len(want)
	kit.EqualHits(t, want, take(c.searcher.Ordered(q), math.MaxInt), "Ordered of %v", about)
	some := 1 + c.g.Intn(n+1)
	kit.EqualHits(t, want[:min(some, n)], take(c.searcher.Ordered(q), some), "Ordered, stopped early, of %v", about)

	for _, k := range []int{c.g.Intn(20) - 1, []int{some, some, n, math.MaxInt}[c.g.Intn(4)]} {
		nearest := want[:max(0, min(k, n))]
		got := kit.Appended(t, c.g.Spare(len(nearest)), broadside.Hit[T, V]{Entry: -7}, func(dst []broadside.Hit[T, V]) []broadside.Hit[T, V] {
			return c.searcher.AppendNearest(dst, q, k)
		})
		kit.EqualHits(t, nearest, got, "the %d nearest of %v", k, about)
	}
	kit.EqualHits(t, want[:min(1, n)], c.first(q, nil), "First of %v", about)
}

// first returns the answer of First as no hit or one.
func (c checker[T, V]) first(q broadside.Query[T, V], exact func(broadside.Hit[T, V], T) (T, bool)) []broadside.Hit[T, V] {
	if h, ok := c.searcher.First(q, exact); ok {
		return []broadside.Hit[T, V]{h}
	}
	return nil
}

// exactFirst gives First a test that, by each candidate's id, does one of the things it is allowed.
func (c checker[T, V]) exactFirst(s *oracle.Shape[T, V], hits []broadside.Hit[T, V]) {
	salt, reach := uint32(c.g.Intn(256)), s.Reach()
	inf, measured := kit.Inf[T](), s.Type != oracle.Box && s.Type != oracle.Frustum
	verdict := func(h broadside.Hit[T, V]) (T, bool) {
		own, n := oracle.Distance(h), uint32(h.ID)+salt
		values := []T{own, own / 2, own/2 - 1, -inf, kit.NaN[T](), own + 0.5, own + 3, reach + 0, kit.Nudge(reach, inf)}
		if !measured {
			values = []T{0, -1, -T(n % 7), kit.NaN[T](), T(n % 5), inf, -T(n) / 8, [2]T{3, -inf}[salt%16/15]}
		}
		return values[n%uint32(len(values))], n%3 != 0
	}
	want, least := s.First(hits, verdict)

	offered, bound := map[int32]bool{}, inf
	got := c.first(kit.Query(s), func(h broadside.Hit[T, V], best T) (T, bool) {
		i, found := slices.BinarySearchFunc(hits, h.ID, func(h broadside.Hit[T, V], id int32) int { return cmp.Compare(h.ID, id) })
		if !found || !kit.Identical(hits[i], h) || offered[h.ID] {
			require.FailNowf(c.t, "First offers a wrong candidate, or one twice", "%+v for %v", h, s)
		}
		if shrunk := best <= bound; !shrunk || len(want) > 0 && best < least {
			require.FailNowf(c.t, "best must only shrink, and never below the answer", "%v after %v for %v", best, bound, s)
		}
		if measured && len(offered) == 0 && best != reach {
			require.FailNowf(c.t, "best must start at the reach", "%v for %v", best, s)
		}
		offered[h.ID], bound = true, best
		return verdict(h)
	})
	kit.EqualHits(c.t, want, got, "First with an exact test of %v", s)
}

// batch checks the batch verbs. Each member must get what its own Each gets, in that order.
func (c checker[T, V]) batch(shapes []*oracle.Shape[T, V]) {
	c.firstBatch(shapes, 3)
	t, qs, total := c.t, kit.Queries(shapes), 0
	own, limits := make([][]broadside.Hit[T, V], len(qs)), make([]int, len(qs))
	for i, q := range qs {
		own[i], limits[i] = c.each(q, math.MaxInt), math.MaxInt
		total += len(own[i])
		if c.g.OneIn(3) {
			limits[i] = 1 + c.g.Intn(len(own[i])+1)
		}
	}

	counts := slices.Repeat([]int{-7}, len(qs)+2)
	require.NoError(t, c.searcher.CountBatch(counts, qs))
	kit.Equal(t, []int{-7, -7}, counts[len(qs):], "CountBatch past its members")

	matches := kit.Appended(t, c.g.Spare(total), broadside.Match{ID: -7}, func(dst []broadside.Match) []broadside.Match {
		return must(c.searcher.AppendBatch(dst, qs))
	})
	c.g.Log.AddMatches(matches)
	ids := make([][]int32, len(qs))
	for _, m := range matches {
		ids[m.Query] = append(ids[m.Query], m.ID)
	}

	visited := make([][]broadside.Hit[T, V], len(qs))
	require.NoError(t, c.searcher.EachBatch(qs, func(member int, h broadside.Hit[T, V]) bool {
		c.g.Log.Add(uint64(member))
		visited[member] = append(visited[member], h)
		return len(visited[member]) < limits[member]
	}))

	for i, s := range shapes {
		want := oracle.IDs(own[i])
		kit.Equal(t, []int{len(want)}, counts[i:i+1], "CountBatch member %d, %v", i, s)
		kit.Equal(t, want, ids[i], "AppendBatch member %d, %v", i, s)
		kit.EqualHits(t, own[i][:min(limits[i], len(want))], visited[i], "EachBatch member %d, %v", i, s)
		slices.Sort(want)
		kit.Equal(t, oracle.IDs(s.Hits(c.items)), want, "Each of %v", s)
	}
	c.neighbors(shapes, own)
}

func (c checker[T, V]) shapes(n int) []*oracle.Shape[T, V] {
	shapes := make([]*oracle.Shape[T, V], n)
	for i := range shapes {
		shapes[i] = c.g.AnyShape(c.items)
	}
	return shapes
}

func (c checker[T, V]) requirePairs(want []broadside.Pair, verb string, f func([]broadside.Pair) []broadside.Pair) {
	got := kit.Appended(c.t, c.g.Spare(len(want)), broadside.Pair{A: -7}, f)
	c.g.Log.AddPairs(got)
	kit.Equal(c.t, want, sortedPairs(got), "%s", verb)
}

// forbids reports whether the filters of two bodies keep them from touching.
func forbids[T broadside.Float, V broadside.Vec[T]](a, b trees.Body[T, V]) bool {
	return a.Static && b.Static || a.Group != 0 && a.Group == b.Group || a.Category&^b.Ignore == 0 || b.Category&^a.Ignore == 0
}

// allowed returns those of some overlapping pairs that AppendPairs should give.
func (c checker[T, V]) allowed(pairs []broadside.Pair) []broadside.Pair {
	p, filters := c.searcher.(*trees.Broadphase[T, V])
	if !filters {
		return pairs
	}
	bodies := maps.Collect(p.Bodies())
	return slices.DeleteFunc(slices.Clone(pairs), func(pair broadside.Pair) bool { return forbids(bodies[pair.A], bodies[pair.B]) })
}

// pairs checks AppendPairs, and returns how many pairs overlap, whatever the filters.
func (c checker[T, V]) pairs() int {
	overlapping := oracle.Pairs(c.items)
	want := c.allowed(overlapping)
	c.requirePairs(want, "AppendPairs", c.searcher.AppendPairs)
	for _, limit := range []int{len(want) + 1, len(want) / 2} {
		var got []broadside.Pair
		c.searcher.EachPair(func(p broadside.Pair) bool {
			got = append(got, p)
			return len(got) <= limit
		})
		kit.Equal(c.t, c.searcher.AppendPairs(nil)[:min(limit+1, len(want))], got, "EachPair")
	}
	return len(overlapping)
}

func (c checker[T, V]) pairsWith(other checker[T, V]) {
	c.requirePairs(oracle.PairsBetween(c.items, other.items), "AppendPairsWith", func(dst []broadside.Pair) []broadside.Pair {
		return c.searcher.AppendPairsWith(dst, other.searcher)
	})
}

// everyVerb checks each verb with each kind of shape.
func (c checker[T, V]) everyVerb() {
	require.Equal(c.t, len(c.items), c.searcher.Len())
	for typ := range oracle.Types {
		c.query(c.g.Filter(c.g.Shape(typ), c.items))
	}
	c.batch(c.shapes(c.g.Intn(7)))
	c.pairs()
}

// fingerprint hashes what every verb says to queries drawn from a copy of g, order included.
// It asserts nothing, so any goroutine may call it.
func fingerprint[T broadside.Float, V broadside.Vec[T]](g kit.Gen[T, V], s trees.Searcher[T, V]) kit.Digest {
	g.Log = kit.Digest(s.Len())
	var qs []broadside.Query[T, V]
	for typ := range oracle.Types {
		q := kit.Query(g.Filter(g.Shape(typ), nil))
		qs = append(qs, q)
		g.LogHits(slices.Collect(s.Hits(q)))
		g.LogHits(take(s.Ordered(q), 20))
		g.LogHits(s.AppendNearest(nil, q, 5))
		h, ok := s.First(q, func(h broadside.Hit[T, V], _ T) (T, bool) { return 0, h.ID%2 == 0 })
		if g.Log.AddBool(ok); ok {
			g.LogHits([]broadside.Hit[T, V]{h})
		}
		g.Log.AddBool(s.Any(q))
		g.Log.Add(uint64(s.Count(q)))
		for _, id := range s.AppendIDs(nil, q) {
			g.Log.Add(uint64(id))
		}
	}
	g.Log.AddMatches(must(s.AppendBatch(nil, qs)))
	logNeighbors(&g.Log, s, qs, 0)
	counts := make([]int, len(qs))
	g.Log.AddBool(s.CountBatch(counts, qs) == nil)
	g.Log.AddBool(s.EachBatch(qs, func(member int, h broadside.Hit[T, V]) bool {
		g.Log.Add(uint64(counts[member])<<32 | uint64(h.ID))
		return h.ID%16 != 0
	}) == nil)
	g.Log.AddPairs(s.AppendPairs(nil))
	return g.Log
}

// drawable is what an Index and a Broadphase both tell about their structure.
type drawable[T broadside.Float, V broadside.Vec[T]] interface {
	Validate() error
	Bounds() (broadside.Box[T, V], bool)
	Stats() trees.Stats
	Nodes() iter.Seq[trees.Node[T, V]]
}

func (c checker[T, V]) structure() {
	t, d := c.t, c.searcher.(drawable[T, V])
	require.NoError(t, d.Validate())
	require.Equal(t, len(c.items), c.searcher.Len())
	stats := d.Stats()
	require.Equal(t, len(c.items), stats.Items)

	want, some := oracle.Bounds(c.items)
	got, ok := d.Bounds()
	require.Equal(t, some, ok)
	if !some {
		return
	}
	require.Equal(t, want, got, "Bounds")
	require.True(t, stats.Blocks*8 >= stats.Items && stats.Depth > 0 && stats.Bytes > stats.Items*16, "%+v", stats)

	var levels []int // the items in and below each level
	for node := range d.Nodes() {
		if node.Depth < 0 || node.Depth > len(levels) || !oracle.Storable(node.Box) {
			require.FailNowf(t, "a node is malformed or comes before its parent", "%+v", node)
		}
		if node.Depth == len(levels) {
			levels = append(levels, 0)
		}
		levels[node.Depth] += node.Items
	}
	require.Len(t, levels, stats.Depth)
	require.Equal(t, len(c.items), levels[0], "items under the root")
	require.True(t, slices.IsSortedFunc(levels, func(p, q int) int { return q - p }), "items by level: %v", levels)
	require.Len(t, take(d.Nodes(), 1), 1)
}
