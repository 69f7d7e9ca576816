package drivers

import (
	"fmt"
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/meshes/abi"
)

var inf = math.Inf(1)

// faceTest is the formula of one vector of a leaf's faces. Package fallback of meshes explains each test.
type faceTest struct {
	*formula
	seeker seeker
	rows   vm.Mem              // the vector's place in the first row
	inRow  func(vm.Mem) vm.Mem // its place in a row outside the leaf
	miss   string              // where to go if no face of the vector can match
}

// measure returns the distance of each face of a leaf. It may jump to miss instead.
// Where a row is several vectors it loops over them, since a test is long.
func (s seeker) measure(leaf vm.Reg, miss string) vm.Row {
	test := func(rows vm.Mem, inRow func(vm.Mem) vm.Mem, miss string) vm.Vec {
		t := &faceTest{formula: s.newFormula(), seeker: s, rows: rows.Plus(s.mesh.leaf.size()), inRow: inRow, miss: miss}
		dist := t.distance()
		var room spillRoom
		if s.search() >= abi.EachOverlap {
			room = spillRoom{t.capsule("Spills"), abi.SpillSize}
		}
		return t.emit(room, dist)[0]
	}
	if lanes*s.FloatSize == s.VecSize() {
		return vm.Row{test(leaf.At(0), func(row vm.Mem) vm.Mem { return row }, miss)}
	}
	loop, none, measured := s.fresh("vector"), s.fresh("vectorMissed"), s.fresh("vectorDone")
	offset := s.value(vm.Imm(0))
	inRow := func(row vm.Mem) vm.Mem { return row.Elem(offset, 1) }
	s.Label(loop)
	s.StoreVec(inRow(s.state("Dist")), test(s.Indexed(leaf, offset, 1).At(0), inRow, none))
	s.Jump(measured)
	s.Label(none)
	s.StoreVec(inRow(s.state("Dist")), s.number(inf))
	s.Label(measured)
	s.update(vm.Add, offset, vm.Imm(s.VecSize()))
	s.JumpIf(offset, vm.Lt, vm.Imm(lanes*s.FloatSize), loop)
	return s.loadRow(s.FloatSize, s.state("Dist"))
}

func (t *faceTest) walker(field string) vm.Mem { return t.seeker.state(field) }

func (t *faceTest) capsule(field string) vm.Mem { return t.k.mesh.capsule.at(t.k.arg("c"))(field) }

// epsilons returns a multiple of the float's epsilon.
func (t *faceTest) epsilons(n float64) *term { return t.number(n * t.k.mesh.epsilon) }

func (t *faceTest) row(from vm.Mem, r int, name string) *term {
	return t.load(from.Plus(r * lanes * t.k.FloatSize).Named("Leaf." + name))
}

func (t *faceTest) corner(i int) triple {
	return t.each(func(axis int) *term { return t.row(t.rows, axis*t.k.Dims+i, fmt.Sprint("XYZ"[axis:axis+1], i)) })
}

func (t *faceTest) normal() triple {
	return t.each(func(axis int) *term { return t.row(t.rows, t.k.Dims*t.k.Dims+axis, "Normal"+"XYZ"[axis:axis+1]) })
}

// edges returns how many a face has, and after gives the corner at which one ends.
func (t *faceTest) edges() int { return 2*t.k.Dims - 3 }

func after(edge int) int { return (edge + 1) % 3 }

// sides gives one side of some boxes on an axis. For the slab test side 0 is the near one, and else the minimum.
type sides func(side, axis int) *term

// span narrows a span to some boxes. In this order a NaN sets no limit.
func (s seeker) span(f *formula, side sides, entry, exit *term) (*term, *term) {
	for axis := range s.Dims {
		from, to := f.splatAt(s.state("From"), axis), f.splatAt(s.state("To"), axis)
		entry = f.max(f.mul(f.sub(side(0, axis), from), f.splatAt(s.state("InvNear"), axis)), entry)
		exit = f.min(f.mul(f.sub(side(1, axis), to), f.splatAt(s.state("InvFar"), axis)), exit)
	}
	return entry, exit
}

// boxRange returns where the least and the greatest distance of a box that passes lie.
func (s seeker) boxRange() (floor, limit vm.Mem) {
	if s.search().IsRay() {
		return s.state("Floor"), s.state("Limit")
	}
	return s.state("Start"), s.state("Best")
}

// measureBox returns the distances of some boxes, and the most at which each passes. Neither is NaN.
func (s seeker) measureBox(f *formula, side sides) (dist, limit *term) {
	floor, farthest := s.boxRange()
	best := f.splat(farthest)
	if s.search().Moves() {
		return s.span(f, side, f.splat(floor), best)
	}
	for axis := range s.Dims {
		p := f.splatAt(s.state("From"), axis)
		gap := f.max(f.sub(side(0, axis), p), f.sub(p, side(1, axis)), nil)
		dist = f.add(dist, f.mul(gap, gap))
	}
	return dist, best
}

// missesBox marks the boxes that do not overlap the walker's.
func (s seeker) missesBox(f *formula, side sides) *term {
	var apart []*term
	for axis := range s.Dims {
		from, to := f.splatAt(s.state("From"), axis), f.splatAt(s.state("To"), axis)
		apart = append(apart, f.or(f.less(to, side(0, axis)), f.less(side(1, axis), from)))
	}
	return f.or(apart...)
}

// ownBox returns the sides of the faces' own boxes.
func (t *faceTest) ownBox() sides {
	var made [3][2]*term
	return func(side, axis int) *term {
		if made[axis][0] == nil {
			var corners []*term
			for i := range t.k.Dims {
				corners = append(corners, t.corner(i)[axis])
			}
			low, high := t.min(corners...), t.max(corners...)
			made[axis] = [2]*term{low, high}
			if t.k.search().Moves() {
				back := t.splatAt(t.walker("InvNear"), axis)
				made[axis] = [2]*term{t.choose(back, high, low), t.choose(back, low, high)}
			}
		}
		return made[axis][side]
	}
}

// passOwnBox leaves unless the box of some face passes, and otherwise marks those and returns their distances, if they have any.
func (t *faceTest) passOwnBox() (pass, dist *term) {
	t.comment("The box of each face must pass, and no face counts as nearer than its box.")
	if t.k.search().IsBox() {
		pass = t.equal(t.seeker.missesBox(t.formula, t.ownBox()), nil)
	} else {
		var limit *term
		dist, limit = t.seeker.measureBox(t.formula, t.ownBox())
		pass = t.atMost(dist, limit)
	}
	t.leaveUnless(pass, t.miss)
	return pass, dist
}

// inDoubt returns the distances that leave some faces to Go, and miss the others.
func (t *faceTest) inDoubt(mask *term) *term {
	return t.choose(mask, t.number(abi.Doubt), t.infinity())
}

// distance returns the distance of each face, abi.Doubt, or +Inf for a miss.
func (t *faceTest) distance() *term {
	switch t.k.search() {
	case abi.FirstRay, abi.EachRay:
		return t.ray()
	case abi.FirstPoint, abi.EachPoint:
		return t.point()
	case abi.EachOverlap:
		return t.overlap()
	case abi.FirstCapsule:
		return t.cast()
	}
	pass, _ := t.passOwnBox()
	return t.inDoubt(pass)
}
