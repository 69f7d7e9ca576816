package contacts

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
)

type pairSet map[broadside.Pair]bool

func (a pairSet) without(b pairSet) []broadside.Pair {
	rest := []broadside.Pair{}
	for p := range a {
		if !b[p] {
			rest = append(rest, p)
		}
	}
	slices.SortFunc(rest, func(p, q broadside.Pair) int { return cmp.Or(cmp.Compare(p.A, q.A), cmp.Compare(p.B, q.B)) })
	return rest
}

// The pairs keep their order, lose it in places, or lose it altogether, and come and go singly or in runs.
func TestEventsDoNotDependOnTheOrderOfPairs(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, greatest := range []int32{300, 100_000, 1<<31 - 1} {
		var s Set
		var pairs []broadside.Pair
		before := pairSet{}
		for range 80 {
			for range r.IntN(60) {
				at, run := r.IntN(len(pairs)+1), 1+r.IntN(1<<r.IntN(10))*r.IntN(8)/7*r.IntN(2)
				some := pairs[at:min(at+run, len(pairs))]
				switch r.IntN(3) {
				case 0:
					pairs = slices.Delete(pairs, at, at+len(some))
				case 1:
					slices.Reverse(some)
				default:
					for range run {
						a := r.Int32N(greatest)
						pairs = slices.Insert(pairs, at, broadside.Pair{A: a, B: a + 1 + r.Int32N(greatest-a)})
					}
				}
			}
			now := pairSet{}
			pairs = slices.DeleteFunc(pairs, func(p broadside.Pair) (twice bool) {
				twice, now[p] = now[p], true
				return twice
			})
			s.TouchAll()
			began, ended := s.Step(pairs, nil, 1)
			require.True(t, slices.Equal(now.without(before), began))
			require.True(t, slices.Equal(before.without(now), ended))
			require.True(t, slices.Equal(now.without(nil), s.Append(nil)))
			before = now
		}
	}
}
