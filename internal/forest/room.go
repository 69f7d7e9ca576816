package forest

import (
	"math/bits"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/ids"
)

// Room is how many items and blocks a forest can hold before an edit must copy its slab or its table of ids.
type Room struct{ Items, Blocks int }

func (r *Room) raise(to Room) {
	r.Items = max(r.Items, to.Items)
	r.Blocks = max(r.Blocks, to.Blocks)
}

// promise is the room that has been reserved. It never affects the shape of the tree.
type promise struct {
	asked Room
	// backed is the part that has been allocated. It is less only after Open, which limits what a small file can allocate.
	backed Room
}

// Reserved returns the room that has been reserved.
func (f *Forest[T, V]) Reserved() Room { return f.promise.asked }

// Reserve makes room for so many items and blocks in all. It never lowers an earlier reservation.
func (f *Forest[T, V]) Reserve(room Room) {
	f.promise.asked.raise(room)
	f.promise.backed.raise(room)
	f.reserve(room.Blocks - f.BlockCount())
	f.addrs.Reserve(f.promise.backed.Items)
}

// Shrink copies the blocks in use to a slab that just holds them, and drops all other memory and the reservation.
// It returns the new index of each block by its old one.
func (f *Forest[T, V]) Shrink() []uint32 {
	old := *f
	moved := make([]uint32, len(old.Blocks))
	for i := range old.meta {
		f.touch(uint32(i))
	}
	n := old.BlockCount()
	f.Blocks = make([]block.Block[T, V], 0, n)
	f.Sizes = make([]int32, 0, n)
	f.LeastIDs = make([]uint32, 0, n)
	f.meta = make([]meta[T], 0, n)
	f.unused = freeSet{}
	f.promise = promise{}
	f.Summary = Summary{}
	f.scratch = scratch[T, V]{}
	f.addrs = ids.Table[block.Addr]{}
	greatest := int32(0)
	for id := range old.ids {
		greatest = max(greatest, id)
	}
	f.addrs.Reset(old.Len, greatest, old.ids)
	f.transplant(&old, Top, 0, moved)
	f.expose()
	if f.journal != nil {
		f.journal.shrunk = true
	}
	return moved
}

// transplant appends a block of old and all below it, and returns its new Ref.
func (f *Forest[T, V]) transplant(old *Forest[T, V], r block.Ref, parent block.Addr, moved []uint32) block.Ref {
	from, i := r.Index(), uint32(len(f.Blocks))
	moved[from] = i
	f.resize(len(f.Blocks) + 1)
	f.Blocks[i] = old.Blocks[from]
	f.Sizes[i] = old.Sizes[from]
	f.LeastIDs[i] = old.LeastIDs[from]
	f.meta[i] = old.meta[from]
	f.meta[i].parent = parent
	placed := f.refOf(i)
	for live := f.Live(placed); live != 0; live &= live - 1 {
		lane := bits.TrailingZeros8(live)
		ref := &f.Blocks[i].Refs[lane]
		if r.IsLeaf() {
			f.addrs.Set(int32(*ref), placed.Addr(lane))
		} else {
			*ref = uint32(f.transplant(old, block.Ref(*ref), placed.Addr(lane), moved))
		}
	}
	return placed
}

// ids yields the id of every item.
func (f *Forest[T, V]) ids(yield func(int32) bool) {
	for i, m := range f.meta {
		for live := m.live; m.role == leaf && live != 0; live &= live - 1 {
			if !yield(int32(f.Blocks[i].Refs[bits.TrailingZeros8(live)])) {
				return
			}
		}
	}
}
