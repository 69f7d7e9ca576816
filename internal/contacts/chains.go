package contacts

import (
	"slices"

	"github.com/broadside/broadside/internal/bodies"
	"github.com/broadside/broadside/internal/diff"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/reuse"
)

// link is a contact in the chain of its B. Link 0 belongs to no contact: it ends every chain, and
// takes the writes that would otherwise need a branch.
type link struct {
	a          int32
	prev, next uint32
}

// chains finds the contacts in which a body is B: a doubly linked list for each body, in no order.
//
// Links lie in the order of their slots. The few contacts that outlive a pile keep its high slots,
// and must not keep its memory. So the links of those far slots come first, without gaps.
type chains struct {
	heads []uint32 // by the body's number
	links []link
	far   []int32 // sorted
}

// first returns the index of the link of slot 0.
func (c *chains) first() uint32 { return 1 + uint32(len(c.far)) }

// indexOf returns the index of a slot's link.
func (c *chains) indexOf(slot int32) uint32 {
	if len(c.far) > 0 && slot >= c.far[0] {
		return c.farIndexOf(slot)
	}
	return c.first() + uint32(slot)
}

// Inlined, this would make indexOf too large to inline.
//
//go:noinline
func (c *chains) farIndexOf(slot int32) uint32 {
	i, found := slices.BinarySearch(c.far, slot)
	invariant.Assert(found, "a slot beyond the pool's reach is listed as far")
	return 1 + uint32(i)
}

// slotAt undoes indexOf.
func (c *chains) slotAt(index uint32) int32 {
	if index < c.first() {
		return c.far[index-1]
	}
	return int32(index - c.first())
}

// cover makes room for all bodies, and for the slots below n.
func (c *chains) cover(all *bodies.Table, n int) {
	if more := int(c.first()) + n - len(c.links); more > 0 {
		c.links = append(c.links, make([]link, more)...)
	}
	if more := all.Reach() - len(c.heads); more > 0 {
		c.heads = slices.Grow(c.heads, all.Room()-len(c.heads))
		c.heads = append(c.heads, make([]uint32, more)...)
	}
}

// add links some contacts.
func (c *chains) add(all *bodies.Table, keys []diff.Key, slots []int32) {
	links := c.links
	for i, k := range keys {
		index, head := c.indexOf(slots[i]), &c.heads[all.Number(k.B())]
		links[index] = link{a: k.A(), next: *head}
		links[*head].prev = index
		*head = index
	}
}

// remove unlinks some contacts.
func (c *chains) remove(all *bodies.Table, keys []diff.Key, slots []int32) {
	links := c.links
	for i, k := range keys {
		l, head := links[c.indexOf(slots[i])], &c.heads[all.Number(k.B())]
		invariant.Assert(l.a == k.A(), "a contact's link lies at its slot")
		links[l.prev].next = l.next
		links[l.next].prev = l.prev
		first := *head
		if l.prev == 0 {
			first = l.next
		}
		*head = first
	}
}

// head returns the index of the first link in a body's chain.
func (c *chains) head(number int32) uint32 {
	if int(number) < len(c.heads) {
		return c.heads[number]
	}
	return 0 // the body was added since the last step
}

func (c *chains) copyFrom(src *chains) {
	c.heads = append(c.heads[:0], src.heads...)
	c.links = append(c.links[:0], src.links...)
	c.far = append(c.far[:0], src.far...)
}

func (c *chains) bytes() int { return reuse.Bytes(c.heads) + reuse.Bytes(c.links) + reuse.Bytes(c.far) }
