package trees_test

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
)

// requireShallow allows the depth of a binary tree, plus the levels that a world's cells may add.
func (s *session[T, V]) requireShallow() {
	require.LessOrEqual(s.t, s.index.Stats().Depth, bits.Len(uint(len(s.items)))+6, "depth with %d items", len(s.items))
}

func TestDegenerateScenes(t *testing.T) {
	t.Run("2D-float32", func(t *testing.T) { degenerate(t, kit.NewGen[float32, [2]float32](1)) })
	t.Run("3D-float64", func(t *testing.T) { degenerate(t, kit.NewGen[float64, [3]float64](1)) })
}

func degenerate[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	type box = broadside.Box[T, V]
	n := kit.Scale(3000, 400)
	g.Style = kit.Smooth
	topIDs := g.Items(n)
	for i := range topIDs {
		topIDs[i].ID = math.MaxInt32 - int32(n-1-i)*1024
	}
	for name, items := range map[string][]broadside.Item[T, V]{
		"identical":     series(n, func(int) box { return g.Cube(1, 2) }),
		"on a line":     series(n, func(i int) box { return g.Point(T(n - i)) }),
		"doubling gaps": series(n, func(i int) box { return g.Point(T(math.Ldexp(1, i*200/n-100))) }),
		"nested":        series(n, func(i int) box { return g.Cube(-T(i), T(i)) }),
		"huge among tiny": series(n, func(i int) box {
			if i%50 == 0 {
				return g.Cube(-1e30, 1e30)
			}
			return g.Box()
		}),
		"ids near 2^31": topIDs,
	} {
		t.Run(name, func(t *testing.T) {
			eachSubject(t, g, n, func(t *testing.T, sub subject[T, V]) {
				s := newSession(t, g, sub, around(items))
				empty := s.index.Stats()
				check := func() {
					require.NoError(t, s.index.Validate())
					s.requireShallow()
					// Generous, since one item may have a cell to itself, yet far below anything quadratic or by id.
					stats := s.index.Stats()
					require.LessOrEqual(t, stats.Blocks-empty.Blocks, 2*n)
					require.LessOrEqual(t, stats.Bytes-empty.Bytes, 2048*n)
					shape := &oracle.Shape[T, V]{Box: s.pick().Box}
					require.Len(t, shape.Hits(s.items), s.index.Count(kit.Query(shape)))
				}
				s.items = slices.Clone(items)
				s.insertEach()
				check()
				for i := range s.items {
					s.items[i].Box = items[n-1-i].Box
					must(s.index.Update(s.items[i].ID, s.items[i].Box))
				}
				check()
				require.NoError(t, s.index.Load(s.items))
				check()
				s.index.Optimize()
				check()
				for _, item := range s.items[n/20:] {
					s.index.Remove(item.ID)
				}
				s.items = s.items[:n/20]
				check()
			})
		})
	}
}

func TestEmptyNodesDoNotPileUp(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	g.Style = kit.Smooth
	rounds, cluster := kit.Scale(1000, 100), g.Items(100)
	eachSubject(t, g, rounds*len(cluster), func(t *testing.T, sub subject[float32, [2]float32]) {
		index := must(sub.create(g.Cube(-50, 1000)))
		var early, late struct{ blocks, bytes int }
		for round := range rounds {
			place, base := g.At(float32(round%32*30), float32(round/32*30)), int32(round*len(cluster))
			for _, item := range cluster {
				if err := index.Insert(base+item.ID, kit.Shifted(item.Box, place), 1); err != nil {
					require.NoError(t, err)
				}
			}
			peak, stats := &late, index.Stats()
			if round < 20 {
				peak = &early
			}
			peak.blocks, peak.bytes = max(peak.blocks, stats.Blocks), max(peak.bytes, stats.Bytes)
			for _, item := range cluster {
				index.Remove(base + item.ID)
			}
		}
		require.Zero(t, index.Len())
		require.NoError(t, index.Validate())
		require.LessOrEqual(t, late.blocks, 2*early.blocks)
		require.LessOrEqual(t, late.bytes, 4*early.bytes)
	})
}
