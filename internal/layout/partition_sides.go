package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/build"
)

// Optimize may part boxes by the length of a side, which sorts long ones by their direction. Later edits follow those cuts too.

// bySide reports whether a region's plane divides boxes by the length of a side, and not by their centres.
func (r *region[T, V]) bySide() bool { return int(r.axis) >= len(r.center) }

// sidesIn reports whether the lengths of a box's sides suit a region.
func (p *partitions[T, V]) sidesIn(id regionID, box *broadside.Box[T, V]) bool {
	for ; !p.isTop(id); id = p.regions[id].parent {
		above := &p.regions[p.regions[id].parent]
		if above.bySide() && (build.Measure(box, int(above.axis)) > above.plane) != (p.sideOf(id) == 1) {
			return false
		}
	}
	return true
}

// underSideCut reports whether some plane above a region divides boxes by a side.
func (p *partitions[T, V]) underSideCut(id regionID) bool {
	for ; id != 0 && !p.isTop(id); id = p.regions[id].parent {
		if p.regions[p.regions[id].parent].bySide() {
			return true
		}
	}
	return false
}
