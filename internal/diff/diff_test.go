package diff

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		// Some bits vary in all keys, and the others in few, which makes long runs of ties.
		common, rare := r.Uint64()>>r.IntN(64), r.Uint64()&^(1<<63)
		base := r.Uint64() & math.MaxInt64 * uint64(r.IntN(2))
		keys := make([]Key, r.IntN(1<<r.IntN(13)))
		for i := range keys {
			keys[i] = Key(base ^ r.Uint64()&common>>r.IntN(2)&math.MaxInt64)
			if r.IntN(200) == 0 {
				keys[i] ^= Key(r.Uint64() & rare)
			}
		}
		want := slices.Sorted(slices.Values(keys))
		new(Comparison).sort(keys)
		require.True(t, slices.Equal(want, keys))
	}
}

func TestAlignFindsItsPlaceAfterAShuffledPart(t *testing.T) {
	const n, shuffled, added = 50_000, 2000, 100
	r := rand.New(rand.NewPCG(3, 4))
	old := make([]int32, n)
	for i := range old {
		old[i] = int32(i)
	}
	fresh := slices.Clone(old)
	part := fresh[n/10:][:shuffled]
	r.Shuffle(len(part), func(i, j int) { part[i], part[j] = part[j], part[i] })
	for i := range int32(added) {
		fresh = slices.Insert(fresh, n/10, n+i)
	}
	var l Leftovers[int32]
	l.Align(old, fresh)
	require.Less(t, len(l.Old), 3*shuffled)
	require.Equal(t, slices.Sorted(slices.Values(l.Old)), slices.Sorted(slices.Values(l.New))[:len(l.New)-added])
}
