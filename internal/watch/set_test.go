package watch

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/walk"
)

// without returns, sorted, the ids of a that are not in b.
func without(a, b []int32) (only []int32) {
	b = slices.Sorted(slices.Values(b))
	for _, id := range a {
		if _, found := slices.BinarySearch(b, id); !found {
			only = append(only, max(id, ^id))
		}
	}
	slices.Sort(only)
	return only
}

func idsOf(matches []broadside.Match) (ids []int32) {
	for _, m := range matches {
		ids = append(ids, m.ID)
	}
	return ids
}

// One Set serves lists of many sizes, so that its hash table grows and has stale entries.
func TestEventsAgreeWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	families := map[string]func(i int) int32{
		"dense":  func(i int) int32 { return int32(i) },
		"sparse": func(i int) int32 { return int32(i) << 15 },
	}
	for name, idOf := range families {
		var s Set
		for round := range 600 {
			size := []int{3, 40, 300}[round%3]
			if round == 500 {
				size = 40_000
			}
			var before, now []int32
			calm := 1 + random.IntN(8) // calmer lists stay aligned to their ends
			for _, i := range random.Perm(random.IntN(size + 1)) {
				id := idOf(i)
				switch fate := random.IntN(20 * calm); {
				case fate == 0:
					before = append(before, ^id)
				case fate > 2:
					before = append(before, id)
				}
				if random.IntN(10*calm) > 0 {
					now = append(now, id)
				}
			}
			if round%2 == 0 {
				slices.Reverse(now)
			}
			s.entered, s.left = nil, nil
			s.compare(7, before, now)
			came, went := idsOf(s.entered), idsOf(s.left)
			require.True(t, slices.Equal(without(now, before), came), "%s: what came in round %d", name, round)
			require.True(t, slices.Equal(without(before, now), went), "%s: what went in round %d", name, round)
		}
	}
}

func TestSetLetsGoOfABurst(t *testing.T) {
	var s Set
	step := func(ids ...int32) (entered, left []broadside.Match) {
		seen, err := s.Begin([]int32{7})
		require.NoError(t, err)
		seen.Spans = []walk.Span{{End: len(ids), Count: int32(len(ids))}}
		if seen.Lists == nil {
			seen.Lists = make([][]int32, 1)
		}
		seen.Lists[0] = append(seen.Lists[0][:0], ids...)
		return s.End()
	}
	burst := make([]int32, 50_000)
	for i := range burst {
		burst[i] = int32(i)
	}
	step(burst...)
	step(0, 1)
	for i := range int32(200) {
		entered, left := step(0, i+2)
		require.Equal(t, []broadside.Match{{Query: 7, ID: i + 2}}, entered)
		require.Equal(t, []broadside.Match{{Query: 7, ID: i + 1}}, left)
	}
	require.Less(t, cap(s.before.ids.Lists[0])+cap(s.now.ids.Lists[0])+cap(s.entered)+cap(s.left)+s.comparison.Bytes()/8, 1000)
}
