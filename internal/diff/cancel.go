package diff

import (
	"math/bits"

	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// multipliers has an odd number with well-mixed bits for each round.
var multipliers = [...]Key{0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb}

// cancel removes most of the keys that both lists have, and keeps the others in order.
//
// Its hash table has one entry for each hash, so it needs no branch and no clearing. A key whose
// entry is overwritten stays for the next round, or for the sort.
func (c *Comparison) cancel() {
	for _, multiplier := range multipliers {
		before, most := len(c.Old)+len(c.New), min(len(c.Old), len(c.New))
		if most < leastCancel || 2*most*cancelShare < before {
			return
		}
		shift := uint(bits.LeadingZeros64(2 * uint64(len(c.New))))
		c.table = reuse.Resize(c.table, 1<<(64-shift))
		enter(c.table, c.New, multiplier, shift)
		c.Old = strike(c.table, c.Old, c.New, multiplier, shift)
		c.New = unstruck(c.New)
		if gone := before - len(c.Old) - len(c.New); gone*cancelShare < before {
			return
		}
	}
}

// enter notes the position of each key at its hash. Inlined, these loops would run out of registers.
//
//go:noinline
func enter(table []uint32, keys []Key, multiplier Key, shift uint) {
	for i, k := range keys {
		table[k*multiplier>>(shift&63)] = uint32(i)
	}
}

// strike overwrites with End each fresh key that an old key finds. It returns the old keys that find none.
//
//go:noinline
func strike(table []uint32, old, fresh []Key, multiplier Key, shift uint) []Key {
	n := 0
	for _, k := range old {
		at := int(table[k*multiplier>>(shift&63)] & (1<<31 - 1))
		at &= -query.Bit(at < len(fresh)) // the entry may be left from an earlier round
		other := fresh[at]
		missed := query.Bit(other != k)
		fresh[at] = other | Key(missed-1)
		old[n] = k
		n += missed
	}
	return old[:n]
}

// unstruck keeps the keys that strike did not overwrite.
//
//go:noinline
func unstruck(keys []Key) []Key {
	n := 0
	for _, k := range keys {
		keys[n] = k
		n += query.Bit(k != End)
	}
	return keys[:n]
}
