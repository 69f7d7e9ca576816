package scene

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
)

func meanHits[T broadside.Float, V broadside.Vec[T]](boxes, queries []broadside.Box[T, V]) float64 {
	hits := 0
	for _, q := range queries {
		for _, b := range boxes {
			if b.Overlaps(q) {
				hits++
			}
		}
	}
	return float64(hits) / float64(len(queries))
}

func checkWorkload[T broadside.Float, V broadside.Vec[T]](t *testing.T, w *Workload[T, V], n, queries int) {
	t.Helper()
	require.Len(t, w.Boxes, n)
	require.Len(t, w.Velocities, n)
	require.Len(t, w.QueryBoxes, queries)
	for _, b := range w.Boxes {
		require.NoError(t, b.Err())
		c := centreOf(b)
		require.True(t, w.World.Contains(convert[T, V](box3{Min: c, Max: c})))
	}
	for i, p := range w.Points {
		require.True(t, w.QueryBoxes[i].Contains(broadside.Box[T, V]{Min: p, Max: p}))
		require.NoError(t, broadside.InSphere(w.Spheres[i]).Err())
		require.NoError(t, broadside.OnRay(w.Rays[i]).Err())
	}
}

func testGenerators[T broadside.Float, V broadside.Vec[T]](t *testing.T) {
	for _, generate := range []func(n, queries int) *Workload[T, V]{Uniform[T, V], Clustered[T, V], Mixed[T, V]} {
		for _, n := range []int{0, 1, 500} {
			checkWorkload(t, generate(n, 20), n, 20)
		}
		first := generate(100, 5)
		assert.Equal(t, first, generate(100, 5))
		assert.Equal(t, first.Boxes, generate(100, 0).Boxes)
	}
	uniform, clustered, mixed := Uniform[T, V](4000, 300), Clustered[T, V](4000, 0), Mixed[T, V](4000, 0)
	assert.InDelta(t, 7.5, meanHits(uniform.Boxes, uniform.QueryBoxes), 0.7)
	assert.InDelta(t, 2, meanHits(uniform.Boxes, uniform.Boxes[:300]), 0.2, "itself and one neighbour")
	assert.Greater(t, meanHits(clustered.Boxes, clustered.Boxes[:300]), 2.5)
	assert.Greater(t, meanSide(clustered.World), 2*meanSide(uniform.World))
	assert.Greater(t, meanSide(mixed.Boxes[0]), 100*meanSide(mixed.World))
	assert.Zero(t, mixed.Velocities[0])
}

func TestGenerators(t *testing.T) {
	t.Run("2D float32", testGenerators[float32, [2]float32])
	t.Run("3D float64", testGenerators[float64, [3]float64])
}

func TestWidthsShareTheirValues(t *testing.T) {
	narrow, wide := Mixed[float32, [3]float32](50, 5), Mixed[float64, [3]float64](50, 5)
	assert.Equal(t, fmt.Sprintf("%x", narrow.Boxes), fmt.Sprintf("%x", wide.Boxes))
	assert.Equal(t, fmt.Sprintf("%x", narrow.Rays), fmt.Sprintf("%x", wide.Rays))
}

func TestAroundFollowsTheBoxes(t *testing.T) {
	boxes := Uniform[float64, [2]float64](1000, 0).Boxes
	for i := range boxes {
		for k := range 2 {
			boxes[i].Min[k], boxes[i].Max[k] = 7+boxes[i].Min[k]/100, 7+boxes[i].Max[k]/100
		}
	}
	w := Around(boxes, 200)
	checkWorkload(t, w, 1000, 200)
	assert.InDelta(t, 7.5, meanHits(w.Boxes, w.QueryBoxes), 1)

	endless := box2{Min: [2]float64{math.Inf(-1), 0}, Max: [2]float64{math.Inf(1), 0}}
	checkWorkload(t, Around([]box2{endless, {}}, 5), 2, 5)
}
