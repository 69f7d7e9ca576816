package drivers

import (
	"math/bits"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var orderedDriver = Driver{
	Name:   "Ordered",
	Doc:    "finds the next nearest item, best first",
	Params: []Param{{"s", "*abi.Ordered"}, blocksParam, queryParam},
	Switch: "q.Shape",
	emit:   ordered,
}

func ordered(k *emitter) {
	s := search{k.loadQuery(k.arg("q")), structOf[abi.Ordered]().at(k.arg("s"))}
	h := heap{s, k.load(8, s.state("Heap"))}
	found := candidate.in(s.state("Found"))

	k.phase("next", "Stop if the heap is empty, or has no room for a block's lanes, or no step is left.")
	size := k.load(8, s.state("Size"))
	k.JumpIf(size, vm.Eq, vm.Imm(0), "stop")
	k.JumpIf(k.calc(vm.Add, size, vm.Imm(lanes)), vm.Gt, s.state.length("Heap"), "stop")
	s.spend("stop")

	k.Comment("Pop the nearest candidate.")
	top := candidate.in(h.base.At(0).Named("Heap").Nth(1, candidate.size()))
	ref := k.load(wordSize, top("Tag"))
	s.move(found, top)
	h.pop(size)
	k.Comment("An item is the answer. A block is opened.")
	k.JumpIf(k.load(wordSize, found("Tag").Plus(wordSize)), vm.AnyOf, vm.Imm(abi.ItemBit>>32), "done")

	blk := k.address(k.arg("blocks"), ref)
	mask, distances := s.matches(blk)
	k.Comment("Keep those no farther than Bound.")
	dist := distances()
	s.saveDistances(dist)
	mask = s.within(mask, dist, s.state("Bound"))
	k.JumpIf(ref, vm.AnyOf, leafFlag, "leaf")

	k.Comment("Push the children of an inner block.")
	k.eachLane(k.bits(mask), func(lane vm.Reg) {
		tag := s.blockTag(k.ref(blk, lane))
		h.push(s.savedDistance(lane), tag)
	})
	k.Jump("next")

	k.phase("leaf", "Push the items of a leaf.")
	k.eachLane(k.bits(s.except(mask, blk)), func(lane vm.Reg) {
		h.push(s.savedDistance(lane), s.itemTag(ref, blk, lane))
	})
	k.Jump("next")

	k.phase("stop", "No item was found.")
	zero := k.value(vm.Imm(0))
	s.put(found, zero, zero)
	k.Label("done")
}

// blockTag returns the abi.BlockTag of a block.
func (s search) blockTag(ref vm.Reg) vm.Reg {
	least := s.load(8, s.state("LeastIDs")).Elem(s.calc(vm.Shr, ref, laneShift), wordSize)
	tag := s.load(wordSize, least.Named("LeastIDs[i]"))
	s.update(vm.Shl, tag, vm.Imm(33))
	s.update(vm.Or, tag, ref)
	return tag
}

// heap is a binary heap of candidates. Its positions are in bytes.
type heap struct {
	search
	base vm.Reg
}

// at returns the address of the candidate at a position, named after the part that it plays.
func (h heap) at(position vm.Reg, name string) vm.Mem {
	return h.calc(vm.Add, position, h.base).At(0).Named("Heap[" + name + "]")
}

// resize changes the size by one, and turns it into the position of the last candidate.
func (h heap) resize(size vm.Reg, by vm.Op) vm.Reg {
	h.update(by, size, vm.Imm(1))
	h.Store(8, h.state("Size"), size)
	h.update(vm.Shl, size, vm.Imm(bits.TrailingZeros(uint(candidate.size()))))
	return size
}

func (h heap) push(dist, tag vm.Reg) {
	hole := h.resize(h.load(8, h.state("Size")), vm.Add)
	h.siftUp(hole, dist, tag)
}

// siftUp moves a hole up until a candidate fits in it. Heap[0] is a sentinel that sorts first.
func (h heap) siftUp(hole, dist, tag vm.Reg) {
	loop, done := h.fresh("siftUp"), h.fresh("siftedUp")
	h.phase(loop, "Move the hole up until its parent sorts before the candidate.")
	to := candidate.in(h.at(hole, "hole"))
	h.update(vm.Shr, hole, vm.Imm(1))
	h.update(vm.And, hole, -vm.Imm(candidate.size()))
	parent := candidate.in(h.at(hole, "parent"))
	h.ifBefore(parent, dist, tag, done)
	h.move(to, parent)
	h.Jump(loop)
	h.Label(done)
	h.put(to, dist, tag)
}

// pop removes the top as bottom-up heapsort does: the hole sinks to the bottom, and the last candidate
// rises from there. That halves the comparisons, since the last one nearly always belongs low down.
func (h heap) pop(size vm.Reg) {
	step := vm.Imm(candidate.size())
	end := h.resize(size, vm.Sub)
	hole := h.value(step)

	h.phase("siftDown", "Move the hole down to the bottom, by way of each lesser child.")
	to := candidate.in(h.at(hole, "hole"))
	h.update(vm.Shl, hole, vm.Imm(1))
	h.JumpIf(hole, vm.Gt, end, "siftedDown")
	h.JumpIf(hole, vm.Eq, end, "lesser") // an only child
	left := h.at(hole, "left")
	right := candidate.in(left.Plus(candidate.size()).Named("Heap[right]"))
	h.ifBefore(candidate.in(left), h.load(8, right("Dist")), right("Tag"), "lesser")
	h.update(vm.Add, hole, step)
	h.Label("lesser")
	h.move(to, candidate.in(h.at(hole, "child")))
	h.Jump("siftDown")

	h.phase("siftedDown", "Fill the hole with the candidate that was last.")
	h.update(vm.Shr, hole, vm.Imm(1))
	last := candidate.in(h.at(end, "Size+1").Plus(candidate.size()))
	h.siftUp(hole, h.load(8, last("Dist")), h.load(8, last("Tag")))
}
