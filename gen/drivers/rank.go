package drivers

import (
	"math"

	"github.com/broadside/broadside/gen/vm"
)

var rankDriver = Driver{
	Name:   "Rank",
	Doc:    "finds the value at a position in sorted order",
	Params: []Param{{"s", "*abi.Rank[T, V]"}, {"values", "[]T"}, {"found", "*T"}},
	emit:   rank,
}

// rank compares every value with every other, so no branch depends on them. The one that it seeks
// is the greatest that has no more than Position below it.
func rank(k *emitter) {
	state := k.rank.at(k.arg("s"))
	values := k.arg("values")
	end := k.endOf(values, state("Count"))
	position := k.Force(k.Splat(wordSize, state("Position")))
	none := k.number(math.Inf(-1))
	best := k.Vector(vm.FAdd, none, none) // a register of its own

	at := k.cursor(values)
	k.until(at, vm.Imm(k.VecSize()), end, "candidates", func() {
		candidates := k.Force(k.LoadVec(at.At(0).Named("values")))
		room := k.Zero()
		other := k.cursor(values)
		k.until(other, vm.Imm(lanes*k.FloatSize), end, "others", func() {
			k.Comment("Take one off for each of eight values that is less.")
			for i := range lanes {
				k.Accumulate(vm.WAdd, room, k.Vector(vm.FLt, k.splatAt(other.At(0).Named("values"), i), candidates))
			}
		})
		k.Accumulate(vm.FMax, best, k.BySign(k.Vector(vm.WAdd, room, position), candidates, none))
	})
	found := k.outermost(vm.FMax, best)
	k.StoreFirst(k.arg("found").At(0).Named("found"), found)

	k.Comment("Count the values below it.")
	found = k.SplatFirst(found)
	words := k.value(vm.Imm(0))
	k.until(values, vm.Imm(stripSize), end, "count", func() {
		k.update(vm.Add, words, k.CountLanes(k.under(k.loadStrip(values.At(0).Named("values")), found)))
	})
	k.storeFloats(state("Below"), k.calc(vm.Shl, words, vm.Imm(2)))
}
