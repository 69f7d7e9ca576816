package engine

import (
	"sync"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/locks"
)

// RTree is the engine of trees.RTree: a BVH that only writers see, and its copy-on-write versions.
type RTree[T broadside.Float, V broadside.Vec[T]] struct {
	searcher searcher[T, V]
	turn     sync.Mutex // an edit or a whole transaction holds it
	// editing is held while the writer changes. A transaction lets go of it between its edits, so that Get
	// and Stats, which read the writer, never wait for the user's code.
	editing sync.Mutex
	open    *publishedItems[T, V] // nil unless a transaction is open; editing guards it
	mark    locks.Mark            // on the stack of a transaction
	writer  *BVH[T, V]
	empty   *BVH[T, V] // what transactions show once they have ended; nil until the first
}

// NewRTree returns an empty RTree.
func NewRTree[T broadside.Float, V broadside.Vec[T]](o RTreeOptions) (*RTree[T, V], error) {
	writer, err := NewBVH[T, V](BVHOptions{Margin: o.Margin, Capacity: o.Capacity})
	if err != nil {
		return nil, err
	}
	return rtreeOver(writer), nil
}

func zeroRTree[T broadside.Float, V broadside.Vec[T]]() *RTree[T, V] {
	return rtreeOver(zeroBVH[T, V]())
}

func rtreeOver[T broadside.Float, V broadside.Vec[T]](writer *BVH[T, V]) *RTree[T, V] {
	t := &RTree[T, V]{writer: writer}
	t.searcher.current.Store(writer.index.forest.Publish())
	return t
}

// Snapshot is the engine of trees.Snapshot.
type Snapshot[T broadside.Float, V broadside.Vec[T]] struct{ searcher searcher[T, V] }

func zeroSnapshot[T broadside.Float, V broadside.Vec[T]]() *Snapshot[T, V] {
	return new(Snapshot[T, V])
}

// Snapshot returns the current version, in constant time.
func (t *RTree[T, V]) Snapshot() *Snapshot[T, V] {
	s := new(Snapshot[T, V])
	s.searcher.current.Store(t.searcher.read())
	return s
}

// takeTurn waits for other edits. It panics inside a transaction, which it would wait for too.
func (t *RTree[T, V]) takeTurn() {
	if !t.turn.TryLock() {
		t.mustBeOutside()
		t.turn.Lock()
	}
}

func (t *RTree[T, V]) mustBeOutside() {
	if t.mark.Inside() {
		panic("broadside: an RTree was edited, copied or saved from inside its own Transact; " +
			"edit the index that Transact hands over, and do the rest afterwards")
	}
}

// begin starts an edit, and publish ends it.
func (t *RTree[T, V]) begin() {
	t.takeTurn()
	t.editing.Lock()
}

func (t *RTree[T, V]) publish() {
	defer t.turn.Unlock()
	defer t.editing.Unlock()
	if f := t.writer.index.forest; f.Changed() {
		t.searcher.current.Store(f.Publish())
	}
}

// Insert adds an item. Its id must be new, and its category must not be 0.
func (t *RTree[T, V]) Insert(id int32, b *broadside.Box[T, V], category uint32) error {
	t.begin()
	defer t.publish()
	return t.writer.index.Insert(id, b, category)
}

// InsertAll adds items, all visible at once, or on an error none of them.
func (t *RTree[T, V]) InsertAll(items []broadside.Item[T, V]) error {
	t.begin()
	defer t.publish()
	return t.writer.index.InsertAll(items)
}

// Update gives an item a new box. moved is false if it kept its fat box. Like every edit of an RTree,
// it allocates the new version.
func (t *RTree[T, V]) Update(id int32, b *broadside.Box[T, V]) (moved bool, err error) {
	t.begin()
	defer t.publish()
	return t.writer.index.Update(id, b)
}

// UpdateAll gives many items new boxes, all visible at once. An id's last box wins.
func (t *RTree[T, V]) UpdateAll(ids []int32, boxes []broadside.Box[T, V]) error {
	t.begin()
	defer t.publish()
	return t.writer.index.UpdateAll(ids, boxes)
}

