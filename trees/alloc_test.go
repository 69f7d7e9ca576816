package trees_test

import (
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
		var errs [3]error
		kit.NoAllocs(c.t, "CountBatch", func() { errs[0] = s.CountBatch(counts, qs) })
		kit.NoAllocs(c.t, "AppendBatch", func() { matches, errs[1] = s.AppendBatch(matches[:0], qs) })
		kit.NoAllocs(c.t, "EachBatch", func() { errs[2] = s.EachBatch(qs, visitMember) })
		kit.NoAllocs(c.t, "AppendPairs", func() { pairs = s.AppendPairs(pairs[:0]) })
		kit.NoAllocs(c.t, "AppendPairsWith", func() { pairs = s.AppendPairsWith(pairs[:0], s) })
		require.Zero(c.t, errs)
	})
}

// Iterators and closures stay on the stack only where the compiler sees the receiver's type, so each
// type needs loops of its own. Locked is exempt: it calls through an interface.
func TestIteratorsDoNotAllocate(t *testing.T) {
	type vec = [3]float32
	type hit = broadside.Hit3[float32]
	g := kit.NewGen[float32, vec](1)
	eachSearcher(t, g, arena(g), g.Items(200), func(c checker[float32, vec]) {
		if _, ok := c.searcher.(*trees.Locked3[float32]); ok {
			return
		}
		q, visits := broadside.Near3(vec{}), 0
		kit.NoAllocs(c.t, "iterators and closures", func() {
			n := 0
			count := func(hit) bool { n++; return true }
			switch s := c.searcher.(type) {
			case *trees.BVH3[float32]:
				for range s.Hits(q) {
					n++
				}
				for range s.Ordered(q) {
					n++
				}
				for range s.Items() {
					n++
				}
			case *trees.Loose3[float32]:
				s.Hits(q)(count)
				s.Ordered(q)(count)
				s.Each(q, count)
			case *trees.Grid3[float32]:
				s.Hits(q)(count)
				s.Ordered(q)(count)
				s.Each(q, count)
			case *trees.RTree3[float32]:
				s.Hits(q)(count)
				s.Ordered(q)(count)
				s.Each(q, count)
			case *trees.Snapshot3[float32]:
				s.Hits(q)(count)
				s.Ordered(q)(count)
				s.Each(q, count)
			case *trees.Broadphase3[float32]:
				s.Hits(q)(count)
				s.Ordered(q)(count)
				s.Each(q, count)
			}
			visits = n
		})
		require.Equal(c.t, 3*len(c.items), visits)
	})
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
	eachIndex(t, g, func(s *session[T, V]) {
		if _, ok := s.index.(*trees.RTree[T, V]); ok {
			return // its edits copy a path
		}
		s.sparse = true
		s.load(kit.Scale(300, 100))
		all, few, spare := newMover(g, s.items), newMover(g, s.items[:5]), clone(s.index)
		noAllocsOnceWarm(s.t, "Update and Move", func() {
			ids, boxes := all.next()
			for i, id := range ids {
				s.update(id, boxes[i])
			}
		})
		var errs [2]error
		noAllocsOnceWarm(s.t, "UpdateAll of all", func() { errs[0] = s.index.UpdateAll(all.next()) })
		noAllocsOnceWarm(s.t, "UpdateAll of few", func() { errs[1] = s.index.UpdateAll(few.next()) })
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
		var contacts []broadside.Pair
		var errs [2]error
		noAllocsOnceWarm(t, "MoveAll and Step", func() {
			errs[0] = p.MoveAll(all.next())
			p.Step()
			contacts = p.AppendContacts(contacts[:0])
		})
		noAllocsOnceWarm(t, "Move and Step", func() {
			ids, boxes := few.next()
			for i, id := range ids {
				errs[1] = p.Move(id, boxes[i], g.At(1))
			}
			p.Step()
			p.Step()
		})
		kit.NoAllocs(t, "rollback", func() {
			saved.CopyFrom(p)
			p.CopyFrom(saved)
		})
		require.Zero(t, errs)
		require.NotEmpty(t, contacts)
	}
}
