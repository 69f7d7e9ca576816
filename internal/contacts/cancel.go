package contacts

import (
	"math/bits"

	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

const (
	// A round takes about a quarter of the time of a sort. It pays if one key in cancelShare goes.
	cancelShare = 4
	// leastCancel is the fewest keys worth a round.
	leastCancel = 16
)

// multipliers has an odd number with well-mixed bits for each round.
var multipliers = [...]Key{0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb}

// cancel takes out most of the keys that are both old and fresh, and keeps the others in order.
//
// Its hash table has one place for each hash, so it needs no branch and no clearing. A key that
// loses its place stays for the next round, or for the sort.
func (p *part) cancel() {
	for _, multiplier := range multipliers {
		before, most := len(p.old)+len(p.fresh), min(len(p.old), len(p.fresh))
		if most < leastCancel || 2*most*cancelShare < before {
			return
		}
		shift := uint(bits.LeadingZeros64(2 * uint64(len(p.fresh))))
		p.table = reuse.Resize(p.table, 1<<(64-shift))
		enter(p.table, p.fresh, multiplier, shift)
		p.old = strike(p.table, p.old, p.fresh, multiplier, shift)
		p.fresh = unstruck(p.fresh)
		if gone := before - len(p.old) - len(p.fresh); gone*cancelShare < before {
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

// strike makes endKey of each fresh key that an old one finds, and returns the old ones that find none.
//
//go:noinline
func strike(table []uint32, old, fresh []Key, multiplier Key, shift uint) []Key {
	n := 0
	for _, k := range old {
		at := int(table[k*multiplier>>(shift&63)] & (1<<31 - 1))
		at &= -query.Bit(at < len(fresh)) // the place may be of an earlier round
		other := fresh[at]
		missed := query.Bit(other != k)
		fresh[at] = other | Key(missed-1)
		old[n] = k
		n += missed
	}
	return old[:n]
}

//go:noinline
func unstruck(keys []Key) []Key {
	n := 0
	for _, k := range keys {
		keys[n] = k
		n += query.Bit(k != endKey)
	}
	return keys[:n]
}

// differ takes out all keys that are in both of two sorted lists.
func differ(a, b []Key) (onlyA, onlyB []Key) {
	var i, j, keptA, keptB int
	for i < len(a) && j < len(b) {
		x, y := a[i], b[j]
		a[keptA] = x
		b[keptB] = y
		// The outcome cannot be predicted, so there is no branch on it.
		less, more := query.Bit(x < y), query.Bit(y < x)
		keptA += less
		keptB += more
		i += 1 - more
		j += 1 - less
	}
	return append(a[:keptA], a[i:]...), append(b[:keptB], b[j:]...)
}
