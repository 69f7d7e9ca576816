package trees

import (
	"iter"

	"github.com/broadside/broadside"
)

// Len is [Searcher.Len] under the read lock.
func (l *Locked[T, V]) Len() int {
	defer l.lock.RUnlock()
	return l.read().Len()
}

// AppendIDs is [Searcher.AppendIDs] under the read lock.
func (l *Locked[T, V]) AppendIDs(dst []int32, q broadside.Query[T, V]) []int32 {
	defer l.lock.RUnlock()
	return l.read().AppendIDs(dst, q)
}

// Count is [Searcher.Count] under the read lock.
func (l *Locked[T, V]) Count(q broadside.Query[T, V]) int {
	defer l.lock.RUnlock()
	return l.read().Count(q)
}

// Any is [Searcher.Any] under the read lock.
func (l *Locked[T, V]) Any(q broadside.Query[T, V]) bool {
	defer l.lock.RUnlock()
	return l.read().Any(q)
}

// Each is [Searcher.Each] under the read lock.
func (l *Locked[T, V]) Each(q broadside.Query[T, V], f func(broadside.Hit[T, V]) bool) {
	defer l.lock.RUnlock()
	l.read().Each(q, f)
}

// Hits is [Searcher.Hits] under the read lock, which the loop holds.
func (l *Locked[T, V]) Hits(q broadside.Query[T, V]) iter.Seq[broadside.Hit[T, V]] {
	return func(yield func(broadside.Hit[T, V]) bool) {
		defer l.lock.RUnlock()
		l.read().Hits(q)(yield)
	}
}

// Ordered is [Searcher.Ordered] under the read lock, which the loop holds.
func (l *Locked[T, V]) Ordered(q broadside.Query[T, V]) iter.Seq[broadside.Hit[T, V]] {
	return func(yield func(broadside.Hit[T, V]) bool) {
		defer l.lock.RUnlock()
		l.read().Ordered(q)(yield)
	}
}

// AppendNearest is [Searcher.AppendNearest] under the read lock.
func (l *Locked[T, V]) AppendNearest(dst []broadside.Hit[T, V], q broadside.Query[T, V], k int) []broadside.Hit[T, V] {
	defer l.lock.RUnlock()
	return l.read().AppendNearest(dst, q, k)
}

// First is [Searcher.First] under the read lock.
func (l *Locked[T, V]) First(q broadside.Query[T, V], exact func(h broadside.Hit[T, V], best T) (T, bool)) (broadside.Hit[T, V], bool) {
	defer l.lock.RUnlock()
	return l.read().First(q, exact)
}

// CountBatch is [Searcher.CountBatch] under the read lock.
func (l *Locked[T, V]) CountBatch(counts []int, qs []broadside.Query[T, V]) error {
	defer l.lock.RUnlock()
	return l.read().CountBatch(counts, qs)
}

// AppendBatch is [Searcher.AppendBatch] under the read lock.
func (l *Locked[T, V]) AppendBatch(dst []broadside.Match, qs []broadside.Query[T, V]) ([]broadside.Match, error) {
	defer l.lock.RUnlock()
	return l.read().AppendBatch(dst, qs)
}

// EachBatch is [Searcher.EachBatch] under the read lock.
func (l *Locked[T, V]) EachBatch(qs []broadside.Query[T, V], f func(member int, h broadside.Hit[T, V]) bool) error {
	defer l.lock.RUnlock()
	return l.read().EachBatch(qs, f)
}

// FindNeighbors is [Searcher.FindNeighbors] under the read lock.
func (l *Locked[T, V]) FindNeighbors(into *Neighbors[T], qs []broadside.Query[T, V], k int) error {
	defer l.lock.RUnlock()
	return l.read().FindNeighbors(into, qs, k)
}

// FirstBatch is [Searcher.FirstBatch] under the read lock.
func (l *Locked[T, V]) FirstBatch(
	hits []broadside.Hit[T, V], qs []broadside.Query[T, V], exact func(member int, h broadside.Hit[T, V], best T) (T, bool),
) error {
	defer l.lock.RUnlock()
	return l.read().FirstBatch(hits, qs, exact)
}

