package layout

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/query"
)

// division is a way of dividing the world into cells. A cell is known by its lane of the trunk, and
// once it is split, also by the block in that lane.
type division[T broadside.Float, V broadside.Vec[T]] interface {
	// Name records which cell a new trunk block divides.
	Name(r block.Ref)
	// Divisible reports whether a cell may split.
	Divisible(s block.Addr) bool

	// Locate returns the zone of a layer that a box belongs in, and a code for Digit.
	Locate(box *broadside.Box[T, V]) (zone int, code uint32)
	// Digit returns the child of a split cell that a box belongs in, or own.
	Digit(r block.Ref, code uint32, box *broadside.Box[T, V]) int

	// Pick returns all items of the build of a layer or of one cell, in the order that Zones and Divide need.
	Pick(b *forest.Builder[T, V], oneCell bool) []uint32
	// Zones is Locate for many items.
	Zones(b *forest.Builder[T, V], picks []uint32) forest.Groups
	// Divide is Digit for many items.
	Divide(b *forest.Builder[T, V], r block.Ref, picks []uint32) forest.Groups

	// Judge says what a new box means for the item at an address, whose bucket has a home.
	Judge(s, home block.Addr, box *broadside.Box[T, V]) Verdict
	// Escaped returns the lanes of a refitted leaf whose items have left its bucket.
	Escaped(leaf abi.Link, home block.Addr) uint8
}

// own is the digit of a box that fits no child, and so is one of a split cell's own items.
const own = forest.MaxTag

// fork is the role of the block that a split cell needs if it has both eight children and items of its
// own, which make nine lanes. One lane of a fork holds those items, and one the block of children.
const fork = canopy + 1

// The lanes of a fork.
const (
	forkOwn = iota
	forkChildren
)

// cells is the trunk of a Grid or a Loose: a hierarchy of cells, which exist only while they hold items.
//
// A cell that is not split is just a bucket. One that is split is a trunk block with a lane for each
// child, in a fixed order, and its own items hang from the lane after them, or from a fork. Cells only
// place items: lanes hold the bounds of what is below, so no rounding here can lose a hit.
type cells[T broadside.Float, V broadside.Vec[T]] struct {
	layout   *Layout[T, V]
	f        *forest.Forest[T, V]
	division division[T, V]
	fan      int // the children of a cell
	maxItems int // past which a cell splits

	// divided has the bounds of the cell that each trunk block divides, for a Loose. Its length is the
	// capacity of the slab. It is nil for a Grid, whose cells fit in the notes of their blocks.
	divided []looseCell[T, V]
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
func (c *cells[T, V]) homeOfItem(s block.Addr) block.Addr { return c.layout.home(c.f.Anchor(s)) }

// wrap is Forest.Wrap for a block that divides a cell.
func (c *cells[T, V]) wrap(s block.Addr, role forest.Role, lane int) block.Ref {
	r := c.f.Wrap(s, role, lane)
	c.division.Name(r)
	return r
}

// Place implements trunk. It splits the item's cell if that is then too full.
func (c *cells[T, V]) Place(item forest.Entry[T, V], layer Layer) {
	f := c.f
	zone, code := c.division.Locate(item.Box)
	s := layer.Anchor(zone)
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
			c.layout.insert(r.Addr(forkChildren), item)
			c.wrap(r.Addr(forkChildren), forest.Trunk, digit)
			return
		}
	}
	c.layout.insert(s, item)
	if f.SizeAt(s) > c.maxItems && !c.holdsPart(s) && c.division.Divisible(s) {
		c.rebuildCell(s)
	}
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

// Judge implements trunk.
func (c *cells[T, V]) Judge(s block.Addr, box *broadside.Box[T, V]) Verdict {
	return c.division.Judge(s, c.homeOfItem(s), box)
}

// AppendEscaped implements trunk.
func (c *cells[T, V]) AppendEscaped(ids []int32, leaves []abi.Link, limit int) []int32 {
	for _, leaf := range leaves {
		if len(ids) >= limit {
			break
		}
		for lanes := c.division.Escaped(leaf, c.homeOfItem(leaf.Addr)); lanes != 0; lanes &= lanes - 1 {
			ids = append(ids, int32(c.f.Block(leaf.Child).Refs[bits.TrailingZeros8(lanes)]))
		}
	}
	return ids
}

// SideLimit implements trunk. Only a move can make an item too large for its cell.
func (c *cells[T, V]) SideLimit(block.Addr) T { return query.Inf[T]() }

// Tidy implements trunk. It merges the largest cell above r that has become sparse, or drops a fork
// that has lost its own items.
func (c *cells[T, V]) Tidy(r block.Ref) {
	f := c.f
	// A cell merges at half of the size at which it splits, so that it does not do both by turns.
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
