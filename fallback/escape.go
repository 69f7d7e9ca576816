package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// Escape lists the boxes that their stored ones do not serve.
func Escape[T broadside.Float, V broadside.Vec[T]](s *abi.Escape[T, V], boxes, stored []broadside.Box[T, V]) {
	var still V
	for s.N = 0; s.At < s.End && s.N < abi.MaxEscapes; s.At++ {
		if number := s.Numbers[s.At]; uint(number) < uint(s.Stored) {
			delta := &still
			if len(s.Deltas) > 0 {
				delta = &s.Deltas[s.At]
			}
			if Serves(&stored[number], &boxes[s.At], delta, s.Padding, s.Stretch) {
				continue
			}
			stored[number].Min[0] = query.Inf[T]()
		}
		s.Out[s.N] = s.At
		s.N++
	}
}

// Serves is the rule of abi.Escape for one box.
func Serves[T broadside.Float, V broadside.Vec[T]](stored, box *broadside.Box[T, V], delta *V, padding, stretch T) bool {
	for k := range len(box.Min) {
		side := box.Max[k] - box.Min[k]
		speed := max((*delta)[k], -(*delta)[k])
		fresh := side + padding + T(stretch*speed)
		valid := side >= 0 && speed < query.Inf[T]()
		holds := stored.Min[k] <= box.Min[k] && box.Max[k] <= stored.Max[k]
		snug := stored.Max[k]-stored.Min[k] <= fresh+fresh
		if !valid || !holds || !snug {
			return false
		}
	}
	return true
}
