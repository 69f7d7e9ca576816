package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// Rank finds the value at a position in sorted order, by quickselect.
func Rank[T broadside.Float, V broadside.Vec[T]](s *abi.Rank[T, V], values []T, found *T) {
	var lesser, greater [abi.MaxRanked]T
	left := values[:s.Count]
	passed := 0 // values that are less than all that are left
	for {
		pivot := left[0]
		if !query.Finite(pivot) {
			left = left[1:]
			continue
		}
		var under, over, upTo uint
		for _, x := range left {
			lesser[under%abi.MaxRanked] = x
			greater[over%abi.MaxRanked] = x
			under += uint(query.Bit(x < pivot))
			over += uint(query.Bit(x > pivot))
			upTo += uint(query.Bit(x <= pivot))
		}
		switch position := uint(s.Position - passed); {
		case position < under:
			left = lesser[:under]
		case position >= upTo:
			left = greater[:over]
			passed += int(upTo)
		default:
			*found = pivot + 0
			s.Below = passed + int(under)
			return
		}
	}
}
