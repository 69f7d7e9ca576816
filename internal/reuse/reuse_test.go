package reuse

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestResizeKeepsItsMemory(t *testing.T) {
	first := Resize([]int(nil), 100)
	require.Len(t, first, 100)
	again := Resize(first, 150)
	require.Len(t, again, 150)
	require.Same(t, &first[0], &again[0])
}

func TestMeterDropsABurst(t *testing.T) {
	var m Meter
	require.False(t, m.Oversized(100*Small))
	for range patience - 1 {
		require.False(t, m.Oversized(10))
	}
	require.True(t, m.Oversized(10))
	for range 2 * patience {
		require.False(t, m.Oversized(0), "what is left is small")
	}
}

func TestMeterKeepsWhatIsNeededNowAndThen(t *testing.T) {
	var m Meter
	for call := range 10 * patience {
		n := 0
		if call%(patience/2) == 0 {
			n = 100 * Small
		}
		require.False(t, m.Oversized(n))
	}
}
