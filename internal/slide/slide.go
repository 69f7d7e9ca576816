// Package slide moves a box along the items of a tree.
//
// Items that lie side by side are one solid, so the choice of where the box may go is made from all
// the items that it touches, and never from one of them alone.
package slide

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/walk"
)

// axes is a set of axes, a bit for each.
type axes uint8

func (a axes) has(k int) bool { return a>>k&1 != 0 }

// mover is a box on its way.
type mover[T broadside.Float, V broadside.Vec[T]] struct {
	tree  *block.Tree[T, V]
	sweep *query.Params[T, V]
	skin  T
	box   broadside.Box[T, V]
	back  axes // those on which the box moves toward -Inf
}

// Box moves the box of a valid sweep as far as the items let it. skin is not negative.
func Box[T broadside.Float, V broadside.Vec[T]](tree *block.Tree[T, V], sweep *query.Params[T, V], skin T) (moved, normal V) {
	m := mover[T, V]{tree: tree, sweep: sweep, skin: skin}
	delta := sweep.Dir
	var wanted, open axes
	for k := range len(delta) {
		m.box.Min[k], m.box.Max[k] = min(sweep.A[k], sweep.B[k]), max(sweep.A[k], sweep.B[k])
		wanted |= axes(query.Bit(delta[k] != 0)) << k
		m.back |= axes(query.Bit(delta[k] < 0)) << k
	}
	open = wanted
	around, free := m.surface()
	start := m.lead()
	var going axes
	for free {
		for k := range len(delta) {
			if around.blocks(1<<k, m.back) {
				open &^= 1 << k
			}
		}
		going = m.choose(around, open)
		var rest V
		for k, lead := 0, m.lead(); k < len(delta); k++ {
			moved[k] = within(lead[k]-start[k], delta[k])
			if going.has(k) {
				rest[k] = delta[k] - moved[k]
			}
		}
		if !m.advance(rest) {
			break
		}
		around, free = m.surface()
	}
	for k := range len(delta) {
		switch {
		case going.has(k):
			moved[k] = delta[k]
		case wanted.has(k):
			normal[k] = T(2*query.Bit(m.back.has(k)) - 1)
		}
	}
	return moved, normal
}

// within returns the number from 0 to limit that is nearest to x.
func within[T broadside.Float](x, limit T) T { return min(max(x, min(limit, 0)), max(limit, 0)) + 0 }

// lead returns the corner of the box that goes first.
func (m *mover[T, V]) lead() V {
	corner := m.box.Max
	for k := range len(corner) {
		if m.back.has(k) {
			corner[k] = m.box.Min[k]
		}
	}
	return corner
}

// choose returns the open axes on which the box can move at once. Only a corner that meets a corner
// forbids some of them, and then the fastest way is taken.
func (m *mover[T, V]) choose(around contacts, open axes) (best axes) {
	var fastest T
	for set := open; set != 0; set = (set - 1) & open {
		var speed T
		for k := range len(m.box.Min) {
			if set.has(k) {
				speed += max(m.sweep.Dir[k], -m.sweep.Dir[k])
			}
		}
		if speed > fastest && !around.blocks(set, m.back) {
			best, fastest = set, speed
		}
	}
	return best
}

// advance moves the box along rest to the first item that it newly runs into. It is false if there is none.
func (m *mover[T, V]) advance(rest V) bool {
	if rest == *new(V) {
		return false
	}
	reach := m.reach()
	var q query.Params[T, V]
	q.SetSweep(&reach.Min, &reach.Max, &rest)
	q.Mask, q.Skip = m.sweep.Mask, m.sweep.Skip
	var hit broadside.Hit[T, V]
	found := walk.FirstExact(&hit, m.tree, &q, func(h broadside.Hit[T, V], _ T) (T, bool) {
		t, axis := m.meets(m.solid(h.Box), rest)
		return t, axis >= 0
	})
	if !found {
		return false
	}
	item := m.solid(hit.Box)
	t, axis := m.meets(item, rest)
	for k := range len(rest) {
		by := T(rest[k] * t)
		lo, hi, size := m.box.Min[k]+by, m.box.Max[k]+by, m.box.Max[k]-m.box.Min[k]
		// Whatever the rounding, the box now touches the item.
		switch {
		case rest[k] > 0 && (k == axis || hi < item.Min[k]):
			lo, hi = item.Min[k]-size, item.Min[k]
		case rest[k] < 0 && (k == axis || lo > item.Max[k]):
			lo, hi = item.Max[k], item.Max[k]+size
		}
		m.box.Min[k], m.box.Max[k] = lo, hi
	}
	return true
}

// meets returns when the box, moving by rest, runs into an item, and the axis on which the last gap closes.
// The axis is -1 if the box touches the item already, or only grazes it.
func (m *mover[T, V]) meets(item broadside.Box[T, V], rest V) (t T, axis int) {
	axis = -1
	var through V // how far the box must go to leave the item behind
	for k := range len(rest) {
		up, down := item.Max[k]-m.box.Min[k], m.box.Max[k]-item.Min[k]
		if rest[k] == 0 {
			if !m.isThin(k) && min(up, down) <= m.skin {
				return 0, -1
			}
			continue
		}
		if rest[k] < 0 {
			up, down = down, up
		}
		through[k] = up
		if closes := -down / max(rest[k], -rest[k]); down < 0 && closes >= t {
			t, axis = closes, k
		}
	}
	for k := range len(rest) {
		if rest[k] != 0 && k != axis && through[k]-T(t*max(rest[k], -rest[k])) < 0 {
			return 0, -1
		}
	}
	return t, axis
}
