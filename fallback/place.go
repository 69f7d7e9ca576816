package fallback

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// Place descends to the leaf where a box costs least.
func Place[T broadside.Float, V broadside.Vec[T]](s *abi.Place, blocks []block.Block[T, V], box *broadside.Box[T, V]) {
	for {
		b := &blocks[s.Addr.Index()]
		lane := s.Addr.Lane()
		child := b.Child(lane)
		if s.Sizes != nil {
			for k := range len(box.Min) {
				lo, hi := &b.Row(k)[lane], &b.Row(len(box.Min) + k)[lane]
				*lo, *hi = query.Min(*lo, box.Min[k]), query.Max(*hi, box.Max[k])
			}
			b.Cats[lane] |= s.Category
			s.Sizes[child.Index()]++
		}
		if child.IsLeaf() {
			s.Leaf = child
			return
		}
		s.Addr = child.Addr(cheapest(&blocks[child.Index()], box))
	}
}

// cheapest returns the lane where a box costs least, by [abi.Place]'s
//
//	cost = (growth + size*SizeWeight) * (size + growth)
func cheapest[T broadside.Float, V broadside.Vec[T]](b *block.Block[T, V], box *broadside.Box[T, V]) int {
	least := uint32(math.MaxUint32)
	for lane, category := range &b.Cats {
		if category == 0 {
			continue
		}
		var growth, size T
		for k := range len(box.Min) {
			lo, hi := b.Row(k)[lane], b.Row(len(box.Min) + k)[lane]
			growth += query.Max(lo-box.Min[k], 0) + query.Max(box.Max[k]-hi, 0)
			if box.Max[k]-box.Min[k] < query.Inf[T]() { // an endless axis would hide the others
				size += query.Min(hi-lo, abi.EndlessSide)
			}
		}
		cost := top(growth+T(size*abi.SizeWeight)) + top(size+growth) // adding bits stands in for multiplying
		least = min(least, sortKey(cost, lane))
	}
	return int(least % lanes)
}
