package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/invariant"
)

// Remove removes the item at an address, and any block that this empties. It returns the lane nearest
// above the item that belongs to the trunk and is left: the item's anchor, unless that went too.
func (f *Forest[T, V]) Remove(s block.Addr) (anchor block.Addr) {
	invariant.Assert(f.holdsItem(s), "a removed address holds an item")
	f.dropItem(s)
	r := s.Leaf()
	for r != Top && f.Live(r) == 0 {
		s = f.Parent(r)
		f.release(r)
		f.vacate(s)
		r = s.Inner()
	}
	f.tighten(r)
	anchor = f.Anchor(s)
	f.lower(anchor)
	f.expose()
	return anchor
}

// dropItem empties an address, and leaves the boxes and categories above it as they are.
func (f *Forest[T, V]) dropItem(s block.Addr) {
	id := f.Blocks[s.Index()].Refs[s.Lane()]
	f.addrs.Delete(int32(id))
	f.resizePath(s.Leaf(), -1)
	if f.fat != nil {
		f.fat[s.Index()].ClearLane(s.Lane())
	}
	f.vacate(s)
	f.raiseLeast(s.Leaf(), id)
}

func (f *Forest[T, V]) holdsItem(s block.Addr) bool {
	m := &f.meta[s.Index()]
	return m.role == leaf && m.live>>s.Lane()&1 != 0
}

// lower takes away the roots of a chunk that have only one child.
func (f *Forest[T, V]) lower(anchor block.Addr) {
	root := f.At(anchor)
	for f.Role(root) == inner && bits.OnesCount8(f.Live(root)) == 1 {
		note := f.Note(root)
		f.Unwrap(root)
		root = f.At(anchor)
		f.SetNote(root, note)
	}
}

// Write gives the item at an address a new box, and a new fat box unless that is nil. Its leaf's bounds
// must enclose them already.
func (f *Forest[T, V]) Write(s block.Addr, box, fat *broadside.Box[T, V]) {
	f.write(s, box, fat)
	if invariant.Enabled {
		invariant.Assert(f.laneFault(s.Leaf(), s) == "", "a box that is written in place stays in its leaf")
	}
}

func (f *Forest[T, V]) write(s block.Addr, box, fat *broadside.Box[T, V]) {
	f.touch(s.Index())
	f.Blocks[s.Index()].SetBox(s.Lane(), box)
	if f.fat != nil && fat != nil {
		f.fat[s.Index()].SetBox(s.Lane(), fat)
	}
}

// Move gives the item at an address any new box and fat box. It refits its leaf, and the lanes above
// that do not enclose it.
func (f *Forest[T, V]) Move(s block.Addr, box, fat *broadside.Box[T, V]) {
	invariant.Assert(f.holdsItem(s), "a moved address holds an item")
	f.write(s, box, fat)
	var bounds broadside.Box[T, V]
	for r := s.Leaf(); ; {
		f.refit(r)
		r = f.Parent(r).Inner()
		if r == Top {
			return
		}
		f.BoxAt(f.Parent(r), &bounds)
		if Encloses(&bounds, fat) {
			return
		}
	}
}

// SetCategory changes the category of the item at an address.
func (f *Forest[T, V]) SetCategory(s block.Addr, category uint32) {
	f.touch(s.Index())
	f.Blocks[s.Index()].Cats[s.Lane()] = category
	for r := s.Leaf(); r != Top && f.recategorize(r); {
		r = f.Parent(r).Inner()
	}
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
