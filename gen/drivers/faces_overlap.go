package drivers

import (
	"fmt"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/meshes/abi"
)

// rimPoint is where an edge is nearest to a capsule's axis.
type rimPoint struct {
	off  triple // the way from the edge to the axis
	step *term  // how far along the axis that is
}

func (t *faceTest) overlap() *term {
	pass, _ := t.passOwnBox()
	a, radius := t.splatVec(t.capsule("A")), t.splat(t.capsule("Radius"))
	box := t.ownBox()
	var reach *term
	for axis := range t.k.Dims {
		reach = t.max(t.sub(a[axis], box(0, axis)), t.sub(box(1, axis), a[axis]), reach)
	}
	way := t.splatVec(t.capsule("Z"))
	reach = t.add(reach, t.splat(t.capsule("Length")))
	rim := t.nearestOnRim(way, t.mul(t.mul(reach, t.epsilons(abi.CornerNoise)), radius))
	toRim := t.sqrt(t.dot(rim.off, rim.off))

	t.comment("The point of the axis that is nearest to the plane, and whether it is over the face.")
	unit := t.over(t.normal(), t.sqrt(t.dot(t.normal(), t.normal())))
	height := t.dot(unit, t.minus(a, t.corner(0)))
	rise := t.dot(unit, way)
	step := t.clamp(t.div(t.neg(height), t.add(rise, t.number(0))), t.splat(t.capsule("Length")))
	height = t.add(height, t.mul(step, rise))
	inside := t.leastInward(t.scale(way, step))
	over, toPlane := t.less(nil, inside), t.abs(height)
	noise := t.mul(reach, t.epsilons(abi.FrameNoise))
	limit := t.add(radius, noise)
	near := t.and(pass, t.or(t.atMost(toRim, limit), t.and(over, t.atMost(toPlane, limit))))
	t.leaveUnless(near, t.miss)

	t.comment("The contact, and whether rounding leaves it sure.")
	gap := t.choose(over, toPlane, toRim)
	t.store("Depth", 0, t.sub(radius, gap))
	least := t.choose(over, noise, t.max(t.mul(reach, t.number(abi.RimReach)), t.mul(radius, t.number(abi.RimRadius))))
	span := t.mul(reach, t.number(4))
	margin := t.add(t.mul(t.mul(span, span), t.epsilons(abi.InwardNoise)), t.number(t.k.mesh.tiny))
	sure := t.and(t.less(margin, t.abs(inside)), t.less(least, gap), t.less(gap, t.sub(radius, noise)))
	dist := t.choose(near, t.clear(t.number(abi.Doubt), sure), t.infinity())
	step = t.choose(over, step, rim.step)
	below := t.less(height, nil)
	box = t.ownBox()
	var facing *term
	for axis := range t.k.Dims {
		normal := t.choose(over, t.negateIf(below, unit[axis]), t.div(rim.off[axis], toRim))
		t.store("Normal", axis, normal)
		facing = t.add(facing, t.mul(t.normal()[axis], normal))
		point := t.sub(t.add(a[axis], t.mul(way[axis], step)), t.mul(normal, gap))
		t.store("Point", axis, t.min(t.max(point, box(0, axis)), box(1, axis)))
	}
	t.store("Facing", 0, facing)
	return dist
}

// nearestOnRim finds the nearest of the edges. A point between two corners counts as nearer by a bias.
func (t *faceTest) nearestOnRim(way triple, bias *term) (best rimPoint) {
	var from, flat [3]triple // the way from each corner to the axis's first end, and its part across the axis
	var z [3]*term
	fromCorner := func(i int) {
		if from[i][0] == nil {
			from[i] = t.minus(t.splatVec(t.capsule("A")), t.corner(i))
			z[i] = t.dot(from[i], way)
			flat[i] = t.minus(from[i], t.scale(way, z[i]))
		}
	}
	var least *term
	for i := range t.edges() {
		t.comment(fmt.Sprintf("The way from edge %d to the axis.", i))
		j := after(i)
		fromCorner(i)
		var this rimPoint
		fromCorner(j)
		across := t.minus(flat[i], flat[j])
		along := t.clamp(t.div(t.dot(flat[i], across), t.dot(across, across)), t.number(1))
		this.step = t.clamp(t.sub(t.mul(along, t.sub(z[i], z[j])), z[i]), t.splat(t.capsule("Length")))
		m, e := t.plus(from[i], t.scale(way, this.step)), t.minus(t.corner(j), t.corner(i))
		along = t.div(t.dot(m, e), t.dot(e, e))
		clamped := t.clamp(along, t.number(1))
		this.off = t.minus(m, t.scale(e, clamped))
		key := t.sub(t.dot(this.off, this.off), t.and(t.equal(along, clamped), bias))
		if i == 0 {
			best, least = this, key
			continue
		}
		nearer := t.less(key, least)
		least = t.min(key, least)
		best.off = t.each(func(axis int) *term { return t.choose(nearer, this.off[axis], best.off[axis]) })
		best.step = t.choose(nearer, this.step, best.step)
	}
	return best
}

// leastInward returns the least inward of a triangle's edges, or the like for a segment's ends.
func (t *faceTest) leastInward(offset triple) *term {
	if t.k.Dims == 3 {
		return t.min(t.inward(0, offset), t.inward(1, offset), t.inward(2, offset))
	}
	e := t.minus(t.corner(1), t.corner(0))
	along := t.dot(e, t.plus(t.minus(t.splatVec(t.capsule("A")), t.corner(0)), offset))
	return t.min(along, t.sub(t.dot(e, e), along))
}

// store writes this vector's part of a row of one of the capsule's fields.
func (t *faceTest) store(field string, row int, value *term) {
	to := t.inRow(t.capsule(field).Plus(row * lanes * t.k.FloatSize))
	t.step(func(v []vm.Vec) vm.Vec { t.k.StoreVec(to, v[0]); return 0 }, value).effect = true
}
