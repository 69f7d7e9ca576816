package drivers

import (
	"fmt"

	"github.com/broadside/broadside/internal/meshes/abi"
)

func (t *faceTest) cast() *term {
	radius, travel, way := t.splat(t.capsule("Radius")), t.splat(t.capsule("Travel")), t.splatVec(t.capsule("Z"))
	pass, least := t.passOwnBox()

	t.comment("When the capsule comes within its radius of the plane, from the side that it is on.")
	size := t.sqrt(t.dot(t.normal(), t.normal()))
	approach := t.dot(t.normal(), way)
	height, rise := t.heights()
	level := t.equal(approach, nil)
	behind := t.or(t.less(nil, approach), t.and(level, t.less(height, nil)))
	height, rise = t.negateIf(behind, height), t.negateIf(behind, rise)
	low, high := t.add(height, t.min(rise, nil)), t.add(height, t.max(rise, nil))
	lift := t.mul(radius, size)
	rest := t.mul(lift, t.number(1-abi.RestNoise*t.k.mesh.epsilon))
	toPlane := t.div(t.sub(low, lift), t.abs(approach))
	pass = t.clear(pass, t.or(t.less(high, t.neg(rest)), t.and(level, t.less(nil, size), t.atMost(rest, low)), t.less(travel, toPlane)))
	t.leaveUnless(pass, t.miss)

	corners, reach := t.inFrame()
	b := ball{faceTest: t, radius: t.max(t.mul(reach, t.epsilons(abi.FrameNoise)), radius), first: t.infinity()}
	b.square = t.mul(b.radius, b.radius)
	b.graze = t.mul(b.radius, t.mul(reach, t.epsilons(-abi.FrameNoise)))
	back := triple{t.splat(t.capsule("AxisX")), nil, t.splat(t.capsule("AxisZ"))}
	for i := range t.k.Dims {
		t.comment(fmt.Sprintf("Corner %d.", i))
		b.corner(corners[i])
		b.corner(t.minus(corners[i], back))
		b.axisEdge(corners[i])
	}
	var lengths [3]*term
	for i := range t.edges() {
		t.comment(fmt.Sprintf("Edge %d.", i))
		p := corners[i]
		e := t.minus(corners[after(i)], p)
		if t.k.Dims == 3 {
			b.side(p, e, back)
		}
		lengths[i] = b.edges(e, []triple{p, t.minus(p, back)})
	}
	first := t.max(toPlane, b.first)

	if t.k.Dims == 3 {
		t.comment("The capsule may land inside all edges.")
		landing := t.scale(way, toPlane)
		otherEnd := t.less(rise, nil)
		landing = t.each(func(axis int) *term { return t.add(landing[axis], t.and(otherEnd, t.splatAt(t.capsule("Axis"), axis))) })
		margin := t.mul(t.mul(reach, t.epsilons(abi.EdgeNoise)), size)
		lands := t.less(t.number(-inf), toPlane)
		for i := range t.edges() {
			lands = t.and(lands, t.less(t.mul(margin, lengths[i]), t.inward(i, landing)))
		}
		first = t.choose(lands, toPlane, first)
	}
	at := t.max(t.div(first, travel), least)
	return t.choose(pass, t.choose(t.less(nil, at), at, t.number(abi.Doubt)), t.infinity())
}

// ball moves along Z through the origin. Its methods lower first to where it touches a part of a prism.
type ball struct {
	*faceTest
	radius, square, graze, first *term
}

// room returns the squared radius less a squared distance. That is 0 for a near miss, and NaN for a clear one.
func (b *ball) room(distSq *term) *term {
	room := b.sub(b.square, distSq)
	return b.or(b.max(room, nil), b.less(room, b.graze))
}

// touch lowers first in the lanes of a mask. A mask that is set reads as a NaN, which min passes over.
func (b *ball) touch(at, mask *term) { b.first = b.min(b.or(at, b.equal(mask, nil)), b.first) }

func (b *ball) corner(p triple) {
	flat := triple{p[0], p[1]}
	b.first = b.min(b.sub(p[2], b.sqrt(b.room(b.dot(flat, flat)))), b.first)
}

// edges tests the edges that run along e from some starts, and returns their length.
func (b *ball) edges(e triple, starts []triple) (length *term) {
	seen := triple{e[0], e[1]}
	flat := b.dot(seen, seen)
	length = b.sqrt(b.add(flat, b.mul(e[2], e[2])))
	per, perLength := b.div(b.number(1), flat), b.div(b.number(1), length)
	slope, level := b.mul(e[2], perLength), b.mul(flat, perLength)
	for _, p := range starts {
		off := b.minor(p[0], e[1], p[1], e[0])
		slide := b.sqrt(b.mul(b.room(b.mul(b.mul(off, per), off)), per))
		along := b.neg(b.add(b.mul(b.dot(p, seen), per), b.mul(slide, slope)))
		b.touch(b.sub(b.add(p[2], b.mul(along, e[2])), b.mul(slide, level)), b.within(along, b.number(1)))
	}
	return length
}

func (b *ball) alongAxis() (x, z *term) {
	return b.splat(b.capsule("AlongX")), b.splat(b.capsule("AlongZ"))
}

// axisEdge tests the edge that runs from p backward along the capsule's axis.
func (b *ball) axisEdge(p triple) {
	x, z := b.alongAxis()
	room := b.sqrt(b.room(b.mul(p[1], p[1])))
	along := b.div(b.add(p[0], b.mul(room, z)), x)
	b.touch(b.sub(b.sub(p[2], b.mul(along, z)), b.mul(room, x)), b.within(along, b.splat(b.capsule("Length"))))
}

// side tests the parallelogram that the edge from p to p+e sweeps backward along the axis.
func (b *ball) side(p, e, axis triple) {
	x, z := b.alongAxis()
	normal := triple{b.neg(b.mul(e[1], z)), b.minor(e[0], z, e[2], x), b.mul(e[1], x)}
	touch := b.scale(normal, b.negateIf(b.less(normal[2], nil), b.div(b.radius, b.sqrt(b.dot(normal, normal)))))
	along := b.div(b.sub(touch[1], p[1]), e[1])
	across := b.div(b.sub(b.add(p[0], b.mul(along, e[0])), touch[0]), axis[0])
	at := b.sub(b.sub(b.add(p[2], b.mul(along, e[2])), b.mul(across, axis[2])), touch[2])
	b.touch(at, b.and(b.within(along, b.number(1)), b.within(across, b.number(1))))
}
