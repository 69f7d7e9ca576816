package contacts

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
)

type keySet map[Key]bool

func (a keySet) without(b keySet) []Key {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(k Key) bool { return b[k] })
}

// disturb makes pairs come and go singly or in runs, and lose their order in places.
func disturb(r *rand.Rand, pairs []broadside.Pair, draw func() broadside.Pair) []broadside.Pair {
	for range r.IntN(40) {
		at, run := r.IntN(len(pairs)+1), 1+r.IntN(1<<r.IntN(10))*r.IntN(8)/7*r.IntN(2)
		some := pairs[at:min(at+run, len(pairs))]
		switch r.IntN(3) {
		case 0:
			pairs = slices.Delete(pairs, at, at+len(some))
		case 1:
			slices.Reverse(some)
		default:
			for range run {
				pairs = slices.Insert(pairs, at, draw())
			}
		}
	}
	seen := keySet{}
	return slices.DeleteFunc(pairs, func(p broadside.Pair) bool {
		twice := seen[keyOf(p)]
		seen[keyOf(p)] = true
		return twice || p.A == p.B
	})
}

// Spells of steps touch the same bodies, so that each way to the old contacts is taken.
func TestEventsDoNotDependOnTheOrderOfPairs(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, c := range []struct{ bodies, stride, start, workers, spells int }{
		{300, 1, 0, 1, 16}, {5000, 400_000, 2000, 1, 16}, {3000, 1, 3 * grain, 3, 4},
	} {
		var s Set
		var all []int32
		for i := range c.bodies {
			all = append(all, int32(i*c.stride))
			s.Add(all[i])
		}
		s.Compare(nil, false, 1)
		s.Commit(1)
		contacts := keySet{}
		for spell := range c.spells {
			touched := all[:c.bodies/[]int{1, 300, 2, 20}[spell%4]]
			draw := func() broadside.Pair {
				a, b := touched[r.IntN(len(touched))], all[r.IntN(len(all))]
				return broadside.Pair{A: min(a, b), B: max(a, b)}
			}
			pairs := slices.DeleteFunc(s.Append(nil), func(p broadside.Pair) bool { return p.A > touched[len(touched)-1] })
			for spell == 0 && len(pairs) < c.start {
				pairs = append(pairs, draw())
			}
			for range 3 {
				pairs = disturb(r, pairs, draw)
				now := maps.Clone(contacts)
				maps.DeleteFunc(now, func(k Key, _ bool) bool { return k.a() <= touched[len(touched)-1] })
				for _, p := range pairs {
					now[keyOf(p)] = true
				}
				s.TouchAll(touched)
				found, whole := append(s.Buffer(), pairs...), r.IntN(3) == 0
				if whole {
					found = append(found, slices.DeleteFunc(s.Append(nil), func(p broadside.Pair) bool { return p.A <= touched[len(touched)-1] })...)
				}
				require.Equal(t, len(now), s.Compare(found, whole, c.workers))
				s.Commit(c.workers)
				require.True(t, slices.Equal(now.without(contacts), s.Began.Keys))
				require.True(t, slices.Equal(contacts.without(now), s.Ended.Keys))
				require.NoError(t, s.Validate(func(p broadside.Pair) bool { return now[keyOf(p)] }))
				contacts = now
			}
		}
	}
}

func TestSortKeys(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		// Some bits vary in all keys, and the others in few, which makes long runs of ties.
		common, rare := r.Uint64()>>r.IntN(64)&^(1<<31), r.Uint64()&^(1<<63|1<<31)
		base := r.Uint64() & math.MaxInt64 &^ (1 << 31) * uint64(r.IntN(2))
		keys := make([]Key, r.IntN(1<<r.IntN(13)))
		for i := range keys {
			keys[i] = Key(base ^ r.Uint64()&common>>r.IntN(2)&math.MaxInt64)
			if r.IntN(200) == 0 {
				keys[i] ^= Key(r.Uint64() & rare)
			}
		}
		want := slices.Sorted(slices.Values(keys))
		sortKeys(keys, nil)
		require.True(t, slices.Equal(want, keys))
	}
}

func TestSlotsAreTheLowestFree(t *testing.T) {
	var s slots
	taken := make([]int32, 3*wordBits*wordBits)
	s.take(taken)
	freed := []int32{2*wordBits*wordBits + 5, 70, 3, int32(len(taken) - 1)}
	s.release(freed)
	again := make([]int32, len(freed)+1)
	s.take(again)
	require.Equal(t, append(slices.Sorted(slices.Values(freed)), int32(len(taken))), again)
}
