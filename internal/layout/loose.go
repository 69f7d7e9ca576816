package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/query"
)

// Loose is the division of a loose quadtree or octree.
type Loose[T broadside.Float, V broadside.Vec[T]] struct {
	cells cells[T, V]
	world looseCell[T, V]
	slack T // how far loose bounds reach past a cell, in half sides
}

// looseCell is a node of a loose tree.
type looseCell[T broadside.Float, V broadside.Vec[T]] struct {
	box    broadside.Box[T, V] // its tight bounds
	levels int32               // that may lie below it
}

// NewLoose gives a new layout the trunk of a loose tree, with room for capacity items.
func NewLoose[T broadside.Float, V broadside.Vec[T]](
	layout *Layout[T, V], world broadside.Box[T, V], maxDepth, maxItems int, looseness float64, capacity int,
) *Loose[T, V] {
	l := &Loose[T, V]{
		world: looseCell[T, V]{world, int32(maxDepth - 1)},
		slack: T(min(looseness-1, float64(query.Largest[T]()))),
	}
	l.cells = cells[T, V]{layout: layout, f: layout.f, division: l, fan: 1 << len(world.Min), maxItems: maxItems}
	l.cells.divided = []looseCell[T, V]{}
	layout.start(&l.cells, looseTuning, capacity)
	return l
}

// CopyFrom copies the layout and its trunk. The forest must have been copied.
func (l *Loose[T, V]) CopyFrom(src *Loose[T, V]) {
	l.cells.layout.copyFrom(src.cells.layout)
	l.cells.maxItems = src.cells.maxItems
	l.world = src.world
	l.slack = src.slack
	l.cells.SlabGrew()
	copy(l.cells.divided[:len(l.cells.f.Blocks)], src.cells.divided)
}

// World returns the root's tight bounds.
func (l *Loose[T, V]) World() broadside.Box[T, V] { return l.world.box }

// LooseWorld returns the root's loose bounds.
func (l *Loose[T, V]) LooseWorld() (b broadside.Box[T, V]) {
	for k := range len(b.Min) {
		b.Min[k], b.Max[k] = loosen(l.world.box.Min[k], l.world.box.Max[k], l.slack)
	}
	return b
}

// Accepts reports whether a box fits the root's loose bounds, or unless strict, has its centre in the world.
func (l *Loose[T, V]) Accepts(b *broadside.Box[T, V], strict bool) bool {
	if fits := l.fits(&l.world, b); fits || strict {
		return fits
	}
	for k := range len(b.Min) {
		if mid := middle(b.Min[k], b.Max[k]); mid < l.world.box.Min[k] || mid > l.world.box.Max[k] {
			return false
		}
	}
	return true
}

// Doubled returns the world grown toward a point, the old world's place in it, and whether it is finite.
func (l *Loose[T, V]) Doubled(toward V) (world broadside.Box[T, V], digit int, ok bool) {
	world = l.world.box
	for k := range len(toward) {
		side := world.Max[k] - world.Min[k]
		if toward[k] < middle(world.Min[k], world.Max[k]) {
			world.Min[k] -= side
			digit |= 1 << k
		} else {
			world.Max[k] += side
		}
	}
	return world, digit, query.FiniteVec[T](&world.Min) && query.FiniteVec[T](&world.Max)
}

// Expand puts the root under a new one, which Doubled gave.
func (l *Loose[T, V]) Expand(world broadside.Box[T, V], digit int) {
	l.world = looseCell[T, V]{world, l.world.levels + 1}
	if root := Dynamic.Anchor(0); l.cells.f.At(root) != 0 {
		l.cells.wrap(root, forest.Trunk, digit)
	}
}

// Cells visits the cells that hold items, each before its children, until visit returns false.
func (l *Loose[T, V]) Cells(visit func(bounds broadside.Box[T, V], depth, items int, split bool) bool) {
	l.visit(Dynamic.Anchor(0), 0, visit)
}

func (l *Loose[T, V]) visit(s block.Addr, depth int, visit func(broadside.Box[T, V], int, int, bool) bool) bool {
	if l.cells.f.At(s) == 0 {
		return true
	}
	var cell looseCell[T, V]
	l.cellAt(s, &cell)
	children, split := l.childrenAt(s)
	more := visit(cell.box, depth, l.cells.f.SizeAt(s), split)
	for digit := 0; more && split && digit < l.cells.fan; digit++ {
		more = l.visit(children.Addr(digit), depth+1, visit)
	}
	return more
}

// childrenAt returns the block of a cell's children, and whether any of them holds items.
func (l *Loose[T, V]) childrenAt(s block.Addr) (r block.Ref, found bool) {
	r = l.cells.f.At(s)
	if l.cells.f.Role(r) == fork {
		r = l.cells.f.At(r.Addr(forkChildren))
	}
	return r, l.cells.dividesCell(r) && int(l.cells.f.Live(r))&(1<<l.cells.fan-1) != 0
}
