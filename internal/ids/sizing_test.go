package ids_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/internal/ids"
	"github.com/broadside/broadside/internal/testing/kit"
)

const (
	many = 100_000
	// bound is the most work in an edit: a page, and the directory.
	bound = 2 * ids.MaxPage
)

var shuffled = rand.New(rand.NewPCG(5, 6)).Perm(4 * many)

// sequences give the ith of up to 4*many distinct ids.
var sequences = map[string]func(i int) int32{
	"from 0":            func(i int) int32 { return int32(i) },
	"from 1":            func(i int) int32 { return int32(i + 1) },
	"even":              func(i int) int32 { return int32(2 * i) },
	"shuffled":          func(i int) int32 { return int32(shuffled[i]) },
	"multiples of 1021": func(i int) int32 { return int32(1021 * i) },
	"multiples of 256":  func(i int) int32 { return int32(i << 8) },
	"multiples of 4096": func(i int) int32 { return int32(i << 12) },
	"highest":           func(i int) int32 { return math.MaxInt32 - int32(i) },
}

func firstOf(n int, sequence func(int) int32) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = sequence(i)
	}
	return all
}

func load(table *ids.Table[uint32], all []int32) {
	table.Reset(len(all), slices.Max(all), slices.Values(all))
	for _, id := range all {
		table.Set(id, 1)
	}
}

// worstEdit adds the ids from one position of a sequence to another, keeps the last most of them,
// and returns the most work that a call did.
func worstEdit(table *ids.Table[uint32], sequence func(int) int32, from, to, most int) (worst int) {
	last := table.Work()
	note := func() {
		worst = max(worst, table.Work()-last)
		last = table.Work()
	}
	for i := from; i < to; i++ {
		if i >= most {
			table.Delete(sequence(i - most))
			note()
		}
		table.Set(sequence(i), 1)
		note()
	}
	return worst
}

func TestReservedEditsAreBounded(t *testing.T) {
	kit.Long(t)
	const most = many + many/4
	starts := map[string]func(table *ids.Table[uint32], all []int32){
		"empty": func(table *ids.Table[uint32], _ []int32) { table.Reserve(most) },
		"loaded": func(table *ids.Table[uint32], all []int32) {
			table.Reserve(most)
			load(table, all)
		},
		"cleared": func(table *ids.Table[uint32], all []int32) {
			table.Reserve(most)
			load(table, all[:10])
			table.Clear()
		},
		"copied": func(table *ids.Table[uint32], all []int32) {
			var original ids.Table[uint32]
			load(&original, all)
			original.Reserve(most)
			table.CopyFrom(&original)
		},
	}
	for name, sequence := range sequences {
		for how, start := range starts {
			var table ids.Table[uint32]
			start(&table, firstOf(many, sequence))
			require.LessOrEqual(t, worstEdit(&table, sequence, table.Len(), 2*many, most), bound, "%s, %s", name, how)
			require.Equal(t, most, table.Len())
			require.Less(t, table.MeanSteps(), 2.5, "%s, %s", name, how)
			require.Less(t, table.Bytes(), 40*most, "%s, %s", name, how)
		}
	}
}

func TestHashedIDsNeedNoReservation(t *testing.T) {
	var table ids.Table[uint32]
	require.LessOrEqual(t, worstEdit(&table, sequences["multiples of 1021"], 0, 4*many, 4*many), bound)
}

func TestDensePartGrowsPastTheReservation(t *testing.T) {
	var table ids.Table[uint32]
	table.Reserve(many)
	require.Greater(t, worstEdit(&table, sequences["from 1"], 0, 2*many, 2*many), many)
	require.Zero(t, table.Hashed())
}

func TestReservationIsTight(t *testing.T) {
	const most = many + many/4
	for _, name := range []string{"from 0", "from 1"} {
		all := firstOf(many, sequences[name])
		var before, between, after ids.Table[uint32]
		before.Reserve(most)
		load(&before, all)
		between.Reset(many, all[many-1], nil)
		between.Reserve(most)
		load(&after, all)
		after.Reserve(most)
		for _, table := range []*ids.Table[uint32]{&before, &between, &after} {
			worstEdit(table, sequences[name], 0, most, most)
			require.Zero(t, table.Hashed())
			require.Less(t, table.Bytes(), 5*many+1000)
		}
	}
}

func TestWarmTableDoesNotAllocate(t *testing.T) {
	kit.Long(t)
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection can make the runtime allocate
	for name, sequence := range sequences {
		const n = many / 4
		var table, copied ids.Table[uint32]
		all := firstOf(n, sequence)
		table.Reserve(n + n/4)
		require.Zero(t, testing.AllocsPerRun(1, func() {
			load(&table, all)
			copied.CopyFrom(&table)
		}), name)
		worstEdit(&table, sequence, n, 4*n, n)
		next := 4 * n
		require.Zero(t, testing.AllocsPerRun(1, func() {
			worstEdit(&table, sequence, next, next+6*n, n)
			next += 6 * n
			copied.CopyFrom(&table)
		}), name)
	}
}

// Every way to size a table, in any order, leaves it a map.
func TestSizingKeepsTheIDs(t *testing.T) {
	kit.Long(t)
	r, want := rand.New(rand.NewPCG(7, 8)), map[int32]uint32{}
	table, other := new(ids.Table[uint32]), new(ids.Table[uint32])
	for range 400 {
		switch r.IntN(8) {
		case 0:
			table.Clear()
			clear(want)
		case 1, 2:
			table.Reserve(r.IntN(2 * count))
		case 3, 4:
			other.CopyFrom(table)
			table, other = other, table
		case 5:
			all := append(slices.Collect(maps.Keys(want)), 0)
			table.Reset(len(all), slices.Max(all), slices.Values(all))
			clear(want)
		}
		span := int32(1) << (4 + r.IntN(14))
		for range r.IntN(count / 2) {
			id, value := r.Int32N(span), r.Uint32()|1
			old := want[id]
			if table.Get(id) != old {
				require.Equal(t, old, table.Get(id))
			}
			want[id] = value
			switch {
			case r.IntN(4) == 0:
				table.Delete(id)
				delete(want, id)
			case old != 0:
				table.Replace(id, value)
			case !table.Claim(id, value):
				table.Set(id, value)
			}
		}
		require.Equal(t, len(want), table.Len())
		for id, value := range want {
			if table.Get(id) != value {
				require.Equal(t, value, table.Get(id))
			}
		}
	}
}

func TestCollidingIDsTakeNoMoreMemory(t *testing.T) {
	all := ids.Colliding(1000, 14)
	var table, copied ids.Table[uint32]
	table.ResetFor(all)
	for _, id := range all {
		table.Set(id, uint32(id))
	}
	require.Less(t, table.Bytes(), 32*len(all))
	copied.CopyFrom(&table)
	for _, id := range all[:500] {
		copied.Delete(id)
	}
	var left []int32
	for id, value := range copied.Ascending {
		require.Equal(t, uint32(id), value)
		left = append(left, id)
	}
	require.Equal(t, all[500:], left)
}
