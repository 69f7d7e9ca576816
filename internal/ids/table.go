// Package ids maps the caller's ids to small values, in memory that follows their number and not their size.
package ids

import "unsafe"

// Value is what a table holds. Zero means absent.
type Value interface{ ~uint8 | ~uint32 | ~uint64 }

// Table keeps low ids in an array and the rest in a hash table. The zero value is empty.
type Table[E Value] struct {
	dense  []E
	hashed []entry[E] // open addressing with linear probing
	n      int        // ids in all
	sparse int        // ids in hashed
}

type entry[E Value] struct {
	id    int32
	value E
}

// Len returns the number of ids.
func (t *Table[E]) Len() int { return t.n }

// Bytes returns the memory held.
func (t *Table[E]) Bytes() int {
	return cap(t.dense)*int(unsafe.Sizeof(E(0))) + cap(t.hashed)*int(unsafe.Sizeof(entry[E]{}))
}

// Get returns the value of id, or zero.
func (t *Table[E]) Get(id int32) E {
	if uint(id) < uint(len(t.dense)) {
		return t.dense[id]
	}
	return t.getHashed(id)
}

// Dense returns the values of the lowest ids, for a loop that cannot afford a call.
func (t *Table[E]) Dense() []E { return t.dense }

func (t *Table[E]) getHashed(id int32) E {
	if t.sparse == 0 {
		return 0
	}
	return t.hashed[t.find(id)].value
}

func (t *Table[E]) home(id int32) int {
	h := uint32(id) * 0x9e3779b1
	h = (h ^ h>>15) * 0x85ebca6b
	return int(uint64(h) * uint64(len(t.hashed)) >> 32)
}

func (t *Table[E]) after(i int) int {
	if i+1 == len(t.hashed) {
		return 0
	}
	return i + 1
}

// find returns where id is, or would go.
func (t *Table[E]) find(id int32) int {
	i := t.home(id)
	for t.hashed[i].value != 0 && t.hashed[i].id != id {
		i = t.after(i)
	}
	return i
}

// Replace changes the value of an id that is present. Goroutines may do so at once for distinct ids.
func (t *Table[E]) Replace(id int32, value E) {
	if uint(id) < uint(len(t.dense)) {
		t.dense[id] = value
	} else {
		t.hashed[t.find(id)].value = value
	}
}

// Claim is Set for a new id in the dense part, and small enough to inline. For any other it returns false.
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
	if int(id) >= len(t.dense) {
		t.makeRoom(id)
	}
	if int(id) < len(t.dense) {
		added, t.dense[id] = t.dense[id] == 0, value
	} else {
		e := &t.hashed[t.find(id)]
		if added, *e = e.value == 0, (entry[E]{id, value}); added {
			t.sparse++
		}
	}
	if added {
		t.n++
	}
	return added
}

// Delete removes id if it is present.
func (t *Table[E]) Delete(id int32) {
	switch {
	case t.Get(id) == 0:
		return
	case int(id) < len(t.dense):
		t.dense[id] = 0
	default:
		t.vacate(t.find(id))
	}
	t.n--
}

// vacate empties a place of the hash table, and moves back the entries that had probed past it.
func (t *Table[E]) vacate(hole int) {
	size := len(t.hashed)
	for i := t.after(hole); t.hashed[i].value != 0; i = t.after(i) {
		if (i-t.home(t.hashed[i].id)+size)%size >= (i-hole+size)%size {
			t.hashed[hole], hole = t.hashed[i], i
		}
	}
	t.hashed[hole] = entry[E]{}
	t.sparse--
}

// CopyFrom makes t a copy of src, in the memory that it has.
func (t *Table[E]) CopyFrom(src *Table[E]) {
	t.dense, t.hashed = append(t.dense[:0], src.dense...), append(t.hashed[:0], src.hashed...)
	t.n, t.sparse = src.n, src.sparse
}
