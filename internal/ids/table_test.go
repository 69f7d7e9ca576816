package ids_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/internal/ids"
)

const count = 6000

var patterns = map[string]func(r *rand.Rand, step int) int32{
	"dense":   func(r *rand.Rand, _ int) int32 { return r.Int32N(count) },
	"spaced":  func(r *rand.Rand, _ int) int32 { return r.Int32N(count) << 12 },
	"highest": func(r *rand.Rand, _ int) int32 { return math.MaxInt32 - r.Int32N(count) },
	"rising":  func(r *rand.Rand, step int) int32 { return int32(step/4) + r.Int32N(500) },
	"mixed":   func(r *rand.Rand, _ int) int32 { return r.Int32N(count) << (r.IntN(2) * 17) },
}

func TestTableIsAMap(t *testing.T) {
	for name, next := range patterns {
		t.Run(name, func(t *testing.T) {
			r, want := rand.New(rand.NewPCG(1, 2)), map[int32]uint32{}
			var table, copied ids.Table[uint32]
			for step := range 8 * count {
				id, value := next(r, step), r.Uint32()|1
				require.Equal(t, want[id], table.Get(id))
				if r.IntN(3) == 0 {
					table.Delete(id)
					delete(want, id)
				} else {
					require.Equal(t, want[id] == 0, table.Set(id, value))
					want[id] = value
				}
			}
			require.Less(t, table.Bytes(), 40*len(want), "memory follows the number of ids")
			copied.CopyFrom(&table)
			table.Reset(len(want), slices.Max(slices.Collect(maps.Keys(want))), maps.Keys(want))
			for id, value := range want {
				require.Equal(t, value, copied.Get(id))
				require.True(t, table.Set(id, value))
			}
			require.Equal(t, len(want), copied.Len())
			require.Zero(t, copied.Get(-1))
		})
	}
}

func TestShuffledIDsEndUpDense(t *testing.T) {
	var table ids.Table[uint32]
	for _, id := range rand.New(rand.NewPCG(3, 4)).Perm(10 * count) {
		table.Set(int32(id), 1)
	}
	require.GreaterOrEqual(t, len(table.Dense()), 10*count)
}

// The race detector is the judge of this one too.
func TestReplaceFromSeveralGoroutines(t *testing.T) {
	const workers = 4
	var table ids.Table[uint32]
	for i := range int32(count) {
		table.Set(i<<12, 1)
	}
	var group sync.WaitGroup
	for worker := range int32(workers) {
		group.Add(1)
		go func() {
			defer group.Done()
			for i := worker; i < count; i += workers {
				table.Replace(i<<12, uint32(i+2))
			}
		}()
	}
	group.Wait()
	for i := range int32(count) {
		require.Equal(t, uint32(i+2), table.Get(i<<12))
	}
}
