package trees

import (
	"fmt"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/reuse"
)

// mapBulk is the buffers of a Map's bulk calls.
type mapBulk[T broadside.Float, V broadside.Vec[T]] struct {
	added      []broadside.Item[T, V]
	ids        []int32 // of keys that were there
	boxes      []broadside.Box[T, V]
	categories []uint32
	meter      reuse.Meter
}

// beginBulk returns empty buffers for a call with n keys.
func (m *Map[K, T, V]) beginBulk(n int) *mapBulk[T, V] {
	m.mustHaveIndex()
	b := m.bulk
	if b.meter.Oversized(n) {
		*b = mapBulk[T, V]{}
	}
	b.added = b.added[:0]
	b.ids = b.ids[:0]
	b.boxes = b.boxes[:0]
	b.categories = b.categories[:0]
	return b
}

// SetAll is Set for each key, with the box and category at the same position, by the quickest way.
// A key's last box and category win. On an error nothing changes.
func (m *Map[K, T, V]) SetAll(keys []K, boxes []broadside.Box[T, V], categories []uint32) error {
	b := m.beginBulk(len(keys))
	if len(boxes) != len(keys) || len(categories) != len(keys) {
		return fmt.Errorf("%w: %d keys, %d boxes and %d categories", broadside.ErrInvalid, len(keys), len(boxes), len(categories))
	}
	for i, key := range keys {
		if err := checkEntry(key, categories[i]); err != nil {
			return err
		}
	}
	if i, err := checkBoxes(m.index, boxes); err != nil {
		return keyError(keys[i], err)
	}
	for i, key := range keys {
		id, known := m.ids[key]
		if !known {
			b.added = append(b.added, broadside.Item[T, V]{ID: m.claim(key), Box: boxes[i], Category: categories[i]})
			continue
		}
		b.ids = append(b.ids, id)
		b.boxes = append(b.boxes, boxes[i])
		b.categories = append(b.categories, categories[i])
	}
	// Only this can still be refused, if the index is full. So it comes first.
	if err := m.insertClaimed(b.added); err != nil {
		return err
	}
	return m.replaceAll(b)
}

// insertClaimed inserts items, and releases their ids if that fails or panics.
func (m *Map[K, T, V]) insertClaimed(items []broadside.Item[T, V]) error {
	if len(items) == 0 {
		return nil
	}
	inserted := false
	defer func() {
		if !inserted {
			for _, item := range slices.Backward(items) {
				m.release(item.ID)
			}
		}
	}()
	err := m.index.InsertAll(items)
	inserted = err == nil
	return err
}

func (m *Map[K, T, V]) replaceAll(b *mapBulk[T, V]) error {
	if len(b.ids) == 0 {
		return nil
	}
	if err := m.index.UpdateAll(b.ids, b.boxes); err != nil {
		return err
	}
	for i, id := range b.ids {
		// An RTree would make a version for each category, changed or not.
		if item, _ := m.index.Get(id); item.Category == b.categories[i] {
			continue
		}
		if err := m.index.SetCategory(id, b.categories[i]); err != nil {
			return err
		}
	}
	return nil
}

// MoveAll gives many keys new boxes, as [Index.UpdateAll] does. On an error nothing changes.
func (m *Map[K, T, V]) MoveAll(keys []K, boxes []broadside.Box[T, V]) error {
	b := m.beginBulk(len(keys))
	if len(boxes) != len(keys) {
		return fmt.Errorf("%w: %d keys and %d boxes", broadside.ErrInvalid, len(keys), len(boxes))
	}
	for _, key := range keys {
		id, known := m.ids[key]
		if !known {
			return keyError(key, broadside.ErrNotFound)
		}
		b.ids = append(b.ids, id)
	}
	err := m.index.UpdateAll(b.ids, boxes)
	if err == nil {
		return nil
	}
	// The index names an id, and the caller knows keys.
	if i, cause := checkBoxes(m.index, boxes); cause != nil {
		return keyError(keys[i], cause)
	}
	return err
}
