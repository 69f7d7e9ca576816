package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// Batch walks a tree for the members of qs in the queue. Only the assembly needs to be told their shape.
func Batch[T broadside.Float, V broadside.Vec[T]](s *abi.Batch, blocks []block.Block[T, V], _ query.Shape, qs []query.Params[T, V]) {
	for more(&s.Queue) {
		member := s.Entries[abi.Partner+s.Head]
		if !step(walker{s, true, member}, blocks, &qs[member]) {
			return
		}
		s.Head++
	}
}
