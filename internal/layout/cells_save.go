package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/saved"
)

const strangeTrunk = "the blocks do not form cells"

// eachPart visits the blocks that divide the cell in a lane, each before those below it, and the homes
// of its buckets. It stops and returns false if the blocks do not form a cell, or if divider returns false.
func (c *cells[T, V]) eachPart(s block.Addr, divider func(block.Ref) bool, bucket func(block.Addr)) bool {
	f := c.f
	r := f.At(s)
	if !c.dividesCell(r) {
		bucket(s)
		return true
	}
	if !c.division.Divisible(s) || !divider(r) {
		return false
	}
	if f.Role(r) == fork {
		if c.fan < block.Lanes || f.Live(r)>>(forkChildren+1) != 0 {
			return false
		}
		bucket(r.Addr(forkOwn))
		r = f.At(r.Addr(forkChildren))
		if r == 0 {
			return true
		}
		if f.Role(r) != forest.Trunk || !divider(r) {
			return false
		}
	}
	for digit := range c.fan {
		if !c.eachPart(r.Addr(digit), divider, bucket) {
			return false
		}
	}
	if c.fan < block.Lanes {
		bucket(r.Addr(c.fan))
	}
	return f.Live(r)>>(c.fan+1) == 0
}

// Save writes the state, as Tree.Save does.
func (g *Grid[T, V]) Save(w *saved.Writer) {
	g.cells.layout.saveSchedules(w)
	bucket := func(home block.Addr) { g.cells.layout.saveBucket(w, home) }
	for l := range layers {
		bucket(l.Anchor(overflowZone))
		g.cells.eachPart(l.Anchor(cellZone), func(block.Ref) bool { return true }, bucket)
	}
}

// Open undoes Save.
func (g *Grid[T, V]) Open(in *saved.Reader) {
	g.cells.layout.openSchedules(in)
	bucket := func(home block.Addr) { g.cells.layout.openBucket(in, home) }
	divider := func(r block.Ref) bool {
		g.Name(r)
		return g.cells.f.Role(r) != fork
	}
	for l := range layers {
		overflow, root := l.Anchor(overflowZone), l.Anchor(cellZone)
		in.Require(Size(g.cells.f, l) == g.cells.f.SizeAt(overflow)+g.cells.f.SizeAt(root), strangeTrunk)
		bucket(overflow)
		in.Require(g.cells.eachPart(root, divider, bucket), strangeTrunk)
	}
}

// Save writes the state, as Tree.Save does. A cell's bounds mostly follow from its parent's, and are not
// saved. But after Expand, rounding can make the bounds of the old root differ.
func (l *Loose[T, V]) Save(w *saved.Writer) {
	l.cells.layout.saveSchedules(w)
	divider := func(r block.Ref) bool {
		var part looseCell[T, V]
		l.cellAt(l.cells.f.Parent(r), &part)
		cell := &l.cells.divided[r.Index()].box
		odd := !forest.Same(cell, &part.box)
		w.Bool(odd)
		if odd {
			saved.WriteBox(w, cell)
		}
		return true
	}
	l.cells.eachPart(Dynamic.Anchor(0), divider, func(home block.Addr) { l.cells.layout.saveBucket(w, home) })
}

// Open undoes Save.
func (l *Loose[T, V]) Open(in *saved.Reader) {
	l.cells.layout.openSchedules(in)
	l.cells.SlabGrew()
	divider := func(r block.Ref) bool {
		l.Name(r)
		if !in.Bool() {
			return true
		}
		cell := &l.cells.divided[r.Index()].box
		saved.ReadBox(in, cell)
		return block.Storable(cell) && query.FiniteVec[T](&cell.Min) && query.FiniteVec[T](&cell.Max)
	}
	root := Dynamic.Anchor(0)
	in.Require(l.cells.f.SizeAt(root) == l.cells.f.Len, strangeTrunk)
	in.Require(l.cells.eachPart(root, divider, func(home block.Addr) { l.cells.layout.openBucket(in, home) }), strangeTrunk)
}

// LoadShallow is Load for options that may be hostile. Two items on one spot can take a block on every
// level, so a cell splits only if it has more items than there are levels. Later edits split the others.
func (l *Loose[T, V]) LoadShallow(items []broadside.Item[T, V], greatest forest.Greatest[T]) {
	maxItems := l.cells.maxItems
	l.cells.maxItems = max(maxItems, int(l.world.levels))
	l.cells.layout.Load(items, greatest)
	l.cells.maxItems = maxItems
}
