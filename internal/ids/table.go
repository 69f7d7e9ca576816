// Package ids maps the caller's ids to small values, in memory that follows their number and not their size.
package ids

import (
	"slices"
	"unsafe"
)

// Value is what a table holds. Zero means absent.
type Value interface{ ~uint8 | ~int32 | ~uint32 }

// Table keeps low ids in an array, the dense part, and the rest in a hash table. The zero value is empty.
//
// Only the growth of the dense part makes an edit take time by the table's size. Reserve puts that off.
type Table[E Value] struct {
	// dense reaches a little past the greatest id that it has held, which is all that a copy or
	// Clear must visit. It is zero from there to its capacity, so it lengthens for free.
	dense    []E
	limit    int // the ids below it belong in dense, whose capacity is no less
	n        int // ids in all
	loaded   int // ids that the last Reset made room for
	reserved int
	hashed   hashTable[E]
	census   *census
	work     int // entries that the dense part's growth has copied or looked at, for tests
}

// Len returns the number of ids.
func (t *Table[E]) Len() int { return t.n }

// Bytes returns the memory held.
func (t *Table[E]) Bytes() int { return bytesOf(t.dense) + t.hashed.bytes() }

func bytesOf[E any](s []E) int {
	var e E
	return cap(s) * int(unsafe.Sizeof(e))
}

// Get returns the value of id, or zero.
func (t *Table[E]) Get(id int32) E {
	if uint(id) < uint(len(t.dense)) {
		return t.dense[id]
	}
	return t.getHashed(id)
}

func (t *Table[E]) getHashed(id int32) E {
	if t.hashed.n == 0 {
		return 0
	}
	h := hash(id, t.hashed.salt) // this is hashed.find, without the call
	p := t.hashed.pageOf(h)
	return p.entries[p.find(id, h)].value
}

// Dense returns the values of the lowest ids, for a loop that cannot afford a call.
func (t *Table[E]) Dense() []E { return t.dense }

// Ascending yields each id in order, with its value. The loop may Replace. It allocates if some are hashed.
func (t *Table[E]) Ascending(yield func(int32, E) bool) {
	for id, value := range t.dense {
		if value != 0 && !yield(int32(id), value) {
			return
		}
	}
	for _, id := range t.sortedHashed() {
		if !yield(id, t.getHashed(id)) {
			return
		}
	}
}

func (t *Table[E]) sortedHashed() []int32 {
	all := make([]int32, 0, t.hashed.n)
	for id := range t.hashed.ids {
		all = append(all, id)
	}
	slices.Sort(all)
	return all
}

// Count adds n new ids, all within Dense, whose values the caller writes there before any other edit.
func (t *Table[E]) Count(n int) { t.n += n }

// AllDense reports whether every id is within Dense.
func (t *Table[E]) AllDense() bool { return t.hashed.n == 0 }

// Replace changes the value of an id that is present. Goroutines may do so at once for distinct ids.
func (t *Table[E]) Replace(id int32, value E) {
	if uint(id) < uint(len(t.dense)) {
		t.dense[id] = value
		return
	}
	t.replaceHashed(id, value)
}

// Inlined, this would make Replace too large to inline.
//
//go:noinline
func (t *Table[E]) replaceHashed(id int32, value E) {
	p, i := t.hashed.find(id)
	p.entries[i].value = value
}

// Claim is Set for a new id within Dense, and small enough to inline. For any other it returns false.
func (t *Table[E]) Claim(id int32, value E) bool {
	if uint(id) >= uint(len(t.dense)) || t.dense[id] != 0 {
		return false
	}
	t.dense[id] = value
	t.n++
	return true
}

// Set gives an id, which is not negative, a nonzero value. It reports whether the id is new.
func (t *Table[E]) Set(id int32, value E) (added bool) {
	if int(id) < len(t.dense) || t.reach(id) {
		added = t.dense[id] == 0
		t.dense[id] = value
	} else {
		added = t.hashed.set(id, value)
	}
	if added {
		t.n++
	}
	return added
}

// Delete removes id if it is present.
func (t *Table[E]) Delete(id int32) {
	if uint(id) >= uint(len(t.dense)) {
		if t.hashed.delete(id) {
			t.n--
		}
	} else if t.dense[id] != 0 {
		t.dense[id] = 0
		t.n--
	}
}

// CopyFrom makes t a copy of src, in the memory that it has.
func (t *Table[E]) CopyFrom(src *Table[E]) {
	if t == src {
		return
	}
	if cap(t.dense) < src.limit {
		t.dense = make([]E, 0, src.limit)
	}
	clear(t.dense[min(len(src.dense), len(t.dense)):])
	t.dense = append(t.dense[:0], src.dense...)
	t.limit = src.limit
	t.n = src.n
	t.loaded = src.loaded
	t.reserved = src.reserved
	t.hashed.copyFrom(&src.hashed)
}
