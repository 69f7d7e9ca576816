package layout

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/reuse"
)

// In a calm scene, a bulk move has at most one leaver for every leaverShare leaves.
const leaverShare = 8

// cellMoves is the memory that moves reuse.
type cellMoves[T broadside.Float, V broadside.Vec[T]] struct {
	box broadside.Box[T, V] // of a single move; on the stack it would escape

	leavers [layers][]block.Addr // of the items that have left their buckets
	crowded []abi.Link           // the moved leaves of crowded buckets
	thinned []block.Ref          // the trunk blocks that have lost items
	meter   reuse.Meter
}

func (m *cellMoves[T, V]) bytes() int {
	n := reuse.Bytes(m.leavers[Static]) + reuse.Bytes(m.leavers[Dynamic]) + reuse.Bytes(m.crowded)
	return n + reuse.Bytes(m.thinned)
}

// Update implements Layout.
func (c *cells[T, V]) Update(s block.Addr, newBox broadside.Box[T, V]) bool {
	box := &c.moves.box
	*box = newBox
	l := LayerOf(c.f, s)
	home := c.homeOfItem(s)
	sameBucket, sameCell := c.division.Judge(s, home, box)
	// Only in a crowded bucket does it matter which leaf an item is in.
	if !sameBucket || !c.move(s, box, box, c.f.SizeAt(home) <= fewItems) {
		leaf := c.f.Block(s.Leaf())
		item := forest.Entry[T, V]{ID: int32(leaf.Refs[s.Lane()]), Category: leaf.Cats[s.Lane()], Box: box, Fat: box}
		left := c.remove(s)
		if sameBucket {
			c.insert(home, item)
		} else {
			c.tidy(left.Inner())
			c.place(item, l, forest.Top)
		}
	}
	c.upkeep(l)
	return !sameCell
}

// UpdateAll implements Layout.
func (c *cells[T, V]) UpdateAll(_ []int32, addrs []block.Addr, boxes []broadside.Box[T, V]) {
	if c.moves.meter.Oversized(len(addrs)) {
		c.moves = cellMoves[T, V]{}
	}
	upheaval := c.isUpheaval(addrs, boxes)
	moved := c.f.MoveAll(addrs, boxes, forest.WalkOrder)
	if !upheaval {
		c.mend(moved, len(addrs))
		return
	}
	isDynamic := func(r block.Ref) bool { return LayerOf(c.f, r.Addr(0)) == Dynamic }
	moved.Leaves = slices.DeleteFunc(moved.Leaves, func(leaf abi.Link) bool { return isDynamic(leaf.Child) })
	moved.Chunks = slices.DeleteFunc(moved.Chunks, func(chunk forest.MovedChunk) bool { return isDynamic(chunk.Root) })
	c.mend(moved, len(moved.Leaves))
	c.hasty = true
	c.rebuild(Dynamic, nil)
	c.hasty = false
}

// isUpheaval reports whether, by a sample, a call upsets over half of the dynamic items.
func (c *cells[T, V]) isUpheaval(addrs []block.Addr, boxes []broadside.Box[T, V]) bool {
	const (
		tries = 64
		// Steps of the golden ratio fall in with no pattern that the items have.
		goldenStep = 0x9e3779b9
	)
	n, size := int64(len(addrs)), int64(Size(c.f, Dynamic))
	if n <= tries || 2*n <= size {
		return false
	}
	upset := int64(0)
	for try := range uint32(tries) {
		i := int64(try*goldenStep) * n >> 32
		s := addrs[i]
		if LayerOf(c.f, s) == Dynamic && c.division.Upsets(s, c.homeOfItem(s), &boxes[i]) {
			upset++
		}
	}
	return 2*upset*n > tries*size
}

