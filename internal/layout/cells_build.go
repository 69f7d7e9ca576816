package layout

import (
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/reuse"
)

// BlocksFor implements trunk:
//
//	blocks for each item = (fan + 2) / (maxItems + 1), from 1/3 to 2
//
// Items that are spread evenly take the most when cells have just split: each then has a leaf for
// every child, and about two more blocks. Large cells need a third, for leaves that are half full.
func (c *cells[T, V]) BlocksFor(items int) int {
	blocks := int(int64(items) * int64(c.fan+2) / int64(c.maxItems+1))
	blocks = min(max(blocks, items/3), 2*items)
	return blocks + min(items, block.Lanes)
}

// SlabGrew implements trunk.
func (c *cells[T, V]) SlabGrew() {
	if n := cap(c.f.Blocks); c.divided != nil && n > len(c.divided) {
		grown := make([]looseCell[T, V], n)
		copy(grown, c.divided)
		c.divided = grown
	}
}

// Shrunk implements trunk.
func (c *cells[T, V]) Shrunk(moved []uint32) {
	old := c.divided
	if old == nil {
		return
	}
	c.divided = make([]looseCell[T, V], cap(c.f.Blocks))
	for from, to := range moved[:min(len(moved), len(old))] {
		if to != 0 {
			c.divided[to] = old[from]
		}
	}
}

// Bytes implements trunk.
func (c *cells[T, V]) Bytes() int { return reuse.Bytes(c.divided) }

// Arrange implements trunk.
func (c *cells[T, V]) Arrange(b *forest.Builder[T, V], l Layer) {
	zones := c.division.Zones(b, c.division.Pick(b, false))
	for zone, s := range l.zones() {
		c.buildCell(b, s, zones[zone])
	}
}

// rebuildCell splits or merges a cell. Either way it has at most one item more than maxItems.
func (c *cells[T, V]) rebuildCell(s block.Addr) {
	c.layout.rebuildBelow([]block.Addr{s}, nil, func(b *forest.Builder[T, V]) { c.buildCell(b, s, c.division.Pick(b, true)) })
}

// buildCell fills an empty lane with a cell, top down.
func (c *cells[T, V]) buildCell(b *forest.Builder[T, V], s block.Addr, picks []uint32) {
	switch {
	case len(picks) == 0:
	case len(picks) <= c.maxItems || !c.division.Divisible(s):
		c.layout.build(b, s, picks)
	default:
		c.buildSplit(b, s, picks)
	}
}

func (c *cells[T, V]) buildSplit(b *forest.Builder[T, V], s block.Addr, picks []uint32) {
	children := b.Trunk(s, forest.Trunk)
	c.division.Name(children)
	groups := c.division.Divide(b, children, picks)
	for digit := range c.fan {
		c.buildCell(b, children.Addr(digit), groups[digit])
	}
	if len(groups[own]) == 0 {
		return
	}
	if c.fan < block.Lanes {
		c.layout.build(b, children.Addr(c.fan), groups[own])
		return
	}
	front := b.Wrap(s, fork, forkChildren)
	c.division.Name(front)
	c.layout.build(b, front.Addr(forkOwn), groups[own])
}
