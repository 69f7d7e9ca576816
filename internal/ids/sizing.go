package ids

import (
	"iter"
	"math/bits"
	"slices"
)

// maxDense keeps every length within an int of 32 bits.
const maxDense = 1 << 30

// justified returns the longest dense part that n ids may have.
func justified(n int) int { return int(min(spread*int64(n)+slack, maxDense)) }

// width returns the number of bits in an id.
func width(id int32) int { return bits.Len32(uint32(id)) }

// Reserve promises that no Set or Delete takes time by the table's size while it has at most n ids.
// It sizes the dense part now, and any id beyond that is hashed. The promise replaces the last
// one, and outlasts Reset and Clear.
func (t *Table[E]) Reserve(n int) {
	t.reserved = n
	t.raiseLimit(t.limitFor(len(t.dense), max(t.n, t.loaded), t.hashed.n))
}

// limitFor returns the limit that suits the reservation, given n ids that are below end or hashed.
func (t *Table[E]) limitFor(end, n, hashed int) int {
	if t.reserved <= n {
		return end
	}
	limit := t.reserved - hashed
	if end > t.reserved {
		limit = end + t.reserved - n // the ids have gaps, and new ones tend to come after them
	}
	return max(end, min(limit+stride, justified(t.reserved)))
}

// Reset empties the table and sizes it for n ids, none negative or above greatest. It keeps its memory.
func (t *Table[E]) Reset(n int, greatest int32, all iter.Seq[int32]) {
	end, held := 0, n
	if int(greatest) < max(justified(n), t.reserved) {
		end = int(greatest) + 1
	} else {
		end, held = t.plan(all)
	}
	t.hashed.reset(n - held)
	t.resetDense(end, n, n-held)
}

// ResetFor is Reset for a list of ids.
func (t *Table[E]) ResetFor(all []int32) {
	greatest := int32(0)
	for _, id := range all {
		greatest = max(greatest, id)
	}
	t.Reset(len(all), greatest, slices.Values(all))
}

// Shrink gives back the memory that the table does not need. It takes all of its ids.
func (t *Table[E]) Shrink(all []int32) {
	old := *t
	*t = Table[E]{}
	t.ResetFor(all)
	for _, id := range all {
		t.Set(id, old.Get(id))
	}
}

// Clear empties the table. It keeps its memory.
func (t *Table[E]) Clear() {
	t.hashed.clear()
	t.resetDense(0, 0, 0)
}

func (t *Table[E]) resetDense(end, n, hashed int) {
	clear(t.dense)
	t.dense = t.dense[:0]
	t.limit = 0
	t.raiseLimit(t.limitFor(end, n, hashed))
	t.dense = t.dense[:end]
	t.n = 0
	t.loaded = n
}

// census counts ids by their width. A table keeps its own, since the body of a loop over an
// iterator that the compiler cannot see is allocated each time.
type census struct {
	byWidth [32]struct{ n, end int }
	count   func(id int32) bool
}

func newCensus() *census {
	c := new(census)
	c.count = func(id int32) bool {
		w := &c.byWidth[width(id)]
		w.n++
		w.end = max(w.end, min(int(id), maxDense)+1)
		return true
	}
	return c
}

// plan returns the longest dense part that some ids justify, and how many of them it would hold.
func (t *Table[E]) plan(all iter.Seq[int32]) (end, held int) {
	if t.census == nil {
		t.census = newCensus()
	}
	clear(t.census.byWidth[:])
	all(t.census.count)
	n := 0
	for _, w := range &t.census.byWidth {
		n += w.n
		if w.n > 0 && w.end <= justified(n) {
			end, held = w.end, n
		}
	}
	return end, held
}

// reach lengthens the dense part to an id beyond it, or reports that the id belongs in the hash table.
func (t *Table[E]) reach(id int32) bool {
	if int(id) >= t.limit && !t.grow(id) {
		return false
	}
	t.lengthen(id)
	return true
}

func (t *Table[E]) lengthen(id int32) {
	t.dense = t.dense[:max(len(t.dense), min(int(id)+stride, t.limit))]
}

// grow raises the limit past a new id, if the reservation is used up and there are enough low ids.
func (t *Table[E]) grow(id int32) bool {
	if t.n < t.reserved || int(id) >= justified(t.n) {
		return false
	}
	// It grows by half or more, since each growth looks at every id.
	limit := max(int(id)+1, t.limit+t.limit/2+stride)
	// Hashed ids count too: when ids come in random order, most low ones are hashed at first.
	low := t.n - t.hashed.n + t.hashed.countNear(limit)
	if limit > justified(low) || t.getHashed(id) != 0 {
		return false
	}
	t.raiseLimit(limit)
	return true
}

// raiseLimit gives the dense part all ids below limit.
func (t *Table[E]) raiseLimit(limit int) {
	if limit <= t.limit {
		return
	}
	t.limit = limit
	if limit > cap(t.dense) {
		t.dense = append(make([]E, 0, limit), t.dense...)
		t.work += len(t.dense)
	}
	if t.hashed.countNear(limit) == 0 {
		return
	}
	t.work += t.hashed.n
	t.hashed.takeBelow(limit, func(id int32, value E) {
		t.lengthen(id)
		t.dense[id] = value
	})
}
