package drivers

import (
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

const boxesType = "[]broadside.Box[T, V]"

const (
	// boxesAhead is how far the kernel prefetches.
	boxesAhead = 48
	// singles is how many boxes it takes one by one before it looks for a run again.
	singles = 2 * lanes
)

var escapeDriver = Driver{
	Name:   "Escape",
	Doc:    "lists the boxes that their stored ones do not serve",
	Params: []Param{{"s", "*abi.Escape[T, V]"}, {"boxes", boxesType}, {"stored", boxesType}},
	emit:   escape,
}

// escaper keeps a point in a vector, with an axis in each of the first lanes.
type escaper struct {
	*emitter
	state            fields
	numbers, deltas  vm.Reg
	at, n            vm.Reg
	end, stored      vm.Operand
	axes             vm.Row // a mask of those lanes
	padding, stretch vm.Vec
	spare            vm.Reg // the address of N, which takes the writes that would need a branch
}

func escape(k *emitter) {
	state := k.escape.at(k.arg("s"))
	e := escaper{
		emitter: k,
		state:   state,
		numbers: k.load(8, state("Numbers")),
		deltas:  k.load(8, state("Deltas")),
		at:      k.load(8, state("At")),
		n:       k.value(vm.Imm(0)),
		end:     k.Keep(state("End")),
		stored:  k.Keep(state("Stored")),
		padding: k.Force(k.Splat(k.FloatSize, state("Padding"))),
		stretch: k.Force(k.Splat(k.FloatSize, state("Stretch"))),
		spare:   k.calc(vm.Add, k.arg("s"), vm.Imm(state("N").Disp)),
	}
	pointSize := k.Dims * k.FloatSize
	for _, words := range k.Iota()[:(pointSize+k.VecSize()-1)/k.VecSize()] {
		e.axes = append(e.axes, e.isAxis(words))
	}
	k.JumpIf(k.load(8, state.length("Deltas")), vm.Eq, vm.Imm(0), "still")
	e.loop("moving", true)
	e.loop("still", false)

	k.phase("done", "Record where to resume.")
	k.Store(8, state("At"), e.at)
	k.Store(8, state("N"), e.n)
}

// loop passes over runs of numbers whose boxes all serve, and otherwise takes a few boxes singly.
func (e escaper) loop(label string, withDeltas bool) {
	singly := e.fresh("singly")
	e.phase(label, "See whether the next eight numbers are a run, and have stored boxes.")
	e.JumpIf(e.at, vm.Ge, e.end, "done")
	e.JumpIf(e.calc(vm.Add, e.at, vm.Imm(lanes)), vm.Gt, e.end, singly)
	numbers := e.numbers.Elem(e.at, wordSize).Named("Numbers[At]")
	number := e.load(wordSize, numbers)
	e.JumpIf(e.calc(vm.Add, number, vm.Imm(lanes)), vm.Gt, e.stored, singly)
	run := e.against(vm.WAdd, e.Iota(), e.Splat(wordSize, numbers))
	e.JumpIf(e.bits(e.both(vm.WEq, run, e.loadRow(wordSize, numbers))), vm.Ne, vm.Imm(1<<lanes-1), singly)

	e.Comment("Pass over the run if all its stored boxes serve.")
	stored := e.Indexed(e.arg("stored"), number, e.box.size())
	e.JumpIf(e.faults(stored, lanes, withDeltas), vm.Ne, vm.Imm(0), singly)
	e.update(vm.Add, e.at, vm.Imm(lanes))
	e.Jump(label)

	e.phase(singly, "Take some boxes one by one.")
	stop := e.calc(vm.Add, e.at, vm.Imm(singles))
	e.SetIf(stop, e.inRegister(e.end), stop, vm.Gt, e.end)
	e.listUpTo(stop, withDeltas)
	e.Jump(label)
}

// listUpTo takes the boxes one by one, up to a position.
func (e escaper) listUpTo(stop vm.Reg, withDeltas bool) {
	single, known, listed := e.fresh("single"), e.fresh("known"), e.fresh("listed")
	e.Label(single)
	number := e.load(wordSize, e.numbers.Elem(e.at, wordSize).Named("Numbers[At]"))
	e.Store(8, e.state("Out").Elem(e.n, 8), e.at)
	e.JumpIf(number, vm.Lt, e.stored, known)
	e.update(vm.Add, e.n, vm.Imm(1))
	e.Jump(listed)

	e.phase(known, "If a stored box fails, list it and make it serve nothing. A branch on that could not be predicted.")
	stored := e.Indexed(e.arg("stored"), number, e.box.size())
	failed := e.faults(stored, 1, withDeltas)
	e.IncIf(e.n, failed, vm.Ne)
	e.SetIf(stored, e.spare, failed, vm.Eq, vm.Imm(0))
	e.StoreFirst(e.box.at(stored)("Min"), e.number(math.Inf(1)))
	e.Label(listed)
	e.update(vm.Add, e.at, vm.Imm(1))
	e.JumpIf(e.n, vm.Eq, vm.Imm(abi.MaxEscapes), "done")
	e.JumpIf(e.at, vm.Lt, stop, single)
}

// faults returns zero if some stored boxes in a row serve those from At on.
func (e escaper) faults(stored vm.Reg, count int, withDeltas bool) vm.Reg {
	size, pointSize := e.box.size(), e.Dims*e.FloatSize
	box := e.Indexed(e.arg("boxes"), e.at, size)
	for line := 0; line < count*size; line += cacheLine {
		e.Prefetch(box.At(boxesAhead*size + line).Named("a later box"))
	}
	var deltas vm.Reg
	if withDeltas {
		deltas = e.Indexed(e.deltas, e.at, pointSize)
	}
	together := 1 // boxes in a vector
	if count > 1 && !withDeltas && 2*size == e.VecSize() {
		together = 2
	}
	var faults vm.Row
	for p, words := range e.Iota()[:(pointSize+e.VecSize()-1)/e.VecSize()] {
		var pass vm.Row
		for i := 0; i < count; i += together {
			load := func(point vm.Mem, stride int) vm.Vec {
				return e.loadPoint(point.Plus(i*stride+p*e.VecSize()), together)
			}
			corners := func(b fields) [2]vm.Vec { return [2]vm.Vec{load(b("Min"), size), load(b("Max"), size)} }
			var delta vm.Row
			if withDeltas {
				delta = vm.Row{load(deltas.At(0).Named("Deltas[At]"), pointSize)}
			}
			pass = vm.Row{e.accumulate(vm.BitAnd, pass, 0, e.serves(corners(e.box.at(stored)), corners(e.box.at(box)), delta))}
		}
		if together > 1 {
			words = e.Vector(vm.BitAnd, words, e.word(uint32(size/wordSize-1)))
			faults = vm.Row{e.Vector(vm.BitClear, e.isAxis(words), pass[0])}
			break
		}
		faults = vm.Row{e.accumulate(vm.BitOr, faults, 0, e.Vector(vm.BitClear, e.axes[p], pass[0]))}
	}
	return e.AnyLane(faults[0])
}

// isAxis marks the words, numbered from the start of a box, that are of its first point.
func (e escaper) isAxis(words vm.Vec) vm.Vec {
	return e.Vector(vm.WGt, e.word(uint32(e.Dims*e.FloatSize/wordSize)), words)
}

// loadPoint loads a point of one or more boxes. It loads no more if it can, since a whole vector
// often lies on two cache lines.
func (e escaper) loadPoint(point vm.Mem, boxes int) vm.Vec {
	if size := e.Dims * e.FloatSize; size == 8 && boxes == 1 {
		return e.Force(e.Splat(size, point))
	}
	return e.Force(e.LoadVec(point))
}

// serves marks the axes on which the rule of abi.Escape holds. delta has one vector, or none.
func (e escaper) serves(stored, box [2]vm.Vec, delta vm.Row) vm.Vec {
	side := e.Vector(vm.FSub, box[1], box[0])
	pass := e.Vector(vm.FLe, e.number(0), side)
	require := func(op vm.VecOp, a, b vm.Vec) { pass = e.Vector(vm.BitAnd, pass, e.Vector(op, a, b)) }
	fresh := e.Vector(vm.FAdd, side, e.padding)
	if delta != nil {
		speed := e.Vector(vm.BitClear, delta[0], e.number(math.Copysign(0, -1)))
		require(vm.FLt, speed, e.number(math.Inf(1)))
		fresh = e.Vector(vm.FAdd, fresh, e.Vector(vm.FMul, e.stretch, speed))
	}
	require(vm.FLe, stored[0], box[0])
	require(vm.FLe, box[1], stored[1])
	require(vm.FLe, e.Vector(vm.FSub, stored[1], stored[0]), e.Vector(vm.FAdd, fresh, fresh))
	return pass
}
