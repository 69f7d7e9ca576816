package forest

import (
	"math/bits"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
)

// split shares the lanes of a full block, and one more, with a new sibling. The lanes above and the
// size of r already allow for the extra one. As in a B-tree, a bucket grows only at its root, so it
// stays balanced whatever the order of inserts.
func (f *Forest[T, V]) split(r block.Ref, extra Entry[T, V]) {
	if above := f.Parent(r); f.Kind(above.Inner()) >= Frame {
		root := &f.meta[f.Wrap(above, inner, 0).Index()]
		old := &f.meta[r.Index()]
		root.fresh, root.wear, old.wear = old.fresh, old.wear, 0
	}
	var s abi.Split[T, V]
	s.From, s.To = r, f.alloc(f.Kind(r), f.meta[r.Index()].zone)
	kept, moved := &f.meta[r.Index()], &f.meta[s.To.Index()]
	sibling := &f.Blocks[s.To.Index()]
	if f.fat != nil && r.IsLeaf() {
		dispatch.Split(&s, f.fat, extra.Fat)
		f.fat[s.To.Index()].SetBox(bits.TrailingZeros8(^s.Lanes), extra.Fat)
		sibling.Take(f.Block(r), s.Lanes)
	} else {
		dispatch.Split(&s, f.Blocks, extra.Box)
	}
	lane := bits.TrailingZeros8(^s.Lanes)
	sibling.Refs[lane], sibling.Cats[lane] = uint32(extra.ID), extra.Category
	sibling.SetBox(lane, extra.Box)
	kept.live, moved.live = ^s.Lanes, s.Lanes|1<<lane

	above, swollen, size := kept.parent, T(1), bits.OnesCount8(moved.live)
	if r.IsLeaf() {
		f.adoptItems(s.To)
	} else {
		size = f.adoptChildren(s.To)
		swollen = max(f.swellingOf(abi.Link{Child: r, Slot: above}), 1) // splitting mends no overlap below
	}
	f.Sizes[r.Index()] -= int32(size)
	f.Sizes[s.To.Index()] = int32(size)
	kept.fresh, moved.fresh = span(&s.Kept)/swollen, span(&s.Moved)/swollen

	parent, lane := &f.Blocks[above.Index()], above.Lane()
	parent.Cats[lane] = f.Blocks[r.Index()].Categories()
	parent.SetBox(lane, &s.Kept)
	category, m := sibling.Categories(), &f.meta[above.Index()]
	if m.live == allLanes {
		f.split(above.Inner(), Entry[T, V]{int32(s.To), category, &s.Moved, &s.Moved})
		return
	}
	lane = bits.TrailingZeros8(^m.live)
	m.live, moved.parent = m.live|1<<lane, above.Inner().Slot(lane)
	parent.Refs[lane], parent.Cats[lane] = uint32(s.To), category
	parent.SetBox(lane, &s.Moved)
}

// adoptItems makes the ids in a leaf lead there.
func (f *Forest[T, V]) adoptItems(r block.Ref) {
	ids, dense := &f.Blocks[r.Index()].Refs, f.slots.Dense()
	for live := f.meta[r.Index()].live; live != 0; live &= live - 1 {
		if lane := bits.TrailingZeros8(live); uint(ids[lane]) < uint(len(dense)) {
			dense[ids[lane]] = r.Slot(lane)
		} else {
			f.slots.Replace(int32(ids[lane]), r.Slot(lane))
		}
	}
}

// adoptChildren makes an inner block the parent of its children, and returns their total size.
func (f *Forest[T, V]) adoptChildren(r block.Ref) (size int) {
	for live := f.meta[r.Index()].live; live != 0; live &= live - 1 {
		s := r.Slot(bits.TrailingZeros8(live))
		child := f.At(s).Index()
		f.touch(child)
		f.meta[child].parent = s
		size += int(f.Sizes[child])
	}
	return size
}
