package mesh_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCharacterRecipe(t *testing.T) {
	// walk returns the character after some seconds along x, and the greatest height that it had.
	walk := func(c character, speed float32, seconds int, profile ...vec) (_ character, highest float32) {
		level := meshOf[float32, [3]float32](t, strip(3, profile...))
		for range 60 * seconds {
			require.NoError(t, c.update(level, speed, 0.1*speed, 1.0/60))
			highest = max(highest, c.feet[1])
		}
		return c, highest
	}
	slope := func(degrees float64) []vec {
		return []vec{{-20, 0}, {1, 0}, {21, 20 * math.Tan(degrees*math.Pi/180)}}
	}

	c, _ := walk(character{}, 2, 3, slope(40)...)
	require.InDelta(t, 6, c.feet[0], 0.01, "a gentle slope does not slow a walk")
	require.True(t, c.onGround)
	rested, _ := walk(c, 0, 2, slope(40)...)
	require.InDelta(t, c.feet[0], rested.feet[0], 1e-4, "nor does one slip on it")
	for _, degrees := range []float64{50, 60, 80} {
		_, highest := walk(character{}, 4, 5, slope(degrees)...)
		require.Less(t, highest, float32(stepHeight), "at %v°", degrees)
	}

	for height, climbs := range map[float64]bool{0.1: true, 0.34: true, 0.7: false} {
		c, _ = walk(character{}, 2, 2, vec{-1, 0}, vec{1, 0}, vec{1, height}, vec{9, height})
		require.Equal(t, climbs, c.feet[0] > 1, "a step of %v", height)
	}

	// A jump in a low room ends at the ceiling, and then on the floor.
	c, highest := walk(character{rise: 5}, 0, 1, vec{-5, 0}, vec{5, 0}, vec{5, 2.3}, vec{-5, 2.3})
	require.InDelta(t, 2.3-bodyHeight-bodySkin, highest, 1e-3)
	require.True(t, c.onGround)
}
