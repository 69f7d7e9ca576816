package fallback

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// Refit writes the bounds of blocks of from into lanes of to.
func Refit[T broadside.Float, V broadside.Vec[T]](s *abi.Refit, from, to []block.Block[T, V]) {
	var box broadside.Box[T, V]
	for _, link := range s.Links {
		enclose(&box, &from[link.Child.Index()])
		to[link.Slot.Index()].SetBox(link.Slot.Lane(), &box)
	}
}

// enclose sets box to the bounds of a block.
func enclose[T broadside.Float, V broadside.Vec[T]](box *broadside.Box[T, V], b *block.Block[T, V]) {
	for k := range len(box.Min) {
		lo, hi := query.Inf[T](), -query.Inf[T]()
		for lane, x := range b.Row(k) {
			lo, hi = query.Min(x, lo), query.Max(b.Row(len(box.Min) + k)[lane], hi)
		}
		box.Min[k], box.Max[k] = lo+0, hi+0 // gives a zero one sign, whatever order a CPU folds in
	}
}

// Place makes way for a box down to a leaf.
func Place[T broadside.Float, V broadside.Vec[T]](s *abi.Place, blocks []block.Block[T, V], box *broadside.Box[T, V]) {
	for {
		b, lane := &blocks[s.Slot.Index()], s.Slot.Lane()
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
		s.Slot = child.Slot(cheapest(&blocks[child.Index()], box))
	}
}

// cheapest returns the lane that a box costs least.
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
			if side := hi - lo; side < query.Inf[T]() {
				size += side // an endless axis would hide the others
			}
		}
		least = min(least, key(top(growth+T(size*abi.SizeWeight))+top(size+growth), lane))
	}
	return int(least % lanes)
}
