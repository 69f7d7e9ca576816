package trees_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

func rtreeSession[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], o trees.RTreeOptions) *session[T, V] {
	create := func(broadside.Box[T, V]) (trees.Index[T, V], error) { return trees.NewRTree[T, V](o) }
	return newSession(t, g, subject[T, V]{create: create}, arena(g))
}

func TestSnapshotsNeverChange(t *testing.T) {
	kit.Spaces(t, snapshots, snapshots, snapshots, snapshots)
}

func snapshots[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, margin := range []float64{0, 0.5} {
		s, probe := rtreeSession(t, g, trees.RTreeOptions{Margin: margin}), *g
		var versions []checker[T, V]
		var seen []kit.Digest
		for i := range kit.Scale(120, 30) {
			snapshot := s.index.(*trees.RTree[T, V]).Snapshot()
			versions = append(versions, checker[T, V]{t, g, snapshot, slices.Clone(s.items)})
			seen = append(seen, fingerprint(probe, s.index))
			if s.edit(); i%10 == 9 {
				other := rtreeSession(t, g, trees.RTreeOptions{Margin: margin})
				other.insert(50)
				copyFrom(s.index, other.index) // may not reuse memory that a snapshot holds
				s.items = other.items
			}
		}
		for i, c := range versions {
			require.Equal(t, seen[i], fingerprint(probe, c.searcher), "version %d", i)
			c.query(g.Everything()[0])
		}
	}
}

func TestRTreeMargin(t *testing.T) {
	g := kit.NewGen[float64, [2]float64](1)
	tree := must(trees.NewRTree2[float64](trees.RTreeOptions{Margin: 1}))
	require.NoError(t, tree.Insert(0, g.Cube(0, 1), 1))
	before, corner := tree.Snapshot(), broadside.InBox(g.Point(2, 2))
	require.False(t, must(tree.Update(0, g.Cube(1, 2))))
	require.True(t, tree.Any(corner))
	require.False(t, before.Any(corner))
	require.True(t, must(tree.Update(0, g.Cube(1.5, 2.5))))
}

func TestTransact(t *testing.T) { kit.Spaces(t, transact, transact, transact, transact) }

func transact[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	s, failure := rtreeSession(t, g, trees.RTreeOptions{Margin: 0.2}), errors.New("changed my mind")
	tree := s.index.(*trees.RTree[T, V])
	s.insert(100)
	for round := range kit.Scale(45, 12) {
		s.sparse = round > 8
		probe, before, kept := *g, s.state(), slices.Clone(s.items)
		visible := fingerprint(probe, tree)
		attempt := func(end func() error) error {
			defer s.use(tree)
			return tree.Transact(func(tx trees.Index[T, V]) error {
				s.within(tx)
				s.use(tx)
				[]func(){func() {}, tx.Rebuild, tx.Shrink, func() { s.load(80) }, func() { tx.Clear(); s.items = nil; s.insert(20) }}[round%5]()
				s.contents()
				require.Equal(t, visible, fingerprint(probe, tree), "visible before the end")
				requirePublished(t, tree, kept, s.items)
				require.Equal(t, visible, fingerprint(probe, tree.Snapshot()), "visible before the end")
				return end()
			})
		}
		switch round % 3 {
		case 0:
			require.NoError(t, attempt(func() error { return nil }))
		case 1:
			require.ErrorIs(t, attempt(func() error { return failure }), failure)
		default:
			require.PanicsWithValue(t, failure, func() { _ = attempt(func() error { panic(failure) }) })
		}
		if round%3 != 0 {
			s.items = kept
			require.Equal(t, before, s.state(), "round %d", round)
		}
		s.contents()
		s.insert(3)
		s.remove(3)
		s.everyVerb()
	}
}

func TestTransactGoesOnAfterARefusedEdit(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	tree := must(trees.NewRTree2[float32](trees.RTreeOptions{}))
	require.NoError(t, tree.Transact(func(tx trees.Index2[float32]) error {
		require.NoError(t, tx.Insert(1, g.Cube(0, 1), 1))
		require.ErrorIs(t, tx.Insert(1, g.Cube(0, 1), 1), broadside.ErrExists)
		return tx.Insert(2, g.Cube(0, 1), 1)
	}))
	require.Equal(t, []broadside.Pair{{A: 1, B: 2}}, tree.AppendPairs(nil))
}

// await runs f on another goroutine and waits. The test hangs if f needs a lock that the caller holds.
func await(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	<-done
}

func TestRTreeNobodyWaits(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	tree, all := must(trees.NewRTree2[float32](trees.RTreeOptions{})), broadside.Near2(g.At())
	require.NoError(t, tree.Load(g.Items(20)))

	visits, removed := 0, false
	for h := range tree.Hits(all) {
		await(func() { removed = tree.Remove(h.ID) })
		require.True(t, removed)
		visits++
	}
	require.Equal(t, 20, visits)

	require.NoError(t, tree.Transact(func(tx trees.Index2[float32]) error {
		require.NoError(t, tx.Load(g.Items(5)))
		await(func() { visits = tree.Count(all) + tree.Len() + tree.Snapshot().Len() + len(tree.AppendPairs(nil)) })
		require.Zero(t, visits)
		return nil
	}))
	require.Equal(t, 5, tree.Count(all))
}

