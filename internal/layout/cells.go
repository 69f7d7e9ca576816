package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/reuse"
)

// Cell is a part of space.
type Cell[T broadside.Float, V broadside.Vec[T]] struct {
	box  broadside.Box[T, V]
	left int // levels that may lie below it
}

// space is a way of dividing the world into cells.
type space[T broadside.Float, V broadside.Vec[T]] interface {
	// Locate returns the zone of a layer that a box belongs in, and a key for Digit.
	Locate(box broadside.Box[T, V]) (zone int, key uint32)
	Root(zone int) Cell[T, V]
	// Digit returns the child of c that a box belongs in, or own.
	Digit(c *Cell[T, V], key uint32, box broadside.Box[T, V]) int
	Child(c *Cell[T, V], digit int) Cell[T, V]
	// Keeps reports whether the item in a slot stays in its cell with a new box.
	Keeps(s block.Slot, box broadside.Box[T, V]) bool
}

// own is the digit of a box that fits no child.
const own = forest.MaxTag

// porch is the kind of block that holds a split cell's own items beside its children.
const porch = canopy + 1

// The lanes of a porch.
const (
	porchOwn = iota
	porchChildren
)

// cells is a hierarchy of cells, which exist only while they hold items.
//
// A cell that is not split is just a bucket. One that is split is a trunk block with a lane for each
// child, in a fixed order, and its own items hang from the lane after them. If the children take all
// eight lanes, a porch block in front holds both. Cells only place items: lanes hold the bounds of
// what is below, so no rounding here can lose a hit.
type cells[T broadside.Float, V broadside.Vec[T]] struct {
	buckets[T, V]
	space    space[T, V]
	fan      int
	maxItems int
	of       []Cell[T, V] // per trunk block
	parting  Cell[T, V]   // the one that a build is dividing; on the stack it would escape
}

func (c *cells[T, V]) copyFrom(src *cells[T, V]) {
	c.buckets.copyFrom(&src.buckets)
	c.fan = src.fan
	c.maxItems = src.maxItems
	c.of = append(c.of[:0], src.of...)
}

// Bytes implements Layout.
func (c *cells[T, V]) Bytes() int { return c.bytes() + reuse.Bytes(c.of) }

// Shrink implements Layout.
func (c *cells[T, V]) Shrink() {
	c.Rebuild()
	old := c.of
	moved := c.shrink()
	c.of = make([]Cell[T, V], c.f.BlockCount())
	for from, to := range moved[:min(len(moved), len(old))] {
		if to != 0 {
			c.of[to] = old[from]
		}
	}
}

func (c *cells[T, V]) name(r block.Ref, at Cell[T, V]) block.Ref {
	for int(r.Index()) >= len(c.of) {
		c.of = append(c.of, Cell[T, V]{})
	}
	c.of[r.Index()] = at
	return r
}

func (c *cells[T, V]) isSplit(s block.Slot) bool {
	r := c.f.At(s)
	return r != 0 && (c.f.Kind(r) == forest.Trunk || c.f.Kind(r) == porch)
}

// holdsOwn reports whether a lane of the trunk is for the items of a cell that is split.
func (c *cells[T, V]) holdsOwn(s block.Slot) bool {
	return s.Inner() != forest.Top && (s.Lane() == c.fan || c.f.Kind(s.Inner()) == porch)
}

// cellAt returns the cell that a lane of the trunk belongs to.
func (c *cells[T, V]) cellAt(s block.Slot) Cell[T, V] {
	switch {
	case s.Inner() == forest.Top:
		return c.space.Root(s.Lane() % zonesPerLayer)
	case c.holdsOwn(s):
		return c.of[s.Index()]
	}
	return c.space.Child(&c.of[s.Index()], s.Lane())
}

// lane returns where a child, or the own items, of the split cell at s hang. If that is behind a
// porch whose block of children is missing, it returns the lane for that block, and false.
func (c *cells[T, V]) lane(s block.Slot, digit int) (lane block.Slot, found bool) {
	f, r := c.f, c.f.At(s)
	hasPorch := f.Kind(r) == porch
	switch {
	case digit == own && c.fan < block.Lanes:
		return r.Slot(c.fan), true
	case digit == own && hasPorch:
		return r.Slot(porchOwn), true
	case digit == own:
		return c.name(f.Wrap(s, porch, porchChildren), c.of[r.Index()]).Slot(porchOwn), true
	case !hasPorch:
		return r.Slot(digit), true
	case f.At(r.Slot(porchChildren)) == 0:
		return r.Slot(porchChildren), false
	}
	return f.At(r.Slot(porchChildren)).Slot(digit), true
}

