package meshes

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// mostLegs is the most straight moves that a slide tries. What is then left of its delta is dropped.
const mostLegs = 24

// level is what a capsule slides on: a mesh, or else a scene.
type level[T broadside.Float, V broadside.Vec[T]] struct {
	mesh  *Mesh[T, V]
	scene *Scene[T, V]
	mask  uint32
}

func (l *level[T, V]) cast(c *broadside.Capsule[T, V], delta *V, hit *Hit[T, V]) bool {
	if l.scene != nil {
		return l.scene.Cast(c, delta, l.mask, hit)
	}
	return l.mesh.Cast(c, delta, l.mask, 1, hit)
}

func (l *level[T, V]) appendOverlaps(dst []Hit[T, V], c *broadside.Capsule[T, V]) []Hit[T, V] {
	if l.scene != nil {
		return l.scene.AppendOverlaps(dst, c, l.mask)
	}
	return l.mesh.AppendOverlaps(dst, c, l.mask)
}

// faceNormal returns the unit normal of a hit's face, on the side of the hit.
func (l *level[T, V]) faceNormal(hit *Hit[T, V]) (normal vec) {
	var f facet
	if l.scene == nil {
		addr := l.mesh.addrs[hit.Face]
		load(&f, l.mesh.leaf(addr.Leaf()), addr.Lane())
		normal = f.front()
	} else if in := &l.scene.instances[l.scene.positions[hit.ID]]; in.square > 0 {
		addr := in.mesh.addrs[hit.Face]
		load(&f, in.mesh.leaf(addr.Leaf()), addr.Lane())
		normal = in.worldNormal(f.front())
	} else {
		var face Face[T, V]
		normal, _ = geom.Unit(normalOf(in.worldFace(&face, in.mesh.addrs[hit.Face])))
	}
	if hit.Back {
		return normal.Neg()
	}
	return normal
}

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
type slider[T broadside.Float, V broadside.Vec[T]] struct {
	level[T, V]
	start   broadside.Capsule[T, V]
	skin    float64
	scratch *scratch[T, V]
}

// stance is a place on the way.
type stance[T broadside.Float, V broadside.Vec[T]] struct {
	moved    V
	capsule  broadside.Capsule[T, V]
	rounding float64 // how far off a position may be here
	skin     float64 // the caller's, or more if rounding needs it
	shell    float64 // the radius of the shell
	gap      float64 // from the axis to the nearest face, or +Inf if the shell touches none
	planes   []plane[T, V]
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
	s := slider[T, V]{level: l, start: *c, skin: float64(skin), scratch: borrow[T, V]()}
	here, there := stance[T, V]{planes: s.scratch.planes[0]}, stance[T, V]{planes: s.scratch.planes[1]}
	s.stand(&here, vec{})
	want, left, before := geom.Of[T](delta).Wide(), 1.0, len(dst)
	for range mostLegs {
		way := here.steer(want.Scale(left))
		dst = here.appendStops(dst, before, T(1-left))
		if way == (vec{}) {
			break
		}
		t, stop, ok := s.leg(&here, &there, way)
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
	*moved = here.moved
	s.scratch.planes = [2][]plane[T, V]{here.planes, there.planes}
	s.scratch.giveBack()
	return dst, nil
}

// stand puts the capsule at an offset from its start, rounded as the caller will round it, and finds its planes.
// It is false if the place is out of T's range.
func (s *slider[T, V]) stand(at *stance[T, V], offset vec) bool {
	geom.Put[T](&at.moved, offset)
	c, by := &at.capsule, geom.Of[T](&at.moved)
	a, b := geom.Of[T](&s.start.A).Add(by), geom.Of[T](&s.start.B).Add(by)
	geom.Put[T](&c.A, a)
	geom.Put[T](&c.B, b)
	radius := float64(s.start.Radius)
	at.rounding = float64(2 * float64(abi.Epsilon[T]()) * (float64(max(a.Reach(), b.Reach(), by.Reach())) + radius + s.skin))
	at.skin = max(s.skin, float64(8*at.rounding))
	at.shell = radius + at.skin
	c.Radius = T(at.shell + float64(2*at.rounding))
	s.scratch.hits = s.appendOverlaps(s.scratch.hits[:0], c)
	at.setPlanes(&s.level, s.scratch.hits)
	return validCapsule(c)
}

// leg moves from here by t*way, for the greatest t up to 1 that is free. If t is above 0 it sets there to the place,
// and if t is below 1 it returns the plane that stopped the move. It is false if no move can be made.
func (s *slider[T, V]) leg(here, there *stance[T, V], way vec) (t float64, stop plane[T, V], ok bool) {
	c, radius := here.capsule, here.shell
	if near := min(here.gap, here.shell); len(here.planes) > 0 {
		radius = max(near-float64(here.skin/4), float64(near/2), 0)
	}
	c.Radius = T(radius)
	var delta V
	geom.Put[T](&delta, way)
	if !query.FiniteVec[T](&delta) {
		return 0, stop, false
	}
	t = 1
	var hit Hit[T, V]
	if s.cast(&c, &delta, &hit) {
		stop = planeOf(&s.level, &hit, radius, here.rounding)
		stop.gap = radius
		t = min(here.backOff(&stop, way, float64(hit.Entry)), 1-0x1p-53)
	}

	// The cast was thinner than the shell, so the shell may have ended in a face that the cast missed.
	for try := 0; t > 0; try++ {
		if !s.stand(there, geom.Of[T](&here.moved).Wide().Add(way.Scale(t))) {
			return 0, stop, false
		}
		end := t
		for i := range there.planes {
			p := &there.planes[i]
			sunk := min(there.shell-p.gap, -p.normal.Dot(way)*end)
			if free := there.backOff(p, way, end); sunk > there.rounding && free < t {
				t, stop = free, *p
			}
		}
		if t == end {
			break
		}
		if try == 3 {
			t = 0
		}
	}
	return t, stop, true
}

// backOff returns when the shell touched a plane, which a move along way had reached at t.
func (at *stance[T, V]) backOff(p *plane[T, V], way vec, t float64) float64 {
	approach := -p.normal.Dot(way)
	if approach <= 0 {
		return t
	}
	return max(t-(at.shell-p.gap)/approach, 0)
}
