package trees_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/trees"
)

func TestQueriesDoNotAllocate(t *testing.T) {
	kit.Everywhere(t, queryAllocs, queryAllocs, queryAllocs, queryAllocs)
}

func queryAllocs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span = 20
	eachSearcher(t, g, arena(g), g.Items(kit.Scale(300, 60)), func(c checker[T, V]) {
		s, qs := c.searcher, kit.Queries(append(g.Everything(), c.shapes(5)...))
		var ids []int32
		var hits []broadside.Hit[T, V]
		var matches []broadside.Match
		var pairs []broadside.Pair
		counts := make([]int, len(qs))
		// These are made here, since a closure that passes through an interface escapes.
		visit := func(broadside.Hit[T, V]) bool { return true }
		visitMember := func(_ int, h broadside.Hit[T, V]) bool { return h.ID != 9 }
		exact := func(h broadside.Hit[T, V], _ T) (T, bool) { return oracle.Distance(h), h.ID%2 == 0 }

		for verb, f := range map[string]func(q broadside.Query[T, V]){
			"AppendIDs":     func(q broadside.Query[T, V]) { ids = s.AppendIDs(ids[:0], q) },
			"Count and Any": func(q broadside.Query[T, V]) { s.Count(q); s.Any(q) },
			"Each":          func(q broadside.Query[T, V]) { s.Each(q, visit) },
			"AppendNearest": func(q broadside.Query[T, V]) { hits = s.AppendNearest(s.AppendNearest(hits[:0], q, 8), q, 100) },
			"First":         func(q broadside.Query[T, V]) { s.First(q, nil); s.First(q, exact) },
		} {
			kit.NoAllocs(c.t, verb, func() {
				for _, q := range qs {
					f(q)
				}
			})
		}
		var errs [5]error
		kit.NoAllocs(c.t, "CountBatch", func() { errs[0] = s.CountBatch(counts, qs) })
		kit.NoAllocs(c.t, "AppendBatch", func() { matches, errs[1] = s.AppendBatch(matches[:0], qs) })
		kit.NoAllocs(c.t, "EachBatch", func() { errs[2] = s.EachBatch(qs, visitMember) })
		firsts := make([]broadside.Hit[T, V], len(qs))
		exactMember := func(_ int, h broadside.Hit[T, V], best T) (T, bool) { return exact(h, best) }
		kit.NoAllocs(c.t, "FirstBatch", func() { errs[3] = s.FirstBatch(firsts, qs, nil) })
		kit.NoAllocs(c.t, "FirstBatch with a test", func() { errs[4] = s.FirstBatch(firsts, qs, exactMember) })
		kit.NoAllocs(c.t, "AppendPairs", func() { pairs = s.AppendPairs(pairs[:0]) })
		kit.NoAllocs(c.t, "AppendPairsWith", func() { pairs = s.AppendPairsWith(pairs[:0], s) })
		require.Zero(c.t, errs)
	})
}