// Insert implements Layout.
func (c *cells[T, V]) Insert(id int32, box *broadside.Box[T, V], category uint32, l Layer) {
	item := forest.Entry[T, V]{ID: id, Category: category, Box: box, Fat: box}
	zone, key := c.space.Locate(*box)
	s := l.Anchor(zone)
	for c.isSplit(s) {
		at := &c.of[c.f.At(s).Index()]
		digit := c.space.Digit(at, key, *box)
		lane, found := c.lane(s, digit)
		if !found {
			c.insert(lane, item)
			c.name(c.f.Wrap(lane, forest.Trunk, digit), *at)
			return
		}
		s = lane
	}
	c.insert(s, item)
	if c.f.SizeAt(s) > c.maxItems && !c.holdsOwn(s) && c.cellAt(s).left > 0 {
		c.rebuildAt(s)
	}
	c.upkeep(l)
}

// upkeep ends a single edit, with at most one renewal.
func (c *cells[T, V]) upkeep(l Layer) {
	if c.affords(l) {
		c.renewWorst(l, c.renew)
	}
}

func (c *cells[T, V]) renew(r renewal[T]) {
	home := c.buckets.renew(r)
	for len(c.strays) > 0 {
		c.insert(home, c.nextStray())
	}
}

// Remove implements Layout.
func (c *cells[T, V]) Remove(s block.Slot) {
	f := c.f
	defer c.upkeep(LayerOf(f, s))
	anchor := c.remove(s)
	// Merging at half of what splits keeps a cell from doing both by turns.
	sparse := forest.Top
	for r := anchor.Inner(); r != forest.Top && int(f.Sizes[r.Index()]) <= (c.maxItems+1)/2; r = f.Parent(r).Inner() {
		if !c.holdsOwn(f.Parent(r)) { // behind a porch lies only part of a cell
			sparse = r
		}
	}
	switch r := anchor.Inner(); {
	case sparse != forest.Top:
		c.rebuildAt(f.Parent(sparse))
	case f.Kind(r) == porch && f.At(r.Slot(porchOwn)) == 0:
		f.Unwrap(r)
	}
}

// Update implements Layout.
func (c *cells[T, V]) Update(s block.Slot, box broadside.Box[T, V]) bool {
	f, kept := c.f, c.space.Keeps(s, box)
	if kept {
		// Only in a crowded cell does it matter which leaf an item is in.
		crowded := f.SizeAt(c.home(f.Anchor(s))) > max(c.maxItems, fewItems)
		if c.move(s, &box, &box, !crowded) {
			c.upkeep(LayerOf(f, s))
			return false
		}
	}
	var item broadside.Item[T, V]
	f.Item(s, &item)
	l := LayerOf(f, s)
	c.Remove(s)
	c.Insert(item.ID, &box, item.Category, l)
	return !kept
}

// UpdateAll implements Layout.
func (c *cells[T, V]) UpdateAll(ids []int32, _ []block.Slot, boxes []broadside.Box[T, V]) {
	f, moved := c.f, 0
	for i, id := range ids {
		if c.Update(f.Find(id), boxes[i]) {
			moved++
		}
		// If most items are leaving their cells, placing all anew is quicker.
		if left := len(ids) - i - 1; moved > fewItems && 2*moved > i && 2*left > f.Len {
			c.replace(ids[i+1:], boxes[i+1:])
			return
		}
	}
}

func (c *cells[T, V]) replace(ids []int32, boxes []broadside.Box[T, V]) {
	slots, _ := c.f.Locate(ids, boxes)
	var touched [layers]bool
	for _, s := range slots {
		touched[LayerOf(c.f, s)] = true
	}
	c.f.MoveAll(slots, boxes)
	for l := range layers {
		if touched[l] {
			c.rebuild(l, nil)
		}
	}
}
