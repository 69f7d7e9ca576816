package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
)

// Extent makes some ranges take in the centres and the sides of some shapes.
func Extent[T broadside.Float, V broadside.Vec[T]](s *abi.Extent[T, V], shapes []abi.Shape[T], r *abi.Ranges[T]) {
	var v V
	centers, sides := &r[0], &r[1]
	for k := range len(v) {
		// Go's min is quicker than its max.
		leastCenter, negatedCenter, leastSide, negatedSide := centers.Least[k], -centers.Most[k], sides.Least[k], -sides.Most[k]
		for i := range shapes[:s.Count] {
			low, negatedHigh := shapes[i].Low[k], shapes[i].NegatedHigh[k]
			leastCenter, negatedCenter = min(leastCenter, low-negatedHigh), min(negatedCenter, negatedHigh-low)
			leastSide, negatedSide = min(leastSide, -low-negatedHigh), min(negatedSide, low+negatedHigh)
		}
		centers.Least[k], centers.Most[k], sides.Least[k], sides.Most[k] = leastCenter, -negatedCenter, leastSide, -negatedSide
	}
}
