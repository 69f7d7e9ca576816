package meshes

import (
	"cmp"
	"math"
	"slices"

	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// area is where a slide has gathered faces, and what it allows for rounding there.
type area struct {
	// The faces are all that the shell can touch while its offset is in this ball.
	center vec
	reach  float64

	epsilon  float64
	rounding float64 // how far off a position may be
	skin     float64 // the caller's, or more if rounding needs it
	shell    float64 // the radius of the shell
}

// covers reports whether the faces that were gathered serve an offset.
func (a *area) covers(offset vec) bool {
	off := offset.Sub(a.center)
	return off.Reach() <= a.reach && off.Dot(off) <= a.reach*a.reach
}

// stance is a place on the way of a slide.
type stance struct {
	area
	moved   vec
	gap     float64 // from the axis to the nearest face, or +Inf if the shell touches none
	planes  []plane // of the faces that the shell touches
	others  []plane // of the near faces that are not wholly behind another plane
	open    []int   // the positions of the near faces that setPlanes looks at again
	touched []int   // the positions of those others that the shell touches
}

// plane parts a capsule's axis from a face. All of the face lies behind the plane, so a move that does
// not enter the plane draws no nearer to the face.
type plane struct {
	contact
	id, face int32
	tilted   vec  // the normal before flatten
	flat     bool // it is the face's own plane, and not one that touches an edge or a corner
	stops    bool // it turned the latest move
}

func (p *plane) set(f *nearFace, c contact) {
	p.contact, p.id, p.face, p.tilted, p.flat, p.stops = c, f.id, f.face, c.normal, false, false
}

// flatten takes the face's own plane if the axis from a to b is at least so high over it.
// Just beyond an edge, the normal tilts long before the gap shows it.
func (p *plane) flatten(f *nearFace, a, b vec, height float64) {
	normal := f.front()
	if p.back {
		normal = normal.Neg()
	}
	tilt := normal.Sub(p.normal)
	if tilt.Dot(tilt) <= 0x1p-6 && min(normal.Dot(a.Sub(f.corner[0])), normal.Dot(b.Sub(f.corner[0]))) >= height {
		p.normal, p.flat = normal, true
	}
}

// added makes a list longer by a plane, and returns that for the caller to fill.
func added(list *[]plane) *plane {
	*list = slices.Grow(*list, 1)[:len(*list)+1]
	return &(*list)[len(*list)-1]
}

// setPlanes finds the planes for the axis from a to b. It leaves out those that another hides,
// such as the inner edges of a floor, whose normals tilt.
func (at *stance) setPlanes(near []nearFace, a, b vec) {
	at.planes, at.others, at.gap = at.planes[:0], at.others[:0], math.Inf(1)
	touching := at.shell + float64(2*at.rounding)
	// The faces that the capsule stands over come first, since they hide most of the rest.
	at.open, at.touched = at.open[:0], at.touched[:0]
	for i := range near {
		if f := &near[i]; !hidesAll(at.planes, &f.corner, at.rounding) && !at.addOver(f, a, b, touching) {
			at.open = append(at.open, i)
		}
	}
	for _, i := range at.open {
		// In a hollow no face hides another, so a face is held against only the latest of the others.
		f, latest := &near[i], at.others[max(len(at.others)-8, 0):]
		if hidesAll(at.planes, &f.corner, at.rounding) || hidesAll(latest, &f.corner, at.rounding) {
			continue
		}
		p := added(&at.others)
		if p.set(f, f.segmentContact(a, b)); p.gap <= touching {
			p.flatten(f, a, b, p.gap-at.rounding)
			at.touched = append(at.touched, len(at.others)-1)
		}
	}
	slices.SortFunc(at.touched, func(i, j int) int {
		p, q := &at.others[i], &at.others[j] // flat planes and near ones hide the most
		return cmp.Or(query.Bit(q.flat)-query.Bit(p.flat), cmp.Compare(p.gap, q.gap), i-j)
	})
	for _, i := range at.touched {
		if p := &at.others[i]; !at.hides(p.point) {
			at.planes, at.gap = append(at.planes, *p), min(at.gap, p.gap)
		}
	}
}

// addOver adds the plane of a face if the nearer end of the axis is over it and within reach, and reports whether it did.
func (at *stance) addOver(f *nearFace, a, b vec, reach float64) bool {
	height, other := f.height(a), f.height(b)
	if math.Abs(other) < math.Abs(height) {
		a, height, other = b, other, height
	}
	square := f.normal.Dot(f.normal)
	if query.Bit(height*other > 0)&query.Bit(float64(height*height) <= reach*reach*square)&query.Bit(f.outside(a) == 0) == 0 {
		return false
	}
	per := math.Copysign(1/math.Sqrt(square), height)
	normal, gap := f.normal.Scale(per), float64(height*per)
	point := a.Sub(normal.Scale(gap))
	if at.hides(point) {
		return false
	}
	p := added(&at.planes)
	p.point, p.normal, p.gap, p.back = point, normal, gap, height < 0
	p.id, p.face, p.tilted, p.flat, p.stops = f.id, f.face, normal, true, false
	at.gap = min(at.gap, gap)
	return true
}

// hides reports whether a point lies on or behind one of the planes.
func (at *stance) hides(point vec) bool {
	for i := range at.planes {
		if p := &at.planes[i]; p.normal.Dot(point.Sub(p.point)) <= at.rounding {
			return true
		}
	}
	return false
}

// hidesAll reports whether all corners of a face lie behind one of some planes, or at most a margin before it.
func hidesAll(planes []plane, corners *[3]vec, margin float64) bool {
	for i := range planes {
		p := &planes[i]
		behind := func(corner *vec) int { return query.Bit(p.normal.Dot(corner.Sub(p.point)) <= margin) }
		if behind(&corners[0])&behind(&corners[1])&behind(&corners[2]) != 0 {
			return true
		}
	}
	return false
}

// isClear reports whether the planes prove that a move takes the shell into no near face.
func (at *stance) isClear(way vec) bool {
	for _, list := range [2][]plane{at.planes, at.others} {
		for i := range list {
			p := &list[i]
			if approach := -p.normal.Dot(way); min(at.shell-p.gap, 0)+approach > at.rounding {
				return false
			}
		}
	}
	return at.gap > at.skin/4
}

// backOff returns when the shell touched a plane, which a move along way had reached at t. A plane that the move
// nearly runs along may be the floor that it began in, so the capsule may stay as near to that as it began.
func (at *stance) backOff(p *plane, way vec, t, began float64) float64 {
	approach, gap := -p.normal.Dot(way), at.shell
	if approach <= 0 {
		return t
	}
	if approach < way.Reach()*0x1p-10 {
		gap = min(gap, began)
	}
	return max(t-(gap-p.gap)/approach, 0)
}

// lean adds the plane that stopped a move along way, unless those that the shell touches will stop it too.
func (at *stance) lean(stop *plane, way vec) {
	if at.hides(stop.point) {
		for i := range at.planes {
			if at.planes[i].normal.Dot(way) < at.slack(way) {
				return
			}
		}
	}
	if stop.normal.Dot(way) >= 0 {
		stop.normal = stop.tilted
	}
	at.planes = append(at.planes, *stop)
}

// slack returns the least normal·way that counts as along a plane.
func (at *stance) slack(way vec) float64 {
	return -float64(way.Reach() * (float64(4*at.epsilon) + 0x1p-48))
}

// steer returns the move nearest to want that enters no plane, and marks the planes that turn it.
func (at *stance) steer(want vec) vec {
	planes := at.planes
	var turning [3]*plane
	way := want
	// Rounding can make the walls of a corridor close in a little. A capsule with skin to spare goes on.
	enters := func(p *plane) bool {
		limit := at.slack(way)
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
		way, turning = want.Sub(a.normal.Scale(a.normal.Dot(want))), [3]*plane{a}
		for j := range planes[:i] {
			b := &planes[j]
			if !enters(b) {
				continue
			}
			crease, _ := geom.Unit(a.normal.Cross(b.normal))
			way, turning = crease.Scale(crease.Dot(want)), [3]*plane{a, b}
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
	if turning[0] != nil && way.Reach() <= want.Reach()*(8*at.epsilon) {
		return vec{}
	}
	return way.Add(at.lift(way))
}

// lift returns a step away from the planes that a move runs along. It makes up for the rounding of the
// move and of the caller's sum, which over many moves would sink the capsule.
func (at *stance) lift(way vec) (step vec) {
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
		by = max(by, -at.slack(way))
		if p.gap < at.shell-float64(at.skin/2) {
			by = max(by, float64(2*at.rounding))
		}
	}
	return step.Scale(by)
}
