package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var gatherDriver = Driver{
	Name:   "Gather",
	Doc:    "writes new boxes to leaves",
	Params: []Param{{"s", "*abi.Gather"}, {"boxes", boxesType}, blocksParam},
	emit:   gather,
}

func gather(k *emitter) {
	state, linkType := structOf[abi.Gather]().at(k.arg("s")), structOf[abi.Link]()
	link := k.load(8, state("Leaves"))
	end := k.Indexed(link, k.load(8, state.length("Leaves")), linkType.size())
	k.until(link, vm.Imm(linkType.size()), end, "leaf", func() {
		ref := k.load(wordSize, linkType.at(link)("Child"))
		leaf := k.address(k.arg("blocks"), ref)
		k.Comment("A lane that keeps its box reads the first one, and drops it.")
		at := k.Indexed(state("Sources"), k.calc(vm.And, ref, ^laneBits), wordSize)
		sources := k.forced(k.loadRow(wordSize, at.At(0).Named("Gather.Sources[i]")))
		kept := k.isZero(sources)
		positions := k.against(vm.WAdd, k.against(vm.WMax, sources, k.word(1)), k.word(^uint32(0)))
		k.storeRow(state("Positions"), positions)
		kept = k.Widen(kept)
		box := func(lane int) vm.Mem {
			position := k.load(wordSize, state("Positions").Nth(lane, wordSize))
			return k.Indexed(k.arg("boxes"), position, k.box.size()).At(0).Named("Box")
		}
		k.eachPart(box, func(p int, c corners) {
			k.eachFace(leaf, p, c, func(at vm.Mem, v vm.Vec) { k.StoreVec(at, k.BySign(kept[p], v, k.LoadVec(at))) })
		})
	})
}
