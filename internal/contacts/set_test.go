package contacts

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/bodies"
	"github.com/broadside/broadside/internal/diff"
)

type keySet map[diff.Key]bool

func (a keySet) without(b keySet) []diff.Key {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(k diff.Key) bool { return b[k] })
}

func keyOf(p broadside.Pair) diff.Key { return diff.KeyOf(p.A, p.B) }

func pairsOf(s *Set) (pairs []broadside.Pair) {
	for keys := range s.Runs {
		for _, k := range keys {
			pairs = append(pairs, k.Pair())
		}
	}
	return pairs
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

// Spells of steps move the same bodies, so that each way to the old contacts is taken.
func TestEventsDoNotDependOnTheOrderOfPairs(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, c := range []struct{ bodies, stride, start, spells int }{
		{300, 1, 0, 16}, {5000, 400_000, 2000, 16}, {3000, 1, 20_000, 4},
	} {
		var s Set
		var all []int32
		for i := range c.bodies {
			all = append(all, int32(i*c.stride))
			s.Bodies.Add(all[i:i+1], bodies.Filter{Category: 1})
		}
		s.Compare(nil, All)
		s.Commit()
		contacts := keySet{}
		for spell := range c.spells {
			moved := all[:c.bodies/[]int{1, 300, 2, 20}[spell%4]]
			draw := func() broadside.Pair {
				a, b := moved[r.IntN(len(moved))], all[r.IntN(len(all))]
				return broadside.Pair{A: min(a, b), B: max(a, b)}
			}
			pairs := slices.DeleteFunc(pairsOf(&s), func(p broadside.Pair) bool { return p.A > moved[len(moved)-1] })
			for spell == 0 && len(pairs) < c.start {
				pairs = append(pairs, draw())
			}
			for step := range 4 {
				if step == 2 && len(moved) < c.bodies {
					// One body starts to move.
					moved = all[:len(moved)+1]
					pairs = append(pairs, slices.DeleteFunc(pairsOf(&s), func(p broadside.Pair) bool { return p.A != moved[len(moved)-1] })...)
				}
				pairs = disturb(r, pairs, draw)
				now := maps.Clone(contacts)
				maps.DeleteFunc(now, func(k diff.Key, _ bool) bool { return k.A() <= moved[len(moved)-1] })
				for _, p := range pairs {
					now[keyOf(p)] = true
				}
				s.Bodies.MarkAllMoved(moved, s.Bodies.Numbers(moved))
				found, scope := append(s.Buffer(), pairs...), Moved
				if r.IntN(3) == 0 {
					scope = All
					found = append(found, slices.DeleteFunc(pairsOf(&s), func(p broadside.Pair) bool { return p.A <= moved[len(moved)-1] })...)
				}
				require.Equal(t, len(now), s.Compare(found, scope))
				began, ended := s.Commit()
				require.True(t, slices.Equal(now.without(contacts), began.Keys))
				require.True(t, slices.Equal(contacts.without(now), ended.Keys))
				require.NoError(t, s.Validate(func(p broadside.Pair) bool { return now[keyOf(p)] }))
				contacts = now
			}
		}
	}
}
