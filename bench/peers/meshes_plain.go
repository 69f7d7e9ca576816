package main

import (
	"math"

	"github.com/broadside/broadside/internal/scene"
)

// This file has the tests that a program would write for the callbacks of a BVH: the usual ones, in float32.

// vector is a struct, since Go keeps no array in registers.
type vector struct{ x, y, z float32 }

func vectorOf(v *[3]float32) vector { return vector{v[0], v[1], v[2]} }

func (a vector) array() [3]float32      { return [3]float32{a.x, a.y, a.z} }
func (a vector) plus(b vector) vector   { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) minus(b vector) vector  { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector) times(s float32) vector { return vector{a.x * s, a.y * s, a.z * s} }
func (a vector) dot(b vector) float32   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector) unit() vector           { return a.times(1 / sqrt(a.dot(a))) }
func (a vector) cross(b vector) vector {
	return vector{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// fraction returns the number from 0 to 1 that is nearest to x, and 0 for a NaN.
func fraction(x float32) float32 {
	switch {
	case x > 1:
		return 1
	case x > 0:
		return x
	}
	return 0
}

// over reports whether the point m, seen along n = e×f, is in the triangle of the edges e and f, or in their parallelogram.
func over(m, e, f, n vector, triangle bool) bool {
	q := n.cross(m)
	u, v, whole := q.dot(f), -q.dot(e), n.dot(n)
	return u >= 0 && v >= 0 && u <= whole && v <= whole && (!triangle || u+v <= whole)
}

// touch is where a triangle is nearest to a segment.
type touch struct {
	point, normal vector
	distance      float32
}

// between finds the touch of a triangle and the segment from a to b, which does not cross it, if that is within reach.
func (t *touch) between(tri *scene.Triangle, a, b vector, reach float32) bool {
	corners := [4]vector{vectorOf(&tri[0]), vectorOf(&tri[1]), vectorOf(&tri[2]), vectorOf(&tri[0])}
	e, f := corners[1].minus(corners[0]), corners[2].minus(corners[0])
	n := e.cross(f)
	height, other := n.dot(a.minus(corners[0])), n.dot(b.minus(corners[0]))
	if other*other < height*height {
		a, b, height, other = b, a, other, height
	}
	if height*other > 0 && height*height > reach*reach*n.dot(n) {
		return false
	}
	var at, off vector
	least := endless
	if n != (vector{}) && over(a.minus(corners[0]), e, f, n, true) {
		at, off = a, n.times(height/n.dot(n))
		least = off.dot(off)
	}
	if axis := b.minus(a); least == endless || height*other < 0 {
		for i := range 3 {
			p, edge := a, corners[i+1].minus(corners[i])
			if a != b {
				m, mixed, square := a.minus(corners[i]), axis.dot(edge), axis.dot(axis)
				along := fraction((m.dot(edge)*square - m.dot(axis)*mixed) / (edge.dot(edge)*square - mixed*mixed))
				p = a.plus(axis.times(fraction((along*mixed - m.dot(axis)) / square)))
			}
			m := p.minus(corners[i])
			if m = m.minus(edge.times(fraction(m.dot(edge) / edge.dot(edge)))); m.dot(m) < least {
				at, off, least = p, m, m.dot(m)
			}
		}
	}
	if least > reach*reach {
		return false
	}
	t.distance = sqrt(least)
	t.point, t.normal = at.minus(off), off.times(1/t.distance)
	return true
}

// castAt returns when a capsule that starts clear of a triangle first touches it, if that is by a limit.
// The capsule runs from a along an axis, and is a ball against the triangle drawn out backward.
func castAt(tri *scene.Triangle, a, axis, delta vector, radius, limit float32) (t float32, ok bool) {
	corners := [4]vector{vectorOf(&tri[0]).minus(a), vectorOf(&tri[1]).minus(a), vectorOf(&tri[2]).minus(a), vectorOf(&tri[0]).minus(a)}
	e, f := corners[1].minus(corners[0]), corners[2].minus(corners[0])
	n := e.cross(f)
	height, rise, speed, lift := -n.dot(corners[0]), n.dot(axis), -n.dot(delta), radius*sqrt(n.dot(n))
	if speed < 0 {
		height, rise, speed = -height, -rise, -speed
	}
	var low vector // the end that is nearer to the plane
	if rise < 0 {
		low, height, rise = axis, height+rise, -rise
	}
	if height+rise < -lift || height-lift > limit*speed {
		return 0, false
	}
	if t := (height - lift) / speed; t >= 0 && over(low.plus(delta.times(t)).minus(corners[0]), e, f, n, true) {
		return t, true
	}

	b := ball{delta: delta, square: radius * radius, first: limit}
	for i := range 3 {
		p, edge := corners[i], corners[i+1].minus(corners[i])
		b.corner(p)
		b.edge(p, edge)
		if axis != (vector{}) {
			b.corner(p.minus(axis))
			b.edge(p.minus(axis), edge)
			b.edge(p.minus(axis), axis)
			b.side(p.minus(axis), edge, axis)
		}
	}
	return b.first, b.found
}

// ball moves from the origin. Its methods lower first to where it touches a part.
type ball struct {
	delta         vector
	square, first float32
	found         bool
}

// enter returns when |m - t*v|² falls to a limit, and whether that is the first touch so far.
func (b *ball) enter(m, v vector, limit float32) (t float32, ok bool) {
	speed := v.dot(v)
	nearest := m.dot(v) / speed
	off := m.minus(v.times(nearest))
	room := limit - off.dot(off)
	if room < 0 {
		return 0, false
	}
	t = nearest - sqrt(room/speed)
	return t, t >= 0 && t <= b.first
}

func (b *ball) corner(p vector) {
	if t, ok := b.enter(p, b.delta, b.square); ok {
		b.first, b.found = t, true
	}
}

func (b *ball) edge(p, e vector) {
	if t, ok := b.enter(p.cross(e), b.delta.cross(e), b.square*e.dot(e)); ok {
		if along := b.delta.times(t).minus(p).dot(e); along >= 0 && along <= e.dot(e) {
			b.first, b.found = t, true
		}
	}
}

func (b *ball) side(p, e, f vector) {
	n := e.cross(f)
	speed, lift := n.dot(b.delta), sqrt(b.square*n.dot(n))
	if speed < 0 {
		lift = -lift
	}
	if t := (n.dot(p) - lift) / speed; t >= 0 && t <= b.first && over(b.delta.times(t).minus(p), e, f, n, false) {
		b.first, b.found = t, true
	}
}

// segment is the two ends of a face in 2D.
type segment [2][2]float32

// crossedBy returns when a ray crosses the segment.
func (s *segment) crossedBy(origin, dir *[2]float32) (t float32, ok bool) {
	mx, my, ex, ey := s[0][0]-origin[0], s[0][1]-origin[1], s[1][0]-s[0][0], s[1][1]-s[0][1]
	per := 1 / (dir[0]*ey - dir[1]*ex)
	t, along := (mx*ey-my*ex)*per, (mx*dir[1]-my*dir[0])*per
	return t, t >= 0 && along >= 0 && along <= 1
}

// distSq returns the squared distance to a point.
func (s *segment) distSq(p *[2]float32) float32 {
	mx, my, ex, ey := p[0]-s[0][0], p[1]-s[0][1], s[1][0]-s[0][0], s[1][1]-s[0][1]
	along := fraction((mx*ex + my*ey) / (ex*ex + ey*ey))
	mx, my = mx-along*ex, my-along*ey
	return mx*mx + my*my
}
