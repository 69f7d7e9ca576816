package watch

import (
	"bytes"
	"math/bits"

	"github.com/broadside/broadside/internal/reuse"
)

const (
	// fibonacci is 2^32 over the golden ratio. It is odd, so no two ids have the same product with it.
	fibonacci = 0x9e3779b1
	// A table has sparse slots for each id while that makes under cachedSlots, and never under dense.
	sparse, dense = 32, 2
	cachedSlots   = 1 << 15
)

// table is a hash table in which an id overwrites any other in its slot, so that there is no probing
// to mispredict. It may lose an id, but never finds a wrong one.
type table struct {
	// The top bits of an id's hash choose a slot. That holds the other bits, and below them a serial
	// number, which tells the id's position in its list and that the entry is not of an earlier list.
	slots  []uint32
	serial uint32 // the next one; 0 is an empty slot
	found  []byte // for each stored id, 1 if it was looked up
}

// cancel takes nearly all that two lists share out of both, in place.
func (t *table) cancel(a, b []int32) (restA, restB []int32) {
	t.reserve(len(b))
	t.store(b)
	restA = t.lookUp(a)
	t.serial += uint32(len(b))
	return restA, t.unfound(b)
}

// reserve makes room for n ids, with their serial numbers.
func (t *table) reserve(n int) {
	if size := max(min(sparse*n, cachedSlots-1), dense*n); size >= len(t.slots) {
		t.slots = make([]uint32, 1<<bits.Len(uint(size)))
		t.serial = 1
	}
	if int(t.serial)+n > len(t.slots) {
		clear(t.slots)
		t.serial = 1
	}
	t.found = reuse.Resize(t.found, n)
	clear(t.found)
}

// factor returns what to multiply an id by: the product has the slot in the low bits of its high
// half, and the rest of the hash in the high bits of its low half.
func (t *table) factor() uint64 { return fibonacci * uint64(len(t.slots)) }

func (t *table) store(ids []int32) {
	slots, factor, serial := t.slots, t.factor(), t.serial
	mask := uint64(len(slots) - 1)
	_ = slots[mask]
	for _, id := range ids {
		hash := uint64(uint32(id)) * factor
		slots[hash>>32&mask] = uint32(hash) + serial
		serial++
	}
}

// lookUp marks the stored ids that are among ids, and keeps the rest of ids.
func (t *table) lookUp(ids []int32) []int32 {
	slots, factor, serial := t.slots, t.factor(), t.serial
	mask := uint64(len(slots) - 1)
	_ = slots[mask]
	found := t.found
	missed := 0
	for _, id := range ids {
		hash := uint64(uint32(id)) * factor
		if position := uint(slots[hash>>32&mask] - uint32(hash) - serial); position < uint(len(found)) {
			found[position] = 1
		} else {
			ids[missed] = id
			missed++
		}
	}
	return ids[:missed]
}

// unfound keeps the stored ids that lookUp did not mark.
func (t *table) unfound(ids []int32) []int32 {
	rest := ids[:0]
	for at := 0; ; at++ {
		skipped := bytes.IndexByte(t.found[at:], 0)
		if skipped < 0 {
			return rest
		}
		at += skipped
		rest = append(rest, ids[at])
	}
}
