package ids

import (
	"iter"
	"math/bits"
)

// The dense part may reach spread times the ids in it, plus slack.
const (
	spread = 3
	slack  = 256
)

// plan returns the longest dense part that some ids justify, on top of below that are dense
// already, and how many of them it would hold.
func plan(all iter.Seq[int32], below int) (length, held int) {
	var byWidth [32]struct{ n, end int }
	for id := range all {
		w := &byWidth[bits.Len32(uint32(id))]
		w.n, w.end = w.n+1, max(w.end, min(int(id), 1<<30)+1)
	}
	n := 0
	for _, w := range byWidth[:31] {
		if n += w.n; w.n > 0 && w.end <= spread*(below+n)+slack {
			length, held = w.end, n
		}
	}
	return length, held
}

// Reset empties the table and sizes it for n ids, none negative or above greatest. It keeps its memory.
func (t *Table[E]) Reset(n int, greatest int32, all iter.Seq[int32]) {
	var length, held int
	if int(greatest) < spread*n+slack {
		length, held = int(greatest)+1, n
	} else {
		length, held = plan(all, 0)
	}
	t.dense, t.hashed, t.n, t.sparse = extend(t.dense[:0], length), t.hashed[:0], 0, 0
	if left := n - held; left > 0 {
		t.hashed = extend(t.hashed, left+left/2+2)
	}
}

// Clear empties the table. It keeps its memory.
func (t *Table[E]) Clear() {
	clear(t.hashed)
	t.dense, t.n, t.sparse = t.dense[:0], 0, 0
}

// makeRoom prepares for an id beyond the dense part.
func (t *Table[E]) makeRoom(id int32) {
	// The dense part grows only by half or more, since each growth looks at every hashed id.
	most, least := spread*(t.n-t.sparse)+slack, len(t.dense)+len(t.dense)/2+slack/4
	if int(id) < most && least <= most {
		t.growDense(max(int(id)+1, least))
		return
	}
	if 4*(t.sparse+1) <= 3*len(t.hashed) {
		return
	}
	// Ids that come in no order fill the low range only in time.
	length, _ := plan(t.hashedIDs, t.n-t.sparse)
	if length >= least {
		t.growDense(length)
	}
	if 2*(t.sparse+1) > len(t.hashed) {
		old := t.hashed
		t.hashed = make([]entry[E], 2*len(old)+16)
		for _, e := range old {
			if e.value != 0 {
				t.hashed[t.find(e.id)] = e
			}
		}
	}
}

func (t *Table[E]) hashedIDs(yield func(int32) bool) {
	for _, e := range t.hashed {
		if e.value != 0 && !yield(e.id) {
			return
		}
	}
}

func (t *Table[E]) growDense(n int) {
	t.dense = extend(t.dense, n)
	for i := 0; i < len(t.hashed) && t.sparse > 0; {
		if e := t.hashed[i]; e.value != 0 && int(e.id) < n {
			t.dense[e.id] = e.value
			t.vacate(i) // another entry may move here
		} else {
			i++
		}
	}
}

// extend lengthens s to n with zeros, and allocates no more than that.
func extend[E any](s []E, n int) []E {
	if n > cap(s) {
		return append(make([]E, 0, n), s...)[:n]
	}
	clear(s[len(s):n])
	return s[:n]
}