// Iterators, closures and buffers stay on the stack only where the compiler sees the receiver's type,
// so each type needs calls of its own. Locked is not listed, since it calls through an interface.
func TestIteratorsDoNotAllocate(t *testing.T) {
	type hit = broadside.Hit3[float32]
	g := kit.NewGen[float32, [3]float32](1)
	g.Style = kit.Smooth
	items := g.Items(200)
	bvh := must(trees.NewBVH3[float32](trees.BVHOptions{}))
	loose := must(trees.NewOctree(arena(g), trees.LooseOptions{}))
	grid := must(trees.NewGrid(arena(g), trees.GridOptions{}))
	rtree := must(trees.NewRTree3[float32](trees.RTreeOptions{}))
	for _, index := range []trees.Index3[float32]{bvh, loose, grid, rtree} {
		require.NoError(t, index.Load(items))
	}
	snapshot := rtree.Snapshot()
	phase := must(trees.NewBroadphase3[float32](trees.BVHOptions{}))
	for _, item := range items {
		require.NoError(t, phase.Add(item.ID, trees.Body3[float32]{Box: item.Box, Category: item.Category}))
	}

	q := broadside.Near3(g.At())
	for _, c := range []struct {
		name   string
		passes int // over all items
		visit  func() (visits int)
	}{
		{"BVH", 6, func() (n int) {
			var buffer [8]hit
			visit := func(hit) bool { n++; return true }
			bvh.Hits(q)(visit)
			bvh.Ordered(q)(visit)
			bvh.Each(q, visit)
			bvh.First(q, func(hit, float32) (float32, bool) { n++; return 0, false })
			for range bvh.Items() {
				n++
			}
			for node := range bvh.Nodes() {
				n += node.Items
				break
			}
			return n + len(bvh.AppendNearest(buffer[:0], q, len(buffer)))
		}},
		{"Loose", 6, func() (n int) {
			var buffer [8]hit
			visit := func(hit) bool { n++; return true }
			loose.Hits(q)(visit)
			loose.Ordered(q)(visit)
			loose.Each(q, visit)
			loose.First(q, func(hit, float32) (float32, bool) { n++; return 0, false })
			for range loose.Items() {
				n++
			}
			for node := range loose.Nodes() {
				n += node.Items
				break
			}
			return n + len(loose.AppendNearest(buffer[:0], q, len(buffer)))
		}},
		{"Grid", 6, func() (n int) {
			var buffer [8]hit
			visit := func(hit) bool { n++; return true }
			grid.Hits(q)(visit)
			grid.Ordered(q)(visit)
			grid.Each(q, visit)
			grid.First(q, func(hit, float32) (float32, bool) { n++; return 0, false })
			for range grid.Items() {
				n++
			}
			for node := range grid.Nodes() {
				n += node.Items
				break
			}
			return n + len(grid.AppendNearest(buffer[:0], q, len(buffer)))
		}},
		{"RTree", 6, func() (n int) {
			var buffer [8]hit
			visit := func(hit) bool { n++; return true }
			rtree.Hits(q)(visit)
			rtree.Ordered(q)(visit)
			rtree.Each(q, visit)
			rtree.First(q, func(hit, float32) (float32, bool) { n++; return 0, false })
			for range rtree.Items() {
				n++
			}
			for node := range rtree.Nodes() {
				n += node.Items
				break
			}
			return n + len(rtree.AppendNearest(buffer[:0], q, len(buffer)))
		}},
		{"Snapshot", 4, func() (n int) {
			var buffer [8]hit
			visit := func(hit) bool { n++; return true }
			snapshot.Hits(q)(visit)
			snapshot.Ordered(q)(visit)
			snapshot.Each(q, visit)
			snapshot.First(q, func(hit, float32) (float32, bool) { n++; return 0, false })
			return n + len(snapshot.AppendNearest(buffer[:0], q, len(buffer)))
		}},
		{"Broadphase", 5, func() (n int) {
			var buffer [8]hit
			visit := func(hit) bool { n++; return true }
			phase.Hits(q)(visit)
			phase.Ordered(q)(visit)
			phase.Each(q, visit)
			phase.First(q, func(hit, float32) (float32, bool) { n++; return 0, false })
			for node := range phase.Nodes() {
				n += node.Items
				break
			}
			return n + len(phase.AppendNearest(buffer[:0], q, len(buffer)))
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			visits := 0
			kit.NoAllocs(t, "iterators and closures", func() { visits = c.visit() })
			require.Equal(t, c.passes*len(items)+8, visits)
		})
	}
}

// mover flips its items between two places, far enough apart to leave any fat box or cell.
type mover[T broadside.Float, V broadside.Vec[T]] struct {
	ids   []int32
	boxes [2][]broadside.Box[T, V]
	turn  int
}

func newMover[T broadside.Float, V broadside.Vec[T]](g *kit.Gen[T, V], items []broadside.Item[T, V]) *mover[T, V] {
	m := new(mover[T, V])
	for _, item := range items {
		m.ids = append(m.ids, item.ID)
		m.boxes[0] = append(m.boxes[0], item.Box)
		m.boxes[1] = append(m.boxes[1], kit.Shifted(item.Box, g.Vec(2)))
	}
	return m
}

