package engine

import (
	"fmt"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/layout"
)

// index is what all indexes share: it checks each edit, and leaves the placing to a layout.
type index[T broadside.Float, V broadside.Vec[T]] struct {
	searcher searcher[T, V]
	forest   *forest.Forest[T, V]
	layout   *layout.Layout[T, V]
	fat      *fatBoxes[T, V]

	// safe is a box within which confine refuses nothing. A bulk move calls confine only for boxes that stick out of it.
	safe broadside.Box[T, V]
	// sealed, unless empty, makes every edit panic with this message.
	sealed string
}

// This compiles only if the searcher comes first, as the entry points expect.
var _ [0]byte = [unsafe.Offsetof(index[float32, [2]float32]{}.searcher)]byte{}

// start gives x an empty forest. It returns the layout, which the caller must give a trunk.
func (x *index[T, V]) start(workers int) *layout.Layout[T, V] {
	x.searcher.guard = new(guard)
	x.searcher.workers = workers
	x.forest = forest.New[T, V](workers)
	x.layout = layout.New(x.forest)
	x.fat = new(fatBoxes[T, V])
	x.searcher.current.Store(&x.forest.Tree)
	return x.layout
}

// use makes x show and edit the contents of another index.
func (x *index[T, V]) use(other *index[T, V]) {
	x.forest = other.forest
	x.layout = other.layout
	x.fat = other.fat
	x.searcher.current.Store(&x.forest.Tree)
}

// edit must come first in every edit.
func (x *index[T, V]) edit() *forest.Forest[T, V] {
	if x.sealed != "" {
		panic(x.sealed)
	}
	x.searcher.guard.write()
	return x.forest
}

// copyForest is the part of CopyFrom that all indexes share.
func (x *index[T, V]) copyForest(src *index[T, V]) {
	src.searcher.guard.read()
	x.edit().CopyFrom(src.forest)
	x.fat.copyFrom(src.fat)
	x.searcher.workers = src.searcher.workers
}

// find returns the address of an item, or 0, for a query.
func (x *index[T, V]) find(id int32) block.Addr {
	x.searcher.guard.read()
	return x.forest.Find(id)
}

func (x *index[T, V]) isStatic(id int32) bool {
	s := x.find(id)
	return s != 0 && layout.LayerOf(x.forest, s) == layout.Static
}

// Insert adds an item. Its id must be new, and its category must not be 0.
func (x *index[T, V]) Insert(id int32, b *broadside.Box[T, V], category uint32) error {
	return x.insert(id, b, category, layout.Dynamic)
}

func (x *index[T, V]) insert(id int32, b *broadside.Box[T, V], category uint32, layer layout.Layer) error {
	f := x.edit()
	switch {
	case id < 0 || category == 0 || !block.Storable(b) || x.outside(b):
		return x.refusal(id, b, category)
	case f.Find(id) != 0:
		return itemError(id, broadside.ErrExists)
	case f.Len == maxItems:
		return checkRoom(f.Len, 1)
	}
	x.layout.Insert(id, b, category, layer)
	return nil
}

// InsertAll adds items, or on an error none of them.
func (x *index[T, V]) InsertAll(items []broadside.Item[T, V]) error { return x.insertAll(items, 0) }

// insertAll adds items, of which the given number at the start are static.
func (x *index[T, V]) insertAll(items []broadside.Item[T, V], static int) error {
	f := x.edit()
	if _, err := x.checkItems(items, f.Len); err != nil {
		return err
	}
	x.layout.InsertAll(items, static)
	x.fat.reserve(f)
	return nil
}

// Load replaces the contents in one bulk pass.
func (x *index[T, V]) Load(items []broadside.Item[T, V]) error {
	x.edit()
	greatest, err := x.checkItems(items, 0)
	if err != nil {
		return err
	}
	x.layout.Load(items, greatest)
	x.fat.clear()
	x.fat.reserve(x.forest)
	return nil
}

// Update gives an item a new box. moved is false if it kept its fat box or its cell.
func (x *index[T, V]) Update(id int32, b *broadside.Box[T, V]) (moved bool, err error) {
	s, err := x.beginMove(id, b)
	if err != nil {
		return false, err
	}
	return x.move(id, s, b, nil), nil
}

// move gives an item a box that has been checked. delta may be nil.
func (x *index[T, V]) move(id int32, s block.Addr, b *broadside.Box[T, V], delta *V) (moved bool) {
	if !x.fat.tracked {
		return x.layout.Update(s, b)
	}
	moved = x.fat.move(x.forest, id, s, b, delta)
	x.layout.Update(s, b)
	return moved
}

