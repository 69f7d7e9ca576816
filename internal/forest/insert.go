package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/kernel"
)

// Insert adds an item, whose id is new, to the bucket at an anchor, and reports whether that is now Worn.
func (f *Forest[T, V]) Insert(anchor block.Slot, item *broadside.Item[T, V], fat *broadside.Box[T, V]) (worn bool) {
	root := f.Blocks[anchor.Index()].Refs[anchor.Lane()]
	if root == 0 {
		f.link(anchor, f.allocEmpty(leaf, uint8(f.Zone(anchor))))
		f.settle()
		return f.Insert(anchor, item, fat)
	}
	if f.journal != nil {
		f.touchPath(anchor, fat)
	}
	var place kernel.Place
	place.Sizes, place.Slot, place.Category = f.Sizes, anchor, item.Category
	dispatch.Place(&place, f.Blocks, fat)
	if anchor.Inner() == Top {
		f.Sizes[0]++
	} else {
		f.grow(anchor.Inner(), fat, item.Category)
	}
	f.Len++
	f.meta[block.Ref(root).Index()].wear += insertWear
	worn = f.worn(block.Ref(root).Index())

	r := place.Leaf
	m := &f.meta[r.Index()]
	if m.live == allLanes {
		f.Expect(item.ID)
		f.split(r, item, fat)
		return worn
	}
	lane := bits.TrailingZeros8(^m.live)
	m.live |= 1 << lane
	// A leaf may grow with its items. Higher up, growth is overlap that a survey should see.
	m.fresh = f.spanAt(place.Slot)
	b := &f.Blocks[r.Index()]
	b.Refs[lane], b.Cats[lane] = uint32(item.ID), item.Category
	b.SetBox(lane, &item.Box)
	if f.fat != nil {
		f.fat[r.Index()].SetBox(lane, fat)
	}
	if !f.slots.Claim(item.ID, r.Slot(lane)) {
		f.slots.Set(item.ID, r.Slot(lane))
	}
	return worn
}

const allLanes = 1<<block.Lanes - 1

// touchPath touches the blocks that an insert is about to pass.
func (f *Forest[T, V]) touchPath(anchor block.Slot, fat *broadside.Box[T, V]) {
	place := kernel.Place{Slot: anchor}
	dispatch.Place(&place, f.Blocks, fat)
	f.resizePath(place.Leaf, 0)
}

// grow makes the lanes above a block of the frame take in an item.
func (f *Forest[T, V]) grow(r block.Ref, box *broadside.Box[T, V], category uint32) {
	f.resizePath(r, 1)
	for i := r.Index(); i != 0; {
		m := &f.meta[i]
		b, lane := &f.Blocks[m.parent.Index()], m.parent.Lane()
		cats := b.Cats[lane]
		b.Cats[lane] |= category
		if cats == 0 {
			b.SetBox(lane, box)
			m.fresh = span(box)
		} else if !b.Extend(lane, box) && category&^cats == 0 {
			return
		}
		i = m.parent.Index()
	}
}

// split shares the lanes of a full block, and one more, with a new sibling. The lanes above and the
// size of r already allow for the extra one, which is an item, or a child with its Ref for an id.
// As in a B-tree, a bucket grows only at its root, so it stays balanced whatever the order of inserts.
func (f *Forest[T, V]) split(r block.Ref, extra *broadside.Item[T, V], extraFat *broadside.Box[T, V]) {
	if above := f.meta[r.Index()].parent; f.meta[above.Index()].kind >= Frame {
		root := &f.meta[f.Wrap(above, inner, 0).Index()]
		old := &f.meta[r.Index()]
		root.fresh, root.wear, old.wear = old.fresh, old.wear, 0
	}
	var s kernel.Split[T, V]
	s.From, s.To = r, f.alloc(f.meta[r.Index()].kind, f.meta[r.Index()].zone)
	kept, moved := &f.meta[r.Index()], &f.meta[s.To.Index()]
	above, swollen := kept.parent, T(1)
	var size int
	if r.IsLeaf() {
		size = f.splitLeaf(&s, extra, extraFat)
	} else {
		swollen = max(swelling(f.spanAt(above), kept.fresh), 1) // splitting mends no overlap below
		size = f.splitInner(&s, extra)
	}
	f.Sizes[r.Index()] -= int32(size)
	f.Sizes[s.To.Index()] = int32(size)
	kept.live, kept.fresh, moved.fresh = ^s.Lanes, span(&s.Kept)/swollen, span(&s.Moved)/swollen

	parent, lane := &f.Blocks[above.Index()], above.Lane()
	parent.Cats[lane] = f.Blocks[r.Index()].Categories()
	parent.SetBox(lane, &s.Kept)
	category, m := f.Blocks[s.To.Index()].Categories(), &f.meta[above.Index()]
	if m.live == allLanes {
		f.split(above.Inner(), &broadside.Item[T, V]{ID: int32(s.To), Box: s.Moved, Category: category}, &s.Moved)
		return
	}
	lane = bits.TrailingZeros8(^m.live)
	m.live, moved.parent = m.live|1<<lane, above.Inner().Slot(lane)
	parent.Refs[lane], parent.Cats[lane] = uint32(s.To), category
	parent.SetBox(lane, &s.Moved)
}

// splitLeaf fills the sibling, and returns its size.
func (f *Forest[T, V]) splitLeaf(s *kernel.Split[T, V], extra *broadside.Item[T, V], fat *broadside.Box[T, V]) int {
	b := &f.Blocks[s.To.Index()]
	if f.fat == nil {
		dispatch.Split(s, f.Blocks, fat)
	} else {
		dispatch.Split(s, f.fat, fat)
		b.Take(f.Block(s.From), s.Lanes)
		f.fat[s.To.Index()].SetBox(bits.TrailingZeros8(^s.Lanes), fat)
	}
	lane := bits.TrailingZeros8(^s.Lanes)
	b.SetItem(lane, extra)
	live, dense := s.Lanes|1<<lane, f.slots.Dense()
	f.meta[s.To.Index()].live = live
	for rest := live; rest != 0; rest &= rest - 1 {
		lane = bits.TrailingZeros8(rest)
		if id := b.Refs[lane]; uint(id) < uint(len(dense)) {
			dense[id] = s.To.Slot(lane)
		} else {
			f.slots.Replace(int32(id), s.To.Slot(lane))
		}
	}
	return bits.OnesCount8(live)
}

// splitInner fills the sibling, and returns its size.
func (f *Forest[T, V]) splitInner(s *kernel.Split[T, V], extra *broadside.Item[T, V]) (size int) {
	dispatch.Split(s, f.Blocks, &extra.Box)
	b, lane := &f.Blocks[s.To.Index()], bits.TrailingZeros8(^s.Lanes)
	b.SetItem(lane, extra)
	live := s.Lanes | 1<<lane
	f.meta[s.To.Index()].live = live
	for ; live != 0; live &= live - 1 {
		lane = bits.TrailingZeros8(live)
		child := block.Ref(b.Refs[lane]).Index()
		f.touch(child)
		f.meta[child].parent = s.To.Slot(lane)
		size += int(f.Sizes[child])
	}
	return size
}
