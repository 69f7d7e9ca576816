package drivers

import (
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var refitDriver = Driver{
	Name:   "Refit",
	Doc:    "writes the bounds of blocks into the lanes that hold them",
	Params: []Param{{"s", "*abi.Refit"}, {"from", slabType}, {"to", slabType}},
	emit:   refit,
}

// outward picks the outer of two faces, by their side.
var outward = [2]vm.VecOp{vm.FMin, vm.FMax}

func refit(k *emitter) {
	state := structOf[abi.Refit]().at(k.arg("s"))
	linkType := structOf[abi.Link]()
	at := k.load(8, state("Links"))
	left := k.load(8, state.length("Links"))
	link := linkType.at(at)
	k.JumpIf(left, vm.Eq, vm.Imm(0), "done")

	k.phase("next", "Find a link's child, and the lane that holds it.")
	child := k.blockFaces(k.address(k.arg("from"), k.load(wordSize, link("Child"))))
	addr := k.load(wordSize, link("Addr"))
	parent := k.address(k.arg("to"), addr)
	lane := k.Base(parent.Elem(k.calc(vm.And, addr, laneBits), k.FloatSize))
	for side := range outward {
		for axis := range k.Dims {
			k.storeBound(k.faceAt(lane, side, axis), side, axis, child(side, axis))
		}
	}
	k.update(vm.Add, at, vm.Imm(linkType.size()))
	k.update(vm.Sub, left, vm.Imm(1))
	k.JumpIf(left, vm.Ne, vm.Imm(0), "next")
	k.Label("done")
}

// storeBound stores the outermost of a row of faces, some of which may be of empty lanes.
func (k *emitter) storeBound(to vm.Mem, side, axis int, row vm.Row) {
	k.Comment("Reduce eight faces to the outermost, for " + to.Name + ".")
	if side == 0 && axis == 0 {
		row = k.against(vm.FMin, row, k.number(math.Inf(1))) // replaces an empty lane's NaN
	}
	// Adding zero turns -0 into +0, so the order of the reduction does not show.
	k.StoreFirst(to, k.Vector(vm.FAdd, k.Fold(outward[side], row), k.number(0)))
}
