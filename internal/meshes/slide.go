package meshes

import (
	"fmt"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

const (
	// mostLegs is the most straight moves that a slide tries. What is then left of its delta is dropped.
	mostLegs = 24
	// mostRetreats is how often a leg backs off from faces that its cast missed, before it gives up its move.
	mostRetreats = 3
)

// Slide is that of the public Mesh.
func (m *Mesh[T, V]) Slide(dst []Hit[T, V], c *broadside.Capsule[T, V], delta *V, skin T, mask uint32, moved *V) ([]Hit[T, V], error) {
	return slide(dst, level[T, V]{mesh: m, mask: mask}, c, delta, skin, moved)
}

// Slide is that of the public Scene.
func (s *Scene[T, V]) Slide(dst []Hit[T, V], c *broadside.Capsule[T, V], delta *V, skin T, mask uint32, moved *V) ([]Hit[T, V], error) {
	return slide(dst, level[T, V]{scene: s, mask: mask}, c, delta, skin, moved)
}

// slider is a capsule on its way. Its shell is the capsule grown by the skin.
//
// A slide is made of straight legs. Each leg starts with the planes of the faces that the shell touches, and goes
// the way nearest to delta that enters none of them. It casts a capsule that is a little thinner than the
// distance to those faces, so the cast sees neither them nor their neighbours in the same plane. Then it
// backs off until the shell just touches whatever is new.
//
// A short slide gathers all faces that it could reach at its start. Most of its legs then need no cast.
type slider[T broadside.Float, V broadside.Vec[T]] struct {
	level   level[T, V]
	a, b    geom.Vec[T] // the capsule's ends at the start
	radius  float64
	skin    float64
	scratch *scratch[T, V]
	area    // of the faces in scratch.near
}

func slide[T broadside.Float, V broadside.Vec[T]](
	dst []Hit[T, V], l level[T, V], c *broadside.Capsule[T, V], delta *V, skin T, moved *V,
) ([]Hit[T, V], error) {
	switch {
	case !validCapsule(c):
		return dst, c.Err()
	case !query.FiniteVec[T](delta):
		return dst, fmt.Errorf("%w: the delta %v is NaN or infinite", broadside.ErrInvalid, *delta)
	case skin < 0 || !query.Finite(skin):
		return dst, fmt.Errorf("%w: the skin %v is negative, NaN or infinite", broadside.ErrInvalid, skin)
	}
	s := slider[T, V]{level: l, a: geom.Of[T](&c.A), b: geom.Of[T](&c.B), radius: float64(c.Radius), skin: float64(skin), scratch: borrow[T, V]()}
	here, there := &s.scratch.stances[0], &s.scratch.stances[1]
	want, left, before := geom.Of[T](delta).Wide(), 1.0, len(dst)
	s.gather(vec{}, want)
	s.stand(here, vec{})
	for range mostLegs {
		way := here.steer(want.Scale(left))
		dst = appendStops(dst, before, here.planes, T(1-left))
		if way == (vec{}) {
			break
		}
		if end := here.moved.Add(way); here.covers(end) && here.isClear(way) {
			here.moved = end
			break
		}
		var stop plane
		t, ok := s.leg(here, there, way, &stop)
		if !ok {
			break
		}
		if t > 0 {
			here, there = there, here
			left = float64(left * (1 - t))
		}
		if t == 1 {
			break
		}
		here.lean(&stop, way)
	}
	geom.Put[T](moved, here.moved)
	s.scratch.giveBack()
	return dst, nil
}

// ends returns those of the capsule at an offset from its start, rounded as the caller will round them.
func (s *slider[T, V]) ends(offset vec) (a, b, by geom.Vec[T]) {
	by = geom.Vec[T]{X: T(offset.X), Y: T(offset.Y), Z: T(offset.Z)}
	return s.a.Add(by), s.b.Add(by), by
}

// capsule sets c to the capsule at an offset, with another radius.
func (s *slider[T, V]) capsule(c *broadside.Capsule[T, V], offset vec, radius float64) {
	a, b, _ := s.ends(offset)
	geom.Put[T](&c.A, a)
	geom.Put[T](&c.B, b)
	c.Radius = T(radius)
}

// gather finds the faces that the shell touches at an offset. If the move that is wanted from there is short,
// it adds all that the shell could meet on the way. It is false if the place is out of T's range.
func (s *slider[T, V]) gather(offset, want vec) bool {
	a, b, by := s.ends(offset)
	size := max(a.Wide().Reach(), b.Wide().Reach(), by.Wide().Reach())
	s.setMargins(size)
	s.center, s.reach = offset, 0
	// However faces turn a move, it stays in the ball that has the move as its diameter.
	if _, length := geom.Unit(want); length <= 2*s.shell {
		s.center, s.reach = offset.Add(want.Scale(0.5)), float64(length/2)
	}

	var c broadside.Capsule[T, V]
	s.capsule(&c, s.center, s.shell+s.reach+float64(24*s.rounding))
	// A search in an instance's own space rounds by the distance from its origin.
	if origin := s.level.findInstances(s.scratch, &c); origin > size {
		size = origin
		s.setMargins(size)
		c.Radius = T(s.shell + s.reach + float64(24*s.rounding))
	}
	s.scratch.near = s.scratch.near[:0]
	if !validCapsule(&c) {
		s.reach = -1
		return false
	}
	s.level.findFaces(s.scratch, &c)
	if query.Wide[T]() { // contacts are then no finer than the corners of a face, however far off those are
		for i := range s.scratch.near {
			corners := &s.scratch.near[i].corner
			size = max(size, corners[0].Reach(), corners[1].Reach(), corners[2].Reach())
		}
		s.setMargins(size)
	}
	s.reach += float64(4 * s.rounding)
	return true
}

// setMargins allows for the rounding of coordinates of a size.
func (s *slider[T, V]) setMargins(size float64) {
	m := &s.area
	m.epsilon = float64(abi.Epsilon[T]())
	m.rounding = float64(2 * m.epsilon * (size + s.radius + s.skin))
	m.skin = max(s.skin, float64(8*m.rounding))
	m.shell = s.radius + m.skin
}

// stand puts the capsule at the offset of the last gather, or at one that it covers, and finds its planes.
func (s *slider[T, V]) stand(at *stance, offset vec) {
	a, b, by := s.ends(offset)
	at.moved, at.area = by.Wide(), s.area
	at.setPlanes(s.scratch.near, a.Wide(), b.Wide())
}

// leg moves from here by t*way, for the greatest t up to 1 that is free. If t is above 0 it sets there to the place,
// and if t is below 1 it sets the plane that stopped the move. It is false if no move can be made.
func (s *slider[T, V]) leg(here, there *stance, way vec, stop *plane) (t float64, ok bool) {
	var delta V
	geom.Put[T](&delta, way)
	if !query.FiniteVec[T](&delta) {
		return 0, false
	}
	t = 1
	if entry, stopped := s.cast(here, &delta, stop); stopped {
		t = min(here.backOff(stop, way, entry, here.gap), 1-0x1p-53)
	}

	// The cast was thinner than the shell, so the shell may have ended in a face that the cast missed.
	for retreats := 0; t > 0; retreats++ {
		offset := here.moved.Add(way.Scale(t))
		if !s.covers(offset) && !s.gather(offset, vec{}) {
			return 0, false
		}
		s.stand(there, offset)
		end := t
		for i := range there.planes {
			p := &there.planes[i]
			// Backing off is worth it only for more than rounding.
			if free := there.backOff(p, way, end, here.gap); free < t && -p.normal.Dot(way)*(end-free) > there.rounding {
				t, *stop = free, *p
			}
		}
		if t == end {
			break
		}
		if retreats == mostRetreats {
			t = 0
		}
	}
	return t, true
}

// cast finds when a capsule that is thinner than the shell meets a face, and the plane there.
func (s *slider[T, V]) cast(here *stance, delta *V, stop *plane) (entry float64, stopped bool) {
	near, thinner := min(here.gap, here.shell), 0.0
	if len(here.planes) > 0 {
		// The faces that the cast misses can end up that much nearer, so it gives away skin only while there is some to spare.
		thinner = max(min(near-s.radius-float64(here.skin/4), float64(here.skin/4)), float64(2*here.rounding))
	}
	way := geom.Of[T](delta).Wide()
	for {
		var c broadside.Capsule[T, V]
		var hit Hit[T, V]
		var face nearFace
		radius := max(near-thinner, float64(near/2), 0)
		s.capsule(&c, here.moved, radius)
		if !s.level.cast(&c, delta, &hit, &face) {
			return 0, false
		}
		entry = float64(hit.Entry)
		normal, _ := geom.Unit(geom.Of[T](&hit.Normal).Wide())
		stop.set(&face, contact{point: geom.Of[T](&hit.Point).Wide(), normal: normal, gap: radius, back: hit.Back})
		by := way.Scale(entry)
		a, b := geom.Of[T](&c.A).Wide().Add(by), geom.Of[T](&c.B).Wide().Add(by)
		touch := face.segmentContact(a, b)
		stop.flatten(&face, a, b, touch.gap-here.rounding)
		if thinner == 0 || 2*thinner >= near {
			return entry, true
		}
		// A cast rounds by the size and distance of a face, so it can touch one that the capsule only runs along.
		if !here.hides(touch.point) && touch.gap+float64(min(normal.Dot(way), 0)*(1-entry)) < radius {
			return entry, true
		}
		thinner = float64(4 * thinner)
	}
}

// appendStops appends a hit for each plane that turned the latest move, unless its face is in dst[from:].
func appendStops[T broadside.Float, V broadside.Vec[T]](dst []Hit[T, V], from int, planes []plane, entry T) []Hit[T, V] {
	for i := range planes {
		p := &planes[i]
		if p.stops && !slices.ContainsFunc(dst[from:], func(h Hit[T, V]) bool { return h.ID == p.id && h.Face == p.face }) {
			dst = append(dst, Hit[T, V]{ID: p.id, Face: p.face, Entry: entry})
			setContact(&dst[len(dst)-1], &p.contact)
		}
	}
	return dst
}
