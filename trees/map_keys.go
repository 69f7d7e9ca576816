package trees

import (
	"fmt"
	"slices"

	"github.com/broadside/broadside"
)

// MapKeys is all of a [Map] but its index. Save it with any encoder, beside the bytes of that index.
type MapKeys[K comparable] struct {
	ByID []K     // the zero K at a free id
	Free []int32 // the ids of deleted keys, of which the last is reused first
}

// Keys returns a copy of the keys, for [OpenMap].
func (m *Map[K, T, V]) Keys() MapKeys[K] {
	m.mustHaveIndex()
	keys := MapKeys[K]{ByID: make([]K, len(m.slots.byID)), Free: slices.Clone(m.slots.free)}
	for id, slot := range m.slots.byID {
		keys.ByID[id] = slot.key
	}
	return keys
}

// OpenMap returns a Map over an index that was saved with these keys. It gives out the same ids as the
// saved one would. It returns [broadside.ErrInvalid] unless each item has one key, and each key one item.
func OpenMap[K comparable, T broadside.Float, V broadside.Vec[T]](index Index[T, V], keys MapKeys[K]) (*Map[K, T, V], error) {
	if isNil(index) {
		return nil, fmt.Errorf("%w: the argument index is nil", broadside.ErrInvalid)
	}
	if n := len(keys.ByID) - len(keys.Free); n != index.Len() {
		return nil, fmt.Errorf("%w: %d keys and %d items", broadside.ErrInvalid, n, index.Len())
	}
	slots := &mapSlots[K]{byID: make([]mapSlot[K], len(keys.ByID)), free: slices.Clone(keys.Free)}
	for id, key := range keys.ByID {
		slots.byID[id] = mapSlot[K]{key, true}
	}
	for _, id := range keys.Free {
		if id < 0 || int(id) >= len(slots.byID) || !slots.byID[id].used {
			return nil, fmt.Errorf("%w: the free id %d is out of range, or given twice", broadside.ErrInvalid, id)
		}
		slots.byID[id] = mapSlot[K]{}
	}
	m := &Map[K, T, V]{index: index, ids: make(map[K]int32, index.Len()), slots: slots, bulk: new(mapBulk[T, V])}
	for id, slot := range slots.byID {
		if !slot.used {
			continue
		}
		if err := m.adopt(slot.key, int32(id)); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// adopt gives a key to an item that the index has already.
func (m *Map[K, T, V]) adopt(key K, id int32) error {
	item, found := m.index.Get(id)
	if _, repeated := m.ids[key]; repeated || !found {
		return keyError(key, fmt.Errorf("%w: it is given twice, or has no item", broadside.ErrInvalid))
	}
	m.ids[key] = id
	return checkEntry(key, item.Category)
}
