package build

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/kernels"
)

// spreads are ways to draw a coordinate. An infinite one stands for a box that is endless on that axis.
var spreads = map[string]func(r *rand.Rand) float64{
	"even":       func(r *rand.Rand) float64 { return r.Float64() - 0.5 },
	"far":        func(r *rand.Rand) float64 { return 1e6 + r.Float64() },
	"equal":      func(*rand.Rand) float64 { return 7 },
	"lattice":    func(r *rand.Rand) float64 { return math.Copysign(float64(r.IntN(5)), r.NormFloat64()) },
	"mostly one": func(r *rand.Rand) float64 { return float64(r.IntN(500) / 499) },
	"powers":     func(r *rand.Rand) float64 { return math.Ldexp(r.Float64()-0.5, r.IntN(270)-145) },
	"outliers":   func(r *rand.Rand) float64 { return r.Float64() + 1e30*float64(r.IntN(50)/49) },
	"endless":    func(r *rand.Rand) float64 { return r.Float64() / float64(r.IntN(3)) },
}

func draw[T query.Float, V query.Vec[T]](n int, spread func(*rand.Rand) float64) []broadside.Item[T, V] {
	r := rand.New(rand.NewPCG(uint64(n), 5))
	items := make([]broadside.Item[T, V], n)
	for i := range items {
		b := &items[i].Box
		for k := range len(b.Min) {
			b.Max[k] = T(spread(r))
			b.Min[k] = b.Max[k]
			if !query.Finite(b.Max[k]) {
				b.Min[k] = -b.Max[k]
			}
		}
	}
	return items
}

// extent returns the least and the greatest centre of some items on an axis.
func extent[T query.Float, V query.Vec[T]](items []broadside.Item[T, V], order []uint32, axis int) (lo, hi T) {
	lo, hi = query.Inf[T](), -query.Inf[T]()
	for _, i := range order {
		var center V
		Center(&center, &items[i].Box)
		lo, hi = min(lo, center[axis]), max(hi, center[axis])
	}
	return lo, hi
}

// requireCuts checks the cuts of one cell, and returns those that follow.
func requireCuts[T query.Float, V query.Vec[T]](t *testing.T, items []broadside.Item[T, V], p Plan[T], chunk int) []Cut[T] {
	if len(p.Order) <= chunk {
		return p.Cuts
	}
	cut := p.Cuts[0]
	require.Zero(t, cut.First%chunk)
	_, before := extent(items, p.Order[:cut.First], cut.Axis)
	after, _ := extent(items, p.Order[cut.First:], cut.Axis)
	require.LessOrEqual(t, before, cut.At)
	require.Equal(t, after, cut.At)
	rest := requireCuts(t, items, Plan[T]{p.Order[:cut.First], p.Cuts[1:]}, chunk)
	return requireCuts(t, items, Plan[T]{p.Order[cut.First:], rest}, chunk)
}

func plansHold[T query.Float, V query.Vec[T]](t *testing.T, _ *kit.Gen[T, V]) {
	const chunk = 5 * 64
	var s Sorter[T, V]
	for name, spread := range spreads {
		for _, n := range []int{9, 23, 41, 63, 100, chunk + 1, 2500, 2*grain + 3} {
			items := draw[T, V](n, spread)
			var want Plan[T]
			kit.OnBackends(t, func(kernels.Backend) {
				s.own.sifted = 0
				p := s.Order(items, nil, chunk, 1)
				if want.Order == nil {
					want = Plan[T]{slices.Clone(p.Order), slices.Clone(p.Cuts)}
				}
				require.True(t, slices.Equal(want.Order, p.Order) && slices.Equal(want.Cuts, p.Cuts), "%s: back ends differ at %d", name, n)
				if n > 1000 { // enough to even out the luck of sampling
					require.Less(t, s.own.sifted, 6*n*bits.Len(uint(n)), name)
				}
			})
			requirePermutation(t, want.Order)
			require.Empty(t, requireCuts(t, items, want, chunk), name)
			p := s.Order(items, nil, chunk, 2)
			require.True(t, slices.Equal(want.Order, p.Order) && slices.Equal(want.Cuts, p.Cuts), "%s: workers changed the plan", name)
		}
	}
}

func TestCutsAreTruePlanesOnEveryBackend(t *testing.T) {
	kit.Spaces(t, plansHold, plansHold, plansHold, plansHold)
}

// leafSides returns the sum of the sides of the leaves that hold only items before some position.
func leafSides(items []broadside.Item2[float64], before int) (sum float64) {
	order := new(Sorter[float64, [2]float64]).Order(items, nil, 0, 1).Order
	for leaf := range slices.Chunk(order, lanes) {
		for axis := 0; axis < 2 && int(slices.Max(leaf)) < before; axis++ {
			lo, hi := extent(items, leaf, axis)
			sum += hi - lo
		}
	}
	return sum
}

// Codes that span a whole cell cannot tell apart the points of a cluster in it.
func TestOutliersLeaveSmallCellsTight(t *testing.T) {
	items := draw[float64, [2]float64](64, spreads["even"])
	alone := leafSides(items[:56], 56)
	for i := 56; i < len(items); i++ {
		items[i].Box = broadside.Box2[float64]{Min: [2]float64{1e30, 0}, Max: [2]float64{1e30, 0}}
	}
	require.Less(t, leafSides(items, 56), 1.25*alone)
}

func TestTiesAreBrokenOnASecondAxis(t *testing.T) {
	// The first cut falls in the middle one of three upright lines.
	items := draw[float64, [2]float64](3*128, spreads["even"])
	for i := range items {
		items[i].Box.Min[0] = float64(i % 3 * 10)
		items[i].Box.Max[0] = items[i].Box.Min[0]
	}
	order := new(Sorter[float64, [2]float64]).Order(items, nil, 0, 1).Order
	elsewhere := func(i uint32) bool { return i%3 != 1 }
	first, second := slices.DeleteFunc(order[:192], elsewhere), slices.DeleteFunc(order[192:], elsewhere)
	require.Len(t, first, 64)
	_, before := extent(items, first, 1)
	after, _ := extent(items, second, 1)
	require.Less(t, before, after)
}

func TestOnlyPicksAreOrdered(t *testing.T) {
	items := draw[float32, [3]float32](3000, spreads["endless"])
	var s Sorter[float32, [3]float32]
	for _, n := range []int{0, 5, 30, 1000} {
		picks := make([]uint32, n)
		for i := range picks {
			picks[i] = uint32(3*i + 1)
		}
		require.True(t, slices.Equal(picks, slices.Sorted(slices.Values(s.Order(items, picks, 0, 1).Order))))
		kit.NoAllocs(t, "Order", func() { s.Order(items, picks, 512, 1) })
	}
}
