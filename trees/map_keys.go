package trees

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/broadside/broadside"
)

// MapKeys is all of a [Map] but its index. Save it with any encoder, beside the bytes of that index.
type MapKeys[K comparable] struct {
	ByID []K     // at a free id the zero K or, since gob refuses a nil pointer there, another key
	Free []int32 // the ids of deleted keys, of which the last is reused first
}

// Keys returns a copy of the keys, for [OpenMap].
func (m *Map[K, T, V]) Keys() MapKeys[K] {
	m.mustHaveIndex()
	keys := MapKeys[K]{ByID: make([]K, len(m.table.byID)), Free: slices.Clone(m.table.free)}
	for id, entry := range m.table.byID {
		keys.ByID[id] = entry.key
	}
	if !zeroHasNilElement(reflect.TypeFor[K]()) {
		return keys
	}
	used := slices.IndexFunc(m.table.byID, func(entry keyEntry[K]) bool { return entry.used })
	if used < 0 {
		return MapKeys[K]{Free: keys.Free}
	}
	for _, id := range keys.Free {
		keys.ByID[id] = keys.ByID[used]
	}
	return keys
}

// zeroHasNilElement reports whether a slice with the zero value of a type has a nil pointer as an element,
// its own or that of an array inside.
func zeroHasNilElement(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return zeroHasNilElement(t.Elem())
	case reflect.Struct:
		return slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
			return f.Type.Kind() != reflect.Pointer && zeroHasNilElement(f.Type)
		})
	default:
		return t.Kind() == reflect.Pointer
	}
}

// OpenMap returns a Map over an index that was saved with these keys. It gives out the same ids as the
// saved one would. It returns [broadside.ErrInvalid] unless each item has one key, and each key one item.
func OpenMap[K comparable, T broadside.Float, V broadside.Vec[T]](index Index[T, V], keys MapKeys[K]) (*Map[K, T, V], error) {
	if isNil(index) {
		return nil, fmt.Errorf("%w: the argument index is nil", broadside.ErrInvalid)
	}
	if len(keys.ByID) == 0 { // all ids are free
		keys.ByID = make([]K, len(keys.Free))
	}
	if n := len(keys.ByID) - len(keys.Free); n != index.Len() {
		return nil, fmt.Errorf("%w: %d keys and %d items", broadside.ErrInvalid, n, index.Len())
	}
	table := &keyTable[K]{byID: make([]keyEntry[K], len(keys.ByID)), free: slices.Clone(keys.Free)}
	for id, key := range keys.ByID {
		table.byID[id] = keyEntry[K]{key, true}
	}
	for _, id := range keys.Free {
		if id < 0 || int(id) >= len(table.byID) || !table.byID[id].used {
			return nil, fmt.Errorf("%w: the free id %d is out of range, or given twice", broadside.ErrInvalid, id)
		}
		table.byID[id] = keyEntry[K]{}
	}
	m := &Map[K, T, V]{index: index, ids: make(map[K]int32, index.Len()), table: table, bulk: new(mapBulk[T, V])}
	for id, entry := range table.byID {
		if !entry.used {
			continue
		}
		if err := m.adopt(entry.key, int32(id)); err != nil {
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
