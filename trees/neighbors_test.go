package trees_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/trees"
)

// neighborBits is a Neighbor that equals another only if their distances have the same bits.
type neighborBits struct {
	id   int32
	dist uint64
}

func bitsOfNeighbors[T broadside.Float](list []trees.Neighbor[T]) (all []neighborBits) {
	for _, n := range list {
		all = append(all, neighborBits{n.ID, kit.Bits(n.Dist)})
	}
	return all
}

func bitsOfHits[T broadside.Float, V broadside.Vec[T]](hits []broadside.Hit[T, V]) (all []neighborBits) {
	for _, h := range hits {
		all = append(all, neighborBits{h.ID, kit.Bits(oracle.Distance(h))})
	}
	return all
}

// neighbors checks FindNeighbors, given what Each finds for each shape.
func (c checker[T, V]) neighbors(shapes []*oracle.Shape[T, V], each [][]broadside.Hit[T, V]) {
	qs := kit.Queries(shapes)
	k := []int{1, 1 + c.g.Intn(40), 1 + c.g.Intn(100), math.MaxInt}[c.g.Intn(4)]
	var all, nearest trees.Neighbors[T]
	require.NoError(c.t, c.searcher.FindNeighbors(&all, qs, 0))
	require.NoError(c.t, c.searcher.FindNeighbors(&nearest, qs, k))
	for i, s := range shapes {
		kit.Equal(c.t, bitsOfHits(each[i]), bitsOfNeighbors(all.Of(i)), "all neighbours of member %d, %v", i, s)
		want := oracle.Ordered(s.Hits(c.items))
		kit.EqualHits(c.t, want, oracle.Ordered(slices.Clone(each[i])), "Each of %v", s)
		kit.Equal(c.t, bitsOfHits(want[:min(k, len(want))]), bitsOfNeighbors(nearest.Of(i)), "%d neighbours of member %d, %v", k, i, s)
	}
}

func logNeighbors[T broadside.Float, V broadside.Vec[T]](log *kit.Digest, s trees.Searcher[T, V], qs []broadside.Query[T, V], k int) {
	var found trees.Neighbors[T]
	log.AddBool(s.FindNeighbors(&found, qs, k) == nil)
	for member := range qs {
		for _, n := range found.Of(member) {
			log.Add(uint64(member)<<32 | uint64(n.ID))
			log.Add(kit.Bits(n.Dist))
		}
	}
}

func TestNeighborsAreRefilled(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	var tree, empty trees.BVH2[float32]
	require.NoError(t, tree.Load(g.Items(50)))
	near := broadside.Near2(g.At())
	qs := []broadside.Query2[float32]{near, near, near}
	var found trees.Neighbors[float32]
	require.Panics(t, func() { found.Of(0) }, "it has not been filled")

	require.NoError(t, tree.FindNeighbors(&found, qs, 3))
	second := slices.Clone(found.Of(1))
	require.Len(t, second, 3)
	_ = append(found.Of(0), trees.Neighbor[float32]{ID: -7})
	require.Equal(t, second, found.Of(1), "after an append to the first list")

	require.ErrorIs(t, tree.FindNeighbors(nil, qs, 0), broadside.ErrInvalid)
	require.ErrorIs(t, tree.FindNeighbors(&found, qs, -1), broadside.ErrInvalid)
	for _, bad := range g.BadQueries() {
		require.ErrorIs(t, tree.FindNeighbors(&found, append(qs, bad.Query), 0), bad.Err, bad.Name)
	}
	require.Equal(t, second, found.Of(1), "after errors")

	for k := range 2 {
		require.NoError(t, tree.FindNeighbors(&found, qs, k))
		require.NoError(t, empty.FindNeighbors(&found, qs[:2], k))
		require.Empty(t, found.Of(1))
		require.Panics(t, func() { found.Of(2) }, "the last batch had two members")
	}
}

func TestGroupsDoNotDependOnWorkers(t *testing.T) {
	g := kit.NewGen[float64, [2]float64](1)
	g.Span, g.Style = 40, kit.Smooth
	items := g.Items(500)
	var qs []broadside.Query2[float64]
	var watchers []int32
	for i := range int32(3100) {
		qs = append(qs, kit.Query(g.Shape([]oracle.Type{oracle.Sphere, oracle.Sphere, oracle.Box, oracle.Sweep}[g.Intn(4)])))
		watchers = append(watchers, i)
	}
	var logs []kit.Digest
	for _, workers := range []int{1, 3} {
		tree := must(trees.NewBVH2[float64](trees.BVHOptions{Workers: workers}))
		require.NoError(t, tree.Load(items))
		var log kit.Digest
		for _, call := range []func(){
			func() { logNeighbors(&log, tree, qs, 0) },
			func() { logNeighbors(&log, tree, qs, 4) },
			func() {
				entered, _, err := new(trees.Watch2[float64]).Step(tree, watchers, qs)
				require.NoError(t, err)
				require.NotEmpty(t, entered)
				log.AddMatches(entered)
			},
		} {
			before := par.Started()
			call()
			require.Equal(t, workers > 1, par.Started() > before, "whether goroutines start")
		}
		logs = append(logs, log)
	}
	require.Equal(t, logs[0], logs[1])
}

func TestGroupsDoNotAllocate(t *testing.T) {
	kit.Everywhere(t, groupAllocs, groupAllocs, groupAllocs, groupAllocs)
}

func groupAllocs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span = 20
	eachSearcher(t, g, arena(g), g.Items(kit.Scale(200, 60)), func(c checker[T, V]) {
		qs := kit.Queries(append(g.Everything(), c.shapes(3)...))
		var found trees.Neighbors[T]
		for _, k := range []int{0, 8, 100} {
			kit.NoAllocs(c.t, "FindNeighbors", func() { must(0, c.searcher.FindNeighbors(&found, qs, k)) })
		}
		var watch trees.Watch[T, V]
		watchers := []int32{5, 3, 8, 1, 0, 9, 7, 4}
		kit.NoAllocs(c.t, "Watch.Step", func() {
			slices.Reverse(watchers)
			watch.Forget(2)
			entered, _, err := watch.Step(c.searcher, watchers, qs)
			must(entered, err)
		})
	})
}