// AppendPairs is [Searcher.AppendPairs] under the read lock.
func (l *Locked[T, V]) AppendPairs(dst []broadside.Pair) []broadside.Pair {
	defer l.lock.RUnlock()
	return l.read().AppendPairs(dst)
}

// EachPair is [Searcher.EachPair] under the read lock.
func (l *Locked[T, V]) EachPair(f func(broadside.Pair) bool) {
	defer l.lock.RUnlock()
	l.read().EachPair(f)
}

// Get is [Index.Get] under the read lock.
func (l *Locked[T, V]) Get(id int32) (broadside.Item[T, V], bool) {
	defer l.lock.RUnlock()
	return l.read().Get(id)
}

// Items is [Index.Items] under the read lock, which the loop holds.
func (l *Locked[T, V]) Items() iter.Seq[broadside.Item[T, V]] {
	return func(yield func(broadside.Item[T, V]) bool) {
		defer l.lock.RUnlock()
		l.read().Items()(yield)
	}
}

// Validate is [Index.Validate] under the read lock.
func (l *Locked[T, V]) Validate() error {
	defer l.lock.RUnlock()
	return l.read().Validate()
}

// Bounds is [Index.Bounds] under the read lock.
func (l *Locked[T, V]) Bounds() (broadside.Box[T, V], bool) {
	defer l.lock.RUnlock()
	return l.read().Bounds()
}

// Stats is [Index.Stats] under the read lock.
func (l *Locked[T, V]) Stats() Stats {
	defer l.lock.RUnlock()
	return l.read().Stats()
}

// Nodes is [Index.Nodes] under the read lock, which the loop holds.
func (l *Locked[T, V]) Nodes() iter.Seq[Node[T, V]] {
	return func(yield func(Node[T, V]) bool) {
		defer l.lock.RUnlock()
		l.read().Nodes()(yield)
	}
}

// Insert is [Index.Insert] under the write lock.
func (l *Locked[T, V]) Insert(id int32, b broadside.Box[T, V], category uint32) error {
	defer l.lock.Unlock()
	return l.write().Insert(id, b, category)
}

// InsertAll is [Index.InsertAll] under the write lock.
func (l *Locked[T, V]) InsertAll(items []broadside.Item[T, V]) error {
	defer l.lock.Unlock()
	return l.write().InsertAll(items)
}

// Update is [Index.Update] under the write lock.
func (l *Locked[T, V]) Update(id int32, b broadside.Box[T, V]) (moved bool, err error) {
	defer l.lock.Unlock()
	return l.write().Update(id, b)
}

// UpdateAll is [Index.UpdateAll] under the write lock.
func (l *Locked[T, V]) UpdateAll(ids []int32, boxes []broadside.Box[T, V]) error {
	defer l.lock.Unlock()
	return l.write().UpdateAll(ids, boxes)
}

// SetCategory is [Index.SetCategory] under the write lock.
func (l *Locked[T, V]) SetCategory(id int32, category uint32) error {
	defer l.lock.Unlock()
	return l.write().SetCategory(id, category)
}

// Remove is [Index.Remove] under the write lock.
func (l *Locked[T, V]) Remove(id int32) bool {
	defer l.lock.Unlock()
	return l.write().Remove(id)
}

// Load is [Index.Load] under the write lock.
func (l *Locked[T, V]) Load(items []broadside.Item[T, V]) error {
	defer l.lock.Unlock()
	return l.write().Load(items)
}

// Rebuild is [Index.Rebuild] under the write lock.
func (l *Locked[T, V]) Rebuild() {
	defer l.lock.Unlock()
	l.write().Rebuild()
}

// Optimize is [Index.Optimize] under the write lock.
func (l *Locked[T, V]) Optimize() {
	defer l.lock.Unlock()
	l.write().Optimize()
}

// Clear is [Index.Clear] under the write lock.
func (l *Locked[T, V]) Clear() {
	defer l.lock.Unlock()
	l.write().Clear()
}

// Shrink is [Index.Shrink] under the write lock.
func (l *Locked[T, V]) Shrink() {
	defer l.lock.Unlock()
	l.write().Shrink()
}
