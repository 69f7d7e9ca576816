package engine

import (
	"sync"

	"github.com/broadside/broadside"
)

// Transaction is the index that Transact lends. It is not a BVH, since a rollback could not undo all
// that a BVH can do.
type Transaction[T broadside.Float, V broadside.Vec[T]] struct {
	index   index[T, V]
	shown   *BVH[T, V]
	editing *sync.Mutex // that of the RTree
}

func zeroTransaction[T broadside.Float, V broadside.Vec[T]]() *Transaction[T, V] {
	tx := new(Transaction[T, V])
	tx.index.searcher.guard = new(guard)
	return tx
}

func (tx *Transaction[T, V]) show(t *BVH[T, V]) {
	tx.shown = t
	tx.index.use(&t.index)
}

// Transact lets f edit t through tx, which is new, and keeps the edits only if f returns nil.
func Transact[T broadside.Float, V broadside.Vec[T]](t *RTree[T, V], tx *Transaction[T, V], f func() error) error {
	t.begin()
	defer t.publish()
	writer := t.writer
	if t.empty == nil {
		t.empty = zeroBVH[T, V]()
	}
	tx.show(writer)
	tx.editing = &t.editing
	t.open = new(publishedItems[T, V])
	defer func() {
		t.open = nil
		tx.show(t.empty)
		tx.index.sealed = "broadside: a transaction's index was edited after Transact returned"
	}()
	var err error
	writer.tree.Transact(func() bool {
		return writer.index.fat.transact(func() bool {
			t.editing.Unlock()
			defer t.editing.Lock()
			t.mark.Run(func() { err = f() })
			return err == nil
		})
	})
	return err
}

// CopyTransaction makes t a copy of what tx shows.
func CopyTransaction[T broadside.Float, V broadside.Vec[T]](t *BVH[T, V], tx *Transaction[T, V]) {
	t.CopyFrom(tx.shown)
}

// With iter.Pull, a walk can wait in its callback until Transact has returned, and its blocks have
// changed. So every method that calls the user's code is overridden here, to stop such a walk.

// mustBeCurrent panics unless tx still shows the tree that a walk started on.
func (tx *Transaction[T, V]) mustBeCurrent(started *BVH[T, V]) {
	if tx.shown != started {
		panic("broadside: a loop over a transaction's index went on after Transact returned; " +
			"finish it inside, or loop over a Snapshot")
	}
}

// guarded is f, but panics rather than let a walk go on after the transaction.
func guarded[T broadside.Float, V broadside.Vec[T], E any](tx *Transaction[T, V], f func(E) bool) func(E) bool {
	started := tx.shown
	return func(e E) bool {
		more := f(e)
		if more {
			tx.mustBeCurrent(started)
		}
		return more
	}
}

// Each is [Searcher.Each].
func (tx *Transaction[T, V]) Each(q *broadside.Query[T, V], f func(broadside.Hit[T, V]) bool) {
	tx.index.searcher.Each(q, guarded(tx, f))
}

// Hits is [Searcher.Hits].
func (tx *Transaction[T, V]) Hits(q *broadside.Query[T, V], yield func(broadside.Hit[T, V]) bool) {
	tx.Each(q, yield)
}

// Ordered is [Searcher.Ordered].
func (tx *Transaction[T, V]) Ordered(q *broadside.Query[T, V], yield func(broadside.Hit[T, V]) bool) {
	tx.index.searcher.Ordered(q, guarded(tx, yield))
}

// Items is [Index.Items].
func (tx *Transaction[T, V]) Items(yield func(broadside.Item[T, V]) bool) {
	tx.index.Items(guarded(tx, yield))
}

// Nodes is [Index.Nodes].
func (tx *Transaction[T, V]) Nodes(yield func(Node[T, V]) bool) { tx.index.Nodes(guarded(tx, yield)) }

// First is [Searcher.First].
func (tx *Transaction[T, V]) First(
	q *broadside.Query[T, V], exact func(h broadside.Hit[T, V], best T) (T, bool), hitOut *broadside.Hit[T, V],
) (found bool) {
	if exact == nil {
		return tx.index.searcher.First(q, nil, hitOut)
	}
	started := tx.shown
	return tx.index.searcher.First(q, func(h broadside.Hit[T, V], best T) (T, bool) {
		dist, ok := exact(h, best)
		tx.mustBeCurrent(started)
		return dist, ok
	}, hitOut)
}

// EachBatch is [Searcher.EachBatch].
func (tx *Transaction[T, V]) EachBatch(qs []broadside.Query[T, V], f func(member int, h broadside.Hit[T, V]) bool) error {
	started := tx.shown
	return tx.index.searcher.EachBatch(qs, func(member int, h broadside.Hit[T, V]) bool {
		more := f(member, h)
		tx.mustBeCurrent(started)
		return more
	})
}

// FirstBatch is [Searcher.FirstBatch].
func (tx *Transaction[T, V]) FirstBatch(
	hits []broadside.Hit[T, V], qs []broadside.Query[T, V], exact func(member int, h broadside.Hit[T, V], best T) (T, bool),
) error {
	if exact == nil {
		return tx.index.searcher.FirstBatch(hits, qs, nil)
	}
	started := tx.shown
	return tx.index.searcher.FirstBatch(hits, qs, func(member int, h broadside.Hit[T, V], best T) (T, bool) {
		dist, ok := exact(member, h, best)
		tx.mustBeCurrent(started)
		return dist, ok
	})
}
