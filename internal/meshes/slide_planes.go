package meshes

import (
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
)

// plane is where a capsule touches a face. All of the face lies behind the plane, so a move that does
// not enter the plane draws no nearer to the face.
type plane[T broadside.Float, V broadside.Vec[T]] struct {
	hit    Hit[T, V]
	normal vec
	gap    float64 // from the capsule's axis
	flat   bool    // it is the face's own plane, and not one that touches an edge or a corner
	stops  bool    // it turned the latest move
}

// planeOf returns the plane of a hit whose Point is at a gap from the axis.
func planeOf[T broadside.Float, V broadside.Vec[T]](l *level[T, V], hit *Hit[T, V], gap, rounding float64) plane[T, V] {
	p := plane[T, V]{hit: *hit, gap: gap}
	p.normal, _ = geom.Unit(geom.Of[T](&hit.Normal).Wide())
	// Just beyond an edge the normal tilts long before the gap shows it. The face's plane is then as near.
	normal := l.faceNormal(hit)
	if tilt := normal.Sub(p.normal); tilt.Dot(tilt) <= min(2*rounding/math.Abs(gap), 0x1p-6) {
		p.normal, p.flat = normal, true
	}
	return p
}

// setPlanes makes planes of the overlaps of the stance's capsule. It leaves out those that another hides,
// such as the inner edges of a floor, whose normals tilt.
func (at *stance[T, V]) setPlanes(l *level[T, V], overlaps []Hit[T, V]) {
	at.planes, at.gap = at.planes[:0], math.Inf(1)
	for _, flat := range [2]bool{true, false} {
		for i := range overlaps {
			hit := &overlaps[i]
			if at.hides(hit) {
				continue
			}
			p := planeOf(l, hit, float64(at.capsule.Radius)-float64(hit.Depth), at.rounding)
			if p.flat == flat {
				at.planes = append(at.planes, p)
			}
			at.gap = min(at.gap, p.gap)
		}
	}
}

// hides reports whether the point of a hit lies on or behind one of the planes.
func (at *stance[T, V]) hides(hit *Hit[T, V]) bool {
	point := geom.Of[T](&hit.Point).Wide()
	for i := range at.planes {
		if p := &at.planes[i]; p.normal.Dot(point.Sub(geom.Of[T](&p.hit.Point).Wide())) <= at.rounding {
			return true
		}
	}
	return false
}

// lean adds the plane that stopped a move along way, unless those that the shell touches will stop it too.
func (at *stance[T, V]) lean(stop *plane[T, V], way vec) {
	if at.hides(&stop.hit) {
		for i := range at.planes {
			if p := &at.planes[i]; p.normal.Dot(way) < p.slack(way) {
				return
			}
		}
	}
	if stop.normal.Dot(way) >= 0 {
		stop.normal, _ = geom.Unit(geom.Of[T](&stop.hit.Normal).Wide())
	}
	at.planes = append(at.planes, *stop)
}

// slack returns the least normal·way that counts as along the plane.
func (*plane[T, V]) slack(way vec) float64 {
	return -float64(way.Reach() * (4*float64(abi.Epsilon[T]()) + 0x1p-48))
}

// steer returns the move nearest to want that enters no plane, and marks the planes that turn it.
func (at *stance[T, V]) steer(want vec) vec {
	planes := at.planes
	var turning [3]*plane[T, V]
	way := want
	// Rounding can make the walls of a corridor close in a little. A capsule with skin to spare goes on.
	enters := func(p *plane[T, V]) bool {
		limit := p.slack(way)
		if p.gap > at.shell-float64(at.skin/2) {
			limit = min(limit, -min(float64(way.Reach()*0x1p-12), at.rounding))
		}
		return p.normal.Dot(way) < limit
	}
	// If the best move so far enters a plane, the best one that does not lies in that plane.
	for i := range planes {
		a := &planes[i]
		a.stops = false
		if a.normal.Dot(way) >= 0 || turning[0] != nil && !enters(a) {
			continue
		}
		way, turning = want.Sub(a.normal.Scale(a.normal.Dot(want))), [3]*plane[T, V]{a}
		for j := range planes[:i] {
			b := &planes[j]
			if !enters(b) {
				continue
			}
			crease, _ := geom.Unit(a.normal.Cross(b.normal))
			way, turning = crease.Scale(crease.Dot(want)), [3]*plane[T, V]{a, b}
			for k := range planes[:j] {
				if enters(&planes[k]) {
					way, turning[2] = vec{}, &planes[k]
				}
			}
		}
	}
	for _, p := range turning {
		if p != nil {
			p.stops = true
		}
	}
	if turning[0] != nil && way.Reach() <= want.Reach()*(8*float64(abi.Epsilon[T]())) {
		return vec{}
	}
	return way.Add(at.lift(way))
}

// lift returns a step away from the planes that a move runs along. It makes up for the rounding of the
// move and of the caller's sum, which over many moves would sink the capsule.
func (at *stance[T, V]) lift(way vec) (step vec) {
	if way == (vec{}) {
		return step
	}
	var by float64
	for i := range at.planes {
		p := &at.planes[i]
		if p.normal.Dot(way) > at.rounding {
			continue
		}
		step = step.Add(p.normal)
		if n := p.normal; math.Abs(n.X)+math.Abs(n.Y)+math.Abs(n.Z) == n.Reach() {
			continue // a move along a plane that is square to an axis keeps that coordinate exactly
		}
		by = max(by, -p.slack(way))
		if p.gap < at.shell-float64(at.skin/2) {
			by = max(by, float64(2*at.rounding))
		}
	}
	return step.Scale(by)
}

// appendStops appends the hits of the planes that turned the latest move, unless they are in dst[from:].
func (at *stance[T, V]) appendStops(dst []Hit[T, V], from int, entry T) []Hit[T, V] {
	for i := range at.planes {
		p := &at.planes[i]
		if p.stops && !slices.ContainsFunc(dst[from:], func(h Hit[T, V]) bool { return h.ID == p.hit.ID && h.Face == p.hit.Face }) {
			hit := p.hit
			hit.Entry, hit.Depth = entry, 0
			geom.Put[T](&hit.Normal, p.normal)
			dst = append(dst, hit)
		}
	}
	return dst
}
