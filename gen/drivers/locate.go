package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var locateDriver = Driver{
	Name:   "Locate",
	Doc:    "writes the centres of items to columns",
	Params: []Param{{"s", "*abi.Locate"}, itemsParam, pointsParam},
	emit:   locate,
}

type locator struct {
	*emitter
	column  columnsAt
	endless vm.Vec
}

func locate(k *emitter) {
	state := structOf[abi.Locate]().at(k.arg("s"))
	l := locator{k, k.columns(state("Stride"), k.Dims+1), k.Zero()}
	at, end := k.load(8, state("From")), k.Keep(state("To"))
	k.JumpIf(state.length("Picks"), vm.Eq, vm.Imm(0), "inOrder")

	picks := k.load(8, state("Picks"))
	k.until(at, vm.Imm(lanes), end, "picked", func() {
		row := k.Base(picks.Elem(at, wordSize).Named("Locate.Picks"))
		position := func(lane int) vm.Reg { return k.load(wordSize, row.Nth(lane, wordSize)) }
		l.writeRow(position, func(lane int) vm.Reg { return k.Indexed(k.arg("items"), position(lane), k.item.size()) }, 0)
	})
	k.Jump("done")

	k.Label("inOrder")
	k.until(at, vm.Imm(lanes), end, "row", func() {
		first := k.Indexed(k.arg("items"), at, k.item.size())
		position := func(lane int) vm.Reg { return k.calc(vm.Add, at, vm.Imm(lane)) }
		l.writeRow(position, func(int) vm.Reg { return first }, k.item.size())
	})

	k.Label("done")
	k.raiseFlag(state("Endless"), l.endless)
}

// writeRow writes the next eight points. The item of a lane lies that many steps after its base.
func (l locator) writeRow(position, base func(lane int) vm.Reg, step int) {
	points := l.arg("points")
	box := func(lane int) vm.Mem { return l.item.in(base(lane).At(lane * step))("Box") }
	l.eachPart(box, func(p int, c corners) {
		var sum vm.Row
		for axis := range l.Dims {
			center := l.Vector(vm.FMul, l.Vector(vm.FAdd, c[0][axis], c[1][axis]), l.number(abi.CenterScale))
			l.StoreVec(l.Base(l.column(points, axis)).Plus(p*l.VecSize()), center)
			sum = vm.Row{l.accumulate(vm.FAdd, sum, 0, center)}
		}
		l.Comment("Only a finite number less itself is zero.")
		l.OrInto(l.endless, l.not(l.Vector(vm.FEq, l.Vector(vm.FSub, sum[0], sum[0]), l.number(0))))
	})
	names := l.Base(l.column(points, l.Dims))
	for lane := range lanes {
		l.Store(l.FloatSize, names.Nth(lane, l.FloatSize), position(lane))
	}
	l.update(vm.Add, points, vm.Imm(lanes*l.FloatSize))
}
