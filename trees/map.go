package trees

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/engine"
	"github.com/broadside/broadside/internal/reuse"
)

// Map gives ids to the caller's own keys. Make one with [NewMap]. The id of a deleted key is reused.
// Whatever its index, it may be read by many goroutines, or edited by one.
type Map[K comparable, T broadside.Float, V broadside.Vec[T]] struct {
	noJSON
	index Index[T, V]
	ids   map[K]int32
	table *keyTable[K] // shared like the two above, so that a copy by assignment stays in step
	bulk  *mapBulk[T, V]
}

// keyTable finds a key by its id.
type keyTable[K comparable] struct {
	byID []keyEntry[K]
	free []int32
}

type keyEntry[K comparable] struct {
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
	return &Map[K, T, V]{index: index, ids: map[K]int32{}, table: new(keyTable[K]), bulk: new(mapBulk[T, V])}, nil
}

func (m *Map[K, T, V]) mustHaveIndex() {
	if m.index == nil {
		panic("broadside: a zero Map has no index; make one with NewMap")
	}
}

func keyError[K comparable](key K, cause error) error { return fmt.Errorf("key %v: %w", key, cause) }

func checkEntry[K comparable](key K, category uint32) error {
	switch same := key; {
	case key != same:
		return keyError(key, fmt.Errorf("%w: a key that is not equal to itself could never be found", broadside.ErrInvalid))
	case category == 0:
		return keyError(key, engine.ErrNoCategory)
	}
	return nil
}

// Set adds a key, or gives it a new box and category, and returns its id. On an error nothing changes.
func (m *Map[K, T, V]) Set(key K, b broadside.Box[T, V], category uint32) (id int32, err error) {
	if err := checkEntry(key, category); err != nil {
		return -1, err
	}
	id, known := m.ids[key]
	if known {
		err = m.replace(id, b, category)
	} else {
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
	if err := m.index.Insert(m.nextID(), b, category); err != nil {
		return -1, err
	}
	return m.claim(key), nil
}

// nextID returns the id that the next new key gets.
func (m *Map[K, T, V]) nextID() int32 {
	if free := m.table.free; len(free) > 0 {
		return free[len(free)-1]
	}
	return int32(len(m.table.byID))
}

// claim gives a new key the next id.
func (m *Map[K, T, V]) claim(key K) int32 {
	id, table := m.nextID(), m.table
	if len(table.free) > 0 {
		table.free = table.free[:len(table.free)-1]
	} else {
		table.byID = append(table.byID, keyEntry[K]{})
	}
	table.byID[id] = keyEntry[K]{key, true}
	m.ids[key] = id
	return id
}

// release takes an id from its key, and makes it the next.
func (m *Map[K, T, V]) release(id int32) {
	delete(m.ids, m.table.byID[id].key)
	m.table.byID[id] = keyEntry[K]{}
	m.table.free = append(m.table.free, id)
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
		m.release(id)
	}
	return known
}

// Clear removes every key, and keeps the memory. Ids start again from 0.
func (m *Map[K, T, V]) Clear() {
	m.mustHaveIndex()
	m.index.Clear()
	clear(m.ids)
	clear(m.table.byID) // so that keys can be collected
	m.table.byID = m.table.byID[:0]
	m.table.free = m.table.free[:0]
}

// All yields each key with its item, in order of id. The loop may edit the Map: a key that it deletes
// is not yielded after that, and one that it adds may be.
func (m *Map[K, T, V]) All() iter.Seq2[K, broadside.Item[T, V]] {
	return func(yield func(K, broadside.Item[T, V]) bool) {
		for id := 0; m.table != nil && id < len(m.table.byID); id++ {
			item, ok := m.index.Get(int32(id))
			if entry := m.table.byID[id]; ok && entry.used && !yield(entry.key, item) {
				return
			}
		}
	}
}

// Clone returns a copy of the keys and of the index, which behaves as m would from here on.
// Give readers a Clone where they need keys: a [Snapshot] has only ids, and those are reused.
func (m *Map[K, T, V]) Clone() *Map[K, T, V] {
	m.mustHaveIndex()
	return &Map[K, T, V]{
		index: m.index.assign(nil),
		ids:   maps.Clone(m.ids),
		table: &keyTable[K]{byID: slices.Clone(m.table.byID), free: slices.Clone(m.table.free)},
		bulk:  new(mapBulk[T, V]),
	}
}

// ID returns the id of a key.
func (m *Map[K, T, V]) ID(key K) (int32, bool) {
	id, known := m.ids[key]
	return id, known
}

// Key returns the key of an id.
func (m *Map[K, T, V]) Key(id int32) (key K, ok bool) {
	if m.table == nil || id < 0 || int(id) >= len(m.table.byID) {
		return key, false
	}
	entry := m.table.byID[id]
	return entry.key, entry.used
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
