package engine

import "github.com/broadside/broadside"

// Other calls may read an RTree's writer while a transaction is open. So each edit of one takes their lock.

// publishedItems finds the items of the published version while the writer has moved on.
type publishedItems[T broadside.Float, V broadside.Vec[T]] struct {
	displaced map[int32]broadside.Item[T, V] // the published items of the blocks that have changed
	blocks    int                            // how many of those blocks it has taken in
}

func (o *publishedItems[T, V]) get(writer *BVH[T, V], id int32) (broadside.Item[T, V], bool) {
	if at := writer.index.forest.Find(id); at != 0 && writer.index.forest.AsPublished(at) {
		return writer.index.Get(id)
	}
	if o.displaced == nil {
		o.displaced = map[int32]broadside.Item[T, V]{}
	}
	o.blocks = writer.index.forest.EachDisplaced(o.blocks, func(item broadside.Item[T, V]) { o.displaced[item.ID] = item })
	item, found := o.displaced[id]
	return item, found
}

// Insert is [Index.Insert].
func (tx *Transaction[T, V]) Insert(id int32, b *broadside.Box[T, V], category uint32) error {
	tx.editing.Lock()
	defer tx.editing.Unlock()
	return tx.index.Insert(id, b, category)
}

// InsertAll is [Index.InsertAll].
func (tx *Transaction[T, V]) InsertAll(items []broadside.Item[T, V]) error {
	tx.editing.Lock()
	defer tx.editing.Unlock()
	return tx.index.InsertAll(items)
}

// Update is [Index.Update].
func (tx *Transaction[T, V]) Update(id int32, b *broadside.Box[T, V]) (moved bool, err error) {
	tx.editing.Lock()
	defer tx.editing.Unlock()
	return tx.index.Update(id, b)
}

// UpdateAll is [Index.UpdateAll].
func (tx *Transaction[T, V]) UpdateAll(ids []int32, boxes []broadside.Box[T, V]) error {
	tx.editing.Lock()
	defer tx.editing.Unlock()
	return tx.index.UpdateAll(ids, boxes)
}

// SetCategory is [Index.SetCategory].
func (tx *Transaction[T, V]) SetCategory(id int32, category uint32) error {
	tx.editing.Lock()
	defer tx.editing.Unlock()
	return tx.index.SetCategory(id, category)
}

// Remove is [Index.Remove].
func (tx *Transaction[T, V]) Remove(id int32) bool {
	tx.editing.Lock()
	defer tx.editing.Unlock()
	return tx.index.Remove(id)
}

// Load is [Index.Load].
func (tx *Transaction[T, V]) Load(items []broadside.Item[T, V]) error {
	tx.editing.Lock()
	defer tx.editing.Unlock()
	return tx.index.Load(items)
}

// Rebuild is [Index.Rebuild].
func (tx *Transaction[T, V]) Rebuild() {
	tx.editing.Lock()
	defer tx.editing.Unlock()
	tx.index.Rebuild()
}

// Optimize is [Index.Optimize].
func (tx *Transaction[T, V]) Optimize() {
	tx.editing.Lock()
	defer tx.editing.Unlock()
	tx.index.Optimize()
}

// Clear is [Index.Clear].
func (tx *Transaction[T, V]) Clear() {
	tx.editing.Lock()
	defer tx.editing.Unlock()
	tx.index.Clear()
}

// Shrink is [Index.Shrink].
func (tx *Transaction[T, V]) Shrink() {
	tx.editing.Lock()
	defer tx.editing.Unlock()
	tx.index.Shrink()
}
