package drivers

import (
	"math/bits"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

// wideNeighbor is an output with a distance in float64. With one in float32 it is two words.
var wideNeighbor = structOf[abi.Neighbor[float64]]()

// output adds the values that chosen selects to Out, in a batch each after its member.
func (w walker) output(chosen vm.Reg, values vm.Row) {
	if !w.batch {
		w.outputWords(chosen, values)
		return
	}
	w.Comment("Left-pack the results onto the output.")
	packed := w.Pack(chosen, values)
	w.outputPairs(chosen, w.members(), packed)
}

// outputWords adds the values that chosen selects to Out.
func (w walker) outputWords(chosen vm.Reg, values vm.Row) {
	w.Comment("Left-pack the results onto the output.")
	packed := w.Pack(chosen, values)
	w.storeRow(w.inRegister(w.out).Elem(w.n, wordSize).Named("Walk.Out[N]"), packed)
	w.update(vm.Add, w.n, w.CountLanes(chosen))
}

// outputPairs adds a word of each of two packed rows to Out, for each one in chosen.
func (w walker) outputPairs(chosen vm.Reg, first, second vm.Row) {
	w.StoreZipped(w.inRegister(w.out).Elem(w.n, 2*wordSize).Named("Walk.Out[2*N]"), first, second)
	w.update(vm.Add, w.n, w.CountLanes(chosen))
}

// addrs returns the addresses of a leaf's lanes: its ref without the flags, plus the lane.
func (w walker) addrs(leaf vm.Reg) vm.Row {
	return w.against(vm.WAdd, w.Iota(), w.SplatWord(w.calc(vm.And, leaf, ^laneBits)))
}

// outputNeighbors ends the turn of a leaf in mode Distances.
func (w walker) outputNeighbors(chosen, leaf, blk vm.Reg, dist vm.Row) {
	w.Comment("Mode Distances: output each item with its distance.")
	if w.FloatSize != wordSize {
		w.outputWideNeighbors(chosen, leaf, blk, dist)
		return
	}
	chosenFirst := w.Partition(chosen) // unlike Pack, it looks the order up once for both rows
	if w.predicate.origin {            // or else all are zero
		dist = chosenFirst(dist)
	}
	w.ifMode(vm.AnyOf, abi.Addrs, "addrsAndDistances")
	w.outputPairs(chosen, chosenFirst(w.refs(blk)), dist)
	w.endNeighbors()
	w.Label("addrsAndDistances")
	w.outputPairs(chosen, chosenFirst(w.addrs(leaf)), dist)
	w.endNeighbors()
}

// outputWideNeighbors goes lane by lane, since Pack moves only words.
func (w walker) outputWideNeighbors(chosen, leaf, blk vm.Reg, dist vm.Row) {
	w.storeRow(w.state("Dist"), dist)
	each := func(value func(lane vm.Reg) vm.Reg) {
		w.eachLane(w.cursor(chosen), func(lane vm.Reg) {
			at := w.calc(vm.Shl, w.n, vm.Imm(bits.TrailingZeros(uint(wideNeighbor.size()))))
			w.update(vm.Add, at, w.out)
			to := wideNeighbor.at(at)
			w.Store(wordSize, to("ID"), value(lane))
			w.LoadInto(lane, w.FloatSize, w.state("Dist").Elem(lane, w.FloatSize))
			w.Store(w.FloatSize, to("Dist"), lane)
			w.update(vm.Add, w.n, vm.Imm(1))
		})
		w.endNeighbors()
	}
	w.ifMode(vm.AnyOf, abi.Addrs, "addrsAndDistances")
	each(func(lane vm.Reg) vm.Reg { return w.ref(blk, lane) })
	w.Label("addrsAndDistances")
	first := w.calc(vm.And, leaf, ^laneBits)
	each(func(lane vm.Reg) vm.Reg { return w.calc(vm.Add, first, lane) })
}

func (w walker) endNeighbors() {
	if w.batch {
		w.Jump("count")
	} else {
		w.repeat()
	}
}
