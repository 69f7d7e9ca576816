package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// Shift adds delta to every box.
func (l *Layout[T, V]) Shift(delta V) {
	l.f.Shift(delta)
	for layer := range layers {
		for _, home := range layer.zones() {
			l.follow(home)
		}
	}
}

// follow moves the planes of a bucket along with its chunks. Otherwise a scene that drifts,
// contracts or expands would take every item out of its region. Frames of a scene that travels then take
// 1.5 to 2 times as long.
func (l *Layout[T, V]) follow(home block.Addr) {
	if top := l.regionBelow(home); top != 0 {
		l.drift(top)
	}
}

// drift returns how far the chunks of a region have moved since the last call, and moves its planes.
func (l *Layout[T, V]) drift(id regionID) (moved V) {
	r := &l.kd.regions[id]
	if r.isChunk() {
		before := r.center
		l.centerAt(&r.center, r.anchor)
		for k := range len(moved) {
			moved[k] = r.center[k] - before[k]
		}
		return moved
	}
	below, above := l.drift(r.parts[0]), l.drift(r.parts[1])
	for k := range len(moved) {
		moved[k] = common(below[k], above[k])
	}
	if r.bySide() {
		return moved
	}
	if plane := r.plane + moved[r.axis]; query.Finite(plane) {
		r.plane = plane
	}
	return moved
}

// common returns the motion that two neighbours share:
//
//	0, if they move in opposite directions
//	otherwise their mean, but at most twice the lesser
//
// This is the monotonized central limiter. One runaway item cannot drag a plane along.
func common[T broadside.Float](a, b T) T {
	mean := T(a/2) + T(b/2)
	switch {
	case a > 0 && b > 0:
		return min(mean, 2*min(a, b))
	case a < 0 && b < 0:
		return max(mean, 2*max(a, b))
	}
	return 0
}
