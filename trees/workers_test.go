package trees_test

import (
	"bytes"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/trees"
)

// goroutine returns the heading of the caller's stack, which holds its goroutine's number.
func goroutine() string {
	var stack [40]byte
	heading, _, _ := bytes.Cut(stack[:runtime.Stack(stack[:], false)], []byte("["))
	return string(heading)
}

// requireNoneLeft waits, since a goroutine that has reported back is counted until it has exited.
func requireNoneLeft(t *testing.T, before int) {
	for range 5000 {
		if runtime.NumGoroutine() <= before {
			return
		}
		time.Sleep(time.Millisecond)
	}
	require.FailNow(t, "a goroutine outlives its call")
}

// crew is a way to run the calls that use workers.
type crew struct {
	name   string
	margin float64
	sparse bool // ids go to the hash table
}

func TestWorkersChangeNothing(t *testing.T) {
	dense, sparse := crew{name: "dense"}, crew{name: "sparse-margin", margin: 0.2, sparse: true}
	for _, c := range []crew{dense, sparse} {
		t.Run("2D-float32-"+c.name, func(t *testing.T) { workers(t, kit.NewGen[float32, [2]float32](1), 170, c) })
	}
	t.Run("3D-float64-"+sparse.name, func(t *testing.T) {
		if testing.Short() {
			t.Skip("it is slow")
		}
		workers(t, kit.NewGen[float64, [3]float64](1), 28, sparse)
	})
}

func workers[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], span int, c crew) {
	g.Span, g.Style = span, kit.Smooth
	start, before := *g, runtime.NumGoroutine()
	var alone kit.Digest
	for _, count := range []int{1, 3, 16}[:kit.Scale(3, 2)] {
		*g = start
		bulkWork(t, g, count, c)
		if count == 1 {
			alone = g.Log
		}
		require.Equal(t, alone, g.Log, "%d workers against one", count)
		requireNoneLeft(t, before)
	}
}

// bulkWork makes every call that may use workers, on enough items that it does. One worker is held
// to brute force, and the others to it.
func bulkWork[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], workers int, c crew) {
	const n = 40_000
	shared := func(call string, f func()) {
		t.Helper()
		before := par.Started()
		f()
		require.Equal(t, workers > 1, par.Started() > before, "whether %s starts goroutines, with %d workers", call, workers)
	}
	w := newSwarm(g, n, 3)
	if c.sparse {
		for i := range w.ids {
			w.ids[i] = int32(1<<20 + 1021*i)
		}
	}
	itemsOf := func(boxes []broadside.Box[T, V]) []broadside.Item[T, V] {
		items := numbered(boxes)
		for i := range items {
			items[i].ID = w.ids[i]
		}
		return items
	}
	o := trees.BVHOptions{Workers: workers, Margin: c.margin}
	tree, p := must(trees.NewBVH[T, V](o)), must(trees.NewBroadphase[T, V](o))
	shared("Load", func() { require.NoError(t, tree.Load(itemsOf(w.boxes))) })
	bodies := make([]trees.Body[T, V], n)
	for i, b := range w.boxes {
		bodies[i] = trees.Body[T, V]{Box: b, Category: 1, Static: i%8 == 0, Group: int32(i % 5)}
	}
	shared("AddAll", func() { require.NoError(t, p.AddAll(w.ids, bodies)) })

	for frame := range kit.Scale(3, 2) {
		w.advance()
		ids, boxes := w.ids, w.boxes
		if frame == 1 { // each id twice, of which the last must win
			ids, boxes = append(ids[:n:n], ids...), append(make([]broadside.Box[T, V], n), boxes...)
		}
		shared("UpdateAll", func() { require.NoError(t, tree.UpdateAll(ids, boxes)) })
		shared("MoveAll", func() { require.NoError(t, p.MoveAll(ids, boxes)) })
		shared("AppendPairs", func() { g.Log.AddPairs(tree.AppendPairs(nil)) })
		shared("Step", func() {
			began, ended := mustStep(p)
			g.Log.AddPairs(pairsOf(began))
			g.Log.AddPairs(pairsOf(ended))
		})
	}
	flawed := append(make([]broadside.Box[T, V], n-1), g.Cube(1, 0))
	flawed[presentID] = g.Cube(1, 0)
	for _, err := range []error{tree.UpdateAll(w.ids, flawed), tree.Load(itemsOf(flawed)), p.MoveAll(w.ids, flawed)} {
		requireRefused(t, err, broadside.ErrInvalid, w.ids[presentID])
	}
	require.NoError(t, tree.Validate())
	require.NoError(t, p.Validate())
	shared("AppendPairsWith", func() { g.Log.AddPairs(tree.AppendPairsWith(nil, p)) })

	if workers == 1 {
		var pairs, contacts []broadside.Pair
		for _, at := range oracle.Pairs(numbered(w.boxes)) {
			pair := broadside.Pair{A: w.ids[at.A], B: w.ids[at.B]}
			pairs = append(pairs, pair)
			a, b := bodies[at.A], bodies[at.B]
			if (!a.Static || !b.Static) && (a.Group == 0 || a.Group != b.Group) {
				contacts = append(contacts, pair)
			}
		}
		require.Greater(t, len(contacts), n/2, "too few for workers to filter them")
		kit.Equal(t, pairs, sortedPairs(tree.AppendPairs(nil)), "pairs")
		kit.Equal(t, contacts, contactPairs(p), "contacts")
	}

	qs := make([]broadside.Query[T, V], kit.Scale(n/2, n/8))
	for i := range qs {
		qs[i] = broadside.InSphere(broadside.Sphere[T, V]{Center: w.boxes[i].Min, Radius: 2}).Except(w.ids[i])
		if i%100 == 0 {
			qs[i] = kit.Query(g.Shape(oracle.Sweep))
		}
	}
	for _, s := range []trees.Searcher[T, V]{tree, p} {
		g.Log.AddPairs(s.AppendPairs(nil))
		var matches []broadside.Match
		shared("AppendBatch", func() { matches = must(s.AppendBatch(nil, qs)) })
		g.Log.AddMatches(matches)
		counts := make([]int, len(qs))
		shared("CountBatch", func() { require.NoError(t, s.CountBatch(counts, qs)) })
		for _, m := range matches {
			counts[m.Query]--
		}
		kit.Equal(t, make([]int, len(qs)), counts, "CountBatch less AppendBatch")

		firsts, tested := make([]broadside.Hit[T, V], len(qs)), make([]broadside.Hit[T, V], len(qs))
		shared("FirstBatch", func() { require.NoError(t, s.FirstBatch(firsts, qs, nil)) })

		caller := goroutine()
		require.NoError(t, s.FirstBatch(tested, qs, func(member int, _ broadside.Hit[T, V], _ T) (T, bool) {
			return 0, member%256 != 0 || goroutine() == caller
		}))
		kit.EqualHits(t, firsts, tested, "FirstBatch on workers, and on the caller's goroutine")
		require.NoError(t, s.EachBatch(qs, func(member int, h broadside.Hit[T, V]) bool {
			if member%256 == 0 && goroutine() != caller {
				t.Error("a callback left the caller's goroutine")
			}
			g.Log.Add(uint64(member)<<32 | uint64(h.ID))
			return true
		}))
	}
}
