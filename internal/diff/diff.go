// Package diff finds what came and what went between two unsorted lists. A broad phase compares
// pairs with it, and a Watch compares hits.
//
// Most elements last from one step to the next, so it drops those as cheaply as it can.
// [Leftovers.Align] drops those that are in the same order in both lists. [Comparison.Resolve] then
// cancels most of the others in a hash table, and sorts only what is left.
package diff

import (
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// Comparison is two lists of distinct keys, and the memory to compare them. The zero value is ready.
type Comparison struct {
	Old, New []Key

	spare []Key
	table []uint32
}

// Resolve removes each key that both lists have, and sorts the others.
func (c *Comparison) Resolve() {
	c.cancel()
	c.Sort()
	c.Old, c.New = subtract(c.Old, c.New)
}

// Sort sorts both lists.
func (c *Comparison) Sort() {
	c.sort(c.Old)
	c.sort(c.New)
}

// Bytes returns the memory held.
func (c *Comparison) Bytes() int {
	return reuse.Bytes(c.Old) + reuse.Bytes(c.New) + reuse.Bytes(c.spare) + reuse.Bytes(c.table)
}

// subtract removes the keys that are in both of two sorted lists.
func subtract(a, b []Key) (onlyA, onlyB []Key) {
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