func TestRTreeEditsCopyOnlyAPath(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	g.Style, g.Span = kit.Smooth, 150
	n := kit.Scale(20_000, 5_000)
	tree := must(trees.NewRTree2[float32](trees.RTreeOptions{}))
	require.NoError(t, tree.Load(g.Items(n)))
	loaded, peak := tree.Stats().Bytes, 0

	bytes := kit.AllocatedBytes(func() {
		for i := range 2 * n {
			must(tree.Update(int32(g.Intn(n)), g.Box()))
			tree.Snapshot()
			if i%500 == 0 {
				peak = max(peak, tree.Stats().Bytes)
			}
		}
	})
	require.Less(t, bytes/int64(2*n), int64(loaded/20), "bytes an edit, against a tree of %d", loaded)
	require.Less(t, peak, 10*loaded, "memory must stay bounded")
	require.Less(t, kit.AllocatedBytes(func() { tree.Snapshot() }), int64(4096))
	require.NoError(t, tree.Validate())
}

func TestABulkMoveAllocatesAlikeInATransaction(t *testing.T) {
	items := lattice(kit.Scale(5000, 1000), 2)
	var ids []int32
	var boxes []broadside.Box2[float32]
	for _, item := range items {
		ids, boxes = append(ids, item.ID), append(boxes, item.Box.Expand(0.1))
	}
	update := func(index trees.Index[float32, [2]float32]) error { return index.UpdateAll(ids, boxes) }
	allocated := func(frame func(*trees.RTree2[float32]) error) int64 {
		tree := must(trees.NewRTree2[float32](trees.RTreeOptions{}))
		require.NoError(t, tree.Load(items))
		return kit.AllocatedBytes(func() {
			for range 30 {
				require.NoError(t, frame(tree))
			}
		})
	}
	outside := allocated(func(tree *trees.RTree2[float32]) error { return update(tree) })
	inside := allocated(func(tree *trees.RTree2[float32]) error { return tree.Transact(update) })
	require.Less(t, inside, outside*13/10)
}

// requirePublished checks that a tree has the published items, and no other of those that a transaction has.
func requirePublished[T broadside.Float, V broadside.Vec[T]](t *testing.T, tree *trees.RTree[T, V], published, pending []broadside.Item[T, V]) {
	want := map[int32]broadside.Item[T, V]{}
	for _, item := range published {
		want[item.ID] = item
	}
	for _, item := range slices.Concat(pending, published) {
		if got, found := tree.Get(item.ID); got != want[item.ID] || found != (got.Category != 0) {
			t.Fatalf("Get gives %v and %v, want %v", got, found, want[item.ID])
		}
	}
	require.Equal(t, len(published), tree.Stats().Items)
	require.NoError(t, tree.Validate())
}

func TestGetAnswersThroughoutATransaction(t *testing.T) {
	g := kit.NewGen[float32, vec2](1)
	s := rtreeSession(t, g, trees.RTreeOptions{})
	s.sparse = true
	s.insert(600)
	tree := s.index.(*trees.RTree2[float32])
	for range kit.Scale(6, 2) {
		published := slices.Clone(s.items)
		require.NoError(t, tree.Transact(func(tx index2) error {
			s.use(tx)
			kit.Meanwhile(1, func(int) {
				got, _ := tree.Get(published[0].ID)
				assert.Equal(t, published[0], got)
			}, func() {
				for range 8 {
					s.insert(10)
					s.remove(10)
					moved := &s.items[g.Intn(len(s.items))]
					moved.Box = g.Box()
					must(tx.Update(moved.ID, moved.Box))
					requirePublished(t, tree, published, s.items)
				}
			})
			return nil
		}))
		requirePublished(t, tree, s.items, published)
	}
}

func TestTransactNeverWaitsForItself(t *testing.T) {
	var tree, other trees.RTree2[float32]
	data := must(tree.MarshalBinary())
	require.NoError(t, tree.Transact(func(tx index2) error {
		for i, call := range []func(){
			tree.Clear, func() { tree.Remove(0) }, func() { tree.Clone() }, func() { tree.CopyFrom(&other) },
			func() { _, _ = tree.MarshalBinary() }, func() { _ = tree.UnmarshalBinary(data) }, func() { _ = tree.Transact(nil) },
		} {
			require.Contains(t, panicText(call), "inside its own Transact", "call %d", i)
		}
		require.NoError(t, other.Insert(0, box2{}, 1))
		return tx.Insert(0, box2{}, 1)
	}))
	require.True(t, tree.Remove(0))
}
