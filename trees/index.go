package trees

import (
	"iter"

	"github.com/broadside/broadside"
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
	// Update gives an item a new box. moved is false if the item stayed in its fat box or its cell,
	// which is no failure: queries see the new box either way.
	Update(id int32, b broadside.Box[T, V]) (moved bool, err error)
	// UpdateAll gives many items new boxes, much faster than a call for each.
	// If an id comes twice, its last box wins.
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
	// Rebuild builds the index anew from its items. You need not call it, as an index maintains itself.
	Rebuild()
	// Optimize arranges the contents for the fastest queries, which takes far longer than a Load, and
	// allocates. Later edits undo that only where they touch.
	Optimize()
	// Clear removes every item, and keeps the memory.
	Clear()
	// Shrink gives back all memory that the contents do not need.
	Shrink()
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

// copier is a pointer to an index that can copy another of its type.
//
//nolint:unused // the linter misses calls through a generic interface
type copier[T broadside.Float, V broadside.Vec[T], X any] interface {
	*X
	Index[T, V]
	CopyFrom(src *X)
}

// assign implements Index.assign.
//
//nolint:unused // the linter misses calls through a generic interface
func assign[T broadside.Float, V broadside.Vec[T], X any, P copier[T, V, X]](dst Index[T, V], src P) P {
	same, ok := dst.(P)
	if !ok {
		same = new(X)
	}
	same.CopyFrom(src)
	return same
}

// isNil reports whether index is nil, or holds a nil pointer.
func isNil[T broadside.Float, V broadside.Vec[T]](index Index[T, V]) bool {
	return index == nil || index.source().Handle == nil
}
