// Package forest keeps the blocks of an index: it allocates and links them, finds items by id, and
// keeps every lane's box, categories and size true.
//
// An index lays out a frame of its own: the top block, and perhaps more below it. From a lane of the
// frame, called an anchor, hangs a bucket: a balanced tree of items, which this package looks after.
// A BVH is a few big buckets, and a grid many small ones.
package forest

import (
	"math/bits"
	"slices"
	"unsafe"
	"weak"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/ids"
)

// Top is the first block of the frame. Its lanes are called zones, so a zone is also an anchor.
const Top block.Ref = 0

// Kind says what a block is for.
type Kind uint8

// The kinds. Those from Frame on belong to the frame.
const (
	free Kind = iota
	leaf
	inner
	Frame
	Porch // a second kind of frame block, for the index to give a meaning
)

// meta is what the writer knows of a block, and queries do not need.
type meta[T broadside.Float] struct {
	fresh  T          // the span of its box when it was last well placed
	parent block.Slot // of a free block, the index of the next free one
	wear   uint32     // of a bucket's root: edits since the bucket was built
	live   uint8      // a bit per lane in use
	kind   Kind
	zone   uint8
	depth  uint8 // as of the last plan
}

// Forest is the blocks of one index. Make one with New.
type Forest[T broadside.Float, V broadside.Vec[T]] struct {
	block.Tree[T, V]
	Workers int

	meta  []meta[T]
	slots ids.Table[block.Slot]
	// fat has each item's fat box in the item's own slot, or is nil while no item has one.
	// A leaf's bounds enclose its fat boxes.
	fat      []block.Block[T, V]
	freeList freeList
	blank    block.Block[T, V] // all lanes empty

	plans   [block.Lanes]plan
	journal *journal[T, V]
	scratch *Scratch[T, V]
	pinned  bool
	parked  weak.Pointer[Scratch[T, V]]
}

type freeList struct {
	first uint32
	n     int
}

// New returns an empty forest with room for about capacity items.
func New[T broadside.Float, V broadside.Vec[T]](capacity, workers int) *Forest[T, V] {
	f := &Forest[T, V]{Workers: workers}
	f.blank.Clear()
	if capacity > 0 {
		f.reserve(capacity / 4)
		f.slots.Reset(capacity, int32(capacity-1), nil)
	}
	f.Clear()
	return f
}

// Clear removes everything, and keeps the memory.
func (f *Forest[T, V]) Clear() {
	f.dropBlocks()
	f.slots.Clear()
}

func (f *Forest[T, V]) dropBlocks() {
	if f.journal != nil {
		for i := range f.meta {
			f.touch(uint32(i))
		}
	}
	f.resize(0)
	f.freeList = freeList{}
	for zone := range f.plans {
		f.plans[zone].valid = false
	}
	f.allocEmpty(Frame, 0)
	f.Settle()
}

// reserve makes room for n more blocks.
func (f *Forest[T, V]) reserve(n int) {
	n = len(f.Blocks) + n - f.freeList.n
	if n <= cap(f.Blocks) {
		return
	}
	f.Blocks = block.Grow(f.Blocks, n)
	more := cap(f.Blocks) - len(f.Blocks)
	f.Sizes, f.meta = slices.Grow(f.Sizes, more), slices.Grow(f.meta, more)
	if f.fat != nil {
		f.fat = block.Grow(f.fat, cap(f.Blocks))
	}
}

func (f *Forest[T, V]) resize(n int) {
	f.Blocks, f.Sizes, f.meta = f.Blocks[:n], f.Sizes[:n], f.meta[:n]
	if f.fat != nil {
		f.fat = f.fat[:n]
	}
}

