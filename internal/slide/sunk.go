package slide

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
)

// surface returns what the box touches. A box that has sunk into items is first cut down to the part that
// has not, which then stands on them: it can leave and slide, but go no deeper. free is false if there is no way out.
func (m *mover[T, V]) surface() (c contacts, free bool) {
	if c = m.touch(nil); !c.blocks(0, 0) {
		return c, true
	}
	whole := m.box
	if !m.trim() {
		m.box = whole
		if !m.unearth() {
			return c, false
		}
	}
	return m.touch(nil), true
}

// trim cuts the sunk parts off the box. It is false if nothing would be left.
func (m *mover[T, V]) trim() bool {
	whole := m.box
	for {
		// Of all cuts that clear an item, take the one that keeps the largest share of the box.
		var most T
		var next broadside.Box[T, V]
		c := m.touch(func(item broadside.Box[T, V]) {
			for k := range len(item.Min) {
				for _, part := range [2][2]T{{item.Max[k], m.box.Max[k]}, {m.box.Min[k], item.Min[k]}} {
					size := m.box.Max[k] - m.box.Min[k]
					if share := (part[1] - part[0]) / size; share > most && !m.isThin(k) {
						most, next = share, m.box
						next.Min[k], next.Max[k] = part[0], part[1]
					}
				}
			}
		})
		if !c.blocks(0, 0) {
			break
		}
		if most == 0 {
			return false
		}
		m.box = next
	}
	// A later cut can make an earlier one needless, as beside a seam.
	for side := range 2 * len(whole.Min) {
		cut, k := m.box, side/2
		if side%2 == 0 {
			m.box.Min[k] = whole.Min[k]
		} else {
			m.box.Max[k] = whole.Max[k]
		}
		if m.box != cut && m.touch(nil).blocks(0, 0) {
			m.box = cut
		}
	}
	return true
}

// unearth takes a buried box along an axis to the nearest surface, and flattens it there.
// It is false if the items are endless in every direction.
func (m *mover[T, V]) unearth() bool {
	buried := m.box
	// For each direction, up and then down each axis: where the rear face of the box has got to.
	var rears [6]T
	for k := range len(buried.Min) {
		rears[2*k], rears[2*k+1] = buried.Min[k], buried.Max[k]
	}
	for {
		side, least := -1, query.Inf[T]()
		for k := range len(buried.Min) {
			for i, distance := range [2]T{rears[2*k] - buried.Min[k], buried.Max[k] - rears[2*k+1]} {
				if distance < least {
					side, least = 2*k+i, distance
				}
			}
		}
		if side < 0 {
			return false
		}
		k, rear := side/2, rears[side]
		size := buried.Max[k] - buried.Min[k]
		m.box = buried
		m.box.Min[k], m.box.Max[k] = rear, rear+size
		if side%2 == 1 {
			m.box.Min[k], m.box.Max[k] = rear-size, rear
		}
		c := m.touch(func(item broadside.Box[T, V]) {
			if side%2 == 0 {
				rears[side] = max(rears[side], item.Max[k])
			} else {
				rears[side] = min(rears[side], item.Min[k])
			}
		})
		if !c.blocks(0, 0) {
			m.box.Min[k], m.box.Max[k] = rear, rear
			return true
		}
	}
}
