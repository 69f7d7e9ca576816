package dispatch_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/kernels"
)

// The coordinates are eighths, so the plain arithmetic here is exact.
func binShapes[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	shapes := guarded[abi.Shape[T]](t, g.OneIn(2), 1+g.Intn(60))
	var measures [2][3][]T
	for i := range shapes {
		for k := range g.Dim() {
			low, side := T(g.Intn(64)-32)/8, T(g.Intn(32))/8
			shapes[i].Low[k], shapes[i].NegatedHigh[k] = low, -low-side
			measures[0][k], measures[1][k] = append(measures[0][k], 2*low+side), append(measures[1][k], side)
		}
	}
	ranges := &guarded[abi.Ranges[T]](t, g.OneIn(2), 1)[0]
	for k := range g.Dim() {
		ranges[0].Least[k], ranges[0].Most[k], ranges[1].Least[k], ranges[1].Most[k] = 99, -99, 99, -99
	}
	dispatch.Extent(&abi.Extent[T, V]{Count: len(shapes)}, shapes, ranges)

	for measure, byAxis := range measures {
		s := abi.Bin[T, V]{Count: len(shapes), Sign: T(1 - 2*measure), Least: ranges[measure].Least}
		for k := range g.Dim() {
			require.Equal(t, [2]T{slices.Min(byAxis[k]), slices.Max(byAxis[k])}, [2]T{ranges[measure].Least[k], ranges[measure].Most[k]})
			s.Scale[k] = T(g.Intn(4)) / 2
		}
		got := &guarded[abi.Bins[T]](t, g.OneIn(2), 1)[0]
		for i := range 3 * abi.MaxBins {
			got.Hulls[i%3][i/3] = abi.Shape[T]{Low: [4]T{99, 99, 99}, NegatedHigh: [4]T{99, 99, 99}}
		}
		want := *got
		dispatch.Bin(&s, shapes, got)
		for axis := range g.Dim() {
			for i, x := range byAxis[axis] {
				bin := int((x - s.Least[axis]) * s.Scale[axis])
				want.Counts[axis][bin]++
				for h, k := &want.Hulls[axis][bin], 0; k < g.Dim(); k++ {
					h.Low[k], h.NegatedHigh[k] = min(h.Low[k], shapes[i].Low[k]), min(h.NegatedHigh[k], shapes[i].NegatedHigh[k])
				}
			}
			for bin, h := range want.Hulls[axis] {
				other := &got.Hulls[axis][bin]
				require.True(t, slices.Equal(h.Low[:g.Dim()], other.Low[:g.Dim()]) && slices.Equal(h.NegatedHigh[:g.Dim()], other.NegatedHigh[:g.Dim()]))
			}
		}
		require.Equal(t, want.Counts, got.Counts)
	}
}

func TestExtentAndBinSeeEveryShape(t *testing.T) {
	kit.OnBackends(t, func(kernels.Backend) {
		for seed := range uint64(20) {
			binShapes(t, kit.NewGen[float32, [2]float32](seed))
			binShapes(t, kit.NewGen[float32, [3]float32](seed))
			binShapes(t, kit.NewGen[float64, [2]float64](seed))
			binShapes(t, kit.NewGen[float64, [3]float64](seed))
		}
	})
}
