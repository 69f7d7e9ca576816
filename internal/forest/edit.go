package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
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
	return f.worn(f.At(anchor).Index())
}

func (f *Forest[T, V]) worn(root uint32) bool {
	return f.meta[root].wear > wearPerItem*uint32(f.Sizes[root])+wearFloor && f.meta[root].kind == inner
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
