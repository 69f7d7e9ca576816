package build

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
)

func ordered[T query.Float, V query.Vec[T]](n, workers int, point func(i, axis int) T) []uint32 {
	var s Sorter[T, V]
	items := make([]broadside.Item[T, V], n)
	for i := range items {
		b := &items[i].Box
		for k := range len(b.Min) {
			b.Min[k] = point(i, k)
		}
		b.Max = b.Min
	}
	return s.Order(items, nil, 0, workers).Order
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
	for _, side := range []int{2, 4, 16, 32, 64} {
		n := side * side * side
		shuffled := rand.New(rand.NewPCG(1, 2)).Perm(n)
		point := func(i, axis int) float64 {
			if i >= n {
				return math.Ldexp(1, 40*(i-n+1))
			}
			return 1e9 + float64(shuffled[i]/[]int{1, side, side * side}[axis]%side)
		}
		order := ordered[float64, [3]float64](n+7, 1, point)
		requirePermutation(t, order)
		for leaf := range slices.Chunk(order[:n], 8) {
			for k := range 3 {
				lo, hi := math.Inf(1), math.Inf(-1)
				for _, i := range leaf {
					lo, hi = min(lo, point(int(i), k)), max(hi, point(int(i), k))
				}
				if hi-lo != 1 {
					require.FailNowf(t, "a leaf is not a cube", "side %d: %v to %v", side, lo, hi)
				}
			}
		}
		together := ordered[float64, [3]float64](n+7, 3, point)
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
			order := ordered[float64, [2]float64](n, 2, point)
			require.Len(t, order, n)
			requirePermutation(t, order)
		}
	}
}

// If rounding put a coordinate beyond its byte of a code, the point could be lost.
func TestPointsAFewBitsApartAllComeOut(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		base, mask, sign := r.Uint32N(0x7d000000)>>r.IntN(2)>>(r.IntN(2)*r.IntN(30)), uint32(1)<<r.IntN(31)-1, r.Uint32()&(1<<31)
		order := ordered[float32, [3]float32](9+r.IntN(600), 1, func(int, int) float32 {
			return math.Float32frombits(min(base^r.Uint32()&mask, 0x7e000000) | r.Uint32()&sign)
		})
		requirePermutation(t, order)
	}
}
