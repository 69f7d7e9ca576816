package walk_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/layout"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/internal/unwrap"
	"github.com/broadside/broadside/internal/walk"
)

// Resuming is Go that does not depend on the space, and the kernels' side of it is tested in all
// four by package dispatch. One space here keeps the build short.
type (
	vec  = [3]float32
	hit  = broadside.Hit3[float32]
	item = broadside.Item3[float32]
	tree = block.Tree[float32, vec]
)

// answers is what every verb gives for one query.
type answers struct {
	IDs, Batched, Grouped  []int32
	Each, Ordered, Nearest []hit
	EachBatch              []hit
	Neighbors              []abi.Neighbor[float32]
	Many, Offered          []hit
	First                  hit
	Count, BatchCount      int
	Any                    bool
}

func ask(t *tree, shapes []*oracle.Shape[float32, vec]) []answers {
	qs := kit.Queries(shapes)
	all := unwrap.Queries(qs)
	got, counts := make([]answers, len(qs)), make([]int, len(qs))
	walk.CountBatch(counts, t, all, 1)
	var ids walk.Groups[int32]
	var neighbors walk.Groups[abi.Neighbor[float32]]
	walk.FindIDs(&ids, t, all, 1)
	walk.FindNeighbors(&neighbors, t, all, 0, 1)
	walk.EachBatch(t, all, func(member int, h hit) bool {
		got[member].EachBatch = append(got[member].EachBatch, h)
		return true
	})
	firsts := make([]hit, len(qs))
	walk.FirstBatch(firsts, t, all, func(_ int, h hit, _ float32) (float32, bool) { return 0, h.ID%8 == 0 }, 1)
	for i := range got {
		a, q := &got[i], &all[i]
		a.Grouped = ids.Of(i)
		a.Neighbors = neighbors.Of(i)
		a.IDs, a.Count, a.Any, a.BatchCount = walk.AppendIDs(nil, t, q), walk.Count(t, q), walk.Any(t, q), counts[i]
		a.Nearest = walk.AppendNearest(nil, t, q, 5)
		a.Many, a.First = walk.AppendNearest(nil, t, q, 36), firsts[i]
		walk.FirstExact(new(hit), t, q, func(h hit, _ float32) (float32, bool) { a.Offered = append(a.Offered, h); return 0, false })
		walk.Each(t, q, func(h hit) bool { a.Each = append(a.Each, h); return true })
		walk.Ordered(t, q, func(h hit) bool { a.Ordered = append(a.Ordered, h); return true })
	}
	for _, m := range walk.AppendBatch(nil, t, all, 1) {
		got[m.Query].Batched = append(got[m.Query].Batched, m.ID)
	}
	return got
}

// uneven returns an octree whose leaves lie at many depths, so that some have to wait for others.
func uneven(g *kit.Gen[float32, vec], items []item) *tree {
	f := forest.New[float32, vec](0)
	l := layout.New(f)
	layout.NewLoose(l, g.Cube(-400, 400), 20, 2, 3, 0)
	for _, it := range items {
		l.Insert(it.ID, &it.Box, it.Category, layout.Dynamic)
	}
	return &f.Tree
}

func TestEveryWayToResumeGivesTheSameAnswer(t *testing.T) {
	g := kit.NewGen[float32, vec](1)
	items := g.Items(kit.Scale(700, 250))
	shapes := g.Everything()
	for range kit.Scale(80, 20) {
		shapes = append(shapes, g.AnyShape(items))
	}
	loose := uneven(g, items)
	want, wantPairs := ask(loose, shapes), walk.AppendPairs(nil, loose, 1)
	wantWith := walk.AppendPairsWith(nil, loose, loose, 1)
	require.Len(t, wantWith, 2*len(wantPairs)+len(items))
	kit.Equal(t, oracle.Pairs(items), slices.SortedFunc(slices.Values(wantPairs), oracle.ComparePairs), "pairs")
	for i, s := range shapes {
		hits := oracle.Ordered(s.Hits(items))
		kit.EqualHits(t, hits, want[i].Ordered, "Ordered of %v", s)
		kit.EqualHits(t, hits, oracle.Ordered(slices.Clone(want[i].Each)), "Each of %v", s)
		kit.EqualHits(t, hits, want[i].Offered, "the candidates of First for %v", s)
		kit.EqualHits(t, hits[:min(36, len(hits))], want[i].Many, "the 36 nearest of %v", s)
		kit.Equal(t, want[i].IDs, want[i].Batched, "the batch's order for %v", s)
		kit.Equal(t, want[i].IDs, want[i].Grouped, "the group of %v", s)
		kit.EqualHits(t, want[i].Each, want[i].EachBatch, "EachBatch of %v", s)
		require.Len(t, want[i].Neighbors, len(hits))
		require.Len(t, hits, want[i].Count)
	}
	kit.Backends(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 7, 31} {
			t.Run(fmt.Sprint(n), func(t *testing.T) {
				walk.Shrink(t, n)
				require.Equal(t, want, ask(loose, shapes))
				kit.Equal(t, wantPairs, walk.AppendPairs(nil, loose, 1), "pairs")
				kit.Equal(t, wantWith, walk.AppendPairsWith(nil, loose, loose, 1), "pairs with itself")
			})
		}
	})
}
