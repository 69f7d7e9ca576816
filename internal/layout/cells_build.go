package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// InsertAll implements Layout.
func (c *cells[T, V]) InsertAll(items []broadside.Item[T, V], l Layer) {
	if worthRebuilding(len(items), Size(c.f, l)) {
		c.buildLayer(gather(c.f, l, items).Items, l)
		return
	}
	for _, item := range items {
		c.Insert(item.ID, &item.Box, item.Category, l)
	}
}

// Load implements Layout.
func (c *cells[T, V]) Load(items []broadside.Item[T, V]) { c.buildLayer(items, Dynamic) }

// Rebuild implements Layout.
func (c *cells[T, V]) Rebuild() {
	for _, l := range []Layer{Static, Dynamic} {
		c.buildLayer(gather(c.f, l, nil).Items, l)
	}
}

// partition is a build under way.
type partition[T broadside.Float, V broadside.Vec[T]] struct {
	*cells[T, V]
	items   []broadside.Item[T, V]
	scratch *forest.Scratch[T, V]
}

// begin locates items, and tags each with its zone.
func (c *cells[T, V]) begin(items []broadside.Item[T, V]) (partition[T, V], []uint32) {
	s := c.f.Scratch()
	picks := s.Identity(len(items))
	s.Keys, s.Spare, s.Tags = forest.Resize(s.Keys, len(items)), forest.Resize(s.Spare, len(items)), forest.Resize(s.Tags, len(items))
	for i := range items {
		zone, key := c.space.Locate(items[i].Box)
		s.Tags[i], s.Keys[i] = uint8(zone), key
	}
	return partition[T, V]{c, items, s}, picks
}

func (c *cells[T, V]) buildLayer(items []broadside.Item[T, V], l Layer) {
	c.f.Reserve(2 * len(items))
	p, picks := c.begin(items)
	ends := p.scratch.Group(picks)
	for zone := range zonesPerLayer {
		p.build(l.Anchor(zone), c.space.Root(zone), picks[ends[zone]:ends[zone+1]])
	}
	c.f.Settle()
}

// rebuildAt builds what hangs from a lane anew: a cell splits or merges, and a bucket is packed.
func (c *cells[T, V]) rebuildAt(s block.Slot) {
	at := c.cellAt(s)
	if c.holdsOwn(s) {
		at.left = 0
	}
	batch := &c.f.Scratch().Batch
	c.f.Collect(s)
	p, picks := c.begin(batch.Items)
	p.build(s, at, picks)
	c.f.Settle()
}

// build fills an empty lane with a cell, top down.
func (p partition[T, V]) build(s block.Slot, at Cell[T, V], picks []uint32) {
	f := p.f
	if len(picks) == 0 {
		return
	}
	if len(picks) <= p.maxItems || at.left <= 0 {
		f.Build(s, forest.Batch[T, V]{Items: p.items}, picks)
		return
	}
	top := p.name(f.NewFrame(s, forest.Frame), at)
	split := &p.of[top.Index()]
	for i, pick := range picks {
		p.scratch.Tags[i] = uint8(p.space.Digit(split, p.scratch.Keys[pick], p.items[pick].Box))
	}
	ends := p.scratch.Group(picks)
	children, rest := top, picks[ends[own]:]
	if len(rest) > 0 && p.fan == block.Lanes {
		f.Repurpose(top, forest.Porch)
	}
	for digit := range p.fan {
		if some := picks[ends[digit]:ends[digit+1]]; len(some) > 0 {
			lane := p.lane(s, digit)
			children = lane.Inner()
			p.build(lane, p.space.Child(&p.of[top.Index()], digit), some)
		}
	}
	if len(rest) > 0 {
		f.Build(p.lane(s, own), forest.Batch[T, V]{Items: p.items}, rest)
	}
	if children != top {
		f.Summarize(children)
	}
	f.Summarize(top)
}
