package trees

import (
	"iter"

	"github.com/broadside/broadside"
)

// Len is [Searcher.Len] under the read lock.
func (l *Locked[T, V]) Len() int {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().Len()
}

// AppendIDs is [Searcher.AppendIDs] under the read lock.
func (l *Locked[T, V]) AppendIDs(dst []int32, q broadside.Query[T, V]) []int32 {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().AppendIDs(dst, q)
}

// Count is [Searcher.Count] under the read lock.
func (l *Locked[T, V]) Count(q broadside.Query[T, V]) int {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().Count(q)
}

// Any is [Searcher.Any] under the read lock.
func (l *Locked[T, V]) Any(q broadside.Query[T, V]) bool {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().Any(q)
}

// Each is [Searcher.Each] under the read lock.
func (l *Locked[T, V]) Each(q broadside.Query[T, V], f func(broadside.Hit[T, V]) bool) {
	l.lock.Loop(func() { l.inner().Each(q, f) })
}

// Hits is [Searcher.Hits] under the read lock, which the loop holds.
func (l *Locked[T, V]) Hits(q broadside.Query[T, V]) iter.Seq[broadside.Hit[T, V]] {
	return func(yield func(broadside.Hit[T, V]) bool) {
		l.lock.Loop(func() { l.inner().Hits(q)(yield) })
	}
}

// Ordered is [Searcher.Ordered] under the read lock, which the loop holds.
func (l *Locked[T, V]) Ordered(q broadside.Query[T, V]) iter.Seq[broadside.Hit[T, V]] {
	return func(yield func(broadside.Hit[T, V]) bool) {
		l.lock.Loop(func() { l.inner().Ordered(q)(yield) })
	}
}

// AppendNearest is [Searcher.AppendNearest] under the read lock.
func (l *Locked[T, V]) AppendNearest(dst []broadside.Hit[T, V], q broadside.Query[T, V], k int) []broadside.Hit[T, V] {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().AppendNearest(dst, q, k)
}

// First is [Searcher.First] under the read lock.
func (l *Locked[T, V]) First(q broadside.Query[T, V], exact func(h broadside.Hit[T, V], best T) (T, bool)) (hit broadside.Hit[T, V], found bool) {
	l.lock.Loop(func() { hit, found = l.inner().First(q, exact) })
	return hit, found
}

// CountBatch is [Searcher.CountBatch] under the read lock.
func (l *Locked[T, V]) CountBatch(counts []int, qs []broadside.Query[T, V]) error {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().CountBatch(counts, qs)
}

// AppendBatch is [Searcher.AppendBatch] under the read lock.
func (l *Locked[T, V]) AppendBatch(dst []broadside.Match, qs []broadside.Query[T, V]) ([]broadside.Match, error) {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().AppendBatch(dst, qs)
}

// EachBatch is [Searcher.EachBatch] under the read lock.
func (l *Locked[T, V]) EachBatch(qs []broadside.Query[T, V], f func(member int, h broadside.Hit[T, V]) bool) (err error) {
	l.lock.Loop(func() { err = l.inner().EachBatch(qs, f) })
	return err
}

// FindNeighbors is [Searcher.FindNeighbors] under the read lock.
func (l *Locked[T, V]) FindNeighbors(into *Neighbors[T], qs []broadside.Query[T, V], k int) error {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().FindNeighbors(into, qs, k)
}

// FirstBatch is [Searcher.FirstBatch] under the read lock.
func (l *Locked[T, V]) FirstBatch(
	hits []broadside.Hit[T, V], qs []broadside.Query[T, V], exact func(member int, h broadside.Hit[T, V], best T) (T, bool),
) (err error) {
	l.lock.Loop(func() { err = l.inner().FirstBatch(hits, qs, exact) })
	return err
}

// AppendPairs is [Searcher.AppendPairs] under the read lock.
func (l *Locked[T, V]) AppendPairs(dst []broadside.Pair) []broadside.Pair {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().AppendPairs(dst)
}

// EachPair is [Searcher.EachPair] under the read lock.
func (l *Locked[T, V]) EachPair(f func(broadside.Pair) bool) {
	l.lock.Loop(func() { l.inner().EachPair(f) })
}

// Get is [Index.Get] under the read lock.
func (l *Locked[T, V]) Get(id int32) (broadside.Item[T, V], bool) {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().Get(id)
}

// Items is [Index.Items] under the read lock, which the loop holds.
func (l *Locked[T, V]) Items() iter.Seq[broadside.Item[T, V]] {
	return func(yield func(broadside.Item[T, V]) bool) {
		l.lock.Loop(func() { l.inner().Items()(yield) })
	}
}

// Validate is [Index.Validate] under the read lock.
func (l *Locked[T, V]) Validate() error {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().Validate()
}

// Bounds is [Index.Bounds] under the read lock.
func (l *Locked[T, V]) Bounds() (broadside.Box[T, V], bool) {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().Bounds()
}

// Stats is [Index.Stats] under the read lock.
func (l *Locked[T, V]) Stats() Stats {
	l.lock.RLock()
	defer l.lock.RUnlock()
	return l.inner().Stats()
}

// Nodes is [Index.Nodes] under the read lock, which the loop holds.
func (l *Locked[T, V]) Nodes() iter.Seq[Node[T, V]] {
	return func(yield func(Node[T, V]) bool) {
		l.lock.Loop(func() { l.inner().Nodes()(yield) })
	}
}

// Insert is [Index.Insert] under the write lock.
func (l *Locked[T, V]) Insert(id int32, b broadside.Box[T, V], category uint32) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.inner().Insert(id, b, category)
}

// InsertAll is [Index.InsertAll] under the write lock.
func (l *Locked[T, V]) InsertAll(items []broadside.Item[T, V]) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.inner().InsertAll(items)
}

// Update is [Index.Update] under the write lock.
func (l *Locked[T, V]) Update(id int32, b broadside.Box[T, V]) (moved bool, err error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.inner().Update(id, b)
}

// UpdateAll is [Index.UpdateAll] under the write lock.
func (l *Locked[T, V]) UpdateAll(ids []int32, boxes []broadside.Box[T, V]) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.inner().UpdateAll(ids, boxes)
}

// SetCategory is [Index.SetCategory] under the write lock.
func (l *Locked[T, V]) SetCategory(id int32, category uint32) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.inner().SetCategory(id, category)
}

// Remove is [Index.Remove] under the write lock.
func (l *Locked[T, V]) Remove(id int32) bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.inner().Remove(id)
}

// Load is [Index.Load] under the write lock.
func (l *Locked[T, V]) Load(items []broadside.Item[T, V]) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.inner().Load(items)
}

// Rebuild is [Index.Rebuild] under the write lock.
func (l *Locked[T, V]) Rebuild() {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.inner().Rebuild()
}

// Optimize is [Index.Optimize] under the write lock.
func (l *Locked[T, V]) Optimize() {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.inner().Optimize()
}

// Clear is [Index.Clear] under the write lock.
func (l *Locked[T, V]) Clear() {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.inner().Clear()
}

// Shrink is [Index.Shrink] under the write lock.
func (l *Locked[T, V]) Shrink() {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.inner().Shrink()
}
