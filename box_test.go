package broadside_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
)

func TestBoxHelpers(t *testing.T) { kit.Spaces(t, boxHelpers, boxHelpers, boxHelpers, boxHelpers) }

func boxHelpers[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span = 1
	for range 2000 {
		items := g.Items(2)
		p, q := items[0].Box, items[1].Box
		union, _ := oracle.Bounds(items)
		require.NoError(t, p.Err(), "%v", p)
		require.Equal(t, union, p.Union(q), "%v %v", p, q)
		require.Equal(t, oracle.Overlap(p, q), p.Overlaps(q), "%v %v", p, q)
		require.Equal(t, union == p, p.Contains(q), "%v %v", p, q)
		require.True(t, union.Contains(p), "%v %v", union, p)
	}

	inf := kit.Inf[T]()
	assert.Equal(t, g.Cube(0.5, 3.5), g.Cube(1, 3).Expand(0.5))
	assert.Equal(t, g.Cube(1, 3), g.Cube(1, 3).Expand(0))
	assert.Equal(t, g.Cube(-inf, 2), g.Cube(-inf, 1).Expand(1))
	assert.True(t, g.Cube(0, 1).Overlaps(g.Cube(1, 2)), "corners touch")
	assert.False(t, g.Cube(0, 1).Overlaps(g.Cube(kit.Nudge[T](1, 2), 2)))
	for _, b := range g.BadBoxes() {
		assert.ErrorIs(t, b.Err(), broadside.ErrInvalid, "%v", b)
	}
}

func TestBoxAt(t *testing.T) {
	assert.Equal(t, broadside.Box2[float32]{Min: [2]float32{1, -2}, Max: [2]float32{4, -2}},
		broadside.BoxAt2([2]float32{1, -2}, [2]float32{3, 0}))
	assert.Equal(t, broadside.Box3[float64]{Min: [3]float64{1, 2, 3}, Max: [3]float64{5, 7, 9}},
		broadside.BoxAt3([3]float64{1, 2, 3}, [3]float64{4, 5, 6}))
}

func TestNarrowIsTheSmallestEnclosingBox(t *testing.T) {
	g := kit.NewGen[float64, [3]float64](1)
	boxes := []broadside.Box3[float64]{
		g.Cube(99999, 100000.003), g.Cube(1e-60, 1e-50), g.Cube(-1e-50, -1e-60), g.Cube(1e50, 1e60), g.Cube(-1e60, -1e50),
		g.Cube(-math.MaxFloat32, math.MaxFloat32), g.Cube(math.Nextafter(math.MaxFloat32, 0), math.Nextafter(math.MaxFloat32, 1e60)),
	}
	for range 3000 {
		boxes = append(boxes, g.Box())
	}
	inf := kit.Inf[float32]()
	for _, b := range boxes {
		n := broadside.Narrow3(b)
		require.NoError(t, n.Err(), "%v", b)
		for a := range 3 {
			require.LessOrEqual(t, float64(n.Min[a]), b.Min[a])
			require.GreaterOrEqual(t, float64(n.Max[a]), b.Max[a])
			require.Greater(t, float64(math.Nextafter32(n.Min[a], inf)), b.Min[a])
			require.Less(t, float64(math.Nextafter32(n.Max[a], -inf)), b.Max[a])
		}
		require.Equal(t, broadside.Box2[float32]{Min: [2]float32(n.Min[:]), Max: [2]float32(n.Max[:])},
			broadside.Narrow2(broadside.Box2[float64]{Min: [2]float64(b.Min[:]), Max: [2]float64(b.Max[:])}))
	}
	assert.ErrorIs(t, broadside.Narrow3(g.Cube(math.NaN(), 1)).Err(), broadside.ErrInvalid, "NaN must stay visible")
}

func TestErrorsAreDistinct(t *testing.T) {
	all := []error{broadside.ErrInvalid, broadside.ErrExists, broadside.ErrNotFound, broadside.ErrOutside, broadside.ErrLimit}
	for i, err := range all {
		for _, other := range all[:i] {
			assert.NotErrorIs(t, err, other)
		}
	}
}
