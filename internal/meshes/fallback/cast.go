package fallback

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// cast returns the t at which a capsule first touches a face, on the whole line of its move, or +Inf.
//
// A capsule is a ball against the face drawn out backward along the axis. In the capsule's frame that ball
// moves along Z from the origin, and meets the first of the corners, edges and sides of a prism.
// For an axis of no length the prism is the face, and the tests of its other parts find nothing.
func cast[T broadside.Float, V broadside.Vec[T]](c *abi.Capsule[T, V], f *face[T]) T {
	epsilon := abi.Epsilon[T]()
	a, axis, way := geom.Of[T](&c.A), geom.Of[T](&c.Axis), geom.Of[T](&c.Z)

	// Heights are from the face's plane, on the side that the capsule comes from.
	size := geom.Sqrt(f.normal.Dot(f.normal))
	approach := f.normal.Dot(way)
	height, rise := f.normal.Dot(a.Sub(f.corner[0])), f.normal.Dot(axis)
	if approach > 0 || approach == 0 && height < 0 {
		height, rise = -height, -rise
	}
	speed := geom.Abs(approach)
	low, high := height+query.Min(rise, 0), height+query.Max(rise, 0)
	lift := T(c.Radius * size)
	rest := T(lift * (1 - abi.RestNoise*epsilon))
	if high < -rest || speed == 0 && size > 0 && rest <= low {
		return query.Inf[T]()
	}
	toPlane := (low - lift) / speed
	if toPlane > c.Travel {
		return query.Inf[T]()
	}

	var corners [3]geom.Vec[T]
	reach := inFrame(c, f, &corners)
	b := ball[T]{radius: query.Max(T(reach*(abi.FrameNoise*epsilon)), c.Radius), first: query.Inf[T]()}
	b.square = T(b.radius * b.radius)
	b.graze = b.radius * T(reach*(-abi.FrameNoise*epsilon))
	back := geom.Vec[T]{X: c.AxisX, Z: c.AxisZ}
	for i := range len(c.A) {
		b.corner(corners[i])
		b.corner(corners[i].Sub(back))
		b.axisEdge(corners[i], c.AlongX, c.AlongZ, c.Length)
	}

	landing := way.Scale(toPlane)
	if rise < 0 {
		landing = landing.Add(axis)
	}
	margin := T(reach*(abi.EdgeNoise*epsilon)) * size
	lands := f.edges == 3 && toPlane > -query.Inf[T]()
	for i := range f.edges {
		p := corners[i]
		e := corners[next[i]].Sub(p)
		length := b.edge(p, e)
		lands = lands && inward(f, i, a, landing) > margin*length
		b.edge(p.Sub(back), e)
		if f.edges == 3 {
			b.side(p, e, back, c.AlongX, c.AlongZ)
		}
	}
	if lands {
		return toPlane / c.Travel
	}
	// Nothing is touched before the plane is, which keeps the rounding of a large face out of its flat side.
	return query.Max(toPlane, b.first) / c.Travel
}

// ball moves along Z through the origin. Its methods lower first to where it touches a part of a prism.
// A part that it misses gives a NaN.
type ball[T broadside.Float] struct{ radius, square, graze, first T }

// room returns the squared radius less a squared distance. A miss by no more than rounding counts as a tangent.
// Otherwise a shallow move that lands at the rim of a flat side could miss both that side and its edge.
func (b *ball[T]) room(distSq T) T {
	room := b.square - distSq
	if room < b.graze {
		return T(math.NaN())
	}
	return query.Max(room, 0)
}

func (b *ball[T]) corner(p geom.Vec[T]) {
	b.first = query.Min(p.Z-geom.Sqrt(b.room(T(p.X*p.X)+T(p.Y*p.Y))), b.first)
}

// edge tests the edge from p to p+e, and returns its length.
func (b *ball[T]) edge(p, e geom.Vec[T]) (length T) {
	flat := T(e.X*e.X) + T(e.Y*e.Y) // the squared length of the edge, as seen along Z
	length = geom.Sqrt(flat + T(e.Z*e.Z))
	per, perLength := 1/flat, 1/length
	nearest := T((T(p.X*e.X) + T(p.Y*e.Y)) * per)
	off := T(p.X*e.Y) - T(p.Y*e.X)
	slide := geom.Sqrt(b.room(T(off*per*off)) * per)
	along := -(nearest + T(slide*(e.Z*perLength)))
	if along >= 0 && along <= 1 {
		b.first = query.Min(p.Z+T(along*e.Z)-T(slide*(flat*perLength)), b.first)
	}
	return length
}

// axisEdge tests the edge that runs from p backward along the capsule's axis, whose direction is (x, 0, z).
func (b *ball[T]) axisEdge(p geom.Vec[T], x, z, length T) {
	room := geom.Sqrt(b.room(T(p.Y * p.Y)))
	along := (p.X + T(room*z)) / x
	if along >= 0 && along <= length {
		b.first = query.Min(p.Z-T(along*z)-T(room*x), b.first)
	}
}

// side tests the parallelogram that the edge from p to p+e sweeps backward along the axis.
func (b *ball[T]) side(p, e, axis geom.Vec[T], x, z T) {
	normal := geom.Vec[T]{X: -T(e.Y * z), Y: T(e.X*z) - T(e.Z*x), Z: T(e.Y * x)}
	scale := b.radius / geom.Sqrt(normal.Dot(normal))
	if normal.Z < 0 {
		scale = -scale
	}
	touch := normal.Scale(scale) // from the ball's centre
	along := (touch.Y - p.Y) / e.Y
	across := (p.X + T(along*e.X) - touch.X) / axis.X
	if along >= 0 && along <= 1 && across >= 0 && across <= 1 {
		b.first = query.Min(p.Z+T(along*e.Z)-T(across*axis.Z)-touch.Z, b.first)
	}
}
