package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/query"
)

// middle halves first, so that it cannot overflow. It is NaN for a side that is endless both ways.
func middle[T broadside.Float](lo, hi T) T { return T(lo/2) + T(hi/2) }

// half returns the low (0) or high (1) half of a side, without a branch.
func half[T broadside.Float](lo, hi T, which int) (T, T) {
	faces := [3]T{lo, middle(lo, hi), hi}
	return faces[which&1], faces[which&1+1]
}

// loosen returns the loose bounds of a side.
func loosen[T broadside.Float](lo, hi, slack T) (T, T) {
	pad := T((T(hi/2) - T(lo/2)) * slack)
	return lo - pad, hi + pad
}

// fits reports whether a box lies in a cell's loose bounds.
func (l *Loose[T, V]) fits(c *looseCell[T, V], b *broadside.Box[T, V]) bool {
	for k := range len(b.Min) {
		if lo, hi := loosen(c.box.Min[k], c.box.Max[k], l.slack); b.Min[k] < lo || b.Max[k] > hi {
			return false
		}
	}
	return true
}

// cellAt reads the cell that a lane of the trunk belongs to. In children, x varies fastest, low side first.
func (l *Loose[T, V]) cellAt(s block.Addr, to *looseCell[T, V]) {
	switch {
	case s.Inner() == forest.Top:
		*to = l.world
	case l.cells.holdsPart(s):
		*to = l.cells.divided[s.Index()]
	default:
		whole := &l.cells.divided[s.Index()]
		for k := range len(to.box.Min) {
			to.box.Min[k], to.box.Max[k] = half(whole.box.Min[k], whole.box.Max[k], s.Lane()>>k)
		}
		to.levels = whole.levels - 1
	}
}

// keepsAll reports whether a cell is the root, which also keeps what overhangs it.
func (l *Loose[T, V]) keepsAll(c *looseCell[T, V]) bool { return c.levels == l.world.levels }

// Name implements division.
func (l *Loose[T, V]) Name(r block.Ref) {
	l.cells.SlabGrew()
	l.cellAt(l.cells.f.Parent(r), &l.cells.divided[r.Index()])
}

// Divisible implements division.
func (l *Loose[T, V]) Divisible(s block.Addr) bool {
	var cell looseCell[T, V]
	l.cellAt(s, &cell)
	return cell.levels > 0
}

// Locate implements division.
func (l *Loose[T, V]) Locate(*broadside.Box[T, V]) (zone int, code uint32) { return 0, 0 }

// Digit chooses the child that holds the box's centre.
func (l *Loose[T, V]) Digit(r block.Ref, _ uint32, b *broadside.Box[T, V]) (digit int) {
	cell := &l.cells.divided[r.Index()].box
	for k := range len(b.Min) {
		which := query.Bit(middle(b.Min[k], b.Max[k]) >= middle(cell.Min[k], cell.Max[k]))
		lo, hi := half(cell.Min[k], cell.Max[k], which)
		lo, hi = loosen(lo, hi, l.slack)
		if b.Min[k] < lo || b.Max[k] > hi {
			return own
		}
		digit |= which << k
	}
	return digit
}

// Pick implements division.
func (l *Loose[T, V]) Pick(b *forest.Builder[T, V], _ bool) []uint32 { return b.Picks() }

// Zones implements division.
func (l *Loose[T, V]) Zones(_ *forest.Builder[T, V], picks []uint32) forest.Groups {
	return forest.Groups{picks}
}

// Divide implements division.
func (l *Loose[T, V]) Divide(b *forest.Builder[T, V], r block.Ref, picks []uint32) forest.Groups {
	return b.Group(picks, func(pick uint32) int { return l.Digit(r, 0, &b.Items[pick].Box) })
}

// Judge implements division.
func (l *Loose[T, V]) Judge(_, home block.Addr, box *broadside.Box[T, V]) Verdict {
	var cell looseCell[T, V]
	l.cellAt(home, &cell)
	if l.fits(&cell, box) || l.keepsAll(&cell) {
		return sameCell
	}
	return escaped
}

// Escaped implements division. It looks at the items only on an axis where the leaf's bounds stick out.
func (l *Loose[T, V]) Escaped(leaf abi.Link, home block.Addr) (lanes uint8) {
	var cell looseCell[T, V]
	l.cellAt(home, &cell)
	if l.keepsAll(&cell) {
		return 0
	}
	dims := len(cell.box.Min)
	above, lane := l.cells.f.Block(leaf.Addr.Inner()), leaf.Addr.Lane()
	for k := range dims {
		lo, hi := loosen(cell.box.Min[k], cell.box.Max[k], l.slack)
		if above.Row(k)[lane] < lo || above.Row(dims + k)[lane] > hi {
			items := l.cells.f.Block(leaf.Child)
			lanes |= lanesBeyond(items.Row(k), items.Row(dims+k), lo, hi)
		}
	}
	return lanes
}

// lanesBeyond returns the lanes that reach below lo or above hi. An empty one does not.
func lanesBeyond[T broadside.Float](mins, maxes *[block.Lanes]T, lo, hi T) uint8 {
	lanes := 0
	for lane := block.Lanes - 1; lane >= 0; lane-- {
		lanes = 2*lanes + (query.Bit(mins[lane] < lo) | query.Bit(maxes[lane] > hi))
	}
	return uint8(lanes)
}