// alloc returns a block whose lanes hold anything.
func (f *Forest[T, V]) alloc(kind Kind, zone uint8) block.Ref {
	i := f.freeList.first
	if f.freeList.n > 0 {
		f.freeList = freeList{uint32(f.meta[i].parent), f.freeList.n - 1}
	} else {
		i = uint32(len(f.Blocks))
		f.reserve(1)
		f.resize(len(f.Blocks) + 1)
	}
	f.touch(i)
	f.meta[i], f.Sizes[i], f.plans[zone].valid = meta[T]{kind: kind, zone: zone}, 0, false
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
	f.touch(i)
	f.plans[f.meta[i].zone].valid = false
	f.meta[i] = meta[T]{parent: block.Slot(f.freeList.first)}
	f.freeList = freeList{i, f.freeList.n + 1}
}

func (f *Forest[T, V]) refOf(i uint32) block.Ref {
	if f.meta[i].kind == leaf {
		return block.Ref(i*block.Lanes) | block.Leaf
	}
	return block.Ref(i * block.Lanes)
}

// Kind returns what a block is for.
func (f *Forest[T, V]) Kind(r block.Ref) Kind { return f.meta[r.Index()].kind }

// Parent returns the lane that holds a block other than Top.
func (f *Forest[T, V]) Parent(r block.Ref) block.Slot { return f.meta[r.Index()].parent }

// At returns the block in a lane of an inner block, or 0.
func (f *Forest[T, V]) At(s block.Slot) block.Ref { return f.Blocks[s.Index()].Child(s.Lane()) }

// SizeAt returns the number of items below a lane.
func (f *Forest[T, V]) SizeAt(s block.Slot) int {
	if r := f.At(s); r != 0 {
		return int(f.Sizes[r.Index()])
	}
	return 0
}

// Zone returns the lane of Top that s lies below, or is.
func (f *Forest[T, V]) Zone(s block.Slot) int {
	if s.Inner() == Top {
		return s.Lane()
	}
	return int(f.meta[s.Index()].zone)
}

// Anchor returns the lane of the frame from which the bucket of a slot hangs.
func (f *Forest[T, V]) Anchor(s block.Slot) block.Slot {
	for f.meta[s.Index()].kind < Frame {
		s = f.meta[s.Index()].parent
	}
	return s
}

// Find returns the slot of an item, or 0.
func (f *Forest[T, V]) Find(id int32) block.Slot { return f.slots.Get(id) }

// Settle brings the view that queries read up to date. It skips Top if only one zone is in use.
func (f *Forest[T, V]) Settle() {
	f.touch(0)
	f.recount(Top)
	f.settle()
}

func (f *Forest[T, V]) settle() {
	f.Root, f.Len = Top, int(f.Sizes[0])
	if live := f.meta[0].live; bits.OnesCount8(live) == 1 {
		f.Root = f.Blocks[0].Child(bits.TrailingZeros8(live))
	}
}

// BlockCount returns the number of blocks in use.
func (f *Forest[T, V]) BlockCount() int { return len(f.Blocks) - f.freeList.n }

// Bytes returns the memory held.
func (f *Forest[T, V]) Bytes() int {
	n := (cap(f.Blocks)+cap(f.fat))*block.Size[T, V]() + 4*cap(f.Sizes) + int(unsafe.Sizeof(meta[T]{}))*cap(f.meta)
	for _, p := range f.plans {
		n += 8 * (cap(p.leaves) + cap(p.inner))
	}
	if f.scratch != nil {
		n += f.scratch.bytes()
	}
	if f.journal != nil {
		n += f.journal.bytes()
	}
	return n + f.slots.Bytes()
}

// CopyFrom makes f a copy of src, in the memory that it has.
func (f *Forest[T, V]) CopyFrom(src *Forest[T, V]) {
	f.dropBlocks()
	if src.fat == nil {
		f.fat = nil
	} else {
		f.EnableFat()
	}
	f.reserve(len(src.Blocks) - len(f.Blocks))
	f.resize(len(src.Blocks))
	copy(f.Blocks, src.Blocks)
	copy(f.Sizes, src.Sizes)
	copy(f.meta, src.meta)
	copy(f.fat, src.fat)
	f.slots.CopyFrom(&src.slots)
	f.freeList, f.Workers = src.freeList, src.Workers
	f.settle()
}
