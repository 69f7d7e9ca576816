package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/invariant"
)

// link puts a block in a lane, whose box and categories are still to be written.
func (f *Forest[T, V]) link(s block.Addr, child block.Ref) {
	f.touch(s.Index())
	f.touch(child.Index())
	f.Outdate(s.Index())
	f.Blocks[s.Index()].Refs[s.Lane()] = uint32(child)
	f.meta[s.Index()].live |= 1 << s.Lane()
	f.meta[child.Index()].parent = s
}

// vacate empties a lane.
func (f *Forest[T, V]) vacate(s block.Addr) {
	f.touch(s.Index())
	f.Outdate(s.Index())
	f.Blocks[s.Index()].ClearLane(s.Lane())
	f.meta[s.Index()].live &^= 1 << s.Lane()
}

// hoist copies one lane to another, and so moves its child there, with its box and categories.
func (f *Forest[T, V]) hoist(to, from block.Addr) {
	var lane broadside.Item[T, V]
	f.Item(from, &lane)
	f.link(to, f.At(from))
	f.Blocks[to.Index()].SetItem(to.Lane(), &lane)
}

// Wrap puts a new trunk block in the lane s of the trunk. The old child of s moves to a lane of the new block.
func (f *Forest[T, V]) Wrap(s block.Addr, role Role, lane int) block.Ref {
	invariant.Assert(role >= Trunk && f.Role(s.Inner()) >= Trunk, "a layout wraps only in the trunk")
	return f.wrap(s, role, lane)
}

func (f *Forest[T, V]) wrap(s block.Addr, role Role, lane int) block.Ref {
	invariant.Assert(f.At(s) != 0, "a wrapped lane is in use")
	r := f.allocEmpty(role, uint8(f.Zone(s)))
	f.Sizes[r.Index()] = int32(f.SizeAt(s))
	f.LeastIDs[r.Index()] = f.LeastIDs[f.At(s).Index()]
	f.hoist(r.Addr(lane), s)
	f.link(s, r)
	f.expose()
	return r
}

// Unwrap replaces a block with its only child.
func (f *Forest[T, V]) Unwrap(r block.Ref) {
	invariant.Assert(bits.OnesCount8(f.Live(r)) == 1, "an unwrapped block has one child")
	f.hoist(f.Parent(r), r.Addr(bits.TrailingZeros8(f.Live(r))))
	f.release(r)
	f.expose()
}

// refit makes the lane that holds r just enclose it.
func (f *Forest[T, V]) refit(r block.Ref) {
	s := f.Parent(r)
	f.touch(s.Index())
	links := [1]abi.Link{{Child: r, Addr: s}}
	dispatch.Refit(&abi.Refit{Links: links[:]}, f.Blocks, f.Blocks)
}

// recount sets the size and the least id of an inner block from its children.
func (f *Forest[T, V]) recount(r block.Ref) {
	size := 0
	for lane := range block.Lanes {
		size += f.SizeAt(r.Addr(lane))
	}
	f.touch(r.Index())
	f.Sizes[r.Index()] = int32(size)
	f.LeastIDs[r.Index()] = f.leastIn(r)
}

// recategorize rewrites the categories of the lane that holds r, and reports whether they changed.
func (f *Forest[T, V]) recategorize(r block.Ref) bool {
	s := f.Parent(r)
	f.touch(s.Index())
	categories := &f.Blocks[s.Index()].Cats[s.Lane()]
	old := *categories
	*categories = f.Block(r).Categories()
	return *categories != old
}

// tighten rewrites the lanes above r, as far as they change.
func (f *Forest[T, V]) tighten(r block.Ref) {
	var old, box broadside.Box[T, V]
	for ; r != Top; r = f.Parent(r).Inner() {
		s := f.Parent(r)
		f.BoxAt(s, &old)
		f.refit(r)
		f.BoxAt(s, &box)
		recategorized := f.recategorize(r)
		if !recategorized && Same(&box, &old) {
			return
		}
	}
}

// resizePath adds delta to the size of r and of every block above it.
func (f *Forest[T, V]) resizePath(r block.Ref, delta int32) {
	metas, sizes := f.meta, f.Sizes[:len(f.meta)]
	for i := r.Index(); ; i = metas[i].parent.Index() {
		f.touch(i)
		sizes[i] += delta
		if i == 0 {
			return
		}
	}
}

// markStale notes that a lane, and each lane above it, is due for a refit.
func (f *Forest[T, V]) markStale(s block.Addr) {
	for {
		m := &f.meta[s.Index()]
		f.touch(s.Index())
		marked := m.stale != 0
		m.stale |= 1 << s.Lane()
		if marked || s.Inner() == Top {
			return
		}
		s = m.parent
	}
}
