package drivers

import (
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var checkDriver = Driver{
	Name:   "Check",
	Doc:    "finds whether boxes can be stored",
	Params: []Param{{"s", "*abi.Check"}, {"boxes", boxesType}, {"faulty", "*bool"}},
	emit:   check,
}

func check(k *emitter) {
	count := k.load(8, structOf[abi.Check]().at(k.arg("s"))("Count"))
	faults := k.eachSide(k.arg("boxes"), count, k.box.size(), 0, func(vm.Vec) {})
	k.raiseFlag(k.arg("faulty").At(0).Named("faulty"), faults)
}

// eachSide visits the sides of the boxes that are left. They lie a stride apart, from an offset after the
// address in at. It returns a mask that has a lane set if one of them cannot be stored.
func (k *emitter) eachSide(at, left vm.Reg, stride, offset int, visit func(side vm.Vec)) vm.Vec {
	faults := k.Zero()
	// The last few boxes are taken singly, each in all lanes.
	for _, n := range []int{lanes, 1} {
		loop, done := k.fresh("next"), k.fresh("done")
		k.JumpIf(left, vm.Lt, vm.Imm(n), done)
		k.Label(loop)
		box := func(lane int) vm.Mem { return at.At(lane%n*stride + offset).Named("Box") }
		k.eachPart(box, func(_ int, c corners) {
			for axis := range k.Dims {
				side := k.Vector(vm.FSub, c[1][axis], c[0][axis])
				visit(side)
				k.OrInto(faults, k.unstorable(side))
			}
		})
		k.update(vm.Add, at, vm.Imm(n*stride))
		k.update(vm.Sub, left, vm.Imm(n))
		k.JumpIf(left, vm.Ge, vm.Imm(n), loop)
		k.Label(done)
	}
	return faults
}

// unstorable returns a mask of the sides that are negative or NaN.
func (k *emitter) unstorable(side vm.Vec) vm.Vec { return k.not(k.Vector(vm.FLe, k.number(0), side)) }

// not inverts a mask.
func (k *emitter) not(mask vm.Vec) vm.Vec { return k.Vector(vm.BitXor, mask, k.word(math.MaxUint32)) }

// raiseFlag sets a bool if any lane of a mask is set, and otherwise leaves it.
func (k *emitter) raiseFlag(flag vm.Mem, mask vm.Vec) {
	done := k.fresh("flagged")
	k.JumpIf(k.AnyLane(mask), vm.Eq, vm.Imm(0), done)
	k.Store(1, flag, k.value(vm.Imm(1)))
	k.Label(done)
}
