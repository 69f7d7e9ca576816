// Package forest is the mechanism under every index: it allocates and links blocks, finds items by
// id, and keeps each lane's box, categories, size and least id up to date. Package layout decides
// where an item goes, and when something is rebuilt.
//
// A layout arranges a trunk of its own: the top block, and perhaps more below it. From a lane of the
// trunk, called an anchor, hangs a chunk: a balanced tree of items, which this package looks after.
//
// Every exported method leaves the forest ready for queries.
package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/ids"
	"github.com/broadside/broadside/internal/reuse"
)

// Top is the first block of the trunk. Its lanes are called zones, so a zone is also an anchor.
const Top block.Ref = 0

// Role says what a block is for.
type Role uint8

// The roles. Trunk and all after it belong to the trunk, and a layout may define more of those.
const (
	free Role = iota
	leaf
	inner
	Trunk
)

// meta is what the writer knows of a block, and queries do not need.
type meta[T broadside.Float] struct {
	baseline T // see Baseline
	parent   block.Addr
	note     uint32 // of a trunk block or a chunk's root: see Note
	live     uint8  // a bit for each lane in use
	stale    uint8  // a bit for each lane that is due for a refit; none between calls
	role     Role
	zone     uint8
}

// Work counts what a forest has done, so that tests can check a cost without a clock.
type Work struct{ Built, Inserted int64 } // items

// Forest is the blocks of one index. Make one with New.
type Forest[T broadside.Float, V broadside.Vec[T]] struct {
	block.Tree[T, V]
	Workers int
	Work    Work
	Summary Summary

	meta    []meta[T]
	addrs   ids.Table[block.Addr]
	unused  freeSet
	promise promise           // copies have the same one, though their slabs may have other capacities
	blank   block.Block[T, V] // all lanes empty

	journal *journal[T, V] // nil until the first Publish
	scratch scratch[T, V]
}

// New returns an empty forest.
func New[T broadside.Float, V broadside.Vec[T]](workers int) *Forest[T, V] {
	f := &Forest[T, V]{Workers: workers}
	f.blank.Clear()
	f.Clear()
	return f
}

// Clear removes everything, and keeps the memory.
func (f *Forest[T, V]) Clear() {
	f.dropBlocks()
	f.addrs.Clear()
}

// Role returns what a block is for.
func (f *Forest[T, V]) Role(r block.Ref) Role { return f.meta[r.Index()].role }

// Parent returns the lane that holds a block other than Top.
func (f *Forest[T, V]) Parent(r block.Ref) block.Addr { return f.meta[r.Index()].parent }

// Live returns a bit for each lane of a block that is in use.
func (f *Forest[T, V]) Live(r block.Ref) uint8 { return f.meta[r.Index()].live }

// At returns the block in a lane of an inner block, or 0.
func (f *Forest[T, V]) At(s block.Addr) block.Ref { return f.Blocks[s.Index()].Child(s.Lane()) }

// SizeAt returns the number of items below a lane.
func (f *Forest[T, V]) SizeAt(s block.Addr) int {
	if r := f.At(s); r != 0 {
		return int(f.Sizes[r.Index()])
	}
	return 0
}

// Zone returns the lane of Top that s lies below. A lane of Top is its own zone.
func (f *Forest[T, V]) Zone(s block.Addr) int {
	if s.Inner() == Top {
		return s.Lane()
	}
	return int(f.meta[s.Index()].zone)
}

// Anchor returns the lane of the trunk from which the chunk that contains s hangs.
func (f *Forest[T, V]) Anchor(s block.Addr) block.Addr {
	for f.meta[s.Index()].role < Trunk {
		s = f.meta[s.Index()].parent
	}
	return s
}

// AnchorOf is Anchor for an old Ref, whose block may since have been freed or reused.
// It returns false unless the block is now part of a chunk.
func (f *Forest[T, V]) AnchorOf(r block.Ref) (block.Addr, bool) {
	if int(r.Index()) >= len(f.meta) || f.Role(r) == free || f.Role(r) >= Trunk {
		return 0, false
	}
	return f.Anchor(f.Parent(r)), true
}

// Find returns the address of an item, or 0.
func (f *Forest[T, V]) Find(id int32) block.Addr { return f.addrs.Get(id) }

// SortedIDs returns the id of every item.
func (f *Forest[T, V]) SortedIDs() []int32 {
	all := make([]int32, 0, f.Len)
	for id := range f.addrs.Ascending {
		all = append(all, id)
	}
	return all
}

// Note returns the word that the layout keeps with a trunk block, or with a chunk by its root.
// It starts as 0, follows a chunk to a new root, and is copied and rolled back with the blocks.
func (f *Forest[T, V]) Note(r block.Ref) uint32 { return f.meta[r.Index()].note }

// SetNote changes the word that Note returns.
func (f *Forest[T, V]) SetNote(r block.Ref, note uint32) {
	f.touch(r.Index())
	f.meta[r.Index()].note = note
}

// expose updates Root and Len, which queries read. Queries skip Top if only one zone is in use.
func (f *Forest[T, V]) expose() {
	f.Root = Top
	f.Len = int(f.Sizes[0])
	if live := f.meta[0].live; bits.OnesCount8(live) == 1 {
		f.Root = f.Blocks[0].Child(bits.TrailingZeros8(live))
	}
}

// Bytes returns the memory held.
func (f *Forest[T, V]) Bytes() int {
	n := cap(f.Blocks) * block.Size[T, V]()
	n += reuse.Bytes(f.Sizes) + reuse.Bytes(f.LeastIDs) + reuse.Bytes(f.meta) + reuse.Bytes(f.unused.words)
	n += f.addrs.Bytes() + f.scratch.bytes() + reuse.Bytes(f.Summary.Marks) + reuse.Bytes(f.Summary.Rules)
	if f.journal != nil {
		n += f.journal.bytes()
	}
	return n
}

// CopyFrom makes f a copy of src, in the memory that it has.
func (f *Forest[T, V]) CopyFrom(src *Forest[T, V]) {
	f.dropBlocks()
	f.reserve(max(len(src.Blocks), src.promise.backed.Blocks) - len(f.Blocks))
	f.resize(len(src.Blocks))
	copy(f.Blocks, src.Blocks)
	copy(f.Sizes, src.Sizes)
	copy(f.LeastIDs, src.LeastIDs)
	copy(f.meta, src.meta)
	f.addrs.CopyFrom(&src.addrs)
	f.unused.copyFrom(&src.unused)
	f.Summary.copyFrom(&src.Summary)
	f.promise = src.promise
	f.Workers = src.Workers
	f.expose()
}
