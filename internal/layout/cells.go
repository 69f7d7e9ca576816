package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// division is a way of dividing the world into cells. A cell is known by its lane of the trunk, and
// once it is split, also by the block in that lane.
type division[T broadside.Float, V broadside.Vec[T]] interface {
	// Reserve makes room for what Name records, in step with the forest.
	Reserve()
	// Name records which cell a new trunk block divides.
	Name(r block.Ref)
	// Divisible reports whether a cell may split.
	Divisible(s block.Addr) bool

	// Locate returns the zone of a layer that a box belongs in, and a code for Digit and Covers.
	Locate(box *broadside.Box[T, V]) (zone int, code uint32)
	// Digit returns the child of a split cell that a box belongs in, or own.
	Digit(r block.Ref, code uint32, box *broadside.Box[T, V]) int
	// Covers reports whether the way down for a box is sure to pass a split cell.
	Covers(r block.Ref, code uint32, box *broadside.Box[T, V]) bool

	// Pick returns all items of the build of a layer or of one cell, in the order that Zones and Divide need.
	Pick(b *forest.Builder[T, V], oneCell bool) []uint32
	// Ordered reports whether that order, for some items, is good enough to cut into leaves.
	Ordered(b *forest.Builder[T, V], picks []uint32) bool
	// Zones is Locate for many items.
	Zones(b *forest.Builder[T, V], picks []uint32) forest.Groups
	// Divide is Digit for many items.
	Divide(b *forest.Builder[T, V], r block.Ref, picks []uint32) forest.Groups

	// Judge reports whether, with a new box, the item at an address stays in its bucket, and in its cell.
	Judge(s, home block.Addr, box *broadside.Box[T, V]) (sameBucket, sameCell bool)
	// Leavers returns the lanes of a refitted leaf whose items have left its bucket.
	Leavers(leaf abi.Link, home block.Addr) uint8
	// Upsets reports whether a move is such that, if most are, a rebuild is the quickest way.
	Upsets(s, home block.Addr, box *broadside.Box[T, V]) bool
}

// own is the digit of a box that fits no child, and so is one of a split cell's own items.
const own = forest.MaxTag

// fork is the role of block that a split cell needs if it has both eight children and items of its
// own, which make nine lanes. One lane of a fork holds those items, and one the block of children.
const fork = canopy + 1

// The lanes of a fork.
const (
	forkOwn = iota
	forkChildren
)

// cells is a hierarchy of cells, which exist only while they hold items.
//
// A cell that is not split is just a bucket. One that is split is a trunk block with a lane for each
// child, in a fixed order, and its own items hang from the lane after them, or from a fork. Cells only
// place items: lanes hold the bounds of what is below, so no rounding here can lose a hit.
type cells[T broadside.Float, V broadside.Vec[T]] struct {
	buckets[T, V]
	division division[T, V]
	fan      int // the children of a cell
	maxItems int // past which a cell splits

	// hasty is set while an upheaval rebuilds. The next is likely to do so again, so the time that
	// better leaves take would not come back.
	hasty bool
	moves cellMoves[T, V]
}

func (c *cells[T, V]) copyFrom(src *cells[T, V]) {
	c.buckets.copyFrom(&src.buckets)
	c.maxItems = src.maxItems
}

// Bytes implements Layout.
func (c *cells[T, V]) Bytes() int { return c.bytes() + c.moves.bytes() }

// Shrink implements Layout.
func (c *cells[T, V]) Shrink() { c.shrinkCells() }

// shrinkCells returns the new index of each block by its old one.
func (c *cells[T, V]) shrinkCells() []uint32 {
	c.Rebuild()
	c.moves = cellMoves[T, V]{}
	return c.shrink()
}

// dividesCell reports whether a block is one of those that make a cell split.
func (c *cells[T, V]) dividesCell(r block.Ref) bool {
	role := c.f.Role(r)
	return r != forest.Top && (role == forest.Trunk || role == fork)
}

// holdsPart reports whether a lane of the trunk holds only a part of a split cell: its own items, or
// the block of its children.
func (c *cells[T, V]) holdsPart(s block.Addr) bool {
	return s.Inner() != forest.Top && (s.Lane() == c.fan || c.f.Role(s.Inner()) == fork)
}

