package trees

import (
	"iter"
	"sync"

	"github.com/broadside/broadside"
)

// RTreeOptions configures an [RTree]. They mean what they do in [BVHOptions].
type RTreeOptions struct {
	Margin   float64
	Capacity int
}

// RTree is the concurrent [Index]. Make one with [NewRTree].
//
// Queries take no lock, and each sees one whole version of the tree. An edit copies the path that it
// changed and then publishes a new version, so queries and edits never wait for each other, and a
// callback may edit. Writers take turns. Get, Stats, Validate and copying need the writers' own
// tables, so they take a turn too.
type RTree[T broadside.Float, V broadside.Vec[T]] struct {
	searcher[T, V]
	turn   sync.Mutex
	writer BVH[T, V]
}

// NewRTree returns an empty RTree.
func NewRTree[T broadside.Float, V broadside.Vec[T]](o RTreeOptions) (*RTree[T, V], error) {
	t := new(RTree[T, V])
	if err := t.writer.configure(BVHOptions{Margin: o.Margin, Capacity: o.Capacity}); err != nil {
		return nil, err
	}
	t.frozen = true
	t.current.Store(t.writer.forest.Publish())
	return t, nil
}

// NewRTree2 is [NewRTree] in 2D.
func NewRTree2[T broadside.Float](o RTreeOptions) (*RTree2[T], error) { return NewRTree[T, [2]T](o) }

// NewRTree3 is [NewRTree] in 3D.
func NewRTree3[T broadside.Float](o RTreeOptions) (*RTree3[T], error) { return NewRTree[T, [3]T](o) }

// Snapshot is one version of an [RTree]: a [Searcher] that never changes.
// It keeps that version's memory alive, and needs no closing.
type Snapshot[T broadside.Float, V broadside.Vec[T]] struct{ searcher[T, V] }

// Snapshot returns the current version, in constant time.
func (t *RTree[T, V]) Snapshot() *Snapshot[T, V] {
	s := new(Snapshot[T, V])
	s.frozen = true
	s.current.Store(t.current.Load())
	return s
}

// begin waits for the writers' turn, and must be followed by publish.
func (t *RTree[T, V]) begin() *BVH[T, V] {
	t.turn.Lock()
	return &t.writer
}

func (t *RTree[T, V]) publish() {
	defer t.turn.Unlock()
	if f := t.writer.edit(); f.Changed() {
		t.current.Store(f.Publish())
	}
}

// Transact runs f on an index that shows the tree with f's own edits. If f returns nil, they all
// become visible at once. If it returns an error or panics, none does.
//
// The index is for f's goroutine, until f returns, and may not be edited from its own callbacks.
// Transact is not re-entrant: f may query t, but anything on t that takes the writers' turn deadlocks.
func (t *RTree[T, V]) Transact(f func(Index[T, V]) error) error {
	defer t.publish()
	blocks := t.begin().edit()
	tx, state, commit := new(BVH[T, V]), t.writer.tree().State, false
	tx.forest, tx.layout = blocks, t.writer.layout
	tx.current.Store(&blocks.Tree)
	defer func() {
		tx.forest, tx.layout, tx.closed = nil, nil, true
		tx.current.Store(nil)
		if !commit {
			t.writer.tree().State = state
		}
	}()
	var err error
	commit = blocks.Transact(func() bool {
		err = f(transaction[T, V]{tx})
		return err == nil
	})
	return err
}

// transaction shows only an Index, since a rollback could not undo all that a BVH can do.
type transaction[T broadside.Float, V broadside.Vec[T]] struct{ Index[T, V] }

// Insert adds an item. Its id must be new, and its category must not be 0.
func (t *RTree[T, V]) Insert(id int32, b broadside.Box[T, V], category uint32) error {
	defer t.publish()
	return t.begin().Insert(id, b, category)
}

// InsertAll adds items, all visible at once, or on an error none of them.
func (t *RTree[T, V]) InsertAll(items []broadside.Item[T, V]) error {
	defer t.publish()
	return t.begin().InsertAll(items)
}

