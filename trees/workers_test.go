package trees_test

import (
	"bytes"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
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

func TestWorkersChangeNothing(t *testing.T) {
	t.Run("2D-float32", func(t *testing.T) { workers(t, kit.NewGen[float32, [2]float32](1), 200) })
	if !testing.Short() {
		t.Run("3D-float64", func(t *testing.T) { workers(t, kit.NewGen[float64, [3]float64](1), 35) })
	}
}

func workers[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], span int) {
	g.Span, g.Style = span, kit.Smooth
	start, before := *g, runtime.NumGoroutine()
	var alone kit.Digest
	for _, count := range []int{1, 3, 16}[:kit.Scale(3, 2)] {
		*g = start
		bulkWork(t, g, count)
		if count == 1 {
			alone = g.Log
		}
		require.Equal(t, alone, g.Log, "%d workers against one", count)
		requireNoneLeft(t, before)
	}
}

// bulkWork makes every call that may use workers, on enough items that it does. One worker is held
// to brute force, and the others to it.
func bulkWork[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], workers int) {
	const n = 40_000
	w, o := newSwarm(g, n, 3), trees.BVHOptions{Workers: workers}
	tree, p := must(trees.NewBVH[T, V](o)), must(trees.NewBroadphase[T, V](o))
	require.NoError(t, tree.Load(numbered(w.boxes)))
	bodies := make([]trees.Body[T, V], n)
	for i, b := range w.boxes {
		bodies[i] = trees.Body[T, V]{Box: b, Category: 1, Static: i%8 == 0}
	}
	require.NoError(t, p.AddAll(w.ids, bodies))

	for frame := range kit.Scale(3, 2) {
		w.advance()
		ids, boxes := w.ids, w.boxes
		if frame == 1 { // each id twice, of which the last must win
			ids, boxes = append(ids[:n:n], ids...), append(make([]broadside.Box[T, V], n), boxes...)
		}
		require.NoError(t, tree.UpdateAll(ids, boxes))
		require.NoError(t, p.MoveAll(ids, boxes))
		began, ended := p.Step()
		for _, pairs := range [][]broadside.Pair{began, ended, tree.AppendPairs(nil)} {
			g.Log.AddPairs(pairs)
		}
	}
	flawed := append(make([]broadside.Box[T, V], n-1), g.Cube(1, 0))
	flawed[presentID] = g.Cube(1, 0)
	for _, err := range []error{tree.UpdateAll(w.ids, flawed), tree.Load(numbered(flawed)), p.MoveAll(w.ids, flawed)} {
		requireRefused(t, err, broadside.ErrInvalid, presentID)
	}
	require.NoError(t, tree.Validate())
	require.NoError(t, p.Validate())
	g.Log.AddPairs(tree.AppendPairsWith(nil, p))

	if workers == 1 {
		var contacts []broadside.Pair
		pairs := oracle.Pairs(numbered(w.boxes))
		for _, pair := range pairs {
			if !bodies[pair.A].Static || !bodies[pair.B].Static {
				contacts = append(contacts, pair)
			}
		}
		kit.Equal(t, pairs, sortedPairs(tree.AppendPairs(nil)), "pairs")
		kit.Equal(t, contacts, p.AppendContacts(nil), "contacts")
	}

	qs := make([]broadside.Query[T, V], kit.Scale(n/2, n/8))
	for i := range qs {
		qs[i] = broadside.InSphere(broadside.Sphere[T, V]{Center: w.boxes[i].Min, Radius: 2}).Except(int32(i))
		if i%100 == 0 {
			qs[i] = kit.Query(g.Shape(oracle.Sweep))
		}
	}
	for _, s := range []trees.Searcher[T, V]{tree, p} {
		g.Log.AddPairs(s.AppendPairs(nil))
		matches, counts := must(s.AppendBatch(nil, qs)), make([]int, len(qs))
		g.Log.AddMatches(matches)
		require.NoError(t, s.CountBatch(counts, qs))
		for _, m := range matches {
			counts[m.Query]--
		}
		kit.Equal(t, make([]int, len(qs)), counts, "CountBatch less AppendBatch")

		caller := goroutine()
		require.NoError(t, s.EachBatch(qs, func(member int, h broadside.Hit[T, V]) bool {
			if member%256 == 0 && goroutine() != caller {
				t.Error("a callback left the caller's goroutine")
			}
			g.Log.Add(uint64(member)<<32 | uint64(h.ID))
			return true
		}))
	}
}
