package drivers

import (
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

const boxesType = "[]broadside.Box[T, V]"

var escapeDriver = Driver{
	Name:   "Escape",
	Doc:    "lists the boxes that their stored ones do not serve",
	Params: []Param{{"s", "*abi.Escape[T, V]"}, {"boxes", boxesType}, {"stored", boxesType}},
	emit:   escape,
}

// escaper takes one box a turn, with an axis in each of the first lanes of a vector.
type escaper struct {
	*emitter
	state            fields
	ids, deltas      vm.Reg
	at, n            vm.Reg
	end, stored      vm.Operand
	axes             vm.Row // a mask of those lanes
	padding, stretch vm.Vec
}

func escape(k *emitter) {
	state := k.escape.at(k.arg("s"))
	e := escaper{
		emitter: k,
		state:   state,
		ids:     k.load(8, state("IDs")),
		deltas:  k.load(8, state("Deltas")),
		at:      k.load(8, state("At")),
		n:       k.value(vm.Imm(0)),
		end:     k.Keep(state("End")),
		stored:  k.Keep(state("Stored")),
		padding: k.Force(k.Splat(k.FloatSize, state("Padding"))),
		stretch: k.Force(k.Splat(k.FloatSize, state("Stretch"))),
	}
	pointSize := k.Dims * k.FloatSize
	for _, words := range k.Iota()[:(pointSize+k.VecSize()-1)/k.VecSize()] {
		e.axes = append(e.axes, k.Vector(vm.WGt, k.word(uint32(pointSize/wordSize)), words))
	}
	k.JumpIf(e.at, vm.Ge, e.end, "done")
	k.JumpIf(k.load(8, state.length("Deltas")), vm.Eq, vm.Imm(0), "still")
	e.loop("moving", true)
	e.loop("still", false)

	k.phase("done", "Record where to resume.")
	k.Store(8, state("At"), e.at)
	k.Store(8, state("N"), e.n)
}

func (e escaper) loop(label string, withDeltas bool) {
	failed, listed := e.fresh("failed"), e.fresh("listed")
	e.phase(label, "Find a box, and the stored one of its id.")
	id := e.load(wordSize, e.ids.Elem(e.at, wordSize).Named("IDs[At]"))
	e.JumpIf(id, vm.Ge, e.stored, listed)
	stored := e.box.at(e.Indexed(e.arg("stored"), id, e.box.size()))
	box := e.box.at(e.Indexed(e.arg("boxes"), e.at, e.box.size()))
	var delta *vm.Mem
	if withDeltas {
		at := e.Indexed(e.deltas, e.at, e.Dims*e.FloatSize).At(0).Named("Deltas[At]")
		delta = &at
	}
	for p := range e.axes {
		faults := e.Vector(vm.BitClear, e.axes[p], e.serves(stored, box, delta, p*e.VecSize()))
		e.JumpIf(e.AnyLane(faults), vm.Ne, vm.Imm(0), failed)
	}
	e.next(label)

	e.phase(failed, "Make the stored box serve nothing.")
	e.StoreFirst(stored("Min"), e.number(math.Inf(1)))
	e.phase(listed, "List the position.")
	e.Store(8, e.state("Out").Elem(e.n, 8), e.at)
	e.update(vm.Add, e.n, vm.Imm(1))
	full := e.fresh("full")
	e.JumpIf(e.n, vm.Eq, vm.Imm(abi.MaxEscapes), full)
	e.next(label)
	e.Label(full)
	e.update(vm.Add, e.at, vm.Imm(1))
	e.Jump("done")
}

func (e escaper) next(label string) {
	e.update(vm.Add, e.at, vm.Imm(1))
	e.JumpIf(e.at, vm.Lt, e.end, label)
	e.Jump("done")
}

// serves marks the axes on which the rule of abi.Escape holds, from an offset into each point.
func (e escaper) serves(stored, box fields, delta *vm.Mem, offset int) vm.Vec {
	load := func(point vm.Mem) vm.Vec { return e.Force(e.LoadVec(point.Plus(offset))) }
	low, high := load(box("Min")), load(box("Max"))
	side := e.Vector(vm.FSub, high, low)
	pass := e.Vector(vm.FLe, e.number(0), side)
	require := func(op vm.VecOp, a, b vm.Vec) { pass = e.Vector(vm.BitAnd, pass, e.Vector(op, a, b)) }
	fresh := e.Vector(vm.FAdd, side, e.padding)
	if delta != nil {
		speed := e.Vector(vm.BitClear, load(*delta), e.number(math.Copysign(0, -1)))
		require(vm.FLt, speed, e.number(math.Inf(1)))
		fresh = e.Vector(vm.FAdd, fresh, e.Vector(vm.FMul, e.stretch, speed))
	}
	storedLow, storedHigh := load(stored("Min")), load(stored("Max"))
	require(vm.FLe, storedLow, low)
	require(vm.FLe, high, storedHigh)
	require(vm.FLe, e.Vector(vm.FSub, storedHigh, storedLow), e.Vector(vm.FAdd, fresh, fresh))
	return pass
}
