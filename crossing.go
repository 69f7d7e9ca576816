package broadside

import "github.com/broadside/broadside/internal/query"

// Crossing tells where a ray or sweep enters and leaves a box.
type Crossing[T Float, V Vec[T]] struct {
	Entry  T // as in a Hit
	Exit   T // the t at which it leaves the box or ends; never below Entry
	Normal V // the outward unit normal of the face it enters by; zero if it starts inside
}

// Cross returns where r enters and leaves b, and whether [OnRay] matches b.
func (r Ray[T, V]) Cross(b Box[T, V]) (Crossing[T, V], bool) { return cross(OnRay(r), b) }

// Cross returns where s enters and leaves b, and whether [OnSweep] matches b.
func (s Sweep[T, V]) Cross(b Box[T, V]) (Crossing[T, V], bool) { return cross(OnSweep(s), b) }

func cross[T Float, V Vec[T]](q Query[T, V], b Box[T, V]) (c Crossing[T, V], ok bool) {
	p := &q.params
	if !p.Valid() || b.Err() != nil {
		return c, false
	}
	entry, exit, axis := p.Span(&b.Min, &b.Max)
	if !query.Meets(entry, exit) {
		return c, false
	}
	c.Entry = query.Min(entry, p.Reach())
	c.Exit = query.Max(exit, c.Entry)
	if axis >= 0 {
		c.Normal[axis] = -1
		if p.Inv[axis] < 0 {
			c.Normal[axis] = 1
		}
	}
	return c, true
}

// Blocks is Cross, but false if s only grazes b or is leaving it, so that a body can slide along a
// floor of tiles. An overlap of up to skin counts as touching: make it larger than the rounding of
// your coordinates. A skin that is negative or NaN counts as 0.
//
// Normal is that of the face which stops the body, and zero only if the body starts deeper in b than
// skin. Such a body is leaving if it moves out through the nearest face.
func (s Sweep[T, V]) Blocks(b Box[T, V], skin T) (Crossing[T, V], bool) {
	var none Crossing[T, V]
	c, ok := s.Cross(b)
	if !ok {
		return none, false
	}
	skin = query.Max(skin, 0)
	// On each axis, the overlap is deeper than skin from one time until another.
	var from, until V
	axis := -1 // the last one on which that begins
	depth := query.Inf[T]()
	wayOut := query.Inf[T]() // the least depth behind a face that the body moves out through
	for k := range len(s.Delta) {
		// The depths behind the face that the body enters by, and the one that it leaves by.
		in, out := s.Box.Max[k]-b.Min[k], b.Max[k]-s.Box.Min[k]
		speed := s.Delta[k]
		if speed < 0 {
			in, out = out, in
			speed = -speed
		}
		depth = min(depth, in, out)
		if speed == 0 {
			if min(in, out) <= skin {
				return none, false
			}
			from[k], until[k] = -query.Inf[T](), query.Inf[T]()
			continue
		}
		if out <= skin && out <= in {
			return none, false
		}
		if out < in {
			wayOut = min(wayOut, out)
		}
		from[k], until[k] = (skin-in)/speed, (out-skin)/speed
		if in <= skin && (axis < 0 || from[k] > from[axis]) {
			axis = k
		}
	}
	if axis < 0 {
		if wayOut == depth && query.Finite(depth) {
			return none, false
		}
		return c, true
	}
	// The face stops the body only if they overlap on all other axes at once, before the sweep ends.
	first, last := c.Entry, query.Inf[T]()
	for k := range len(s.Delta) {
		if k == axis {
			continue
		}
		if from[k] >= 1 {
			return none, false
		}
		first, last = max(first, from[k]), min(last, until[k])
	}
	if first >= last {
		return none, false
	}
	c.Normal = none.Normal
	c.Normal[axis] = -1
	if s.Delta[axis] < 0 {
		c.Normal[axis] = 1
	}
	return c, true
}
