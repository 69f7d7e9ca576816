package drivers

import (
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/query"
)

// predicate is what a driver asks of eight boxes.
type predicate struct {
	name     string // the name of its query.Shape
	directed bool   // its sides are the near and the far face; and it cannot tell that a subtree matches whole
	origin   bool   // it measures distances from Params.A
	sketched bool   // a scan can answer it from a columns.Sketch
	unroll   int    // rows to scan in one turn of the loop, if more than one

	// load reads the query's numbers.
	load func(k *emitter, q fields) evaluator
}

var predicates = []predicate{
	{name: "Box", sketched: true, unroll: 4, load: box},
	{name: "Sphere", origin: true, unroll: 4, load: sphere},
	{name: "Slab", origin: true, directed: true, load: slab},
	{name: "Planes", load: planes},
}

// evaluator emits a predicate on eight boxes, and returns a mask of floats.
type evaluator func(f faces) (pass vm.Row, dist distances)

// distances emits the Entry or DistSq of eight boxes, for the drivers that need them.
type distances func() vm.Row

// The elements of Params.Range.
const (
	rangeStart = iota
	rangeReach
)

func (k *emitter) noDistance() vm.Row { return k.floats(func(int) vm.Vec { return k.number(0) }) }

// overlaps marks those of eight boxes that overlap the one from lo to hi.
func (k *emitter) overlaps(f faces, lo, hi []vm.Vec) (pass vm.Row) {
	for axis := range k.Dims {
		mins, maxes := f(0, axis), f(1, axis)
		from := k.Force(lo[axis])
		to := from
		if hi[axis] != lo[axis] {
			to = k.Force(hi[axis])
		}
		pass = k.floats(func(p int) vm.Vec {
			starts := k.Vector(vm.FLe, mins[p], to)
			ends := k.Vector(vm.FLe, from, maxes[p])
			return k.accumulate(vm.BitAnd, pass, p, k.Vector(vm.BitAnd, starts, ends))
		})
	}
	return pass
}

func box(k *emitter, q fields) evaluator {
	lo, hi := k.holdPoint(q("A")), k.holdPoint(q("B"))
	return func(f faces) (vm.Row, distances) {
		k.Comment("Box: min <= B and A <= max, on every axis.")
		return k.overlaps(f, lo, hi), k.noDistance
	}
}

func sphere(k *emitter, q fields) evaluator {
	center := k.holdPoint(q("A"))
	reach := k.holdAt(q("Range"), rangeReach)
	return func(f faces) (vm.Row, distances) {
		k.Comment("Sphere: the sum of max(min-A, A-max, 0)^2 over the axes is at most the squared radius.")
		var sum vm.Row
		for axis := range k.Dims {
			mins, maxes := f(0, axis), f(1, axis)
			c := k.Force(center[axis])
			sum = k.floats(func(p int) vm.Vec {
				gap := k.Vector(vm.FMax, k.Vector(vm.FSub, mins[p], c), k.Vector(vm.FSub, c, maxes[p]))
				gap = k.Vector(vm.FMax, gap, k.number(0))
				return k.accumulate(vm.FAdd, sum, p, k.Vector(vm.FMul, gap, gap))
			})
		}
		return k.against(vm.FLe, sum, reach), func() vm.Row { return sum }
	}
}

func slab(k *emitter, q fields) evaluator {
	inv := k.holdPoint(q("Inv"))
	from := [2][]vm.Vec{k.holdPoint(q("A")), k.holdPoint(q("B"))}
	ends := [2]vm.Vec{k.holdAt(q("Range"), rangeStart), k.holdAt(q("Range"), rangeReach)}
	slack := float64(query.Slack[float32]())
	if k.FloatSize == 8 {
		slack = query.Slack[float64]()
	}
	formulas := [2]string{
		"Slab: entry is the greatest of Range[0] and (near-A)*Inv over the axes.",
		"Exit is the least of Range[1] and (far-B)*Inv over the axes.",
	}
	return func(f faces) (vm.Row, distances) {
		var span [2]vm.Row // entry and exit
		for side, limit := range []vm.VecOp{vm.FMax, vm.FMin} {
			k.Comment(formulas[side])
			end := k.Force(ends[side])
			span[side] = k.floats(func(int) vm.Vec { return end })
			for axis := range k.Dims {
				face := f(side, axis)
				origin := k.Force(from[side][axis])
				scale := k.Force(inv[axis])
				span[side] = k.floats(func(p int) vm.Vec {
					t := k.Vector(vm.FMul, k.Vector(vm.FSub, face[p], origin), scale)
					return k.Vector(limit, t, span[side][p]) // in this order a NaN t sets no limit
				})
			}
		}
		k.Comment("A hit has a finite entry <= exit*slack.")
		entry, exit := span[0], span[1]
		pass := k.floats(func(p int) vm.Vec {
			inTime := k.Vector(vm.FLe, entry[p], k.Vector(vm.FMul, exit[p], k.number(slack)))
			finite := k.Vector(vm.FLt, entry[p], k.number(math.Inf(1)))
			return k.Vector(vm.BitAnd, inTime, finite)
		})
		return pass, func() vm.Row { return k.against(vm.FMin, entry, ends[rangeReach]) }
	}
}

func planes(k *emitter, q fields) evaluator {
	return func(f faces) (vm.Row, distances) {
		k.Comment("Planes: a box fails if Normal.corner + Offset < 0 at its farthest corner along some Normal.")
		var mins, maxes []vm.Row
		for axis := range k.Dims {
			mins = append(mins, f(0, axis))
			maxes = append(maxes, f(1, axis))
		}
		loop, done := k.fresh("plane"), k.fresh("planesDone")
		outside := k.floats(func(int) vm.Vec { return k.Zero() })
		at := k.load(8, q("Planes"))
		left := k.load(1, q("PlaneCount"))
		plane := k.plane.at(at)
		k.JumpIf(left, vm.Eq, vm.Imm(0), done)
		k.Label(loop)
		var sum vm.Row
		for axis := range k.Dims {
			normal := k.Force(k.splatAt(plane("Normal"), axis))
			unused := k.Vector(vm.FEq, normal, k.number(0)) // zero times an infinite face would be NaN
			sum = k.floats(func(p int) vm.Vec {
				term := k.Vector(vm.FMul, normal, k.BySign(normal, maxes[axis][p], mins[axis][p]))
				return k.accumulate(vm.FAdd, sum, p, k.Vector(vm.BitClear, term, unused))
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
