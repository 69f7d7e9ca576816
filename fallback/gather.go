package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// Gather writes new boxes to leaves.
func Gather[T broadside.Float, V broadside.Vec[T]](s *abi.Gather, boxes []broadside.Box[T, V], blocks []block.Block[T, V]) {
	for _, link := range s.Leaves {
		blocks[link.Child.Index()].Gather(boxes, &s.Sources[link.Child.Index()])
	}
}
