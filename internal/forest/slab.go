package forest

import (
	"slices"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/invariant"
)

// BlockCount returns the number of blocks in use.
func (f *Forest[T, V]) BlockCount() int { return len(f.Blocks) - f.unused.n }

// dropBlocks leaves only an empty Top.
func (f *Forest[T, V]) dropBlocks() {
	if f.journal != nil {
		for i := range f.meta {
			f.touch(uint32(i))
		}
	}
	f.resize(0)
	f.unused.clear()
	f.Summary.Forget()
	f.allocEmpty(Trunk, 0)
	f.expose()
}

// reserve makes room for n more blocks.
func (f *Forest[T, V]) reserve(n int) {
	n += f.BlockCount()
	if n <= cap(f.Blocks) {
		return
	}
	f.Blocks = block.Grow(f.Blocks, n)
	more := cap(f.Blocks) - len(f.Blocks)
	f.Sizes = slices.Grow(f.Sizes, more)
	f.LeastIDs = slices.Grow(f.LeastIDs, more)
	f.meta = slices.Grow(f.meta, more)
	f.unused.words = slices.Grow(f.unused.words, cap(f.Blocks)/64+1-len(f.unused.words))
}

func (f *Forest[T, V]) resize(n int) {
	f.Blocks = f.Blocks[:n]
	f.Sizes = f.Sizes[:n]
	f.LeastIDs = f.LeastIDs[:n]
	f.meta = f.meta[:n]
}

// alloc returns a block whose lanes are not initialized. It may move the slab.
func (f *Forest[T, V]) alloc(role Role, zone uint8) block.Ref {
	var i uint32
	if f.unused.n > 0 {
		i = f.unused.take()
		invariant.Assert(f.meta[i].role == free, "a block in the free set is free")
	} else {
		i = uint32(len(f.Blocks))
		f.reserve(1)
		f.resize(len(f.Blocks) + 1)
	}
	f.touch(i)
	f.meta[i] = meta[T]{role: role, zone: zone}
	f.Sizes[i] = 0
	f.LeastIDs[i] = noID
	return f.refOf(i)
}

// allocFullLeaves gives each link a leaf that counts eight items, and whose lanes are not initialized.
// The room must have been reserved.
func (f *Forest[T, V]) allocFullLeaves(links []abi.Link, zone uint8) {
	next := uint32(len(f.Blocks))
	f.resize(len(f.Blocks) + max(len(links)-f.unused.n, 0))
	for l := range links {
		i := next
		if f.unused.n > 0 {
			i = f.unused.take()
			invariant.Assert(f.meta[i].role == free, "a block in the free set is free")
		} else {
			next++
		}
		f.touch(i)
		f.meta[i] = meta[T]{role: leaf, zone: zone, live: allLanes}
		f.Sizes[i] = block.Lanes
		f.LeastIDs[i] = noID
		links[l] = abi.Link{Child: block.Addr(i * block.Lanes).Leaf()}
	}
}

// allocEmpty returns a block with no lanes in use.
func (f *Forest[T, V]) allocEmpty(role Role, zone uint8) block.Ref {
	r := f.alloc(role, zone)
	*f.Block(r) = f.blank
	return r
}

func (f *Forest[T, V]) release(r block.Ref) {
	i := r.Index()
	invariant.Assert(r != Top && f.meta[i].role != free, "a block is released once, and Top never")
	f.touch(i)
	f.Outdate(i)
	f.meta[i] = meta[T]{}
	f.unused.add(i)
}

func (f *Forest[T, V]) refOf(i uint32) block.Ref {
	if f.meta[i].role == leaf {
		return block.Ref(i*block.Lanes) | block.Leaf
	}
	return block.Ref(i * block.Lanes)
}
