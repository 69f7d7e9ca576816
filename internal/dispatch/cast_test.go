package dispatch_test

import (
	"math"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// beginCast readies a zero Cast, with some of its room used up so that it can run out.
func (r *rig[T, V]) beginCast(c *abi.Cast) {
	c.Next = uint32(r.root)
	c.Cut = math.MaxUint32
	c.N = r.limit
	c.Last = r.want
}

// noteCast leaves out what has no meaning once no key is left.
func (r *rig[T, V]) noteCast(c *abi.Cast) {
	r.note(uint64(c.N), uint64(c.Last), uint64(c.Found), c.Dist)
	for _, key := range c.Keys[r.limit:c.N] {
		r.note(uint64(key))
	}
	if c.Key <= math.MaxUint32 {
		r.note(c.Key, uint64(c.Next))
	}
}

// cast runs Cast until it has no key or no room left.
func (r *rig[T, V]) cast() {
	if r.qs[0].Shape != query.Slab {
		return
	}
	c := &guarded[abi.Cast](r.t, r.front, 1)[0]
	r.beginCast(c)
	for more := true; more; more = c.Found != 0 && c.Key <= c.Cut {
		dispatch.Cast(c, r.blocks, &r.qs[0])
		r.noteCast(c)
	}
}

// castBatch runs CastBatch until no member has a key and room left.
func (r *rig[T, V]) castBatch() {
	if r.qs[0].Shape != query.Slab {
		return
	}
	s := &guarded[abi.CastBatch](r.t, r.front, 1)[0]
	s.Head = abi.CastWindow - r.want // so that the ring wraps
	s.Tail = s.Head
	for member := range r.qs {
		r.beginCast(&s.Casts[member])
		s.Enlist(uint8(member))
	}
	for s.Head != s.Tail || s.N > 0 {
		dispatch.CastBatch(s, r.blocks, r.qs)
		r.note(uint64(s.Head), uint64(s.Tail), uint64(s.N))
		for member := range r.qs {
			r.noteCast(&s.Casts[member])
		}
		s.Head = min(s.Head+1, s.Tail) // drops a member that has no room
		members := s.AtItem[:s.N]
		s.N = 0
		for _, member := range members {
			s.Enlist(member)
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
