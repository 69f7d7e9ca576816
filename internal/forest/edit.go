package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/kernel"
)

// Edits keep a bucket balanced, but leave its blocks emptier and looser than a build does. So they
// add wear, and a bucket is worn at wearPerItem: once it has grown sixteenfold, shrunk to two fifths,
// or had about half of its items replaced. The rebuild then costs each edit a constant.
const (
	insertWear  = 16
	removeWear  = 10
	StretchWear = 5
	wearPerItem = 15
	wearFloor   = 64

	// An item that swells its leaf this much in one move has jumped, and is placed anew.
	maxJump = 1.35
)

// Wear adds wear to the bucket at an anchor.
func (f *Forest[T, V]) Wear(anchor block.Slot, wear uint32) {
	if root := f.At(anchor); root != 0 {
		f.touch(root.Index())
		f.meta[root.Index()].wear += wear
	}
}

// Worn reports whether the bucket at an anchor is due for a rebuild.
func (f *Forest[T, V]) Worn(anchor block.Slot) bool {
	i := f.At(anchor).Index()
	return f.meta[i].kind == inner && f.meta[i].wear > wearPerItem*uint32(f.Sizes[i])+wearFloor
}

// Insert adds an item, whose id is new, to the bucket at an anchor.
func (f *Forest[T, V]) Insert(anchor block.Slot, item *broadside.Item[T, V], fat *broadside.Box[T, V]) {
	place := kernel.Place{Ref: f.At(anchor)}
	if place.Ref == 0 {
		place.Ref = f.allocEmpty(leaf, uint8(f.Zone(anchor)))
		f.link(anchor, place.Ref)
	} else if !place.Ref.IsLeaf() {
		dispatch.Place(&place, f.Blocks, fat)
	}
	f.resizePath(place.Ref, 1)
	f.grow(place.Ref, fat, item.Category)
	f.Expect(item.ID)
	f.add(place.Ref, item, fat)
	f.Wear(anchor, insertWear)
	f.settle()
}

// grow makes the lanes above a leaf take in a box and a category.
func (f *Forest[T, V]) grow(r block.Ref, box *broadside.Box[T, V], category uint32) {
	for i := r.Index(); i != 0; {
		m := &f.meta[i]
		b, lane := &f.Blocks[m.parent.Index()], m.parent.Lane()
		cats := b.Cats[lane]
		b.Cats[lane] |= category
		switch {
		case cats == 0:
			b.SetBox(lane, box)
			m.fresh = span(box)
		case !b.Extend(lane, box):
			if category&^cats == 0 {
				return
			}
		case m.kind == leaf:
			// A leaf may grow with its items. Higher up, growth is overlap that a survey should see.
			var bounds broadside.Box[T, V]
			b.Box(lane, &bounds)
			m.fresh = span(&bounds)
		}
		i = m.parent.Index()
	}
}

// add puts an item, or a child with its Ref for an id, in r. The lanes above already allow for it.
func (f *Forest[T, V]) add(r block.Ref, item *broadside.Item[T, V], fat *broadside.Box[T, V]) {
	if lane := bits.TrailingZeros8(^f.meta[r.Index()].live); lane < block.Lanes {
		f.put(r, lane, item, fat)
	} else {
		f.split(r, item, fat)
	}
}

func (f *Forest[T, V]) put(r block.Ref, lane int, item *broadside.Item[T, V], fat *broadside.Box[T, V]) {
	f.Block(r).SetItem(lane, item)
	if !r.IsLeaf() {
		f.link(r.Slot(lane), block.Ref(item.ID))
		return
	}
	f.meta[r.Index()].live |= 1 << lane
	f.slots.Replace(item.ID, r.Slot(lane))
	if f.fat != nil {
		f.fat[r.Index()].SetBox(lane, fat)
	}
}

// Remove removes the item in a slot, and any block that this empties. It returns the lane nearest
// above the item that belongs to the frame and is left: the item's anchor, unless that went too.
func (f *Forest[T, V]) Remove(s block.Slot) (anchor block.Slot) {
	f.slots.Delete(int32(f.Blocks[s.Index()].Refs[s.Lane()]))
	r := s.Leaf()
	f.resizePath(r, -1)
	if f.fat != nil {
		f.fat[s.Index()].ClearLane(s.Lane())
	}
	for f.vacate(s); r != Top && f.meta[r.Index()].live == 0; f.vacate(s) {
		s = f.Parent(r)
		f.release(r)
		r = s.Inner()
	}
	f.tighten(r)
	anchor = f.Anchor(s)
	for root := f.At(anchor); f.Kind(root) == inner && bits.OnesCount8(f.meta[root.Index()].live) == 1; root = f.At(anchor) {
		wear := f.meta[root.Index()].wear
		f.Unwrap(root)
		f.Wear(anchor, wear)
	}
	f.Wear(anchor, removeWear)
	f.settle()
	return anchor
}

// Outcome is how a Move went.
type Outcome uint8

// The outcomes.
const (
	Stayed    Outcome = iota // no other lane had to change
	Stretched                // its leaf has new bounds
	TooFar                   // nothing changed: remove the item and insert it again
)

// Move gives the item in a slot a new box and fat box, and keeps it in its leaf if that is
// reasonable, or if it must.
func (f *Forest[T, V]) Move(s block.Slot, box, fat *broadside.Box[T, V], must bool) Outcome {
	var bounds broadside.Box[T, V]
	m := &f.meta[s.Index()]
	f.Blocks[m.parent.Index()].Box(m.parent.Lane(), &bounds)
	if encloses(&bounds, fat) {
		f.Write(s, box, fat)
		return Stayed
	}
	before := span(&bounds)
	extend(&bounds, fat)
	if after := span(&bounds); !must && (swelling(after, before) > maxJump || swelling(after, m.fresh) > burstAt) {
		return TooFar
	}
	f.Write(s, box, fat)
	for r := s.Leaf(); ; {
		f.refit(r)
		if r = f.Parent(r).Inner(); r == Top {
			return Stretched
		}
		above := f.Parent(r)
		if f.Blocks[above.Index()].Box(above.Lane(), &bounds); encloses(&bounds, fat) {
			return Stretched
		}
	}
}

// Write changes the box in a slot, and its fat box unless that is nil, but no lane above.
func (f *Forest[T, V]) Write(s block.Slot, box, fat *broadside.Box[T, V]) {
	f.touch(s.Index())
	f.Blocks[s.Index()].SetBox(s.Lane(), box)
	if f.fat != nil && fat != nil {
		f.fat[s.Index()].SetBox(s.Lane(), fat)
	}
}

// HasFat reports whether fat boxes are stored.
func (f *Forest[T, V]) HasFat() bool { return f.fat != nil }

// EnableFat starts to store fat boxes. Until then each is its item's own box.
func (f *Forest[T, V]) EnableFat() {
	if f.fat == nil {
		f.fat = append(block.Grow(f.fat, cap(f.Blocks)), f.Blocks...)
	}
}

// Fat reads the fat box of the item in a slot.
func (f *Forest[T, V]) Fat(s block.Slot, to *broadside.Box[T, V]) {
	f.sources(true)[s.Index()].Box(s.Lane(), to)
}

// Shift adds delta to every box. Rounding keeps order, so each lane still encloses what it did.
func (f *Forest[T, V]) Shift(delta V) {
	for _, slab := range [][]block.Block[T, V]{f.Blocks, f.fat} {
		for i := range slab {
			f.touch(uint32(i))
			for r := range 2 * len(delta) {
				row, by := slab[i].Row(r), delta[r%len(delta)]
				for lane := range row {
					row[lane] += by
				}
			}
		}
	}
}