// SetCategory gives an item a new category.
func (t *RTree[T, V]) SetCategory(id int32, category uint32) error {
	t.begin()
	defer t.publish()
	return t.writer.index.SetCategory(id, category)
}

// Remove removes an item, and reports whether it was there.
func (t *RTree[T, V]) Remove(id int32) bool {
	t.begin()
	defer t.publish()
	return t.writer.index.Remove(id)
}

// Load replaces the contents in one bulk pass.
func (t *RTree[T, V]) Load(items []broadside.Item[T, V]) error {
	t.begin()
	defer t.publish()
	return t.writer.index.Load(items)
}

// Rebuild lays the contents out anew. The tree does so by itself when it needs to.
func (t *RTree[T, V]) Rebuild() {
	t.begin()
	defer t.publish()
	t.writer.index.Rebuild()
}

// Optimize arranges the contents for the fastest queries, as [BVH.Optimize] does.
func (t *RTree[T, V]) Optimize() {
	t.begin()
	defer t.publish()
	t.writer.index.Optimize()
}

// Clear removes every item.
func (t *RTree[T, V]) Clear() {
	t.begin()
	defer t.publish()
	t.writer.index.Clear()
}

// Shrink gives back all memory that the contents do not need, but for as much again for the next
// versions. A Snapshot keeps its own. It takes about as long as a Load.
func (t *RTree[T, V]) Shrink() {
	t.begin()
	defer t.publish()
	t.writer.index.Shrink()
}

// Get returns an item of the current version. It waits for an edit in progress, but not for a whole transaction.
func (t *RTree[T, V]) Get(id int32) (broadside.Item[T, V], bool) {
	t.editing.Lock()
	defer t.editing.Unlock()
	if t.open != nil {
		return t.open.get(t.writer, id)
	}
	return t.writer.index.Get(id)
}

// Validate checks the tree's invariants, for tests. It waits as Get does.
func (t *RTree[T, V]) Validate() error {
	t.editing.Lock()
	defer t.editing.Unlock()
	if err := t.writer.index.Validate(); err != nil || t.open != nil {
		return err
	}
	return t.writer.index.forest.ValidateCopy(t.searcher.read())
}

// Stats measures the current version, by visiting all of it. It waits as Get does.
func (t *RTree[T, V]) Stats() Stats {
	t.editing.Lock()
	defer t.editing.Unlock()
	return t.searcher.stats(t.writer.index.bytes())
}

// Items yields every item of one version.
func (t *RTree[T, V]) Items(yield func(broadside.Item[T, V]) bool) { t.searcher.eachItem(yield) }

// Nodes yields the structure of one version, each node before its children, for drawing.
func (t *RTree[T, V]) Nodes(yield func(Node[T, V]) bool) { t.searcher.eachNode(yield) }

// Bounds returns the smallest box around all items, or false if there are none.
func (t *RTree[T, V]) Bounds() (broadside.Box[T, V], bool) { return t.searcher.bounds() }

// Clone returns a copy that behaves as t would from here on, order included.
// To only query a version, take a Snapshot, which copies nothing.
func (t *RTree[T, V]) Clone() *RTree[T, V] {
	c := zeroRTree[T, V]()
	c.CopyFrom(t)
	return c
}

// CopyFrom makes t a copy of src as Clone does, options included, and publishes that as one version.
func (t *RTree[T, V]) CopyFrom(src *RTree[T, V]) {
	if t == src {
		return
	}
	t.mustBeOutside()
	src.mustBeOutside()
	lockBoth(&t.turn, &src.turn)
	defer t.turn.Unlock()
	defer src.turn.Unlock()
	t.editing.Lock()
	defer t.editing.Unlock()
	t.writer.CopyFrom(src.writer)
	t.searcher.current.Store(t.writer.index.forest.Republish())
}

// lockBoth never waits for one lock while it holds the other, so it cannot deadlock.
func lockBoth(a, b *sync.Mutex) {
	for {
		a.Lock()
		if b.TryLock() {
			return
		}
		a.Unlock()
		a, b = b, a
	}
}
