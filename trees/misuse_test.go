package trees_test

import (
	"errors"
	"iter"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

type vec2 = [2]float32

// byAssignment makes the copy that go vet warns of.
func byAssignment[X any](x *X) *X {
	copied := *x
	return &copied
}

func assigned(index index2) index2 {
	switch x := index.(type) {
	case *trees.BVH2[float32]:
		return byAssignment(x)
	case *trees.Loose2[float32]:
		return byAssignment(x)
	case *trees.Grid2[float32]:
		return byAssignment(x)
	case *trees.RTree2[float32]:
		return byAssignment(x)
	}
	return byAssignment(index.(*trees.Locked2[float32]))
}

func TestCopyByAssignmentLosesNothing(t *testing.T) {
	g := kit.NewGen[float32, vec2](1)
	eachIndex(t, g, func(s *session[float32, vec2]) {
		s.insert(40)
		live := s.index
		saved := assigned(live)
		s.insert(200)
		require.Contains(s.t, panicText(func() { copyFrom(live, saved) }), "use Clone")
		require.Contains(s.t, panicText(func() { copyFrom(saved, live) }), "use Clone")
		s.contents()
		s.use(saved)
		s.insert(20)
		s.use(live)
		s.contents()
	})
	t.Run("Broadphase", func(t *testing.T) {
		h := newHistory(t, g, trees.BVHOptions{})
		h.addAll(40)
		saved := byAssignment(h.phase)
		h.run(3)
		require.Contains(t, panicText(func() { h.phase.CopyFrom(saved) }), "use Clone")
		h.phase = saved
		h.run(3)
	})
	t.Run("Snapshot", func(t *testing.T) {
		tree := must(trees.NewRTree2[float32](trees.RTreeOptions{}))
		items := g.Items(40)
		require.NoError(t, tree.Load(items))
		saved := byAssignment(tree.Snapshot())
		tree.Clear()
		checker[float32, vec2]{t, g, saved, items}.everyVerb()
	})
	t.Run("Map", func(t *testing.T) {
		live := must(trees.NewMap[string](index2(new(trees.BVH2[float32]))))
		must(live.Set("a", g.Cube(0, 1), 1))
		saved := byAssignment(live)
		must(live.Set("b", g.Cube(0, 1), 1))
		must(saved.Set("c", g.Cube(0, 1), 1))
		for _, m := range []*trees.Map2[string, float32]{live, saved} {
			require.ElementsMatch(t, []string{"a", "b", "c"}, m.AppendKeys(nil, broadside.Near2(vec2{})))
		}
	})
}

func TestZeroIndexesHoldItems(t *testing.T) {
	g := kit.NewGen[float32, vec2](1)
	items := g.Items(50)
	for _, index := range []index2{new(trees.BVH2[float32]), new(trees.RTree2[float32])} {
		checker[float32, vec2]{t, g, index, nil}.everyVerb()
		require.NoError(t, index.InsertAll(items[1:]))
		require.NoError(t, index.Insert(0, g.Box(), items[0].Category))
		must(index.Update(0, items[0].Box))
		require.NoError(t, index.Validate())
		full := checker[float32, vec2]{t, g, index, items}
		full.everyVerb()

		unused := checker[float32, vec2]{t, g, new(trees.Snapshot2[float32]), nil}
		full.pairsWith(unused)
		unused.pairsWith(full)
		unused.everyVerb()
	}
}

func TestZeroValuesTakeACopy(t *testing.T) {
	g := kit.NewGen[float32, vec2](1)
	eachIndex(t, g, func(s *session[float32, vec2]) {
		s.insert(40)
		var zero index2
		switch s.index.(type) {
		case *trees.BVH2[float32]:
			zero = new(trees.BVH2[float32])
		case *trees.Loose2[float32]:
			zero = new(trees.Loose2[float32])
		case *trees.Grid2[float32]:
			zero = new(trees.Grid2[float32])
		case *trees.RTree2[float32]:
			zero = new(trees.RTree2[float32])
		default:
			zero = new(trees.Locked2[float32])
		}
		copyFrom(zero, s.index)
		s.use(zero)
		s.run(8)
	})
}

func TestZeroRTreeIsConcurrent(t *testing.T) {
	const writers = 4
	for range 50 {
		var tree trees.RTree2[float32]
		kit.Meanwhile(writers, func(i int) {
			if _, found := tree.Get(int32(i)); !found {
				assert.NoError(t, tree.Insert(int32(i), box2{}, 1))
			}
		}, func() {})
		require.Equal(t, writers, tree.Len())
	}
}

func TestZeroValuesNameTheirConstructor(t *testing.T) {
	g := kit.NewGen[float32, vec2](1)
	all := broadside.Near2(vec2{})
	var grid trees.Grid2[float32]
	var loose trees.Loose2[float32]
	var locked trees.Locked2[float32]
	var m trees.Map2[string, float32]
	checker[float32, vec2]{t, g, &grid, nil}.everyVerb()
	checker[float32, vec2]{t, g, &loose, nil}.everyVerb()
	require.Error(t, grid.UnmarshalBinary(nil))
	require.Error(t, loose.UnmarshalBinary(nil))
	realGrid := must(trees.NewGrid(arena(g), trees.GridOptions{}))
	realLoose := must(trees.NewQuadtree(arena(g), trees.LooseOptions{}))
	realLocked := trees.NewLocked(index2(new(trees.BVH2[float32])))
	others := []index2{realGrid, realLoose, realLocked}
	for _, other := range others {
		require.NoError(t, other.Insert(0, box2{}, 1))
	}

	for constructor, calls := range map[string][]func(){
		"NewGrid": {
			func() { _ = grid.Insert(0, box2{}, 1) }, func() { _ = grid.InsertStatic(g.Items(1)...) }, func() { _ = grid.Load(g.Items(1)) },
			func() { grid.Stats() }, func() { grid.Clone() }, func() { realGrid.CopyFrom(&grid) },
		},
		"NewQuadtree or NewOctree": {
			func() { _ = loose.Insert(0, box2{}, 1) }, func() { _ = loose.InsertAll(g.Items(1)) },
			func() { loose.Stats() }, func() { loose.Clone() }, func() { realLoose.CopyFrom(&loose) },
			func() { loose.World() }, func() { loose.LooseWorld() }, func() { _ = loose.Expand(vec2{}) }, func() { take(loose.Nodes(), 1) },
		},
		"NewLocked": {
			func() { locked.Len() }, func() { locked.Clear() }, func() { take(locked.Hits(all), 1) }, func() { locked.Write(func(index2) {}) },
			func() { locked.Clone() }, func() { realLocked.CopyFrom(&locked) }, func() { realGrid.AppendPairsWith(nil, &locked) },
		},
		"NewMap": {func() { _, _ = m.Set("a", box2{}, 1) }, func() { m.AppendKeys(nil, all) }},
	} {
		for i, call := range calls {
			assert.Contains(t, panicText(call), constructor, "call %d", i)
		}
	}

	// Nothing is lost, or left locked.
	require.Zero(t, grid.Len()+loose.Len())
	grid.CopyFrom(realGrid)
	loose.CopyFrom(realLoose)
	locked.CopyFrom(realLocked)
	for _, index := range append(others, &grid, &loose, &locked) {
		require.True(t, index.Remove(0), "%T", index)
	}
	_, hasKey := m.Key(0)
	_, hasID := m.ID("a")
	require.False(t, hasKey || hasID || m.Delete("a"))
	require.Zero(t, m.Len())
}

func TestNilArgumentsAreNamed(t *testing.T) {
	g := kit.NewGen[float32, vec2](1)
	nils := []index2{
		nil, (*trees.BVH2[float32])(nil), (*trees.Loose2[float32])(nil), (*trees.Grid2[float32])(nil),
		(*trees.RTree2[float32])(nil), (*trees.Locked2[float32])(nil),
	}
	for _, none := range nils {
		require.Contains(t, panicText(func() { trees.NewLocked(none) }), "index is nil")
		_, err := trees.NewMap[string](none)
		require.ErrorIs(t, err, broadside.ErrInvalid)
		require.ErrorContains(t, err, "index is nil")
	}
	eachSearcher(t, g, arena(g), g.Items(20), func(c checker[float32, vec2]) {
		for _, none := range nils {
			require.Contains(c.t, panicText(func() { c.searcher.AppendPairsWith(nil, none) }), "other is nil")
		}
		c.everyVerb()
	})
	eachIndex(t, g, func(s *session[float32, vec2]) {
		s.insert(20)
		none := nils[slices.IndexFunc(nils, func(none index2) bool { return sameType(none, s.index) })]
		require.Contains(s.t, panicText(func() { copyFrom(s.index, none) }), "src is nil")
		s.run(2)
	})
	require.Contains(t, panicText(func() { new(trees.Broadphase2[float32]).CopyFrom(nil) }), "src is nil")
}

func TestLoopsThatOutliveATransaction(t *testing.T) {
	g := kit.NewGen[float32, vec2](1)
	items := g.Items(500)
	all := broadside.Near2(vec2{})
	for verb := range indexVerbs(index2(new(trees.BVH2[float32])), all) {
		for _, outcome := range []error{nil, errors.New("rolled back")} {
			tree := must(trees.NewRTree2[float32](trees.RTreeOptions{}))
			var next func() (int32, bool)
			var stop func()
			err := tree.Transact(func(tx index2) error {
				require.NoError(t, tx.Load(items))
				next, stop = iter.Pull(func(yield func(int32) bool) {
					indexVerbs(tx, all)[verb](func(id int32) { yield(id) })
				})
				next()
				return outcome
			})
			require.Equal(t, outcome, err)
			require.NoError(t, tree.Load(items[:3]))
			require.Contains(t, panicText(func() { next() }), "after Transact returned", verb)
			stop()
			checker[float32, vec2]{t, g, tree, items[:3]}.structure()
		}
	}
}

func TestAnEndedTransaction(t *testing.T) {
	g := kit.NewGen[float32, vec2](1)
	tree := must(trees.NewRTree2[float32](trees.RTreeOptions{}))
	var ended index2
	var stop func()
	require.NoError(t, tree.Transact(func(tx index2) error {
		require.NoError(t, tx.Load(g.Items(20)))
		require.Equal(t, 20, trees.NewLocked(tx).Clone().Len())
		var next func() (broadside.Item2[float32], bool)
		next, stop = iter.Pull(tx.Items())
		next()
		ended = tx
		return nil
	}))
	require.NotPanics(t, stop, "to stop a loop late is harmless")
	require.Contains(t, panicText(ended.Clear), "after Transact returned")
	empty := checker[float32, vec2]{t, g, ended, nil}
	empty.structure()
	empty.everyVerb()
	require.Equal(t, 20, tree.Len())
}

func TestEditInALoopSaysToCollectIDs(t *testing.T) {
	var p trees.Broadphase2[float32]
	require.NoError(t, p.AddAll(firstIDs(2), slices.Repeat([]trees.Body2[float32]{{Category: 1}}, 2)))
	mustStep(&p)
	text := panicText(func() {
		for c := range p.Contacts() {
			p.Remove(c.A)
		}
	})
	require.Contains(t, text, "collect the ids first")
	require.NotContains(t, text, "RTree")
}
