package meshes

import (
	"math"
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// contact is where a face is nearest to a point or a segment.
type contact struct {
	point  vec     // on the face
	normal vec     // of unit length, away from the face
	gap    float64 // the distance; for a segment through the face, minus the shortest move that frees it
	back   bool
}

func setContact[T broadside.Float, V broadside.Vec[T]](hit *Hit[T, V], c *contact) {
	geom.Put[T](&hit.Point, c.point)
	geom.Put[T](&hit.Normal, c.normal)
	hit.Back = c.back
}

// pointContact returns the contact with a point. One that is on the face gets the front's normal.
func (f *facet) pointContact(p vec) (c contact) {
	off, over := f.offset(p)
	if !over {
		return f.contactAt(p, off)
	}
	length, height := math.Sqrt(f.normal.Dot(f.normal)), f.height(p)
	c.point, c.gap, c.back = p.Sub(off), math.Abs(height)/length, height < 0
	c.normal = f.normal.Over(math.Copysign(length, height+0))
	return c
}

// contactAt returns the contact with a point, given the way to it from the face.
func (f *facet) contactAt(p, off vec) (c contact) {
	c.point, c.back = p.Sub(off), f.normal.Dot(off) < 0
	if c.normal, c.gap = geom.Unit(off); c.gap == 0 {
		c.normal = f.front()
	}
	return c
}

// outside returns a bit for each edge that p lies outside of, as seen along the normal.
func (f *facet) outside(p vec) int {
	n, a, b, c := &f.normal, &f.corner[0], &f.corner[1], &f.corner[2]
	if f.isSegment() {
		return query.Bit(p.Sub(*a).Dot(b.Sub(*a)) < 0) | query.Bit(p.Sub(*b).Dot(a.Sub(*b)) < 0)
	}
	return query.Bit(n.Dot(b.Sub(*a).Cross(p.Sub(*a))) < 0) | query.Bit(n.Dot(c.Sub(*b).Cross(p.Sub(*b))) < 0)<<1 |
		query.Bit(n.Dot(a.Sub(*c).Cross(p.Sub(*c))) < 0)<<2
}

// offset returns the way to p from the nearest point of the face, and whether that is along the normal.
func (f *facet) offset(p vec) (off vec, over bool) {
	square := f.normal.Dot(f.normal)
	if square == 0 {
		return f.offsetFromEdge(f.longestEdge(), p), false
	}
	outside := f.outside(p)
	if outside == 0 {
		return f.normal.Scale(f.height(p) / square), true
	}
	// If p is beyond an end of that edge, the nearest point is on the other edge at that end.
	edge := bits.TrailingZeros(uint(outside))
	if !f.isSegment() {
		e := f.edge(edge)
		before, after := p.Sub(f.corner[edge]).Dot(e) < 0, p.Sub(f.corner[next[edge]]).Dot(e) > 0
		edge = (edge + 2*query.Bit(before) + query.Bit(after)) % 3
	}
	return f.offsetFromEdge(edge, p), false
}

// offsetFromEdge returns the way to p from the nearest point of an edge. Whether that is an end cannot be
// predicted, so there is no branch on it.
func (f *facet) offsetFromEdge(edge int, p vec) vec {
	ends := [2]*vec{&f.corner[edge], &f.corner[next[edge]]}
	e := ends[1].Sub(*ends[0])
	along := p.Sub(*ends[0]).Dot(e) / e.Dot(e)
	steps := [2]float64{0, along}
	return p.Sub(*ends[query.Bit(along >= 1)]).Sub(e.Scale(steps[query.Bit(along > 0)&query.Bit(along < 1)]))
}

// segmentContact returns the contact with the segment from a to b.
func (f *facet) segmentContact(a, b vec) contact {
	if a == b {
		return f.pointContact(a)
	}
	heightA, heightB := f.height(a), f.height(b)
	if math.Abs(heightB) < math.Abs(heightA) {
		a, b, heightA, heightB = b, a, heightB, heightA
	}
	axis := b.Sub(a)
	noise := float64((a.Sub(f.corner[0]).Reach() + axis.Reach()) * 0x1p-46)
	c := f.pointContact(a)
	if c.gap > noise && c.normal.Dot(axis) >= 0 {
		return c // the segment leads away from its first end
	}

	at, off := a, c.normal.Scale(c.gap)
	least := off.Dot(off)
	try := func(p, from vec) {
		if distSq := from.Dot(from); distSq < least {
			at, off, least = p, from, distSq
		}
	}
	if heightA < 0 != (heightB < 0) {
		through := a.Add(axis.Scale(heightA / (heightA - heightB)))
		from, _ := f.offset(through)
		try(through, from)
	}
	way, length := geom.Unit(axis)
	for i := range f.edges {
		// Find the point of the edge that is nearest to the axis's line, the point of the axis beside
		// that, and the point of the edge beside that.
		m, e := a.Sub(f.corner[i]), f.edge(i)
		across := e.Sub(way.Scale(e.Dot(way)))
		along := geom.Clamp(m.Dot(across)/across.Dot(across), 1)
		step := way.Scale(geom.Clamp(e.Scale(along).Sub(m).Dot(way), length))
		m = m.Add(step)
		try(a.Add(step), m.Sub(e.Scale(geom.Clamp(m.Dot(e)/e.Dot(e), 1))))
	}
	if c = f.contactAt(at, off); c.gap <= noise {
		f.free(&c, a, b)
	}
	return c
}

// free gives a contact the shortest move that takes a segment out of the face.
func (f *facet) free(c *contact, a, b vec) {
	axis := b.Sub(a)
	a, b = a.Sub(f.corner[0]), b.Sub(f.corner[0])
	c.gap = math.Inf(-1)
	try := func(direction vec) {
		u, length := geom.Unit(direction)
		if length == 0 {
			return
		}
		least, most := f.extent(u)
		if gap := min(u.Dot(a), u.Dot(b)) - most; gap > c.gap {
			c.normal, c.gap = u, gap
		}
		if gap := least - max(u.Dot(a), u.Dot(b)); gap > c.gap {
			c.normal, c.gap = u.Neg(), gap
		}
	}
	try(f.front())
	if f.isSegment() {
		try(vec{X: axis.Y, Y: -axis.X})
	} else {
		for i := range f.edges {
			try(f.edge(i).Cross(axis))
		}
		if f.normal == (vec{}) {
			try(squareTo(axis))
		}
	}
	c.gap = min(c.gap, 0)
	c.back = f.normal.Dot(c.normal) < 0
}
