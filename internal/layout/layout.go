// Package layout is the policy of every index: where in a forest each item goes, and when to
// rebuild what.
//
// Layout has the edits and the upkeep, which are the same for all indexes. An index differs only in
// its trunk, which chooses a bucket for each item: Tree by the item's size, Grid and Loose by its cell.
package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/reuse"
)

// trunk arranges the buckets of an index.
type trunk[T broadside.Float, V broadside.Vec[T]] interface {
	// Place inserts an item in the bucket that it belongs in.
	Place(item forest.Entry[T, V], layer Layer)
	// Arrange builds an empty layer from all of a builder's items.
	Arrange(b *forest.Builder[T, V], layer Layer)
	// Tidy follows the removal of an item from below a block of the trunk.
	Tidy(r block.Ref)

	// Judge says what a new box means for the item at an address.
	Judge(s block.Addr, box *broadside.Box[T, V]) Verdict
	// AppendEscaped appends the ids of the items in some refitted leaves that have left their cells.
	// It may stop at limit ids.
	AppendEscaped(ids []int32, leaves []abi.Link, limit int) []int32
	// SideLimit returns the longest side that an item may have to stay in a bucket. It precedes a partial rebuild.
	SideLimit(home block.Addr) T

	// BlocksFor returns how many blocks to reserve for some items.
	BlocksFor(items int) int
	// SlabGrew follows a call that may have changed the capacity of the slab.
	SlabGrew()
	// Shrunk follows a Shrink of the forest. moved has the new index of each block by its old one.
	Shrunk(moved []uint32)
	// Bytes returns the memory that the trunk holds beyond its blocks.
	Bytes() int
}

// Layout edits a forest. Its input has been checked, so nothing fails. Make one with New, and then
// give it a trunk with NewTree, NewGrid or NewLoose.
type Layout[T broadside.Float, V broadside.Vec[T]] struct {
	f     *forest.Forest[T, V]
	trunk trunk[T, V]
	tuned tuning // the constants that depend on the trunk

	kd         partitions[T, V]
	schedules  [layers]schedule
	optimizing bool // during Optimize

	// box is the box of a single edit. A pointer to the stack would escape through the trunk, and allocate.
	box     broadside.Box[T, V]
	scratch scratch[T, V]
}

// scratch is the memory that edits reuse. Every list is empty between calls.
type scratch[T broadside.Float, V broadside.Vec[T]] struct {
	evicted []broadside.Item[T, V] // items that are out of the forest, and wait to be reinserted
	ids     []int32                // of the items that a bulk move must reinsert
	due     []dueChunk
	anchors []block.Addr
	meter   reuse.Meter
}

// New returns the layout of an empty forest.
func New[T broadside.Float, V broadside.Vec[T]](f *forest.Forest[T, V]) *Layout[T, V] {
	return &Layout[T, V]{f: f}
}

// start gives a new layout its trunk, and room for capacity items.
func (l *Layout[T, V]) start(t trunk[T, V], tuned tuning, capacity int) {
	invariant.Assert(l.trunk == nil && l.f.Len == 0, "a layout gets one trunk, while it is empty")
	l.trunk = t
	l.tuned = tuned
	l.reserve(forest.Room{Items: capacity, Blocks: t.BlocksFor(capacity)})
}

func (l *Layout[T, V]) reserve(room forest.Room) {
	l.f.Reserve(room)
	l.trunk.SlabGrew()
}

// roomAfterBatch returns the room to reserve when a batch brings the index to n items.
func (l *Layout[T, V]) roomAfterBatch(n int) forest.Room {
	return forest.Room{Items: n + n/4, Blocks: l.trunk.BlocksFor(n + n/4*l.tuned.spareQuarters)}
}

// Insert adds an item.
func (l *Layout[T, V]) Insert(id int32, box *broadside.Box[T, V], category uint32, layer Layer) {
	l.box = *box
	l.trunk.Place(forest.Entry[T, V]{ID: id, Category: category, Box: &l.box}, layer)
	l.spend(layer, 1)
}

// InsertAll adds items. The given number at the start go to the static layer, and the others to the dynamic one.
func (l *Layout[T, V]) InsertAll(items []broadside.Item[T, V], static int) {
	// A small batch reserves nothing. That could copy the slab and the table of ids, where single inserts would not.
	if total := l.f.Len + len(items); total > l.f.Reserved().Items && isLargeBatch(len(items), l.f.Len) {
		l.reserve(l.roomAfterBatch(total))
	}
	l.insertAll(items[:static], Static)
	l.insertAll(items[static:], Dynamic)
}

func (l *Layout[T, V]) insertAll(items []broadside.Item[T, V], layer Layer) {
	if isLargeBatch(len(items), Size(l.f, layer)) {
		l.rebuildLayer(layer, items)
		return
	}
	for i := range items {
		l.Insert(items[i].ID, &items[i].Box, items[i].Category, layer)
	}
}

// isLargeBatch reports whether to add some items by rebuilding those that are there.
func isLargeBatch(added, present int) bool {
	return added > block.Lanes && added >= present/batchShare
}

// Remove removes the item at an address.
func (l *Layout[T, V]) Remove(s block.Addr) {
	layer := LayerOf(l.f, s)
	l.trunk.Tidy(l.remove(s).Inner())
	l.spend(layer, 1)
}

// Load replaces the contents.
func (l *Layout[T, V]) Load(items []broadside.Item[T, V], greatest forest.Greatest[T]) {
	l.forgetAll()
	l.f.Load(items, greatest, l.roomAfterBatch(len(items)), func(b *forest.Builder[T, V]) { l.trunk.Arrange(b, Dynamic) })
	l.trunk.SlabGrew()
}

// Rebuild builds both layers anew.
func (l *Layout[T, V]) Rebuild() {
	for layer := range layers {
		l.rebuildLayer(layer, nil)
	}
}

// rebuildLayer builds a layer anew, with some added items.
func (l *Layout[T, V]) rebuildLayer(layer Layer, added []broadside.Item[T, V]) {
	zones := layer.zones()
	l.schedules[layer] = schedule{}
	l.rebuildBelow(zones[:], added, func(b *forest.Builder[T, V]) { l.trunk.Arrange(b, layer) })
}

// Clear removes every item, and keeps the memory.
func (l *Layout[T, V]) Clear() {
	l.f.Clear()
	l.forgetAll()
}

// forgetAll drops what the layout knows of all buckets.
func (l *Layout[T, V]) forgetAll() {
	l.kd.clear()
	l.schedules = [layers]schedule{}
}

// copyFrom copies all but the forest and the trunk.
func (l *Layout[T, V]) copyFrom(src *Layout[T, V]) {
	l.kd.copyFrom(&src.kd)
	l.schedules = src.schedules
}

// Bytes returns the memory held beyond the forest.
func (l *Layout[T, V]) Bytes() int {
	s := &l.scratch
	n := reuse.Bytes(s.evicted) + reuse.Bytes(s.ids) + reuse.Bytes(s.due) + reuse.Bytes(s.anchors)
	return n + reuse.Bytes(l.kd.regions) + l.trunk.Bytes()
}
