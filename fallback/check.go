package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// Check finds whether boxes can be stored.
func Check[T broadside.Float, V broadside.Vec[T]](s *abi.Check, boxes []broadside.Box[T, V], faulty *bool) {
	for boxes = boxes[:s.Count]; len(boxes) > 0; boxes = boxes[1:] {
		if !block.Storable(&boxes[0]) {
			*faulty = true
		}
	}
}
