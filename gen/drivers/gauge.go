package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var gaugeDriver = Driver{
	Name:   "Gauge",
	Doc:    "checks the boxes of items, and finds their longest side",
	Params: []Param{{"s", "*abi.Gauge"}, itemsParam, {"longest", "*T"}},
	emit:   gauge,
}

func gauge(k *emitter) {
	state := structOf[abi.Gauge]().at(k.arg("s"))
	result := k.arg("longest").At(0).Named("longest")
	longest := k.Force(k.Splat(k.FloatSize, result))
	raise := func(side vm.Vec) { k.Accumulate(vm.FMax, longest, side) }
	faults := k.eachSide(k.arg("items"), k.load(8, state("Count")), k.item.size(), k.item.offset("Box"), raise)
	k.raiseFlag(state("Faulty"), faults)
	k.StoreFirst(result, k.outermost(vm.FMax, longest))
}
