package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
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
const porch = forest.Trunk + 1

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
	c.fan, c.maxItems, c.of = src.fan, src.maxItems, append(c.of[:0], src.of...)
}

func (c *cells[T, V]) name(r block.Ref, at Cell[T, V]) block.Ref {
	for int(r.Index()) >= len(c.of) {
		c.of = append(c.of, Cell[T, V]{})
	}
	c.of[r.Index()] = at
	return r
}

func (c *cells[T, V]) isSplit(s block.Slot) bool {
	return c.f.At(s) != 0 && c.f.Kind(c.f.At(s)) >= forest.Trunk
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
	worn := c.insert(s, item)
	if worn || c.f.SizeAt(s) > c.maxItems && !c.holdsOwn(s) && c.cellAt(s).left > 0 {
		c.rebuildAt(s)
	}
}

// Remove implements Layout.
func (c *cells[T, V]) Remove(s block.Slot) {
	f := c.f
	anchor, worn := c.remove(s)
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
	case worn:
		c.rebuildAt(anchor)
	case f.Kind(r) == porch && f.At(r.Slot(porchOwn)) == 0:
		f.Unwrap(r)
	}
}

// Update implements Layout.
func (c *cells[T, V]) Update(s block.Slot, box broadside.Box[T, V]) bool {
	f, kept := c.f, c.space.Keeps(s, box)
	if kept {
		// Only in a crowded cell does it matter which leaf an item is in.
		anchor := f.Anchor(s)
		crowded := f.SizeAt(anchor) > max(c.maxItems, fewItems)
		switch c.move(s, &box, &box, !crowded) {
		case stayed:
			return false
		case stretched:
			if crowded && c.wear(anchor, stretchWear) {
				c.rebuildAt(anchor)
			}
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
	var zones uint8
	for _, s := range slots {
		zones |= LayerOf(c.f, s).zones()
	}
	c.f.MoveAll(slots, boxes, zones)
	for _, l := range []Layer{Static, Dynamic} {
		if zones&l.zones() != 0 {
			c.rebuild(l, nil)
		}
	}
}
