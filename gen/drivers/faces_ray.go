package drivers

import "github.com/broadside/broadside/internal/meshes/abi"

func (t *faceTest) ray() *term {
	normal, dir := t.normal(), t.splatVec(t.walker("Dir"))
	m := t.minus(t.corner(0), t.splatVec(t.walker("Origin")))
	approach := t.dot(normal, dir)
	var inside, outside *term
	if t.k.Dims == 2 {
		outside, inside = t.signs(t.segmentSides(dir))
	} else {
		inside, outside = t.signs(t.triangleSides(m, dir, approach))
	}
	t.leaveIfAll(outside, t.miss)

	t.comment("Where the ray meets the plane, and how far rounding could have moved that.")
	terms := t.each(func(axis int) *term { return t.mul(normal[axis], m[axis]) })
	height := t.sum(func(axis int) *term { return terms[axis] })
	steps := t.div(height, approach)
	per, start := t.splat(t.walker("Per")), t.splat(t.walker("Start"))
	at := t.add(t.mul(steps, per), t.number(0))
	bulk := t.add(t.add(t.magnitude(terms), t.number(t.k.mesh.tiny)), t.mul(t.abs(steps), t.splat(t.walker("Spread"))))
	noise := t.k.mesh.planeNoise
	sharp := t.less(t.mul(bulk, t.number(2*noise/t.k.mesh.rayMargin)), t.abs(height))
	early := t.less(t.mul(t.mul(bulk, t.number(noise)), per), t.mul(t.sub(start, at), t.abs(approach)))
	missed := t.or(outside, t.and(inside, t.less(at, start), t.or(sharp, early)))
	return t.choose(missed, t.infinity(), t.choose(t.and(inside, sharp), at, t.number(abi.Doubt)))
}

// signs marks where the numbers from least to most surely have one sign, and where they surely have both.
func (t *faceTest) signs(least, most, noise *term) (same, mixed *term) {
	noise = t.add(noise, t.number(t.k.mesh.tiny))
	below := t.neg(noise)
	return t.or(t.less(noise, least), t.less(most, below)), t.and(t.less(least, below), t.less(noise, most))
}

func (t *faceTest) triangleSides(m, dir triple, approach *term) (least, most, noise *term) {
	t.comment("The ray is inside if it is on the same side of all edges, by more than their rounding.")
	turn := t.cross(dir, m)
	a := t.dot(turn, t.minus(t.corner(1), t.corner(0)))
	b := t.dot(turn, t.minus(t.corner(0), t.corner(2)))
	c := t.sub(t.sub(t.mul(approach, t.row(t.rows, abi.ScaleRow, "Scale")), a), b)
	size, spread := t.row(t.rows, abi.SizeRow, "Size"), t.splat(t.walker("Spread"))
	bound := t.mul(t.mul(t.add(t.magnitude(m), size), t.add(spread, spread)), size)
	blur := t.mul(size, t.splat(t.walker("Blur")))
	return t.min(a, b, c), t.max(a, b, c), t.add(t.mul(bound, t.epsilons(abi.SideNoise3/2)), blur)
}

func (t *faceTest) segmentSides(dir triple) (least, most, noise *term) {
	t.comment("The ray is inside if the corners are on its two sides, by more than their rounding.")
	var side, size [2]*term
	for i := range side {
		m := t.minus(t.corner(i), t.splatVec(t.walker("Origin")))
		left, right := t.mul(m[0], dir[1]), t.mul(m[1], dir[0])
		side[i], size[i] = t.sub(left, right), t.add(t.abs(left), t.abs(right))
	}
	noise = t.mul(t.add(size[0], size[1]), t.epsilons(abi.SideNoise2))
	return t.min(side[0], side[1]), t.max(side[0], side[1]), t.add(noise, t.splat(t.walker("Blur")))
}
