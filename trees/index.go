package trees

import (
	"fmt"
	"iter"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/layout"
)

// Index is a Searcher that can be edited. Only this package implements it, so it may gain methods.
//
// Ids are the caller's own, and any that is not negative will do. An edit that is refused, a batch
// included, returns an error that names the item and the cause, and changes nothing. Editing an
// index from inside its own callback or loop panics, except on an [RTree].
type Index[T broadside.Float, V broadside.Vec[T]] interface {
	Searcher[T, V]

	// Insert adds an item. Its id must be new, and its category must not be 0.
	Insert(id int32, b broadside.Box[T, V], category uint32) error
	// InsertAll adds items.
	InsertAll(items []broadside.Item[T, V]) error
	// Update gives an item a new box. moved is false if it kept its fat box or its cell.
	Update(id int32, b broadside.Box[T, V]) (moved bool, err error)
	// UpdateAll gives many items new boxes, by the quickest way. An id's last box wins.
	UpdateAll(ids []int32, boxes []broadside.Box[T, V]) error
	// SetCategory gives an item a new category.
	SetCategory(id int32, category uint32) error
	// Remove removes an item, and reports whether it was there.
	Remove(id int32) bool
	// Get returns an item.
	Get(id int32) (broadside.Item[T, V], bool)
	// Items yields every item.
	Items() iter.Seq[broadside.Item[T, V]]
	// Load replaces the contents in one bulk pass.
	Load(items []broadside.Item[T, V]) error
	// Rebuild lays the contents out anew. An index does so by itself when it needs to.
	Rebuild()
	// Clear removes every item, and keeps the memory.
	Clear()
	// Validate checks the index's invariants, for tests.
	Validate() error

	// Bounds returns the smallest box around all items, or false if there are none.
	Bounds() (broadside.Box[T, V], bool)
	// Stats measures the index, by visiting all of it.
	Stats() Stats
	// Nodes yields the structure, each node before its children, for drawing.
	Nodes() iter.Seq[Node[T, V]]

	// assign makes dst a copy if it is of the same type, and otherwise a new index. It returns the copy.
	assign(dst Index[T, V]) Index[T, V]
}

// index is what all indexes share: it checks each edit, and leaves the placing to a layout.
type index[T broadside.Float, V broadside.Vec[T]] struct {
	searcher[T, V]
	forest *forest.Forest[T, V] // nil until the first edit of a zero value
	layout layout.Layout[T, V]
	world  *Loose[T, V]        // set if boxes can be outside
	closed bool                // a transaction that has ended
	adding broadside.Box[T, V] // the layout gets a pointer to this; one to the stack would cost an allocation
}

// start gives x an empty forest, for the caller to choose a layout for.
func (x *index[T, V]) start(capacity, workers int) *forest.Forest[T, V] {
	x.forest, x.workers = forest.New[T, V](capacity, workers), workers
	x.current.Store(&x.forest.Tree)
	return x.forest
}

// edit must come first in every edit.
func (x *index[T, V]) edit() *forest.Forest[T, V] {
	x.mustBeIdle()
	if x.forest == nil {
		if x.closed {
			panic("broadside: a transaction's index was edited after Transact returned")
		}
		x.layout = layout.NewTree(x.start(0, 1), forest.Fatten[T, V]{Stretch: defaultStretch})
	}
	return x.forest
}

// copyForest is the part of CopyFrom that all indexes share. Both must have a forest.
func (x *index[T, V]) copyForest(src *index[T, V]) {
	x.edit().CopyFrom(src.forest)
	x.workers = src.workers
}

func (x *index[T, V]) find(id int32) block.Slot {
	if x.forest == nil {
		return 0
	}
	return x.forest.Find(id)
}

// Insert adds an item. Its id must be new, and its category must not be 0.
func (x *index[T, V]) Insert(id int32, b broadside.Box[T, V], category uint32) error {
	return x.insert(id, &b, category, layout.Dynamic)
}