// beginMove returns the address of an item, if it may have this box.
func (x *index[T, V]) beginMove(id int32, b *broadside.Box[T, V]) (block.Addr, error) {
	f := x.edit()
	s := f.Find(id)
	switch {
	case s == 0:
		return 0, itemError(id, broadside.ErrNotFound)
	case !block.Storable(b) || x.outside(b):
		return 0, x.boxError(id, b)
	}
	return s, nil
}

// UpdateAll gives many items new boxes, by the quickest way. An id's last box wins.
func (x *index[T, V]) UpdateAll(ids []int32, boxes []broadside.Box[T, V]) error {
	f := x.edit()
	if len(ids) != len(boxes) {
		return fmt.Errorf("%w: %d ids and %d boxes", broadside.ErrInvalid, len(ids), len(boxes))
	}
	addrs, fine := f.Locate(ids, boxes)
	if !fine || x.searcher.confine != nil && x.confinesAny(boxes) {
		for i, id := range ids {
			if _, err := x.beginMove(id, &boxes[i]); err != nil {
				return err
			}
		}
	}
	if x.fat.tracked {
		for i, id := range ids {
			x.fat.move(f, id, addrs[i], &boxes[i], nil)
		}
	}
	x.layout.UpdateAll(addrs, boxes)
	return nil
}

// SetCategory gives an item a new category.
func (x *index[T, V]) SetCategory(id int32, category uint32) error {
	s := x.edit().Find(id)
	switch {
	case s == 0:
		return itemError(id, broadside.ErrNotFound)
	case category == 0:
		return itemError(id, ErrNoCategory)
	}
	x.forest.SetCategory(s, category)
	return nil
}

// Remove removes an item, and reports whether it was there.
func (x *index[T, V]) Remove(id int32) bool {
	s := x.edit().Find(id)
	if s == 0 {
		return false
	}
	x.layout.Remove(s)
	x.fat.remove(id)
	return true
}

// Get returns an item.
func (x *index[T, V]) Get(id int32) (item broadside.Item[T, V], ok bool) {
	s := x.find(id)
	if s != 0 {
		x.forest.Item(s, &item)
	}
	return item, s != 0
}

// Rebuild lays the contents out anew. An index does so by itself when it needs to.
func (x *index[T, V]) Rebuild() {
	x.edit()
	x.layout.Rebuild()
}

// Optimize arranges the contents for the fastest queries, by the surface area heuristic. It pays on level
// geometry, meshes and long thin boxes. It takes several times as long as a Load, allocates, and leaves up
// to half as many blocks again. Later edits undo it only where they touch, and Rebuild undoes it all.
// A Grid or a Loose tree keeps its cells, and arranges the items within each.
func (x *index[T, V]) Optimize() {
	x.edit()
	x.layout.Optimize()
}

// Clear removes every item, and keeps the options and the memory.
func (x *index[T, V]) Clear() {
	x.edit()
	x.layout.Clear()
	x.fat.clear()
}

// Shrink gives back all memory that the contents do not need, and the room that Capacity or a Load
// made for more. It takes about as long as a Load.
func (x *index[T, V]) Shrink() {
	x.edit()
	x.layout.Shrink()
	x.fat.shrink()
}

// Validate checks the index's invariants, for tests.
func (x *index[T, V]) Validate() error {
	x.searcher.guard.read()
	if !x.fat.valid(x.forest) {
		return forest.Corrupt("a fat box does not hold its item", 0)
	}
	return x.layout.Validate()
}

// Items yields every item.
func (x *index[T, V]) Items(yield func(broadside.Item[T, V]) bool) { x.searcher.eachItem(yield) }

// Nodes yields the structure, each node before its children, for drawing.
func (x *index[T, V]) Nodes(yield func(Node[T, V]) bool) { x.searcher.eachNode(yield) }

// Bounds returns the smallest box around all items, or false if there are none.
func (x *index[T, V]) Bounds() (broadside.Box[T, V], bool) { return x.searcher.bounds() }

// Stats measures the index, by visiting all of it.
func (x *index[T, V]) Stats() Stats { return x.searcher.stats(x.bytes()) }

func (x *index[T, V]) bytes() int { return x.forest.Bytes() + x.layout.Bytes() + x.fat.bytes() }
