package drivers

import (
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/query"
)

// faces gives one face of eight boxes: on an axis, side 0 is the minimum and side 1 the maximum.
type faces func(side, axis int) vm.Row

// swapped turns each box inside out, so that a rule looks at its worst corner.
func (f faces) swapped(side, axis int) vm.Row { return f(1-side, axis) }

// distances emits the Entry or DistSq of eight boxes, for the drivers that need them.
type distances func() vm.Row

// rule emits a test of eight boxes, and returns a mask of floats.
type rule func(f faces) (pass vm.Row, dist distances)

type test struct {
	kind     string
	directed bool // its sides are the near and the far face; and it cannot tell that a subtree matches whole
	origin   bool // it measures distances from A
	sketched bool // a scan can answer it from keys
	unroll   int  // rows to scan in one turn of the loop
	prepare  func(k *emitter, q fields) rule
}

var tests = []test{
	{kind: "Box", sketched: true, unroll: 4, prepare: overlap},
	{kind: "Sphere", origin: true, unroll: 4, prepare: sphere},
	{kind: "Slab", origin: true, directed: true, prepare: slab},
	{kind: "Planes", prepare: planes},
}

func (k *emitter) scalar(from vm.Mem) vm.Vec { return k.Hold(k.Splat(k.FloatSize, from)) }

func (k *emitter) point(from vm.Mem) (p []vm.Vec) {
	for axis := range k.Dims {
		p = append(p, k.scalar(from.Plus(axis*k.FloatSize)))
	}
	return p
}

func (k *emitter) noDistance() vm.Row { return k.floats(func(int) vm.Vec { return k.number(0) }) }

// overlaps tests eight boxes against the one from lo to hi.
func (k *emitter) overlaps(f faces, lo, hi []vm.Vec) (pass vm.Row) {
	for axis := range k.Dims {
		mins, maxes, from := f(0, axis), f(1, axis), k.Force(lo[axis])
		to := from
		if hi[axis] != lo[axis] {
			to = k.Force(hi[axis])
		}
		pass = k.floats(func(p int) vm.Vec {
			return k.fold(vm.BitAnd, pass, p, k.Vector(vm.BitAnd, k.Vector(vm.FLe, mins[p], to), k.Vector(vm.FLe, from, maxes[p])))
		})
	}
	return pass
}

func overlap(k *emitter, q fields) rule {
	lo, hi := k.point(q("A")), k.point(q("B"))
	return func(f faces) (vm.Row, distances) { return k.overlaps(f, lo, hi), k.noDistance }
}

func sphere(k *emitter, q fields) rule {
	center, reach := k.point(q("A")), k.scalar(q("Range").Plus(k.FloatSize))
	return func(f faces) (vm.Row, distances) {
		var sum vm.Row
		for axis := range k.Dims {
			mins, maxes, c := f(0, axis), f(1, axis), k.Force(center[axis])
			sum = k.floats(func(p int) vm.Vec {
				gap := k.Vector(vm.FMax, k.Vector(vm.FSub, mins[p], c), k.Vector(vm.FSub, c, maxes[p]))
				gap = k.Vector(vm.FMax, gap, k.number(0))
				return k.fold(vm.FAdd, sum, p, k.Vector(vm.FMul, gap, gap))
			})
		}
		return k.against(vm.FLe, sum, reach), func() vm.Row { return sum }
	}
}

func slab(k *emitter, q fields) rule {
	inv, from := k.point(q("Inv")), [2][]vm.Vec{k.point(q("A")), k.point(q("B"))}
	ends := [2]vm.Vec{k.scalar(q("Range")), k.scalar(q("Range").Plus(k.FloatSize))}
	slack := float64(query.Slack[float32]())
	if k.FloatSize == 8 {
		slack = query.Slack[float64]()
	}
	return func(f faces) (vm.Row, distances) {
		var span [2]vm.Row // entry and exit
		for side, limit := range []vm.VecOp{vm.FMax, vm.FMin} {
			end := k.Force(ends[side])
			span[side] = k.floats(func(int) vm.Vec { return end })
			for axis := range k.Dims {
				face, origin, scale := f(side, axis), k.Force(from[side][axis]), k.Force(inv[axis])
				span[side] = k.floats(func(p int) vm.Vec {
					t := k.Vector(vm.FMul, k.Vector(vm.FSub, face[p], origin), scale)
					return k.Vector(limit, t, span[side][p]) // in this order a NaN t sets no limit
				})
			}
		}
		entry, exit := span[0], span[1]
		pass := k.floats(func(p int) vm.Vec {
			inTime := k.Vector(vm.FLe, entry[p], k.Vector(vm.FMul, exit[p], k.number(slack)))
			return k.Vector(vm.BitAnd, inTime, k.Vector(vm.FLt, entry[p], k.number(math.Inf(1))))
		})
		return pass, func() vm.Row { return k.against(vm.FMin, entry, ends[1]) }
	}
}

func planes(k *emitter, q fields) rule {
	return func(f faces) (vm.Row, distances) {
		var mins, maxes []vm.Row
		for axis := range k.Dims {
			mins, maxes = append(mins, f(0, axis)), append(maxes, f(1, axis))
		}
		loop, done := k.fresh("plane"), k.fresh("planesDone")
		outside := k.floats(func(int) vm.Vec { return k.Zero() })
		at, left := k.load(8, q("Planes")), k.load(1, q("PlaneCount"))
		plane := k.plane.at(at)
		k.JumpIf(left, vm.Eq, vm.Imm(0), done)
		k.Label(loop)
		var sum vm.Row
		for axis := range k.Dims {
			normal := k.Force(k.Splat(k.FloatSize, plane("Normal").Plus(axis*k.FloatSize)))
			unused := k.Vector(vm.FEq, normal, k.number(0)) // zero times an infinite face would be NaN
			sum = k.floats(func(p int) vm.Vec {
				term := k.Vector(vm.FMul, normal, k.BySign(normal, maxes[axis][p], mins[axis][p]))
				return k.fold(vm.FAdd, sum, p, k.Vector(vm.BitClear, term, unused))
			})
		}
		for p, v := range k.against(vm.FAdd, sum, k.Splat(k.FloatSize, plane("Offset"))) {
			k.OrInto(outside[p], k.Vector(vm.FLt, v, k.number(0)))
		}
		k.update(vm.Add, at, vm.Imm(k.plane.size()))
		k.update(vm.Sub, left, vm.Imm(1))
		k.JumpIf(left, vm.Ne, vm.Imm(0), loop)
		k.Label(done)
		return k.isZero(outside), k.noDistance
	}
}
