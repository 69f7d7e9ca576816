package dispatch_test

import (
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// cast runs Cast or CastBatch until it stops, and then on with ever more room.
func (r *rig[T, V]) cast(batch bool) {
	if r.qs[0].Kind != query.Slab {
		return
	}
	width, limit, stride, columns, members := abi.CastWidth, abi.CastLimit, abi.CastStride, 2, 1
	if batch {
		width, limit, stride, columns, members = abi.CastBatchWidth, abi.CastBatchLimit, abi.CastBatchStride, 3, len(r.qs)
	}
	start := limit - 30*members // so that the queue can reach the end of its column
	s := abi.Cast{Entries: guarded[uint32](r.t, r.front, columns*stride), Head: start, Tail: start + members}
	for member := 1; member < members; member++ {
		s.Entries[2*stride+start+member] = uint32(member)
	}
	for _, room := range [][2]int{{1 + r.want, limit}, {width, start + r.limit/2}, {width, limit}} {
		s.Width, s.Limit = room[0], room[1]
		if batch {
			dispatch.CastBatch(&s, r.blocks, r.qs)
		} else {
			dispatch.Cast(&s, r.blocks, &r.qs[0])
		}
		r.note(uint64(s.N), uint64(s.Head), uint64(s.Tail))
	}
	for column := range columns {
		for at, word := range s.Entries[column*stride:][:s.Tail] {
			if at < s.N || at >= start {
				r.note(uint64(word))
			}
		}
	}
}

// pool runs Nearest with a Pool, which it empties at each stop.
func (r *rig[T, V]) pool() {
	s := abi.Nearest{Pool: r.want, K: r.want + block.Lanes, Next: r.root, Stack: guarded[abi.StackEntry](r.t, r.front, len(r.blocks))}
	s.Best = guarded[abi.Candidate](r.t, r.front, s.K+1)
	s.Best[s.K].Dist = query.Bits(T(r.limit * r.want))
	for !s.Done {
		s.Found = 0
		s.Steps = 1 + r.limit
		dispatch.Nearest(&s, r.blocks, &r.qs[0])
		for _, c := range s.Best[1 : s.Found+1] {
			r.note(c.Dist, c.Tag)
		}
	}
}
