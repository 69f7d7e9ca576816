package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
)

// link puts a block in a lane, whose box and categories are still to be written.
func (f *Forest[T, V]) link(s block.Slot, child block.Ref) {
	f.touch(s.Index())
	f.touch(child.Index())
	f.Blocks[s.Index()].Refs[s.Lane()] = uint32(child)
	f.meta[s.Index()].live |= 1 << s.Lane()
	f.meta[child.Index()].parent = s
}

// vacate empties a lane.
func (f *Forest[T, V]) vacate(s block.Slot) {
	f.touch(s.Index())
	f.Blocks[s.Index()].ClearLane(s.Lane())
	f.meta[s.Index()].live &^= 1 << s.Lane()
}

// hoist moves the block in one lane to another, with its box and categories.
func (f *Forest[T, V]) hoist(to, from block.Slot) {
	var lane broadside.Item[T, V]
	f.Item(from, &lane)
	f.link(to, f.At(from))
	f.Blocks[to.Index()].SetItem(to.Lane(), &lane)
}

// NewFrame puts an empty block of the frame in an empty lane. It must get items before any query.
func (f *Forest[T, V]) NewFrame(s block.Slot, kind Kind) block.Ref {
	r := f.allocEmpty(kind, uint8(f.Zone(s)))
	f.link(s, r)
	return r
}

// Wrap puts a new block in the lane s, and what s held in one lane of that.
func (f *Forest[T, V]) Wrap(s block.Slot, kind Kind, lane int) block.Ref {
	r := f.allocEmpty(kind, uint8(f.Zone(s)))
	f.Sizes[r.Index()] = int32(f.SizeAt(s))
	f.hoist(r.Slot(lane), s)
	f.link(s, r)
	f.settle()
	return r
}

// Unwrap replaces a block with its only child.
func (f *Forest[T, V]) Unwrap(r block.Ref) {
	f.hoist(f.Parent(r), r.Slot(bits.TrailingZeros8(f.meta[r.Index()].live)))
	f.release(r)
	f.settle()
}

// sources returns the slab whose boxes the bounds of leaves, or of inner blocks, must enclose.
func (f *Forest[T, V]) sources(leaves bool) []block.Block[T, V] {
	if leaves && f.fat != nil {
		return f.fat
	}
	return f.Blocks
}

// refit makes the lane that holds r just enclose it.
func (f *Forest[T, V]) refit(r block.Ref) {
	s := f.Parent(r)
	f.touch(s.Index())
	links := [1]abi.Link{{Child: r, Slot: s}}
	dispatch.Refit(&abi.Refit{Links: links[:]}, f.sources(r.IsLeaf()), f.Blocks)
}

// recount sets the size of an inner block from its children.
func (f *Forest[T, V]) recount(r block.Ref) {
	size := 0
	for lane := range block.Lanes {
		size += f.SizeAt(r.Slot(lane))
	}
	f.Sizes[r.Index()] = int32(size)
}

// Summarize completes a block of the frame, once the lanes below it are built.
func (f *Forest[T, V]) Summarize(r block.Ref) {
	f.recount(r)
	f.refit(r)
	f.recategorize(r)
}

// recategorize rewrites the categories of the lane that holds r, and reports whether they changed.
func (f *Forest[T, V]) recategorize(r block.Ref) bool {
	s := f.Parent(r)
	f.touch(s.Index())
	cats := &f.Blocks[s.Index()].Cats[s.Lane()]
	old := *cats
	*cats = f.Block(r).Categories()
	return *cats != old
}

// tighten rewrites the lanes above r, as far as they change.
func (f *Forest[T, V]) tighten(r block.Ref) {
	var old, box broadside.Box[T, V]
	for ; r != Top; r = f.Parent(r).Inner() {
		s := f.Parent(r)
		f.Blocks[s.Index()].Box(s.Lane(), &old)
		f.refit(r)
		f.Blocks[s.Index()].Box(s.Lane(), &box)
		if !f.recategorize(r) && Same(&box, &old) {
			return
		}
	}
}

// resizePath adds delta to the size of r and of every block above it.
func (f *Forest[T, V]) resizePath(r block.Ref, delta int32) {
	metas, sizes := f.meta, f.Sizes[:len(f.meta)]
	for i := r.Index(); ; i = metas[i].parent.Index() {
		f.touch(i)
		if sizes[i] += delta; i == 0 {
			return
		}
	}
}

// SetCategory changes the category of the item in a slot.
func (f *Forest[T, V]) SetCategory(s block.Slot, category uint32) {
	f.touch(s.Index())
	f.Blocks[s.Index()].Cats[s.Lane()] = category
	for r := s.Leaf(); r != Top && f.recategorize(r); {
		r = f.Parent(r).Inner()
	}
}

// Repurpose changes the kind of a frame block that is still empty.
func (f *Forest[T, V]) Repurpose(r block.Ref, kind Kind) { f.meta[r.Index()].kind = kind }
