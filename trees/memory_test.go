package trees_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

// collect runs the two collections that would empty a sync.Pool, and returns the heap in use.
func collect() int64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// lattice returns n unit squares, in rows of 100, with a step between their corners.
func lattice(n int, step float32) []broadside.Item2[float32] {
	items := make([]broadside.Item2[float32], n)
	for i := range items {
		corner := [2]float32{float32(i%100) * step, float32(i/100) * step}
		items[i] = broadside.Item2[float32]{ID: int32(i), Category: 1, Box: broadside.BoxAt2(corner, [2]float32{1, 1})}
	}
	return items
}

func loadedBVH(t *testing.T, workers int, items []broadside.Item2[float32]) *trees.BVH2[float32] {
	tree, err := trees.NewBVH2[float32](trees.BVHOptions{Workers: workers})
	require.NoError(t, err)
	require.NoError(t, tree.Load(items))
	return tree
}

func keyed(t *testing.T, items []broadside.Item2[float32]) *trees.Map[int32, float32, [2]float32] {
	m, err := trees.NewMap[int32, float32, [2]float32](loadedBVH(t, 1, nil))
	require.NoError(t, err)
	for _, item := range items {
		if _, err := m.Set(item.ID, item.Box, 1); err != nil {
			require.NoError(t, err)
		}
	}
	return m
}

var (
	overAll = broadside.InBox(broadside.BoxAt2([2]float32{}, [2]float32{1e6, 1e6}))
	overFew = broadside.InBox(broadside.BoxAt2([2]float32{}, [2]float32{1, 1}))
)

func TestWarmCallsOutlastCollections(t *testing.T) {
	if kit.Race {
		t.Skip("the race detector allocates")
	}
	items := lattice(3000, 0.9)
	tree, m := loadedBVH(t, 1, items), keyed(t, items)
	phase, err := trees.NewBroadphase2[float32](trees.BVHOptions{})
	require.NoError(t, err)
	var all []int32
	var boxes []broadside.Box2[float32]
	for _, item := range items {
		require.NoError(t, phase.Add(item.ID, trees.Body2[float32]{Box: item.Box, Category: 1}))
		all = append(all, item.ID)
		boxes = append(boxes, item.Box)
	}
	var ids []int32
	var hits []broadside.Hit2[float32]
	var matches []broadside.Match
	var pairs []broadside.Pair
	qs := []broadside.Query2[float32]{overAll, overFew}
	nested := func(broadside.Hit2[float32]) bool { return tree.Count(overAll) == 0 }

	for name, call := range map[string]func(){
		"AppendIDs":     func() { ids = tree.AppendIDs(ids[:0], overAll) },
		"AppendKeys":    func() { ids = m.AppendKeys(ids[:0], overAll) },
		"AppendNearest": func() { hits = tree.AppendNearest(hits[:0], overAll, 100) },
		"AppendBatch":   func() { matches, err = tree.AppendBatch(matches[:0], qs) },
		"AppendPairs":   func() { pairs = tree.AppendPairs(pairs[:0]) },
		"nested":        func() { tree.Each(overAll, nested) },
		"Step": func() {
			err = phase.MoveAll(all, boxes)
			mustStep(phase)
		},
	} {
		// The first tries warm it, and the runtime may allocate during any one.
		least := int64(math.MaxInt64)
		for try := 0; try < 8 && least > 0; try++ {
			collect()
			least = min(least, kit.AllocatedBytes(call))
		}
		require.NoError(t, err, name)
		require.Zero(t, least, name)
	}
}

// requireGivenBack checks that a burst leaves megabytes in use, and that 200 small calls free them.
func requireGivenBack(t *testing.T, burst, small func()) {
	const megabyte = 1 << 20
	calm := func() int64 {
		for range 200 {
			small()
		}
		return collect()
	}
	burst() // the small buffers that it takes may stay
	before := calm()
	burst()
	require.Greater(t, collect()-before, int64(megabyte))
	require.Less(t, calm()-before, int64(megabyte/4))
	runtime.KeepAlive(burst)
	runtime.KeepAlive(small)
}

func TestBurstsAreGivenBack(t *testing.T) {
	crowd, few := loadedBVH(t, 4, lattice(20_000, 0.2)), loadedBVH(t, 4, lattice(100, 0.9))
	t.Run("pairs", func(t *testing.T) {
		requireGivenBack(t, func() { crowd.AppendPairs(nil) }, func() { few.AppendPairs(nil) })
	})
	t.Run("batch", func(t *testing.T) {
		qs := make([]broadside.Query2[float32], 5000)
		for i := range qs {
			qs[i] = overFew
		}
		batch := func(n int) {
			_, err := crowd.AppendBatch(nil, qs[:n])
			require.NoError(t, err)
		}
		requireGivenBack(t, func() { batch(len(qs)) }, func() { batch(1) })
	})
	t.Run("FindNeighbors", func(t *testing.T) {
		var found trees.Neighbors[float32]
		fill := func(qs ...broadside.Query2[float32]) { require.NoError(t, crowd.FindNeighbors(&found, qs, 0)) }
		requireGivenBack(t, func() { fill(slices.Repeat([]broadside.Query2[float32]{overAll}, 20)...) }, func() { fill(overFew) })
	})
	t.Run("Ordered", func(t *testing.T) {
		items := lattice(100_000, 2)
		for i := range items {
			items[i].ID = int32(i * 7919 % len(items)) // so that all leaves are open at once
		}
		wide := loadedBVH(t, 1, items)
		drain := func(q broadside.Query2[float32]) {
			wide.Ordered(q)(func(broadside.Hit2[float32]) bool { return true })
		}
		requireGivenBack(t, func() { drain(overAll) }, func() { drain(overFew) })
	})
	t.Run("AppendKeys", func(t *testing.T) {
		if testing.Short() {
			t.Skip("a Map is filled one key at a time")
		}
		m := keyed(t, lattice(300_000, 2))
		requireGivenBack(t, func() { m.AppendKeys(nil, overAll) }, func() { m.AppendKeys(nil, overFew) })
	})
}
