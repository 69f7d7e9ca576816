package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// CastBatch lists the items on the rays and sweeps of qs that are in the queue.
func CastBatch[T broadside.Float, V broadside.Vec[T]](s *abi.Cast, blocks []block.Block[T, V], qs []query.Params[T, V]) {
	members := s.Entries[2*abi.CastBatchStride:]
	for canCast(s) {
		member := members[s.Head]
		from, to := castInto(s, abi.CastBatchStride, blocks, &qs[member])
		for i := from; i < to; i++ {
			members[i] = member
		}
	}
}
