package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// room returns the room for some items:
//
//	blocks for each item = (fan + 2) / (maxItems + 1), from 1/3 to 2
//
// Items that are spread evenly take the most when cells have just split: each then has a leaf for
// every child, and about two more blocks. Large cells need a third, for leaves that are half full.
func (c *cells[T, V]) room(items int) forest.Room {
	blocks := int(int64(items) * int64(c.fan+2) / int64(c.maxItems+1))
	blocks = min(max(blocks, items/3), 2*items)
	return forest.Room{Items: items, Blocks: blocks + min(items, reserveSlack)}
}

// makeRoom reserves the room for some items in all.
func (c *cells[T, V]) makeRoom(items int) {
	c.f.Reserve(c.room(items))
	c.division.Reserve()
}

// InsertAll implements Layout.
func (c *cells[T, V]) InsertAll(items []broadside.Item[T, V], l Layer) {
	if worthRebuilding(len(items), Size(c.f, l)) {
		total := c.f.Len + len(items)
		c.makeRoom(total + total/4)
		c.rebuild(l, items)
		return
	}
	for i := range items {
		c.Insert(items[i].ID, &items[i].Box, items[i].Category, l)
	}
}

// Load implements Layout.
func (c *cells[T, V]) Load(items []broadside.Item[T, V], greatest forest.Greatest[T]) {
	c.reset()
	c.f.Load(items, greatest, c.room(len(items)+len(items)/4), func(b *forest.Builder[T, V]) { c.arrange(b, Dynamic) })
	c.division.Reserve()
}

// Rebuild implements Layout.
func (c *cells[T, V]) Rebuild() {
	for l := range layers {
		c.rebuild(l, nil)
	}
}

func (c *cells[T, V]) rebuild(l Layer, added []broadside.Item[T, V]) {
	c.rebuildLayer(l, added, func(b *forest.Builder[T, V]) { c.arrange(b, l) })
}

// arrange builds an empty layer.
func (c *cells[T, V]) arrange(b *forest.Builder[T, V], l Layer) {
	zones := c.division.Zones(b, c.division.Pick(b, false))
	for zone, s := range l.lanes() {
		c.buildCell(b, s, zones[zone])
	}
}

// rebuildCell splits or merges a cell. Either way it has at most one item more than maxItems.
func (c *cells[T, V]) rebuildCell(s block.Addr) {
	c.buckets.rebuild([]block.Addr{s}, nil, func(b *forest.Builder[T, V]) { c.buildCell(b, s, c.division.Pick(b, true)) })
}

// buildCell fills an empty lane with a cell, top down.
func (c *cells[T, V]) buildCell(b *forest.Builder[T, V], s block.Addr, picks []uint32) {
	switch {
	case len(picks) == 0:
	case len(picks) <= c.maxItems && c.hasty && c.division.Ordered(b, picks):
		b.Chunk(s, picks)
		c.setHealth(c.f.At(s), builtHealth(len(picks)))
	case len(picks) <= c.maxItems || !c.division.Divisible(s):
		c.build(b, s, picks)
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
		c.build(b, children.Addr(c.fan), groups[own])
		return
	}
	front := b.Wrap(s, fork, forkChildren)
	c.division.Name(front)
	c.build(b, front.Addr(forkOwn), groups[own])
}
