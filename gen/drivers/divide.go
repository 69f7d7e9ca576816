package drivers

import "github.com/broadside/broadside/gen/vm"

var divideDriver = Driver{
	Name:   "Divide",
	Doc:    "moves points to the two ends of a gap",
	Params: []Param{{"s", "*abi.Divide[T, V]"}, {"from", "[]T"}, {"to", "[]T"}},
	emit:   divide,
}

// divide stores each strip whole at both ends of the gap. What does not belong at an end falls in
// the gap, and the last strip fills the gap exactly, so nothing outside it is written.
func divide(k *emitter) {
	state := k.divide.at(k.arg("s"))
	at, to := k.arg("from"), k.arg("to")
	column := k.columns(state("Stride"), k.Dims+1)
	end := k.endOf(at, state("Count"))
	front, back := k.endOf(to, state("Front")), k.endOf(to, state("Back"))
	cut := k.axisPlane.in(state("Cut"))
	limit := k.Force(k.Splat(k.FloatSize, cut("At")))
	offset := k.loadBytes(cut("Column"))
	k.Comment("Registers are short, so Front holds the address of to until the end.")
	k.Store(8, state("Front"), to)

	k.until(at, vm.Imm(stripSize), end, "strip", func() {
		values := k.forced(k.loadStrip(at.Elem(offset, 1).Named("column of Cut")))
		first := k.under(values, limit)
		k.JumpIf(state("Ties"), vm.Eq, vm.Imm(0), "move")
		k.breakTies(state, at, first, k.against(vm.FEq, values, limit))

		k.phase("move", "Move every column alike.")
		partition := k.Partition(first)
		k.update(vm.Sub, back, vm.Imm(stripSize))
		for c := range k.Dims + 1 {
			strip := partition(k.loadStrip(column(at, c)))
			k.storeRow(column(front, c), strip)
			k.storeRow(column(back, c), strip)
		}
		moved := k.countBytes(first)
		k.update(vm.Add, front, moved)
		k.update(vm.Add, back, moved)
	})
	k.update(vm.Sub, back, state("Front"))
	k.update(vm.Sub, front, state("Front"))
	k.storeFloats(state("Back"), back)
	k.storeFloats(state("Front"), front)
}

// breakTies adds to first those of the tied floats of the strip at an address that go to the front.
func (k *emitter) breakTies(state fields, at, first vm.Reg, tied vm.Row) {
	k.Comment("Break ties on a second axis.")
	tiebreak := k.axisPlane.in(state("Tiebreak"))
	limit := k.Force(k.Splat(k.FloatSize, tiebreak("At")))
	values := k.forced(k.loadStrip(at.Elem(k.loadBytes(tiebreak("Column")), 1).Named("column of Tiebreak")))
	k.update(vm.Or, first, k.bits(k.both(vm.BitAnd, tied, k.against(vm.FLt, values, limit))))
	k.JumpIf(state("Quota"), vm.Eq, vm.Imm(0), "move")
	left := k.bits(k.both(vm.BitAnd, tied, k.against(vm.FEq, values, limit)))
	quota := k.load(8, state("Quota"))

	k.phase("tie", "Send one more that ties on both axes to the front.")
	k.JumpIf(left, vm.Eq, vm.Imm(0), "broken")
	k.update(vm.Or, first, left)
	for range k.FloatSize / wordSize {
		k.DropLowest(left)
	}
	k.update(vm.Clear, first, left)
	k.update(vm.Sub, quota, vm.Imm(1))
	k.JumpIf(quota, vm.Ne, vm.Imm(0), "tie")
	k.Label("broken")
	k.Store(8, state("Quota"), quota)
}