// mend follows a bulk move of some items in place. It places again those that have left their buckets
// or their leaves. All leavers go out before any comes in, so that a cell that splits has only items
// that belong in it. Cells merge last, when it is known what they keep.
func (c *cells[T, V]) mend(moved forest.Moved, items int) {
	if len(moved.Leaves) == 0 {
		return
	}
	c.findLeavers(moved.Leaves)
	dynamic := len(c.moves.leavers[Dynamic])
	c.thin()
	// Thinning has freed no leaf, and has taken out the leavers, which would pass for jumpers.
	limit := items/jumperShare + fewItems
	jumpers := c.findJumpers(c.moves.crowded, [layers]int{limit, limit})
	c.removeSpared()
	c.placeLeavers(Static, dynamic)
	c.placeLeavers(Dynamic, 0)
	c.tidyThinned()
	// So many jumpers swell their chunks enough to have them renewed at once.
	if max(jumpers[Static], jumpers[Dynamic]) < limit {
		c.reinsertJumpers()
	}
	c.settle(moved, items, c.renew)
}

// findLeavers starts the lists of a bulk move.
func (c *cells[T, V]) findLeavers(leaves []abi.Link) {
	m := &c.moves
	// Few leave at first, and then more in each frame. With this room, those frames do not allocate.
	usual := len(leaves) / leaverShare
	c.strays = reuse.Resize(c.strays, usual)[:0]
	m.crowded = m.crowded[:0]
	m.thinned = reuse.Resize(m.thinned, usual)[:0]
	m.leavers[Dynamic] = reuse.Resize(m.leavers[Dynamic], usual)[:0]
	m.leavers[Static] = m.leavers[Static][:0]
	for _, leaf := range leaves {
		home := c.homeOfItem(leaf.Addr)
		if home != leaf.Addr && c.f.SizeAt(home) > fewItems {
			m.crowded = append(m.crowded, leaf)
		}
		lanes := c.division.Leavers(leaf, home)
		if lanes == 0 {
			continue
		}
		if last := len(m.thinned) - 1; last < 0 || m.thinned[last] != home.Inner() {
			m.thinned = append(m.thinned, home.Inner())
		}
		leavers := &m.leavers[LayerOf(c.f, home)]
		for ; lanes != 0; lanes &= lanes - 1 {
			*leavers = append(*leavers, leaf.Child.Addr(bits.TrailingZeros8(lanes)))
		}
	}
}

// thin copies the leavers to the strays, so that nextStray takes them in order, the static ones first.
// It removes those that it can without freeing a block, and leaves the others listed.
func (c *cells[T, V]) thin() {
	leavers := &c.moves.leavers
	c.strays = reuse.Resize(c.strays, len(leavers[Static])+len(leavers[Dynamic]))
	n := len(c.strays)
	for l := range layers {
		for _, s := range leavers[l] {
			n--
			c.f.Item(s, &c.strays[n].Item)
			c.f.BoxAt(s, &c.strays[n].Fat)
		}
		leavers[l] = c.f.Thin(leavers[l])
	}
}

func (c *cells[T, V]) removeSpared() {
	for _, spared := range &c.moves.leavers {
		for _, s := range spared {
			c.moves.thinned = append(c.moves.thinned, c.remove(s).Inner())
		}
	}
}

// placeLeavers inserts all strays but the first few. They come leaf by leaf and have seldom gone far,
// so the search for each starts where the last one ended.
func (c *cells[T, V]) placeLeavers(l Layer, floor int) {
	near := forest.Top
	for len(c.strays) > floor {
		near = c.place(c.nextStray(), l, near)
	}
}

func (c *cells[T, V]) tidyThinned() {
	for _, r := range c.moves.thinned {
		// It may have been freed since. If it now divides another cell, tidying that does no harm.
		if int(r.Index()) < len(c.f.Blocks) && c.dividesCell(r) {
			c.tidy(r)
		}
	}
}

// reinsertJumpers gives each jumper of a crowded bucket a better leaf in that bucket.
func (c *cells[T, V]) reinsertJumpers() {
	for _, id := range c.jumpers {
		s := c.f.Find(id)
		if home := c.homeOfItem(s); c.f.SizeAt(home) > fewItems {
			c.evict(s)
			c.insert(home, c.nextStray())
		}
	}
}
