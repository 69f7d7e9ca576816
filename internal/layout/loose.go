package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/query"
)

// Loose is the layout of a loose quadtree or octree.
type Loose[T broadside.Float, V broadside.Vec[T]] struct {
	cells[T, V]
	world Cell[T, V]
	slack T // how far loose bounds reach past a cell, in half sides
}

// NewLoose returns the layout for an empty forest.
func NewLoose[T broadside.Float, V broadside.Vec[T]](
	f *forest.Forest[T, V], world broadside.Box[T, V], maxDepth, maxItems int, looseness float64, capacity int,
) *Loose[T, V] {
	l := &Loose[T, V]{world: Cell[T, V]{world, maxDepth - 1}, slack: T(min(looseness-1, float64(query.Largest[T]())))}
	l.cells = cells[T, V]{buckets: buckets[T, V]{f: f}, space: l, fan: 1 << len(world.Min), maxItems: maxItems}
	f.Reserve(cellRoom(capacity))
	return l
}

// CopyFrom copies all but the forest.
func (l *Loose[T, V]) CopyFrom(src *Loose[T, V]) {
	l.copyFrom(&src.cells)
	l.world, l.slack = src.world, src.slack
}

// World returns the root's tight bounds.
func (l *Loose[T, V]) World() broadside.Box[T, V] { return l.world.box }

// LooseWorld returns the root's loose bounds.
func (l *Loose[T, V]) LooseWorld() (b broadside.Box[T, V]) {
	for k := range len(b.Min) {
		b.Min[k], b.Max[k] = l.loosen(l.world.box.Min[k], l.world.box.Max[k])
	}
	return b
}

// middle halves first, so that it cannot overflow. It is NaN for a side that is endless both ways.
func middle[T broadside.Float](lo, hi T) T { return T(lo/2) + T(hi/2) }

func (l *Loose[T, V]) loosen(lo, hi T) (T, T) {
	pad := T((T(hi/2) - T(lo/2)) * l.slack)
	return lo - pad, hi + pad
}

func (l *Loose[T, V]) fits(c *Cell[T, V], b *broadside.Box[T, V]) bool {
	for k := range len(b.Min) {
		if lo, hi := l.loosen(c.box.Min[k], c.box.Max[k]); b.Min[k] < lo || b.Max[k] > hi {
			return false
		}
	}
	return true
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

// Locate implements space.
func (l *Loose[T, V]) Locate(broadside.Box[T, V]) (int, uint32) { return 0, 0 }

// Root implements space.
func (l *Loose[T, V]) Root(int) Cell[T, V] { return l.world }

// Digit chooses the child that holds the box's centre: x varies fastest, low side first.
func (l *Loose[T, V]) Digit(c *Cell[T, V], _ uint32, b broadside.Box[T, V]) (digit int) {
	for k := range len(b.Min) {
		faces := [3]T{c.box.Min[k], middle(c.box.Min[k], c.box.Max[k]), c.box.Max[k]}
		high := 0
		if middle(b.Min[k], b.Max[k]) >= faces[1] {
			high = 1
		}
		if lo, hi := l.loosen(faces[high], faces[high+1]); b.Min[k] < lo || b.Max[k] > hi {
			return own
		}
		digit |= high << k
	}
	return digit
}

// Child implements space.
func (l *Loose[T, V]) Child(c *Cell[T, V], digit int) (child Cell[T, V]) {
	for k := range len(c.box.Min) {
		faces, high := [3]T{c.box.Min[k], middle(c.box.Min[k], c.box.Max[k]), c.box.Max[k]}, digit>>k&1
		child.box.Min[k], child.box.Max[k] = faces[high], faces[high+1]
	}
	child.left = c.left - 1
	return child
}

// Keeps implements space.
func (l *Loose[T, V]) Keeps(s block.Slot, b broadside.Box[T, V]) bool {
	anchor := l.home(l.f.Anchor(s))
	at := l.cellAt(anchor)
	// The root also keeps what overhangs it, which fits no child.
	return l.fits(&at, &b) || at.left == l.world.left && !l.fits(&l.world, &b)
}

// Doubled returns the world grown toward a point, the old world's place in it, and whether it is finite.
func (l *Loose[T, V]) Doubled(toward V) (world broadside.Box[T, V], digit int, ok bool) {
	world = l.world.box
	for k := range len(toward) {
		if side := world.Max[k] - world.Min[k]; toward[k] < middle(world.Min[k], world.Max[k]) {
			world.Min[k], digit = world.Min[k]-side, digit|1<<k
		} else {
			world.Max[k] += side
		}
	}
	return world, digit, query.FiniteVec[T](&world.Min) && query.FiniteVec[T](&world.Max)
}

// Expand puts the root under a new one, which Doubled gave.
func (l *Loose[T, V]) Expand(world broadside.Box[T, V], digit int) {
	l.world = Cell[T, V]{world, l.world.left + 1}
	if s := Dynamic.Anchor(0); l.f.At(s) != 0 {
		l.name(l.f.Wrap(s, forest.Trunk, digit), l.world)
	}
}

// Cells visits the cells that hold items, each before its children, until visit returns false.
func (l *Loose[T, V]) Cells(visit func(bounds broadside.Box[T, V], depth, items int, split bool) bool) {
	l.visit(Dynamic.Anchor(0), 0, visit)
}

func (l *Loose[T, V]) visit(s block.Slot, depth int, visit func(broadside.Box[T, V], int, int, bool) bool) bool {
	f := l.f
	if f.At(s) == 0 {
		return true
	}
	children := forest.Top
	if l.isSplit(s) {
		if children = f.At(s); f.Kind(children) == porch {
			children = f.At(children.Slot(porchChildren))
		}
	}
	below := 0
	for digit := 0; children != forest.Top && digit < l.fan; digit++ {
		below += f.SizeAt(children.Slot(digit))
	}
	more := visit(l.cellAt(s).box, depth, f.SizeAt(s), below > 0)
	for digit := 0; more && below > 0 && digit < l.fan; digit++ {
		more = l.visit(children.Slot(digit), depth+1, visit)
	}
	return more
}
