package trees

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/engine"
	"github.com/broadside/broadside/internal/nocopy"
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
// callback may edit. Edits hold a lock, and run one at a time. Get, Stats and Validate wait for an
// edit in progress, and copying and saving for a whole transaction. Every edit, a move included, allocates its version.
type RTree[T broadside.Float, V broadside.Vec[T]] struct {
	_ [0]*RTree[T, V]
	_ nocopy.Marker
	handle[*RTree[T, V]]
}

// NewRTree returns an empty RTree.
func NewRTree[T broadside.Float, V broadside.Vec[T]](o RTreeOptions) (*RTree[T, V], error) {
	return newRTree[T, V](o)
}

// NewRTree2 is [NewRTree] in 2D.
func NewRTree2[T broadside.Float](o RTreeOptions) (*RTree2[T], error) { return NewRTree[T, [2]T](o) }

// NewRTree3 is [NewRTree] in 3D.
func NewRTree3[T broadside.Float](o RTreeOptions) (*RTree3[T], error) { return NewRTree[T, [3]T](o) }

// Snapshot is one version of an [RTree]: a [Searcher] that never changes.
// It keeps that version's memory alive, and needs no closing.
type Snapshot[T broadside.Float, V broadside.Vec[T]] struct {
	_ [0]*Snapshot[T, V]
	noJSON
	handle engine.Handle
}

// Transact runs f on an index that shows the tree with f's own edits. If f returns nil, they all
// become visible at once. If it returns an error or panics, none does.
//
// The index is for f's goroutine, until f returns, and may not be edited from its own callbacks.
// A loop over it that goes on later, as one under [iter.Pull] can, panics.
// f may read t, which answers from the version before the transaction. To edit, copy or save t there panics.
func (t *RTree[T, V]) Transact(f func(Index[T, V]) error) error {
	tx := new(transaction[T, V])
	return transact(t, tx, func() error { return f(tx) })
}

//nolint:unused // the linter misses calls through a generic interface
func (t *RTree[T, V]) assign(dst Index[T, V]) Index[T, V] { return assign(dst, t) }

// transaction is the index that Transact lends.
type transaction[T broadside.Float, V broadside.Vec[T]] struct {
	_      [0]*transaction[T, V]
	handle engine.Handle
}

// assign copies into a BVH, since a transaction does not last.
//
//nolint:unused // the linter misses calls through a generic interface
func (tx *transaction[T, V]) assign(dst Index[T, V]) Index[T, V] {
	t, ok := dst.(*BVH[T, V])
	if !ok {
		t = new(BVH[T, V])
	}
	copyTransaction(t, tx)
	return t
}
