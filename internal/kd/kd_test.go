package kd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func ordered(dims, n, workers int, point func(i, axis int) float64) (*Sorter[float64], []uint32) {
	s := new(Sorter[float64])
	s.Reset(dims, n)
	for i := range n {
		for k := range dims {
			s.Coords[k][i] = point(i, k)
		}
	}
	return s, s.Order(workers)
}

func requirePermutation(t *testing.T, order []uint32) {
	t.Helper()
	seen := make([]bool, len(order))
	for _, i := range order {
		seen[i] = true
	}
	require.False(t, slices.Contains(seen, false))
}

// Whatever lies far off, a shuffled lattice of 8^k points must come out as cubes of eight.
func TestLatticeBecomesCubes(t *testing.T) {
	sides := []int{2, 4, 16, 32}
	if !testing.Short() {
		sides = append(sides, 128) // with the outliers, more than ranks can number
	}
	for _, side := range sides {
		n := side * side * side
		shuffled := rand.New(rand.NewPCG(1, 2)).Perm(n)
		point := func(i, axis int) float64 {
			if i >= n {
				return math.Ldexp(1, 40*(i-n+1))
			}
			return 1e9 + float64(shuffled[i]/[]int{1, side, side * side}[axis]%side)
		}
		s, order := ordered(3, n+7, 1, point)
		requirePermutation(t, order)
		for leaf := range slices.Chunk(order[:n], 8) {
			for _, coords := range s.Coords {
				lo, hi := math.Inf(1), math.Inf(-1)
				for _, i := range leaf {
					lo, hi = min(lo, coords[i]), max(hi, coords[i])
				}
				if hi-lo != 1 {
					require.FailNowf(t, "a leaf is not a cube", "side %d: %v to %v", side, lo, hi)
				}
			}
		}
		_, together := ordered(3, n+7, 3, point)
		require.True(t, slices.Equal(order, together), "workers changed the order")
	}
}

func TestDegeneratePointsAllComeOut(t *testing.T) {
	for _, point := range []func(i, axis int) float64{
		func(int, int) float64 { return 3 },
		func(i, axis int) float64 { return float64(i % 1000 * axis) },
		func(i, _ int) float64 { return math.Ldexp(1, i%2000-1070) },
		func(i, _ int) float64 { return math.SmallestNonzeroFloat64 * float64(i%3) },
	} {
		for _, n := range []int{0, 1, 8, 9, 17, 65, 513, 20000} {
			_, order := ordered(2, n, 2, point)
			require.Len(t, order, n)
			requirePermutation(t, order)
		}
	}
}
