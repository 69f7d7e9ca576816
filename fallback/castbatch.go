package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// CastBatch finds the next item on each of some rays and sweeps.
func CastBatch[T broadside.Float, V broadside.Vec[T]](s *abi.CastBatch, blocks []block.Block[T, V], qs []query.Params[T, V]) {
	for s.Head != s.Tail {
		member := s.AtBlock[s.Head%abi.CastWindow]
		c := &s.Casts[member]
		if c.Full() {
			break
		}
		s.Head++
		openNext(c, blocks, &qs[member])
		s.Enlist(member)
	}
	for _, member := range s.AtItem[:s.N] {
		takeNext(&s.Casts[member], blocks, &qs[member])
	}
}
