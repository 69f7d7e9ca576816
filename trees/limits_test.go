package trees_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

func TestOptionsAndLimits(t *testing.T) {
	type vec = [3]float32
	g := kit.NewGen[float32, vec](1)
	refused := func(want error, what any, create func() error) {
		t.Helper()
		var err error
		require.Less(t, kit.AllocatedBytes(func() { err = create() }), int64(1<<20), "%+v", what)
		require.ErrorIs(t, err, want, "%T%+v", what, what)
	}
	bvh := func(want error, o trees.BVHOptions) {
		refused(want, o, func() error { _, err := trees.NewBVH3[float32](o); return err })
		refused(want, o, func() error { _, err := trees.NewBroadphase2[float64](o); return err })
	}
	rtree := func(want error, o trees.RTreeOptions) {
		refused(want, o, func() error { _, err := trees.NewRTree3[float32](o); return err })
	}
	loose := func(want error, world broadside.Box3[float32], o trees.LooseOptions) {
		refused(want, []any{world, o}, func() error { _, err := trees.NewOctree(world, o); return err })
	}
	grid := func(want error, world broadside.Box3[float32], o trees.GridOptions) {
		refused(want, []any{world, o}, func() error { _, err := trees.NewGrid(world, o); return err })
	}

	invalid, limit, world := broadside.ErrInvalid, broadside.ErrLimit, g.Cube(0, 256)
	for _, x := range []float64{-1, math.NaN(), math.Inf(1)} {
		bvh(invalid, trees.BVHOptions{Margin: x})
		bvh(invalid, trees.BVHOptions{Stretch: x})
		rtree(invalid, trees.RTreeOptions{Margin: x})
		loose(invalid, world, trees.LooseOptions{Looseness: x})
		grid(invalid, world, trees.GridOptions{CellSize: x})
	}
	for capacity, want := range map[int]error{-1: invalid, 1<<27 + 1: limit, math.MaxInt: limit} {
		bvh(want, trees.BVHOptions{Capacity: capacity})
		rtree(want, trees.RTreeOptions{Capacity: capacity})
		loose(want, world, trees.LooseOptions{Capacity: capacity})
		grid(want, world, trees.GridOptions{Capacity: capacity})
	}
	inf := kit.Inf[float32]()
	for _, bad := range append(g.BadBoxes(), g.Cube(0, inf), g.Cube(-inf, 0), g.Point(1, 2, 3)) {
		loose(invalid, bad, trees.LooseOptions{})
		grid(invalid, bad, trees.GridOptions{})
	}
	bvh(invalid, trees.BVHOptions{Workers: -1})
	loose(invalid, world, trees.LooseOptions{Looseness: 0.99})
	loose(invalid, world, trees.LooseOptions{MaxDepth: -1})
	loose(invalid, world, trees.LooseOptions{MaxItems: -1})
	loose(limit, world, trees.LooseOptions{MaxDepth: 65})
	for _, size := range []float64{0.999, 1e-4, 1e-300} { // 256 cells a side is the most
		grid(limit, world, trees.GridOptions{CellSize: size})
	}
}

func TestTooManyItems(t *testing.T) {
	type vec = [2]float32
	g := kit.NewGen[float32, vec](1)
	items := kit.Zeros[broadside.Item2[float32]](t, 1<<27+1)
	eachIndex(t, g, func(s *session[float32, vec]) {
		s.insert(5)
		require.Less(s.t, kit.AllocatedBytes(func() {
			require.ErrorIs(s.t, s.index.Load(items), broadside.ErrLimit)
			require.ErrorIs(s.t, s.index.InsertAll(items[5:]), broadside.ErrLimit)
		}), int64(1<<20))
		s.contents()
	})
	p := must(trees.NewBroadphase2[float32](trees.BVHOptions{}))
	require.ErrorIs(t, p.AddAll(kit.Zeros[int32](t, len(items)), kit.Zeros[trees.Body2[float32]](t, len(items))), broadside.ErrLimit)
}
