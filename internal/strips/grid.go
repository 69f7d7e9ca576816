package strips

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// The grid steers only the time and the order of the pairs. So that the order is the same on every CPU,
// a product that feeds a sum is converted first, which forbids a fused multiply-add.

// axis is one axis of a grid. What lies outside of its extent goes in the first or last level.
type axis struct {
	start, extent float64
	side          float64 // of a typical box
	levels        int     // cells along a strip, or strips across
}

// fitGrid sets the grid of s to suit the boxes, and returns the number of its cells.
func fitGrid[T broadside.Float, V broadside.Vec[T]](s *abi.Chop[T, V], boxes []broadside.Box[T, V]) (cells int) {
	if len(boxes) <= fewBoxes {
		return 1
	}
	var all [3]axis
	axes := all[:len(s.Origin)]
	var corners, sides [mostSamples]float64
	samples := min(int(math.Sqrt(float64(len(boxes)))), mostSamples)
	for k := range axes {
		for i := range samples {
			// Steps by the golden ratio keep time with no lattice.
			box := &boxes[uint64(uint32(i+1)*0x9e3779b9)*uint64(len(boxes))>>32]
			corners[i], sides[i] = float64(box.Min[k]), float64(box.Max[k]-box.Min[k])
		}
		axes[k].measure(corners[:samples], sides[:samples])
	}

	along := divide(axes, len(boxes))
	s.Along[along] = 1
	cells = 1
	for turn := range axes {
		k := (along + turn) % len(axes)
		a := &axes[k]
		if turn > 0 {
			s.Across[k] = T(int(1) << ((turn - 1) * abi.StripBits))
			s.StripSteps[turn-1] = uint32(cells)
		}
		s.Step[k], s.Top[k] = T(cells), T(a.levels-1)
		if a.levels > 1 {
			width, largest := a.extent/float64(a.levels), float64(query.Largest[T]())
			s.Origin[k] = T(min(max(a.start+float64(width/2), -largest), largest)) // a level is rounded to the nearest
			s.Scale[k] = T(min(1/width, largest))
		}
		cells *= a.levels
	}
	return cells
}

// measure sets the extent and the typical side from a sample.
func (a *axis) measure(corners, sides []float64) {
	_, _, a.side = withoutOutliers(sides)
	low, high, _ := withoutOutliers(corners)
	margin := (high - low) / float64(len(corners)) // what a sample tends to miss at each end
	a.start, a.extent = low-margin, high-low+margin+margin
}

// withoutOutliers returns the least, the greatest and the mean of the values that are no outliers. It overwrites values.
func withoutOutliers(values []float64) (low, high, mean float64) {
	const huge = math.MaxFloat64 / (4 * outlying * mostSamples) // keeps every sum finite
	reach := huge
	for range 1 + trims {
		var sum float64
		kept := values[:0]
		for _, x := range values {
			if math.Abs(x-mean) <= reach {
				kept = append(kept, x)
				sum += x
			}
		}
		if len(kept) == 0 {
			return 0, 0, 0
		}
		values, mean = kept, sum/float64(len(kept))
		low, high = mean, mean
		var deviations float64
		for _, x := range values {
			low, high = min(low, x), max(high, x)
			deviations += math.Abs(x - mean)
		}
		reach = outlying * deviations / float64(len(values))
		if mean-low <= reach && high-mean <= reach {
			break
		}
	}
	return low, high, mean
}

// divide sets the levels of a grid for n boxes. It returns the axis along the strips: the one that is the most boxes long.
func divide(axes []axis, n int) (along int) {
	least := math.SmallestNonzeroFloat64 // points, too, get a side
	for _, a := range axes {
		least = max(least, a.extent/float64(n))
	}
	var all [3]float64
	wanted := all[:len(axes)]
	for k, a := range axes {
		wanted[k] = a.extent / max(a.side, least)
		if wanted[k] > wanted[along] {
			along = k
		}
	}
	for k := range wanted {
		if k == along {
			wanted[k] /= cellLength
		} else {
			wanted[k] /= stripWidth[len(axes)]
		}
	}
	// Where boxes lie far apart, cells grow until there are few enough.
	for {
		cells := 1.0
		for k := range axes {
			axes[k].levels = int(wanted[k]) + 1
			if k != along {
				axes[k].levels = min(axes[k].levels, 1<<abi.StripBits)
			}
			cells *= float64(axes[k].levels)
			wanted[k] *= 0.8
		}
		if cells <= float64(min(cellsEach*n, abi.MaxCells)) {
			return along
		}
	}
}
