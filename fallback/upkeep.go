package fallback

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/kernel"
	"github.com/broadside/broadside/internal/query"
)

// Refit writes the bounds of blocks of from into lanes of to.
func Refit[T broadside.Float, V broadside.Vec[T]](s *kernel.Refit, from, to []block.Block[T, V]) {
	var v V
	for _, link := range s.Links {
		child, parent := &from[link.Child.Index()], &to[link.Slot.Index()]
		for k := range len(v) {
			lo, hi := query.Inf[T](), -query.Inf[T]()
			for lane, x := range child.Row(k) {
				lo, hi = query.Min(x, lo), query.Max(child.Row(len(v) + k)[lane], hi)
			}
			// Adding zero gives a zero one sign, whatever order a CPU folds in.
			parent.Row(k)[link.Slot.Lane()], parent.Row(len(v) + k)[link.Slot.Lane()] = lo+0, hi+0
		}
	}
}

// Place chooses a leaf for a box.
func Place[T broadside.Float, V broadside.Vec[T]](s *kernel.Place, blocks []block.Block[T, V], box *broadside.Box[T, V]) {
	for !s.Ref.IsLeaf() {
		b := &blocks[s.Ref.Index()]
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
			least = min(least, key(top(growth+T(size*kernel.SizeWeight))+top(size+growth), lane))
		}
		s.Ref = b.Child(int(least % lanes))
	}
}
