package drivers

import (
	"fmt"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/meshes/abi"
)

func (t *faceTest) ray() *term {
	through := t.throughTriangle
	if t.k.Dims == 2 {
		through = t.throughSegment
	}
	inside, outside := through()
	open := t.equal(outside, nil) // a mask that is set reads as a NaN
	t.leaveUnless(open, t.miss)

	t.comment("The ray meets the plane, but no sooner and no later than the face's box.")
	normal := t.normal()
	height := t.dot(normal, t.minus(t.corner(0), t.splatVec(t.walker("From"))))
	at := t.div(height, t.add(t.dot(normal, t.splatVec(t.walker("Dir"))), t.number(0)))
	entry, exit := t.seeker.span(t.formula, t.ownBox(), t.number(-inf), t.infinity())
	start := t.splat(t.walker("Start"))
	open = t.and(open, t.atMost(t.max(entry, start), t.min(exit, t.splat(t.walker("Best")))))
	at = t.add(t.min(t.max(at, entry), exit), t.number(0))
	at = t.choose(t.less(at, start), t.infinity(), at)
	return t.choose(open, t.choose(inside, at, t.number(abi.Doubt)), t.infinity())
}

// signs marks where the numbers from least to most surely have one sign, and where they surely have both.
func (t *faceTest) signs(least, most, noise *term) (same, mixed *term) {
	noise = t.add(noise, t.number(t.k.mesh.tiny))
	below := t.neg(noise)
	return t.or(t.less(noise, least), t.less(most, below)), t.and(t.less(least, below), t.less(noise, most))
}

func (t *faceTest) throughTriangle() (inside, outside *term) {
	k := t.k
	var rows [3]vm.Mem
	for axis := range rows {
		rows[axis] = k.Base(t.rows.Elem(k.load(1, t.walker("Axes").Nth(axis, 1)), k.FloatSize))
	}
	t.comment("Shear the corners so that the ray runs along the last axis.")
	var x, y [3]*term
	var width, depth *term
	grow := func(most, by *term) *term {
		if most == nil {
			return t.abs(by)
		}
		return t.max(most, t.abs(by))
	}
	for i := range 3 {
		coordinate := func(axis int) *term {
			return t.sub(t.row(rows[axis], i, fmt.Sprintf("Axes[%d][%d]", axis, i)), t.splatAt(t.walker("Eye"), axis))
		}
		z := coordinate(2)
		x[i] = t.sub(coordinate(0), t.mul(z, t.splatAt(t.walker("Shear"), 0)))
		y[i] = t.sub(coordinate(1), t.mul(z, t.splatAt(t.walker("Shear"), 1)))
		depth = grow(depth, z)
		width = grow(grow(width, x[i]), y[i])
	}
	t.comment("The ray is inside if it is on the same side of all edges, by more than their rounding.")
	a, b, c := t.minor(x[2], y[1], y[2], x[1]), t.minor(x[0], y[2], y[0], x[2]), t.minor(x[1], y[0], y[1], x[0])
	size := t.add(width, depth)
	noise := t.mul(t.mul(size, t.number(4)), t.add(width, t.mul(size, t.epsilons(abi.ShearNoise))))
	return t.signs(t.min(a, b, c), t.max(a, b, c), t.mul(noise, t.epsilons(abi.ShearNoise/4)))
}

func (t *faceTest) throughSegment() (inside, outside *term) {
	t.comment("The ray is inside if the corners are on its two sides, by more than their rounding.")
	dir := t.splatVec(t.walker("Dir"))
	var side, size [2]*term
	for i := range side {
		m := t.minus(t.corner(i), t.splatVec(t.walker("From")))
		left, right := t.mul(m[0], dir[1]), t.mul(m[1], dir[0])
		side[i], size[i] = t.sub(left, right), t.add(t.abs(left), t.abs(right))
	}
	outside, inside = t.signs(t.min(side[0], side[1]), t.max(side[0], side[1]), t.mul(t.add(size[0], size[1]), t.epsilons(abi.SideNoise)))
	return inside, outside
}
