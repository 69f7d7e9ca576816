package contacts

import (
	"slices"

	"github.com/broadside/broadside/internal/ids"
	"github.com/broadside/broadside/internal/reuse"
)

// end is the place of a link that belongs to no contact, and ends every chain. It takes the writes
// that would need a branch. It is not 0, which a table cannot hold.
const end = 1

// link is a contact in the chain of its B.
type link struct {
	a          int32
	prev, next uint32
}

// chains finds the contacts in which a body is B: a doubly linked list for each body, in no order.
//
// A contact's link lies by its slot. But the few contacts that outlive a pile keep its high slots,
// and must not keep its memory. So those that are far come first, without gaps.
type chains struct {
	heads ids.Table[uint32] // by body
	links []link
	far   []int32 // sorted
}

// first returns the place of slot 0.
func (c *chains) first() uint32 { return end + 1 + uint32(len(c.far)) }

func (c *chains) placeOf(slot int32) uint32 {
	if len(c.far) > 0 && slot >= c.far[0] {
		return c.farPlaceOf(slot)
	}
	return c.first() + uint32(slot)
}

// Inlined, this would make placeOf too large to inline.
//
//go:noinline
func (c *chains) farPlaceOf(slot int32) uint32 {
	i, _ := slices.BinarySearch(c.far, slot)
	return end + 1 + uint32(i)
}

func (c *chains) slotAt(place uint32) int32 {
	if place < c.first() {
		return c.far[place-end-1]
	}
	return int32(place - c.first())
}

// cover makes room for the slots below n.
func (c *chains) cover(n int) {
	if more := int(c.first()) + n - len(c.links); more > 0 {
		c.links = slices.Grow(c.links, more)[:len(c.links)+more]
	}
}

// add links some contacts.
func (c *chains) add(keys []Key, slots []int32) {
	links, heads := c.links, c.heads.Dense()
	for i, k := range keys {
		place := c.placeOf(slots[i])
		var next uint32
		if b := k.b(); uint(b) < uint(len(heads)) {
			next = heads[b]
			heads[b] = place
		} else {
			next = c.heads.Get(b)
			c.heads.Replace(b, place)
		}
		links[place] = link{a: k.a(), prev: end, next: next}
		links[next].prev = place
	}
}

// remove unlinks some contacts.
func (c *chains) remove(keys []Key, slots []int32) {
	links, heads := c.links, c.heads.Dense()
	for i, k := range keys {
		l := links[c.placeOf(slots[i])]
		links[l.prev].next = l.next
		links[l.next].prev = l.prev
		if b := k.b(); uint(b) < uint(len(heads)) {
			head := heads[b]
			if l.prev == end {
				head = l.next
			}
			heads[b] = head
		} else if l.prev == end {
			c.heads.Replace(b, l.next)
		}
	}
}

// replace unlinks some contacts, and then links others, which may have their slots.
func (c *chains) replace(ended, began Events) {
	c.remove(ended.Keys, ended.Slots)
	c.add(began.Keys, began.Slots)
}

// each visits the contacts in which a body is B.
func (c *chains) each(id int32, visit func(k Key, slot int32)) {
	for place := c.heads.Get(id); place > end; place = c.links[place].next {
		visit(firstOf(c.links[place].a)|Key(id), c.slotAt(place))
	}
}

func (c *chains) copyFrom(src *chains) {
	c.heads.CopyFrom(&src.heads)
	c.links = append(c.links[:0], src.links...)
	c.far = append(c.far[:0], src.far...)
}

func (c *chains) bytes() int { return c.heads.Bytes() + reuse.Bytes(c.links) + reuse.Bytes(c.far) }
