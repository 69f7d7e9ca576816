package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/invariant"
)

// Remove removes the item at an address, and any block that this empties. It returns the item's anchor.
// If the anchor's block was emptied too, it returns the nearest lane above that still exists.
func (f *Forest[T, V]) Remove(s block.Addr) (anchor block.Addr) {
	invariant.Assert(f.holdsItem(s), "there is an item to remove")
	r := s.Leaf()
	id := f.Block(r).Refs[s.Lane()]
	f.addrs.Delete(int32(id))
	f.resizePath(r, -1)
	f.vacate(s)
	f.raiseLeast(r, id)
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

// Write gives the item at an address a new box, which its leaf's bounds must enclose already.
func (f *Forest[T, V]) Write(s block.Addr, box *broadside.Box[T, V]) {
	f.touch(s.Index())
	f.Blocks[s.Index()].SetBox(s.Lane(), box)
	if invariant.Enabled {
		invariant.Assert(f.laneFault(s.Leaf(), s) == "", "a box that is written in place stays in its leaf")
	}
}

// Move gives the item at an address any new box. It refits the item's leaf, and the lanes above that
// do not enclose the box.
func (f *Forest[T, V]) Move(s block.Addr, box *broadside.Box[T, V]) {
	invariant.Assert(f.holdsItem(s), "there is an item to move")
	f.touch(s.Index())
	f.Blocks[s.Index()].SetBox(s.Lane(), box)
	var bounds broadside.Box[T, V]
	for r := s.Leaf(); ; {
		f.refit(r)
		r = f.Parent(r).Inner()
		if r == Top {
			return
		}
		f.BoxAt(f.Parent(r), &bounds)
		if Encloses(&bounds, box) {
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

// Shift adds delta to every box. If a <= b then a+delta <= b+delta after rounding too, so no lane needs a refit.
func (f *Forest[T, V]) Shift(delta V) {
	for i := range f.Blocks {
		if f.meta[i].role == free {
			continue
		}
		f.touch(uint32(i))
		b := &f.Blocks[i]
		for k := range len(delta) {
			mins, maxes, by := b.Row(k), b.Row(len(delta)+k), delta[k]
			for lane := range block.Lanes {
				mins[lane] += by
				maxes[lane] += by
			}
		}
	}
}
