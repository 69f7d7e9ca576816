package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// Fill writes items to leaves.
func Fill[T broadside.Float, V broadside.Vec[T]](s *abi.Fill, items []broadside.Item[T, V], blocks []block.Block[T, V]) {
	if len(s.Ahead) > 0 {
		s.Prefetched = touch(items, s.Order)
	}
	addrs := s.Addrs
	for i, link := range s.Leaves {
		leaf := &blocks[link.Child.Index()]
		leaf.GatherItems(items, (*[lanes]uint32)(s.Order[i*lanes:]))
		blocks[link.Addr.Index()].Cats[link.Addr.Lane()] = leaf.Categories()
		ids := &leaf.Refs
		s.LeastIDs[link.Child.Index()] = min(ids[0], ids[1], ids[2], ids[3], ids[4], ids[5], ids[6], ids[7])
		first := link.Child.Addr(0)
		for lane, id := range ids {
			if uint(id) < uint(len(addrs)) {
				addrs[id] = first + block.Addr(lane)
			}
		}
	}
}

// touch stands in for a prefetch, which Go lacks. A loop this short has many loads in flight.
func touch[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V], order []uint32) (sum uint32) {
	for _, at := range order {
		sum += uint32(items[at].ID) + items[at].Category
	}
	return sum
}
