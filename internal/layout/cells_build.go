package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// InsertAll implements Layout.
func (c *cells[T, V]) InsertAll(items []broadside.Item[T, V], l Layer) {
	if worthRebuilding(len(items), Size(c.f, l)) {
		c.rebuild(l, items)
		return
	}
	for _, item := range items {
		c.Insert(item.ID, &item.Box, item.Category, l)
	}
}

// Load implements Layout.
func (c *cells[T, V]) Load(items []broadside.Item[T, V], greatest int32) {
	c.reset()
	c.f.Load(items, greatest, cellRoom(len(items)+len(items)/4), func(b *forest.Builder[T, V]) { c.arrange(b, Dynamic) })
}

// cellRoom is the room for some items in cells, whose leaves are about half full.
func cellRoom(items int) forest.Room {
	return forest.Room{Items: items, Blocks: items/3 + min(items, reserveSlack)}
}

// Rebuild implements Layout.
func (c *cells[T, V]) Rebuild() {
	c.rebuild(Static, nil)
	c.rebuild(Dynamic, nil)
}

func (c *cells[T, V]) rebuild(l Layer, added []broadside.Item[T, V]) {
	if total := c.f.Len + len(added); len(added) > 0 {
		c.f.Reserve(cellRoom(total + total/4))
	}
	c.rebuildLayer(l, added, func(b *forest.Builder[T, V]) { c.arrange(b, l) })
}

// cellBuilder is a build of cells under way.
type cellBuilder[T broadside.Float, V broadside.Vec[T]] struct {
	*cells[T, V]
	*forest.Builder[T, V]
	codes []uint32
}

// begin gives each item its code, and groups them by zone.
func (c *cells[T, V]) begin(b *forest.Builder[T, V]) (cellBuilder[T, V], forest.Groups) {
	codes := b.Codes()
	zones := b.Group(b.Picks(), func(pick uint32) (zone int) {
		zone, codes[pick] = c.space.Locate(b.Items[pick].Box)
		return zone
	})
	return cellBuilder[T, V]{c, b, codes}, zones
}

// arrange builds an empty layer.
func (c *cells[T, V]) arrange(b *forest.Builder[T, V], l Layer) {
	builder, zones := c.begin(b)
	for zone := range zonesPerLayer {
		builder.build(l.Anchor(zone), c.space.Root(zone), zones[zone])
	}
}

// rebuildAt builds what hangs from a lane anew: a cell splits or merges, and a bucket is packed.
func (c *cells[T, V]) rebuildAt(s block.Slot) {
	at := c.cellAt(s)
	if c.holdsOwn(s) {
		at.left = 0
	}
	c.buckets.rebuild([]block.Slot{s}, nil, func(b *forest.Builder[T, V]) {
		builder, zones := c.begin(b)
		builder.build(s, at, zones[c.f.Zone(s)%zonesPerLayer])
	})
}

// build fills an empty lane with a cell, top down.
func (b cellBuilder[T, V]) build(s block.Slot, at Cell[T, V], picks []uint32) {
	if len(picks) <= b.maxItems || at.left <= 0 {
		b.bucket(s, picks)
		return
	}
	b.parting = at
	groups := b.Group(picks, func(pick uint32) int { return b.space.Digit(&b.parting, b.codes[pick], b.Items[pick].Box) })
	ownLane := block.Slot(0)
	if len(groups[own]) > 0 && b.fan == block.Lanes {
		front := b.name(b.Trunk(s, porch), at)
		ownLane = front.Slot(porchOwn)
		s = front.Slot(porchChildren)
	}
	children := b.name(b.Trunk(s, forest.Trunk), at)
	if b.fan < block.Lanes {
		ownLane = children.Slot(b.fan)
	}
	for digit := range b.fan {
		if len(groups[digit]) > 0 {
			b.build(children.Slot(digit), b.space.Child(&b.of[children.Index()], digit), groups[digit])
		}
	}
	b.bucket(ownLane, groups[own])
}

func (b cellBuilder[T, V]) bucket(anchor block.Slot, picks []uint32) {
	if len(picks) > 0 {
		b.buckets.build(b.Builder, anchor, picks)
	}
}