// homeOfItem returns the home of the bucket that a lane of a chunk lies in.
func (c *cells[T, V]) homeOfItem(s block.Addr) block.Addr { return c.home(c.f.Anchor(s)) }

// wrap is Forest.Wrap for a block that divides a cell.
func (c *cells[T, V]) wrap(s block.Addr, role forest.Role, lane int) block.Ref {
	r := c.f.Wrap(s, role, lane)
	c.division.Name(r)
	return r
}

// Insert implements Layout.
func (c *cells[T, V]) Insert(id int32, box *broadside.Box[T, V], category uint32, l Layer) {
	c.place(forest.Entry[T, V]{ID: id, Category: category, Box: box, Fat: box}, l, forest.Top)
	c.upkeep(l)
}

// place adds an item to its cell, which it splits if that is then too full. The search starts from
// near, which is Top or a block that divides a cell. It returns such a block that is near the item.
func (c *cells[T, V]) place(item forest.Entry[T, V], l Layer, near block.Ref) block.Ref {
	f := c.f
	zone, code := c.division.Locate(item.Box)
	s := c.climb(near, l.Anchor(zone), code, item.Box)
	for r := f.At(s); c.dividesCell(r); r = f.At(s) {
		digit := c.division.Digit(r, code, item.Box)
		switch {
		case digit == own:
			s = c.ownLane(s)
		case f.Role(r) != fork:
			s = r.Addr(digit)
		case f.At(r.Addr(forkChildren)) != 0:
			s = f.At(r.Addr(forkChildren)).Addr(digit)
		default:
			// No block may be empty, so the item comes before the block of children.
			c.insert(r.Addr(forkChildren), item)
			return c.wrap(r.Addr(forkChildren), forest.Trunk, digit)
		}
	}
	c.insert(s, item)
	if f.SizeAt(s) > c.maxItems && !c.holdsPart(s) && c.division.Divisible(s) {
		c.rebuildCell(s)
	}
	return s.Inner()
}

// climb returns the lowest cell from r up that covers a box, or else the root of the box's zone.
func (c *cells[T, V]) climb(r block.Ref, root block.Addr, code uint32, box *broadside.Box[T, V]) block.Addr {
	if r == forest.Top || c.f.Zone(r.Addr(0)) != root.Lane() {
		return root
	}
	s := c.f.Parent(r)
	for s != root && (c.holdsPart(s) || !c.division.Covers(r, code, box)) {
		r = s.Inner()
		s = c.f.Parent(r)
	}
	return s
}

// ownLane returns the home of a split cell's own items. It adds a fork if that takes one.
func (c *cells[T, V]) ownLane(s block.Addr) block.Addr {
	r := c.f.At(s)
	if c.fan < block.Lanes {
		return r.Addr(c.fan)
	}
	if c.f.Role(r) != fork {
		r = c.wrap(s, fork, forkChildren)
	}
	return r.Addr(forkOwn)
}

// upkeep ends a single edit, with at most one renewal.
func (c *cells[T, V]) upkeep(l Layer) {
	if c.affords(l) {
		c.renewWorst(l, c.renew)
	}
}

// renew keeps the strays in their bucket, since they have only left their chunks.
func (c *cells[T, V]) renew(r renewal[T]) {
	home := c.buckets.renew(r)
	for len(c.strays) > 0 {
		c.insert(home, c.nextStray())
	}
}

// Remove implements Layout.
func (c *cells[T, V]) Remove(s block.Addr) {
	l := LayerOf(c.f, s)
	c.tidy(c.remove(s).Inner())
	c.upkeep(l)
}

// tidy follows a removal below a trunk block. It merges the largest cell above that has become
// sparse, and drops a fork that has become needless.
func (c *cells[T, V]) tidy(r block.Ref) {
	f := c.f
	// Merging at half of what splits keeps a cell from doing both by turns.
	few := (c.maxItems + 1) / 2
	sparse := forest.Top
	for above := r; above != forest.Top && int(f.Sizes[above.Index()]) <= few; above = f.Parent(above).Inner() {
		if !c.holdsPart(f.Parent(above)) {
			sparse = above
		}
	}
	switch {
	case sparse != forest.Top:
		c.rebuildCell(f.Parent(sparse))
	case f.Role(r) == fork && f.At(r.Addr(forkOwn)) == 0:
		f.Unwrap(r)
	}
}
