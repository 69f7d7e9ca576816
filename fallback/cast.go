package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// Cast finds the next item on a ray or sweep.
func Cast[T broadside.Float, V broadside.Vec[T]](s *abi.Cast, blocks []block.Block[T, V], q *query.Params[T, V]) {
	for s.Key&abi.CastItemBit == 0 {
		if s.Full() {
			s.Found = 0
			return
		}
		openNext(s, blocks, q)
		if s.Key > s.Cut {
			s.Found = 0
			return
		}
	}
	takeNext(s, blocks, q)
}

// openNext adds the keys of the next block's lanes, and moves on.
func openNext[T broadside.Float, V broadside.Vec[T]](s *abi.Cast, blocks []block.Block[T, V], q *query.Params[T, V]) {
	ref := block.Ref(s.Next)
	b := &blocks[ref.Index()]
	s.Last++
	s.Opened[s.Last] = ref.Addr(0)
	label := uint32(ref&block.Leaf)*abi.CastItemBit | uint32(s.Last*lanes)
	var dist [lanes]T
	for pass := passing(q, b, &dist) & sharing(&b.Cats, q.Mask); pass != 0; pass &= pass - 1 {
		lane := bits.TrailingZeros(pass) % lanes
		s.Keys[s.N] = top(dist[lane])<<1&^abi.CastTieBreak | label | uint32(lane)
		s.N++
	}
	moveOn(s, blocks)
}

// takeNext reports the next item, and moves on.
func takeNext[T broadside.Float, V broadside.Vec[T]](s *abi.Cast, blocks []block.Block[T, V], q *query.Params[T, V]) {
	s.Found = block.Addr(s.Next)
	var box broadside.Box[T, V]
	blocks[s.Found.Index()].Box(s.Found.Lane(), &box)
	s.Dist = query.Bits(q.Distance(&box.Min, &box.Max))
	moveOn(s, blocks)
}

// moveOn goes to the least key that is not spent. Spent keys wrap around, and so lie farthest ahead.
func moveOn[T broadside.Float, V broadside.Vec[T]](s *abi.Cast, blocks []block.Block[T, V]) {
	floor := uint32(s.Key + 1)
	ahead := -floor
	for _, key := range s.Keys[:s.N] {
		ahead = min(ahead, key-floor)
	}
	s.Key += 1 + uint64(ahead)
	addr := s.Opened[s.Key/lanes%abi.CastBlocks] + block.Addr(s.Key%lanes)
	s.Next = uint32(addr)
	if s.Key&abi.CastItemBit == 0 {
		s.Next = blocks[addr.Index()].Refs[addr.Lane()]
	}
}