func (x *index[T, V]) insert(id int32, b *broadside.Box[T, V], category uint32, layer layout.Layer) error {
	f := x.edit()
	switch {
	case id < 0 || category == 0 || !x.admits(b):
		return x.checkItem(&broadside.Item[T, V]{ID: id, Box: *b, Category: category})
	case f.Find(id) != 0:
		return itemError(id, broadside.ErrExists)
	case f.Len == maxItems:
		return checkRoom(f.Len, 1)
	}
	x.adding = *b
	x.layout.Insert(id, &x.adding, category, layer)
	return nil
}

// InsertAll adds items, or on an error none of them.
func (x *index[T, V]) InsertAll(items []broadside.Item[T, V]) error {
	return x.insertAll(items, layout.Dynamic)
}

func (x *index[T, V]) insertAll(items []broadside.Item[T, V], layer layout.Layer) error {
	x.edit()
	err := x.checkAll(items, false)
	if err == nil {
		x.layout.InsertAll(items, layer)
	}
	return err
}

// Load replaces the contents in one bulk pass.
func (x *index[T, V]) Load(items []broadside.Item[T, V]) error {
	x.edit()
	err := x.checkAll(items, true)
	if err == nil {
		x.layout.Load(items)
	}
	return err
}

// Update gives an item a new box. moved is false if it kept its fat box or its cell.
func (x *index[T, V]) Update(id int32, b broadside.Box[T, V]) (moved bool, err error) {
	s, err := x.beginMove(id, &b)
	if err != nil {
		return false, err
	}
	return x.layout.Update(s, b), nil
}

func (x *index[T, V]) beginMove(id int32, b *broadside.Box[T, V]) (block.Slot, error) {
	f := x.edit()
	if s := f.Find(id); s != 0 && x.admits(b) {
		return s, nil
	}
	return 0, x.moveError(id, b)
}

// UpdateAll gives many items new boxes, by the quickest way. An id's last box wins.
func (x *index[T, V]) UpdateAll(ids []int32, boxes []broadside.Box[T, V]) error {
	f := x.edit()
	if len(ids) != len(boxes) {
		return fmt.Errorf("%w: %d ids and %d boxes", broadside.ErrInvalid, len(ids), len(boxes))
	}
	slots, fine := f.Locate(ids, boxes)
	if !fine || x.world != nil {
		for i, id := range ids {
			if _, err := x.beginMove(id, &boxes[i]); err != nil {
				return err
			}
		}
	}
	x.layout.UpdateAll(ids, slots, boxes)
	return nil
}

// SetCategory gives an item a new category.
func (x *index[T, V]) SetCategory(id int32, category uint32) error {
	s := x.edit().Find(id)
	switch {
	case s == 0:
		return itemError(id, broadside.ErrNotFound)
	case category == 0:
		return itemError(id, errNoCategory)
	}
	x.forest.SetCategory(s, category)
	return nil
}

// Remove removes an item, and reports whether it was there.
func (x *index[T, V]) Remove(id int32) bool {
	s := x.edit().Find(id)
	if s != 0 {
		x.layout.Remove(s)
	}
	return s != 0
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

// Clear removes every item, and keeps the options and the memory.
func (x *index[T, V]) Clear() { x.edit().Clear() }

// Validate checks the index's invariants, for tests.
func (x *index[T, V]) Validate() error {
	if x.forest == nil {
		return nil
	}
	return x.forest.Validate()
}

// copier is a pointer to an index that can copy another of its type.
type copier[T broadside.Float, V broadside.Vec[T], X any] interface {
	*X
	Index[T, V]
	CopyFrom(src *X)
}

// assign implements Index.assign.
func assign[T broadside.Float, V broadside.Vec[T], X any, P copier[T, V, X]](dst Index[T, V], src P) P {
	same, ok := dst.(P)
	if !ok {
		same = new(X)
	}
	same.CopyFrom(src)
	return same
}
