package broadside

import "github.com/broadside/broadside/internal/query"

// Crossing is the way of a ray or sweep through a box.
type Crossing[T Float, V Vec[T]] struct {
	Entry  T // as in a Hit
	Exit   T // the t at which it leaves the box or ends; never below Entry
	Normal V // the outward unit normal of the face it enters by; zero if it starts inside
}

// Cross returns the way of r through b, and whether [OnRay] matches b.
func (r Ray[T, V]) Cross(b Box[T, V]) (Crossing[T, V], bool) { return cross(OnRay(r), b) }

// Cross returns the way of s through b, and whether [OnSweep] matches b.
func (s Sweep[T, V]) Cross(b Box[T, V]) (Crossing[T, V], bool) { return cross(OnSweep(s), b) }

func cross[T Float, V Vec[T]](q Query[T, V], b Box[T, V]) (c Crossing[T, V], ok bool) {
	p := (*query.Params[T, V])(&q.stored)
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
