package walk_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/layout"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/unwrap"
	"github.com/broadside/broadside/internal/walk"
	"github.com/broadside/broadside/kernels"
)

func loaded(items []item) *forest.Forest[float32, vec] {
	f := forest.New[float32, vec](1)
	l := layout.New(f)
	layout.NewTree(l, 0)
	l.InsertAll(items, 0)
	return f
}

// opened returns the number of blocks that a search opens. It points each lane in turn past the end
// of the slab, and sees whether the Go kernels then panic.
func opened(t *testing.T, whole *tree, search func(*tree)) int {
	before := kernels.Active()
	require.NoError(t, kernels.Use(kernels.Scalar))
	defer func() { require.NoError(t, kernels.Use(before)) }()
	cut := *whole
	cut.Blocks = slices.Clone(whole.Blocks)
	beyond := len(cut.Blocks)
	cut.LeastIDs = append(slices.Clone(whole.LeastIDs), 0)
	opens := func(s block.Addr) (panicked bool) {
		ref := &cut.Blocks[s.Index()].Refs[s.Lane()]
		child := block.Ref(*ref)
		cut.LeastIDs[beyond] = cut.LeastIDs[child.Index()]
		*ref = uint32(beyond*block.Lanes) | uint32(child&block.Leaf)
		defer func() {
			*ref = uint32(child)
			panicked = recover() != nil
		}()
		search(&cut)
		return false
	}
	var count func(r block.Ref) int
	count = func(r block.Ref) int {
		n := 1
		for lane := 0; lane < block.Lanes && !r.IsLeaf(); lane++ {
			if child := cut.Block(r).Child(lane); child != 0 && opens(r.Addr(lane)) {
				n += count(child)
			}
		}
		return n
	}
	return count(cut.Root)
}

func paramsOf(q broadside.Query3[float32]) *query.Params[float32, vec] { return unwrap.Query(&q) }

func TestTiesAreNotAllVisited(t *testing.T) {
	const n, tied = 20_000, 5000
	spot := vec{20, 20, 20}
	items := scene.Items(scene.Uniform[float32, vec](n, 0).Boxes)
	var onSpot []int32
	for i, id := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		items[i].ID = int32(id)
		items[i].Box.Max = items[i].Box.Min
		if i < tied {
			items[i].Box = broadside.Box3[float32]{Min: spot, Max: spot}
			onSpot = append(onSpot, int32(id))
		}
	}
	slices.Sort(onSpot)
	f := loaded(items)
	near := paramsOf(broadside.Near3(vec{20.01, 20, 20}))
	for _, k := range []int{1, 8, 40} {
		kit.Backends(t, func(t *testing.T) {
			hits := walk.AppendNearest(nil, &f.Tree, near, k)
			require.Len(t, hits, k)
			for i, h := range hits {
				require.Equal(t, onSpot[i], h.ID)
			}
		})
		blocks := opened(t, &f.Tree, func(cut *tree) { walk.AppendNearest(nil, cut, near, k) })
		require.Less(t, blocks, 30+3*k, "for %d of ties that fill %d leaves", k, tied/block.Lanes)
	}

	box := paramsOf(broadside.InBox(broadside.BoxAt3(spot, vec{25, 25, 25})))
	require.Greater(t, walk.Count(&f.Tree, box), n/4)
	require.Less(t, opened(t, &f.Tree, func(cut *tree) { walk.Ordered(cut, box, func(hit) bool { return false }) }), 20)
}

func TestRaysStopEarlyInDenseScenes(t *testing.T) {
	boxes := make([]broadside.Box3[float32], 20_000)
	for i := range boxes {
		boxes[i] = broadside.BoxAt3(vec{float32(i), 0, 0}, vec{0.4, 1, 1})
	}
	f := loaded(scene.Items(boxes))
	ray := paramsOf(broadside.Toward3(vec{100.5, 0, 0}, vec{1, 0, 0}))
	var hits [3]hit
	require.Less(t, opened(t, &f.Tree, func(cut *tree) {
		walk.FirstExact(&hits[0], cut, ray, func(h hit, _ float32) (float32, bool) { return 0, h.ID > 103 })
	}), 60)
	require.Less(t, opened(t, &f.Tree, func(cut *tree) {
		walk.FirstBatch(hits[1:], cut, []query.Params[float32, vec]{*ray, *ray}, nil, 1)
	}), 60)
	require.Equal(t, []int32{104, 101, 101}, []int32{hits[0].ID, hits[1].ID, hits[2].ID})
}

func TestNearestHasNoCliff(t *testing.T) {
	w := scene.Uniform[float32, vec](20_000, 1)
	f := loaded(scene.Items(w.Boxes))
	near := paramsOf(broadside.Near3(w.Points[0]))
	for _, k := range []int{16, 32, 64, 256} {
		require.Less(t, opened(t, &f.Tree, func(cut *tree) { walk.AppendNearest(nil, cut, near, k) }), 40+k, "k = %d", k)
	}
}

func TestStoppingAtTheFirstHitOpensFewBlocks(t *testing.T) {
	const n = 8000
	w := scene.Uniform[float32, vec](n, 0)
	f := loaded(scene.Items(w.Boxes))
	all := paramsOf(broadside.InBox(w.World))
	require.Equal(t, n, walk.Count(&f.Tree, all))
	const leaves = n / block.Lanes
	require.Less(t, opened(t, &f.Tree, func(cut *tree) { walk.Any(cut, all) }), leaves/10)
	require.Less(t, opened(t, &f.Tree, func(cut *tree) { walk.Each(cut, all, func(hit) bool { return false }) }), leaves/10)
}

func TestCountTakesWholeSubtreesUnopened(t *testing.T) {
	const n = 8000
	w := scene.Uniform[float32, vec](n, 0)
	f := loaded(scene.Items(w.Boxes))
	all := paramsOf(broadside.InBox(w.World))
	// Without their items the leaves match nothing, so only sizes can add up to the count.
	hollow := f.Tree
	hollow.Blocks = slices.Clone(f.Blocks)
	var empty func(r block.Ref)
	empty = func(r block.Ref) {
		if r.IsLeaf() {
			hollow.Block(r).Clear()
			return
		}
		for _, child := range hollow.Block(r).Refs {
			if child != 0 {
				empty(block.Ref(child))
			}
		}
	}
	empty(hollow.Root)
	kit.Backends(t, func(t *testing.T) { require.Greater(t, walk.Count(&hollow, all), n*9/10) })
}
