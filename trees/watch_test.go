package trees_test

import (
	"cmp"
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

// watchModel holds a Watch to brute force.
type watchModel[T broadside.Float, V broadside.Vec[T]] struct {
	watch     trees.Watch[T, V]
	seen      map[broadside.Match]bool
	forgotten []int32
}

func (m *watchModel[T, V]) forget(id int32) {
	m.watch.Forget(id)
	m.forgotten = append(m.forgotten, id)
}

// step returns the number of events.
func (m *watchModel[T, V]) step(c checker[T, V], watchers []int32, shapes []*oracle.Shape[T, V]) int {
	now := map[broadside.Match]bool{}
	for i, s := range shapes {
		for _, h := range s.Hits(c.items) {
			now[broadside.Match{Query: watchers[i], ID: h.ID}] = true
		}
	}
	entered, left, err := m.watch.Step(c.searcher, watchers, kit.Queries(shapes))
	require.NoError(c.t, err)
	kit.Equal(c.t, m.onlyIn(now, m.seen), entered, "entered")
	kit.Equal(c.t, m.onlyIn(m.seen, now), left, "left")
	m.seen = now
	m.forgotten = nil
	return len(entered) + len(left)
}

func (m *watchModel[T, V]) onlyIn(these, others map[broadside.Match]bool) []broadside.Match {
	all := slices.SortedFunc(maps.Keys(these), func(p, q broadside.Match) int {
		return cmp.Or(cmp.Compare(p.Query, q.Query), cmp.Compare(p.ID, q.ID))
	})
	return slices.DeleteFunc(all, func(match broadside.Match) bool { return others[match] && !slices.Contains(m.forgotten, match.ID) })
}

func TestWatch(t *testing.T) { kit.Everywhere(t, watches, watches, watches, watches) }

// One Watch goes from each kind of searcher to the next.
func watches[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	var m watchModel[T, V]
	items := g.Items(kit.Scale(100, 50))
	eachSearcher(t, g, arena(g), items, func(c checker[T, V]) {
		watchers := []int32{9, 0, math.MaxInt32, 4, 5, 1 << 20}
		shapes := c.shapes(len(watchers))
		events := 0
		for range 5 {
			n := len(watchers) - g.Intn(2)
			events += m.step(c, watchers[:n], shapes[:n])
			shapes[g.Intn(n)] = g.AnyShape(c.items)
			other := g.Intn(n)
			watchers[0], watchers[other] = watchers[other], watchers[0]
			shapes[0], shapes[other] = shapes[other], shapes[0]
			for range g.Intn(4) {
				m.forget(int32(g.Intn(len(items))))
			}
		}
		require.Positive(c.t, events)
	})
}

func TestWatchFollowsEdits(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	eachIndex(t, g, func(s *session[float32, [2]float32]) {
		s.sparse = true
		var m watchModel[float32, [2]float32]
		watchers, shapes := []int32{3, 2, 1, 0}, append(s.shapes(3), g.Everything()[oracle.Box])
		require.Zero(s.t, m.step(s.checker, watchers, shapes), "in an empty index")
		for range kit.Scale(30, 10) {
			s.insert(10)
			gone := s.items[g.Intn(len(s.items))].ID
			require.True(s.t, s.index.Remove(gone))
			s.drop(gone)
			if g.OneIn(2) {
				m.forget(gone)
			}
			if g.OneIn(4) {
				s.index.Rebuild()
			}
			require.Positive(s.t, m.step(s.checker, watchers, shapes))
			require.Zero(s.t, m.step(s.checker, watchers, shapes), "with no change")
		}
		require.Positive(s.t, m.step(s.checker, nil, nil), "with no watcher")
	})
}

func TestRefusedWatchStepChangesNothing(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	var tree trees.BVH2[float32]
	c := checker[float32, [2]float32]{t, g, &tree, g.Items(40)}
	require.NoError(t, tree.Load(c.items))
	var m watchModel[float32, [2]float32]
	shapes := g.Everything()[:2]
	qs := kit.Queries(shapes)
	refuse := func(want error, watchers []int32, qs []broadside.Query2[float32]) {
		t.Helper()
		m.forget(3)
		for range 2 {
			entered, left, err := m.watch.Step(&tree, watchers, qs)
			require.ErrorIs(t, err, want)
			require.Empty(t, slices.Concat(entered, left))
		}
		m.step(c, []int32{1, 2}, shapes)
	}
	refuse(broadside.ErrInvalid, []int32{1}, qs)
	refuse(broadside.ErrInvalid, []int32{1, -1}, qs)
	refuse(broadside.ErrExists, []int32{2, 2}, qs)
	for _, bad := range g.BadQueries() {
		refuse(bad.Err, []int32{2, 1}, append(qs[:1:1], bad.Query))
	}
	require.PanicsWithValue(t, "broadside: the argument s is nil", func() { _, _, _ = m.watch.Step(nil, nil, nil) })
	m.watch.Forget(-4)
	require.Zero(t, m.step(c, []int32{1, 2}, shapes))
}

func TestWatchRollsBack(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	var tree trees.BVH2[float32]
	c := checker[float32, [2]float32]{t, g, &tree, g.Items(200)}
	require.NoError(t, tree.Load(c.items))
	var live, saved watchModel[float32, [2]float32]
	copyModel := func(dst, src *watchModel[float32, [2]float32]) {
		dst.watch.CopyFrom(&src.watch)
		dst.seen = src.seen
		dst.forgotten = slices.Clone(src.forgotten)
	}
	play := func(m *watchModel[float32, [2]float32]) {
		watchers := []int32{7, 3, 5, 1, 0}[g.Intn(4):]
		m.step(c, watchers, append(c.shapes(len(watchers)-1), g.Everything()[oracle.Box]))
		m.forget(c.items[g.Intn(len(c.items))].ID)
	}
	for range 20 {
		copyModel(&saved, &live)
		for range g.Intn(4) {
			play(&live)
		}
		copyModel(&live, &saved)
		copyModel(&live, &live)
		play(&saved)
		play(&live)
	}
	kit.NoAllocs(t, "CopyFrom", func() {
		saved.watch.CopyFrom(&live.watch)
		live.watch.CopyFrom(&saved.watch)
	})
	require.Contains(t, panicText(func() { live.watch.CopyFrom(nil) }), "src is nil")
}
