package drivers

import (
	"fmt"
)

// toEdge returns the squared distance from m to the edge from 0 to e, and how far along e the point m lies.
func (t *faceTest) toEdge(m, e triple) (distSq, along *term) {
	along = t.div(t.dot(m, e), t.dot(e, e))
	clamped := t.clamp(along, t.number(1))
	return t.sum(func(axis int) *term {
		off := t.sub(m[axis], t.mul(e[axis], clamped))
		return t.mul(off, off)
	}), along
}

// toPlane returns the squared distance of a height over the plane.
func (t *faceTest) toPlane(height *term) *term {
	return t.mul(height, t.div(height, t.dot(t.normal(), t.normal())))
}

func (t *faceTest) point() *term {
	_, least := t.passOwnBox()
	p := t.splatVec(t.walker("From"))
	rim := t.infinity()
	var over, leavesFirst, short *term
	for i := range t.edges() {
		t.comment(fmt.Sprintf("The distance to edge %d, and whether the point is inside it.", i))
		m, e := t.minus(p, t.corner(i)), t.minus(t.corner(after(i)), t.corner(i))
		if t.k.Dims == 3 {
			over = t.andMaybe(over, t.less(nil, t.volume(t.normal(), e, m)))
		}
		distSq, along := t.toEdge(m, e)
		rim = t.min(distSq, rim)
		if leaves := t.less(nil, along); i == 0 {
			leavesFirst = leaves
		} else {
			over = t.and(over, t.or(short, leaves))
		}
		short = t.less(along, t.number(1))
	}
	if t.k.Dims == 3 {
		over = t.and(over, t.or(short, leavesFirst))
	} else {
		over = t.and(short, leavesFirst)
	}
	t.comment("Over the face, the plane is nearer than the edges.")
	plane := t.toPlane(t.dot(t.normal(), t.minus(p, t.corner(0))))
	return t.max(t.choose(over, t.min(plane, rim), rim), least)
}

// andMaybe is and, for a mask that starts as nil.
func (t *faceTest) andMaybe(sofar, mask *term) *term {
	if sofar == nil {
		return mask
	}
	return t.and(sofar, mask)
}

// inFrame returns the corners in the capsule's frame, and a bound on the size of all coordinates.
func (t *faceTest) inFrame() (corners [3]triple, reach *term) {
	t.comment("Turn the corners into the capsule's frame.")
	for i := range t.k.Dims {
		m := t.minus(t.corner(i), t.splatVec(t.capsule("A")))
		for _, axis := range []int{2, 1, 0} {
			if axis != 1 || t.k.Dims == 3 {
				corners[i][axis] = t.dot(m, t.splatVec(t.capsule("XYZ"[axis:axis+1])))
				reach = t.max(t.abs(corners[i][axis]), reach)
			}
		}
	}
	return corners, t.add(reach, t.splat(t.capsule("Length")))
}

// inward returns how far the capsule's end, plus an offset, lies inside an edge.
func (t *faceTest) inward(edge int, offset triple) *term {
	from := t.corner(edge)
	return t.volume(t.normal(), t.minus(t.corner(after(edge)), from), t.plus(t.minus(t.splatVec(t.capsule("A")), from), offset))
}

// heights returns how far the capsule's first end is over the plane, and how much higher its other end is.
func (t *faceTest) heights() (height, rise *term) {
	return t.dot(t.normal(), t.minus(t.splatVec(t.capsule("A")), t.corner(0))), t.dot(t.normal(), t.splatVec(t.capsule("Axis")))
}