func (m *mover[T, V]) next() ([]int32, []broadside.Box[T, V]) {
	m.turn++
	return m.ids, m.boxes[m.turn%2]
}

// noAllocsOnceWarm runs f in spells long enough for the occasional rebuilds: those of the first
// spells grow their buffers, and those of the others must reuse them.
func noAllocsOnceWarm(t *testing.T, what string, f func()) {
	t.Helper()
	kit.NoAllocs(t, what, func() {
		for range 30 {
			f()
		}
	})
}

func TestMovesDoNotAllocate(t *testing.T) {
	kit.Spaces(t, moveAllocs, moveAllocs, moveAllocs, moveAllocs)
}

func moveAllocs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style = kit.Smooth
	// An RTree's edits allocate its versions. TestRTreeEditsCopyOnlyAPath bounds that.
	eachOf(t, g, subjectsBut[T, V]("RTree"), 0, func(t *testing.T, sub subject[T, V]) {
		s := newSession(t, g, sub, arena(g))
		s.sparse = true
		s.load(kit.Scale(300, 100))
		all, few, spare := newMover(g, s.items), newMover(g, s.items[:5]), clone(s.index)
		moveEach := func() {
			ids, boxes := all.next()
			for i, id := range ids {
				s.update(id, boxes[i])
			}
		}
		// Single moves can take this long to bring on the first rebuild, and to grow the slab to its most.
		for range 240 {
			moveEach()
		}
		noAllocsOnceWarm(s.t, "Update and Move", moveEach)
		var errs [2]error
		noAllocsOnceWarm(s.t, "UpdateAll of all", func() { errs[0] = cmp.Or(errs[0], s.index.UpdateAll(all.next())) })
		noAllocsOnceWarm(s.t, "UpdateAll of few", func() { errs[1] = cmp.Or(errs[1], s.index.UpdateAll(few.next())) })
		require.Zero(s.t, errs)
		kit.NoAllocs(s.t, "CopyFrom", func() { copyFrom(spare, s.index) })
	})
}

func TestStepsDoNotAllocate(t *testing.T) {
	kit.Everywhere(t, stepAllocs, stepAllocs, stepAllocs, stepAllocs)
}

func stepAllocs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style = kit.Smooth
	// Workers would allocate if they started, so this also shows that small jobs stay on one goroutine.
	for _, o := range []trees.BVHOptions{{}, {Margin: 0.1, Workers: 4}} {
		h := newHistory(t, g, o)
		h.addAll(kit.Scale(300, 100))
		p, saved := h.phase, h.phase.Clone()
		all, few := newMover(g, h.items), newMover(g, h.items[:9])
		var errs [2]error
		noAllocsOnceWarm(t, "MoveAll and Step", func() {
			errs[0] = cmp.Or(errs[0], p.MoveAll(all.next()))
			mustStep(p)
		})
		noAllocsOnceWarm(t, "Move and Step", func() {
			ids, boxes := few.next()
			for i, id := range ids {
				errs[1] = cmp.Or(errs[1], p.Move(id, boxes[i], g.At(1)))
			}
			mustStep(p)
			mustStep(p)
		})
		var own []trees.Contact
		noAllocsOnceWarm(t, "FollowAll and StepContacts", func() {
			ids, boxes := all.next()
			errs[0] = cmp.Or(errs[0], p.FollowAll(ids, boxes, nil, 0.1))
			_, _, err := p.StepContacts()
			errs[1] = cmp.Or(errs[1], err)
			for c := range p.Contacts() {
				own = p.AppendContactsOf(own[:0], c.B)
			}
			p.EachPair(func(broadside.Pair) bool { return true })
		})
		kit.NoAllocs(t, "rollback", func() {
			saved.CopyFrom(p)
			p.CopyFrom(saved)
		})
		require.Zero(t, errs)
		require.NotEmpty(t, contactPairs(p))
	}
}
