package forest

import (
	"slices"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/invariant"
)

// freeList chains the blocks that are not in use, through their parent fields.
type freeList struct {
	first uint32
	n     int
}

// BlockCount returns the number of blocks in use.
func (f *Forest[T, V]) BlockCount() int { return len(f.Blocks) - f.freeList.n }

// dropBlocks leaves only an empty Top.
func (f *Forest[T, V]) dropBlocks() {
	if f.journal != nil {
		for i := range f.meta {
			f.touch(uint32(i))
		}
	}
	f.resize(0)
	f.freeList = freeList{}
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
	f.meta = slices.Grow(f.meta, more)
	if f.fat != nil {
		f.fat = block.Grow(f.fat, cap(f.Blocks))
	}
}

func (f *Forest[T, V]) resize(n int) {
	f.Blocks = f.Blocks[:n]
	f.Sizes = f.Sizes[:n]
	f.meta = f.meta[:n]
	if f.fat != nil {
		f.fat = f.fat[:n]
	}
}

// alloc returns a block whose lanes hold anything. It may move the slab.
func (f *Forest[T, V]) alloc(kind Kind, zone uint8) block.Ref {
	i := f.freeList.first
	if f.freeList.n > 0 {
		invariant.Assert(f.meta[i].kind == free, "a block on the free list is free")
		f.freeList = freeList{uint32(f.meta[i].parent), f.freeList.n - 1}
	} else {
		i = uint32(len(f.Blocks))
		f.reserve(1)
		f.resize(len(f.Blocks) + 1)
	}
	f.touch(i)
	f.meta[i] = meta[T]{kind: kind, zone: zone}
	f.Sizes[i] = 0
	return f.refOf(i)
}

// allocEmpty returns a block with no lanes in use.
func (f *Forest[T, V]) allocEmpty(kind Kind, zone uint8) block.Ref {
	r := f.alloc(kind, zone)
	f.wipe(r)
	return r
}

func (f *Forest[T, V]) wipe(r block.Ref) {
	*f.Block(r) = f.blank
	if f.fat != nil && r.IsLeaf() {
		f.fat[r.Index()] = f.blank
	}
}

func (f *Forest[T, V]) release(r block.Ref) {
	i := r.Index()
	invariant.Assert(r != Top && f.meta[i].kind != free, "a block is released once, and Top never")
	f.touch(i)
	f.meta[i] = meta[T]{parent: block.Slot(f.freeList.first)}
	f.freeList = freeList{i, f.freeList.n + 1}
}

func (f *Forest[T, V]) refOf(i uint32) block.Ref {
	if f.meta[i].kind == leaf {
		return block.Ref(i*block.Lanes) | block.Leaf
	}
	return block.Ref(i * block.Lanes)
}
