package slide

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/walk"
)

// cover says how an item that touches the box lies around it. Bit k is set if the item reaches more than
// skin above the box's Min on axis k, and bit 3+k if it reaches more than skin below the box's Max.
// So an item stands in the way of a move up axis k only with bit k, and of a move down only with bit 3+k.
type cover uint8

func coverOf(up, down axes) cover { return cover(up) | cover(down)<<3 }

// contacts is what the box touches.
type contacts struct {
	covers uint64 // a bit for each cover that some item has
	thick  axes   // the box is wider than two skins on these
	thin   axes   // and not on these, so it can fit in a seam
}

// blocks reports whether the items stop a move on just the axes of going. With no axes, it reports
// whether the box has sunk into them.
func (c contacts) blocks(going, back axes) bool {
	// Where the box is thin and does not move, an item must stop it on each of its sides.
	still, seams := c.thick&^going, c.thin&^going
	for side := seams; ; side = (side - 1) & seams {
		if !c.has(coverOf(going&^back|still|side, going&back|still|seams&^side)) {
			return false
		}
		if side == 0 {
			return true
		}
	}
}

// has reports whether some item has all the bits of need.
func (c contacts) has(need cover) bool {
	for rest := c.covers; rest != 0; rest &= rest - 1 {
		if cover(bits.TrailingZeros64(rest))&need == need {
			return true
		}
	}
	return false
}

func (m *mover[T, V]) isThin(k int) bool { return m.box.Max[k]-m.box.Min[k] <= 2*m.skin }

// margin is a length on axis k that is more than skin, and more than the rounding of the move.
func (m *mover[T, V]) margin(k int) T {
	rounding := T(0x1p-21)
	if query.Wide[T]() {
		rounding = 0x1p-50
	}
	at, by := m.sweep.A[k], m.sweep.Dir[k]
	return m.skin + T(rounding*(max(at, -at)+max(by, -by)))
}

// solid returns an item's box, made thicker where both it and the moving box are flat.
// Otherwise, once the two touched, nothing would tell which side the moving box came from.
func (m *mover[T, V]) solid(item broadside.Box[T, V]) broadside.Box[T, V] {
	for k := range len(item.Min) {
		if (item.Max[k]-item.Min[k])+(m.box.Max[k]-m.box.Min[k]) <= m.skin {
			item.Min[k], item.Max[k] = item.Min[k]-m.margin(k), item.Max[k]+m.margin(k)
		}
	}
	return item
}

// reach returns the box to search with.
func (m *mover[T, V]) reach() broadside.Box[T, V] {
	b := m.box
	for k := range len(b.Min) {
		if m.isThin(k) {
			b.Min[k], b.Max[k] = b.Min[k]-T(2*m.margin(k)), b.Max[k]+T(2*m.margin(k))
		}
	}
	return b
}

// touch finds what the box touches. It calls sunk, unless nil, for each item that the box may have sunk into.
func (m *mover[T, V]) touch(sunk func(item broadside.Box[T, V])) (c contacts) {
	var gap V // the widest that still counts as touching. Rounding can leave one in a seam.
	for k := range len(gap) {
		if m.isThin(k) {
			c.thin |= 1 << k
			gap[k] = m.skin
		} else {
			c.thick |= 1 << k
		}
	}
	reach := m.reach()
	var q query.Params[T, V]
	q.SetBox((*query.Corners[T, V])(&reach))
	q.Mask, q.Skip = m.sweep.Mask, m.sweep.Skip
	walk.Each(m.tree, &q, func(h broadside.Hit[T, V]) bool {
		item := m.solid(h.Box)
		var above, below axes
		for k := range len(gap) {
			up, down := item.Max[k]-m.box.Min[k], m.box.Max[k]-item.Min[k]
			if min(up, down) < -gap[k] {
				return true
			}
			above |= axes(query.Bit(up > m.skin)) << k
			below |= axes(query.Bit(down > m.skin)) << k
		}
		c.covers |= 1 << coverOf(above, below)
		if sunk != nil && above&below&c.thick == c.thick {
			sunk(item)
		}
		return true
	})
	return c
}
