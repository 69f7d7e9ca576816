package ids

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPoolHandsOutTheLowestFree(t *testing.T) {
	var p Pool
	require.True(t, p.Claim(wordBits+1))
	require.False(t, p.Claim(wordBits+1))
	taken := make([]int32, 3*wordBits*wordBits)
	p.Take(taken)
	require.NotContains(t, taken, int32(wordBits+1))
	require.Equal(t, len(taken)+1, p.Len())

	freed := []int32{2*wordBits*wordBits + 5, 70, 3, int32(len(taken))}
	p.Release(freed...)
	again := make([]int32, len(freed)+1)
	p.Take(again)
	require.Equal(t, append(slices.Sorted(slices.Values(freed)), int32(len(taken)+1)), again)
}
