package drivers

import (
	"math/bits"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

func ordered(k *emitter) {
	r := ranker{k.ask(k.with), layoutOf[abi.Ordered]().at(k.state)}
	h := heap{r, k.load(8, r.field("Heap"))}

	k.Label("next")
	size := k.load(8, r.field("Size"))
	k.JumpIf(size, vm.Eq, vm.Imm(0), "stop")
	k.JumpIf(k.calc(vm.Add, size, vm.Imm(lanes)), vm.Gt, r.field.length("Heap"), "stop")
	r.spend("stop")
	top := h.base.At(candidate.size())
	ref := k.load(8, top.Plus(candidate.offset("Tag")))
	r.move(r.field("Found"), top)
	h.pop(size)
	k.JumpIf(k.calc(vm.Shr, ref, vm.Imm(32)), vm.Ne, vm.Imm(0), "done")

	blk := k.address(k.data, ref)
	mask, dist := r.matches(blk)
	mask = r.within(mask, dist(), r.field("Bound"))
	k.JumpIf(ref, vm.AnyOf, leafFlag, "leaf")
	k.eachLane(k.bits(mask), func(lane vm.Reg) { h.push(r.saved(lane), k.ref(blk, lane)) })
	k.Jump("next")
	k.Label("leaf")
	k.eachLane(k.bits(r.except(mask, blk)), func(lane vm.Reg) { h.push(r.saved(lane), r.itemKey(ref, blk, lane)) })
	k.Jump("next")

	k.Label("stop")
	zero := k.value(vm.Imm(0))
	r.put(r.field("Found"), zero, zero)
	k.Label("done")
}

// heap is a binary heap of candidates. Its positions are in bytes.
type heap struct {
	ranker
	base vm.Reg
}

func (h heap) at(position vm.Reg) vm.Mem { return h.calc(vm.Add, position, h.base).At(0) }

// resize changes the size, and returns the position of the last candidate.
func (h heap) resize(size vm.Reg, by vm.Op) vm.Reg {
	h.update(by, size, vm.Imm(1))
	h.Store(8, h.field("Size"), size)
	h.update(vm.Shl, size, vm.Imm(bits.TrailingZeros(uint(candidate.size()))))
	return size
}

func (h heap) push(dist, key vm.Reg) { h.rise(h.resize(h.load(8, h.field("Size")), vm.Add), dist, key) }

// rise moves a hole up until a candidate fits in it.
func (h heap) rise(hole, dist, key vm.Reg) {
	loop, done := h.fresh("rise"), h.fresh("risen")
	h.Label(loop)
	to := h.at(hole)
	h.update(vm.Shr, hole, vm.Imm(1))
	h.update(vm.And, hole, -vm.Imm(candidate.size()))
	above := h.at(hole)
	h.ifBefore(above, dist, key, done)
	h.move(to, above)
	h.Jump(loop)
	h.Label(done)
	h.put(to, dist, key)
}

// pop removes the top: the hole sinks to the bottom, and the last candidate rises from there.
// That takes half the comparisons of sinking the last one, which nearly always belongs low down.
func (h heap) pop(size vm.Reg) {
	step := vm.Imm(candidate.size())
	end, hole := h.resize(size, vm.Sub), h.value(step)
	h.Label("sink")
	to := h.at(hole)
	h.update(vm.Shl, hole, vm.Imm(1))
	h.JumpIf(hole, vm.Gt, end, "sunk")
	h.JumpIf(hole, vm.Eq, end, "lesser") // an only child
	left := h.at(hole)
	right := left.Plus(candidate.size())
	h.ifBefore(left, h.load(8, right), right.Plus(candidate.offset("Tag")), "lesser")
	h.update(vm.Add, hole, step)
	h.Label("lesser")
	h.move(to, h.at(hole))
	h.Jump("sink")

	h.Label("sunk")
	h.update(vm.Shr, hole, vm.Imm(1))
	last := h.at(end).Plus(candidate.size())
	h.rise(hole, h.load(8, last), h.load(8, last.Plus(candidate.offset("Tag"))))
}