// Update gives an item a new box. moved is false if it kept its fat box.
func (t *RTree[T, V]) Update(id int32, b broadside.Box[T, V]) (moved bool, err error) {
	defer t.publish()
	return t.begin().Update(id, b)
}

// UpdateAll gives many items new boxes, all visible at once. An id's last box wins.
func (t *RTree[T, V]) UpdateAll(ids []int32, boxes []broadside.Box[T, V]) error {
	defer t.publish()
	return t.begin().UpdateAll(ids, boxes)
}

// SetCategory gives an item a new category.
func (t *RTree[T, V]) SetCategory(id int32, category uint32) error {
	defer t.publish()
	return t.begin().SetCategory(id, category)
}

// Remove removes an item, and reports whether it was there.
func (t *RTree[T, V]) Remove(id int32) bool {
	defer t.publish()
	return t.begin().Remove(id)
}

// Load replaces the contents in one bulk pass.
func (t *RTree[T, V]) Load(items []broadside.Item[T, V]) error {
	defer t.publish()
	return t.begin().Load(items)
}

// Rebuild lays the contents out anew. The tree does so by itself when it needs to.
func (t *RTree[T, V]) Rebuild() {
	defer t.publish()
	t.begin().Rebuild()
}

// Clear removes every item.
func (t *RTree[T, V]) Clear() {
	defer t.publish()
	t.begin().Clear()
}

// Get returns an item. It takes the writers' turn.
func (t *RTree[T, V]) Get(id int32) (broadside.Item[T, V], bool) {
	defer t.turn.Unlock()
	return t.begin().Get(id)
}

// Validate checks the tree's invariants, for tests. It takes the writers' turn.
func (t *RTree[T, V]) Validate() error {
	defer t.turn.Unlock()
	if err := t.begin().Validate(); err != nil || t.current.Load() == nil {
		return err
	}
	return t.writer.forest.ValidateCopy(t.current.Load())
}

// Stats measures the tree, by visiting all of it. It takes the writers' turn.
func (t *RTree[T, V]) Stats() Stats {
	defer t.turn.Unlock()
	return t.stats(t.begin().bytes())
}

// Items yields every item of one version.
func (t *RTree[T, V]) Items() iter.Seq[broadside.Item[T, V]] {
	return func(yield func(broadside.Item[T, V]) bool) { t.eachItem(yield) }
}

// Nodes yields the structure of one version, each node before its children, for drawing.
func (t *RTree[T, V]) Nodes() iter.Seq[Node[T, V]] {
	return func(yield func(Node[T, V]) bool) { t.eachNode(yield) }
}

// Bounds returns the smallest box around all items, or false if there are none.
func (t *RTree[T, V]) Bounds() (broadside.Box[T, V], bool) { return t.bounds() }

// Clone returns a copy that behaves as t would from here on, order included.
// To only query a version, take a Snapshot, which copies nothing.
func (t *RTree[T, V]) Clone() *RTree[T, V] {
	c := new(RTree[T, V])
	c.frozen = true
	c.CopyFrom(t)
	return c
}

// CopyFrom makes t such a copy of src, options included, and publishes that as one version.
func (t *RTree[T, V]) CopyFrom(src *RTree[T, V]) {
	if t == src {
		return
	}
	lockBoth(&t.turn, &src.turn)
	defer t.turn.Unlock()
	defer src.turn.Unlock()
	t.writer.CopyFrom(&src.writer)
	t.current.Store(t.writer.forest.Republish())
}

//nolint:unused // the linter misses calls through a generic interface
func (t *RTree[T, V]) assign(dst Index[T, V]) Index[T, V] { return assign(dst, t) }

// lockBoth never waits for one lock while it holds the other, so it cannot deadlock.
func lockBoth(a, b *sync.Mutex) {
	for a.Lock(); !b.TryLock(); a.Lock() {
		a.Unlock()
		a, b = b, a
	}
}
