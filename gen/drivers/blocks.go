package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/block"
)

const (
	leafFlag  = vm.Imm(block.Leaf)
	laneBits  = vm.Imm(block.Flags) // the low bits of an address, a ref or a sort key
	laneShift = vm.Imm(3)           // their number
	cacheLine = 64
)

// sideNames are those of the two faces of a box on an axis.
var sideNames = [2]string{"Min", "Max"}

// faceName returns MinX, MaxY and so on.
func faceName(side, axis int) string { return sideNames[side] + "XYZ"[axis:axis+1] }

// faces gives one face of eight boxes: on an axis, side 0 is the minimum and side 1 the maximum.
type faces func(side, axis int) vm.Row

// swapped turns each box inside out, so that a predicate holds only if it does at the worst corner.
func (f faces) swapped(side, axis int) vm.Row { return f(1-side, axis) }

// address returns where the block that a ref or a lane address names lies in a slab.
func (k *emitter) address(slab, ref vm.Reg) vm.Reg {
	return k.Indexed(slab, k.calc(vm.And, ref, ^laneBits), k.block.size()/lanes)
}

// prefetch asks for the block whose ref lies at an address. A stale ref does no harm, since a
// prefetch cannot fault.
func (k *emitter) prefetch(slab vm.Reg, ref vm.Mem) { k.prefetchRef(slab, k.load(wordSize, ref)) }

// prefetchRef is prefetch for a ref or address in a register.
func (k *emitter) prefetchRef(slab, ref vm.Reg) {
	blk := k.address(slab, ref)
	for line := 0; line < k.block.size(); line += cacheLine {
		k.Prefetch(blk.At(line).Named("Block"))
	}
}

func (k *emitter) refs(blk vm.Reg) vm.Row { return k.loadRow(wordSize, k.block.at(blk)("Refs")) }
func (k *emitter) cats(blk vm.Reg) vm.Row { return k.loadRow(wordSize, k.block.at(blk)("Cats")) }

// refAt returns where the id or child of one lane lies.
func (k *emitter) refAt(blk, lane vm.Reg) vm.Mem { return k.block.at(blk)("Refs").Elem(lane, wordSize) }

func (k *emitter) ref(blk, lane vm.Reg) vm.Reg { return k.load(wordSize, k.refAt(blk, lane)) }

// faceAt returns where a face lies, given the address of the same lane in the block's first row.
func (k *emitter) faceAt(first vm.Mem, side, axis int) vm.Mem {
	return first.Plus((side*k.Dims + axis) * lanes * k.FloatSize).Named("Block." + faceName(side, axis))
}

// blockFaces returns the minima and maxima of a block.
func (k *emitter) blockFaces(blk vm.Reg) faces {
	return func(side, axis int) vm.Row { return k.loadRow(k.FloatSize, k.faceAt(blk.At(0), side, axis)) }
}

// sortKeys puts labels in the low bits of costs, so that the least key names the cheapest lane.
// A label is the lane's number, or all ones to rule the lane out.
func (k *emitter) sortKeys(costs, labels vm.Row) vm.Row {
	return k.both(vm.BitOr, k.against(vm.BitAnd, costs, k.word(^uint32(laneBits))), labels)
}

// labels returns the labels for sortKeys, given a mask of the lanes to rule out.
func (k *emitter) labels(ruledOut vm.Row) vm.Row { return k.both(vm.BitOr, ruledOut, k.Iota()) }
