package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
)

// Gauge checks the boxes of items, and finds their longest side.
func Gauge[T broadside.Float, V broadside.Vec[T]](s *abi.Gauge, items []broadside.Item[T, V], longest *T) {
	limit := *longest
	for items = items[:s.Count]; len(items) > 0; items = items[1:] {
		if b := &items[0].Box; !sidesWithin(b, limit) {
			limit = gauge(s, b, limit)
		}
	}
	*longest = limit
}

// sidesWithin reports whether a box has nothing new to tell. It is short enough to inline.
func sidesWithin[T broadside.Float, V broadside.Vec[T]](b *broadside.Box[T, V], limit T) bool {
	last := len(b.Min) - 1
	x, y, z := b.Max[0]-b.Min[0], b.Max[1]-b.Min[1], b.Max[last]-b.Min[last]
	return x >= 0 && x <= limit && y >= 0 && y <= limit && z >= 0 && z <= limit
}

func gauge[T broadside.Float, V broadside.Vec[T]](s *abi.Gauge, b *broadside.Box[T, V], longest T) T {
	for k := range len(b.Min) {
		side := b.Max[k] - b.Min[k]
		if side > longest {
			longest = side
		}
		if storable := side >= 0; !storable {
			s.Faulty = true
		}
	}
	return longest
}
