package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
)

const allLanes = 1<<block.Lanes - 1

// Entry is an item on its way into a bucket, or a child block with its Ref for an id. It fits in
// registers, whereas copying an Item that was just put together stalls the CPU.
type Entry[T broadside.Float, V broadside.Vec[T]] struct {
	ID       int32
	Category uint32
	Box, Fat *broadside.Box[T, V]
}

// Insert adds an item, whose id is new, to the bucket at an anchor, and reports whether that is now Worn.
func (f *Forest[T, V]) Insert(anchor block.Slot, item Entry[T, V]) (worn bool) {
	root := f.At(anchor)
	if root == 0 {
		f.link(anchor, f.allocEmpty(leaf, uint8(f.Zone(anchor))))
		f.settle()
		return f.Insert(anchor, item)
	}
	if f.journal != nil {
		f.touchPath(anchor, item.Fat)
	}
	var place abi.Place
	place.Sizes, place.Slot, place.Category = f.Sizes, anchor, item.Category
	dispatch.Place(&place, f.Blocks, item.Fat)
	if anchor.Inner() == Top {
		f.Sizes[0]++
	} else {
		f.grow(anchor.Inner(), item.Fat, item.Category)
	}
	f.Len++
	f.meta[root.Index()].wear += insertWear
	worn = f.worn(root.Index())

	r := place.Leaf
	m := &f.meta[r.Index()]
	if m.live == allLanes {
		f.Expect(item.ID)
		f.split(r, item)
		return worn
	}
	lane := bits.TrailingZeros8(^m.live)
	m.live |= 1 << lane
	// A leaf may grow with its items. Higher up, growth is overlap that a survey should see.
	m.fresh = f.spanAt(place.Slot)
	b := &f.Blocks[r.Index()]
	b.Refs[lane], b.Cats[lane] = uint32(item.ID), item.Category
	b.SetBox(lane, item.Box)
	if f.fat != nil {
		f.fat[r.Index()].SetBox(lane, item.Fat)
	}
	if !f.slots.Claim(item.ID, r.Slot(lane)) {
		f.slots.Set(item.ID, r.Slot(lane))
	}
	return worn
}

// touchPath touches the blocks that an insert is about to pass.
func (f *Forest[T, V]) touchPath(anchor block.Slot, fat *broadside.Box[T, V]) {
	place := abi.Place{Slot: anchor}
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
