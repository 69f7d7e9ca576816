package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
)

// Collect copies the boxes of pieces to columns.
func Collect[T broadside.Float, V broadside.Vec[T]](s *abi.Collect, boxes []broadside.Box[T, V], faces []T) {
	names := s.Names[s.From:s.To]
	dims := len(boxes[0].Min)
	for k := range dims {
		minima := faces[k*s.Stride+s.From:][:len(names)]
		maxima := faces[(dims+k)*s.Stride+s.From:][:len(names)]
		for i, name := range names {
			box := &boxes[name&abi.PositionMask]
			minima[i], maxima[i] = box.Min[k], box.Max[k]
		}
	}
}
