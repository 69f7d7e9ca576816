package trees

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/engine"
	"github.com/broadside/broadside/internal/reuse"
)

// Map gives ids to the caller's own keys. Make one with [NewMap]. The id of a deleted key is reused.
// Whatever its index, it may be read by many goroutines, or edited by one.
type Map[K comparable, T broadside.Float, V broadside.Vec[T]] struct {
	index Index[T, V]
	ids   map[K]int32
	slots *mapSlots[K] // shared like the two above, so that a copy by assignment stays in step
}

// mapSlots finds a key by its id.
type mapSlots[K comparable] struct {
	byID []mapSlot[K]
	free []int32
}

type mapSlot[K comparable] struct {
	key  K
	used bool
}

// NewMap returns a Map over an empty index. From then on, add and remove items only through the Map.
func NewMap[K comparable, T broadside.Float, V broadside.Vec[T]](index Index[T, V]) (*Map[K, T, V], error) {
	switch {
	case isNil(index):
		return nil, fmt.Errorf("%w: a Map needs an empty index, and the argument index is nil", broadside.ErrInvalid)
	case index.Len() > 0:
		return nil, fmt.Errorf("%w: a Map needs an empty index", broadside.ErrInvalid)
	}
	return &Map[K, T, V]{index: index, ids: map[K]int32{}, slots: new(mapSlots[K])}, nil
}

func (m *Map[K, T, V]) mustHaveIndex() {
	if m.index == nil {
		panic("broadside: a zero Map has no index; make one with NewMap")
	}
}

func keyError[K comparable](key K, cause error) error { return fmt.Errorf("key %v: %w", key, cause) }

// Set adds a key, or gives it a new box and category, and returns its id. On an error nothing changes.
func (m *Map[K, T, V]) Set(key K, b broadside.Box[T, V], category uint32) (id int32, err error) {
	id, known := m.ids[key]
	switch same := key; {
	case key != same:
		err = fmt.Errorf("%w: a key that is not equal to itself could never be found", broadside.ErrInvalid)
	case category == 0:
		err = engine.ErrNoCategory
	case known:
		err = m.replace(id, b, category)
	default:
		id, err = m.add(key, b, category)
	}
	if err != nil {
		return -1, keyError(key, err)
	}
	return id, nil
}

func (m *Map[K, T, V]) replace(id int32, b broadside.Box[T, V], category uint32) error {
	if _, err := m.index.Update(id, b); err != nil {
		return err
	}
	return m.index.SetCategory(id, category)
}

func (m *Map[K, T, V]) add(key K, b broadside.Box[T, V], category uint32) (int32, error) {
	m.mustHaveIndex()
	slots := m.slots
	id := int32(len(slots.byID))
	last := len(slots.free) - 1
	if last >= 0 {
		id = slots.free[last]
	}
	if err := m.index.Insert(id, b, category); err != nil {
		return -1, err
	}
	if last >= 0 {
		slots.free = slots.free[:last]
	} else {
		slots.byID = append(slots.byID, mapSlot[K]{})
	}
	slots.byID[id] = mapSlot[K]{key, true}
	m.ids[key] = id
	return id, nil
}

// Move gives a key a new box, as [Index.Update] does.
func (m *Map[K, T, V]) Move(key K, b broadside.Box[T, V]) (moved bool, err error) {
	id, known := m.ids[key]
	if !known {
		return false, keyError(key, broadside.ErrNotFound)
	}
	moved, err = m.index.Update(id, b)
	if err != nil {
		return false, keyError(key, err)
	}
	return moved, nil
}

// Delete removes a key, and reports whether it was there.
func (m *Map[K, T, V]) Delete(key K) bool {
	id, known := m.ids[key]
	if known {
		m.index.Remove(id)
		delete(m.ids, key)
		m.slots.byID[id] = mapSlot[K]{}
		m.slots.free = append(m.slots.free, id)
	}
	return known
}

// ID returns the id of a key.
func (m *Map[K, T, V]) ID(key K) (int32, bool) {
	id, known := m.ids[key]
	return id, known
}

// Key returns the key of an id.
func (m *Map[K, T, V]) Key(id int32) (key K, ok bool) {
	if m.slots == nil || id < 0 || int(id) >= len(m.slots.byID) {
		return key, false
	}
	slot := m.slots.byID[id]
	return slot.key, slot.used
}

// Len returns the number of keys.
func (m *Map[K, T, V]) Len() int { return len(m.ids) }

// Index returns the index, for every other kind of query.
func (m *Map[K, T, V]) Index() Index[T, V] { return m.index }

var idLists = reuse.NewFreeList[[]int32]()

// idBytes is the size of an id.
const idBytes = 4

// AppendKeys appends the key of each item that matches.
func (m *Map[K, T, V]) AppendKeys(dst []K, q broadside.Query[T, V]) []K {
	m.mustHaveIndex()
	list := idLists.Get()
	list.Value = m.index.AppendIDs(list.Value[:0], q)
	for _, id := range list.Value {
		if key, ok := m.Key(id); ok {
			dst = append(dst, key)
		}
	}
	idLists.Put(list, idBytes*len(list.Value))
	return dst
}
