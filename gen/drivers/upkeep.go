package drivers

import (
	"math"
	"math/bits"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// outward picks the outer of two faces, by their side.
var outward = [2]vm.VecOp{vm.FMin, vm.FMax}

// storeBound stores the outermost of a row of faces, some of which may be of empty lanes.
func (k *emitter) storeBound(to vm.Mem, side, axis int, row vm.Row) {
	if side == 0 && axis == 0 {
		row = k.against(vm.FMin, row, k.number(math.Inf(1))) // an empty lane's NaN
	}
	// Adding zero gives a zero one sign, whatever order the CPU folded in.
	k.StoreFirst(to, k.Vector(vm.FAdd, k.Fold(outward[side], row), k.number(0)))
}

func refit(k *emitter) {
	field, links := layoutOf[abi.Refit]().at(k.state), layoutOf[abi.Link]()
	at, left := k.load(8, field("Links")), k.load(8, field.length("Links"))
	k.JumpIf(left, vm.Eq, vm.Imm(0), "done")
	k.Label("next")
	child := k.plainFaces(k.address(k.data, k.load(wordSize, links.at(at)("Child"))))
	slot := k.load(wordSize, links.at(at)("Slot"))
	lane := k.Base(k.address(k.with, slot).Elem(k.calc(vm.And, slot, vm.Imm(block.Flags)), k.FloatSize))
	for side := range outward {
		for axis := range k.Dims {
			k.storeBound(lane.Plus(k.rowOffset(side, axis)), side, axis, child(side, axis))
		}
	}
	k.update(vm.Add, at, vm.Imm(links.size()))
	k.update(vm.Sub, left, vm.Imm(1))
	k.JumpIf(left, vm.Ne, vm.Imm(0), "next")
	k.Label("done")
}

func place(k *emitter) {
	field := layoutOf[abi.Place]().at(k.state)
	box := [2][]vm.Vec{k.point(k.with.At(0)), k.point(k.with.At(k.Dims * k.FloatSize))}
	sizes, category, slot := k.load(8, field("Sizes")), k.load(wordSize, field("Category")), k.load(wordSize, field("Slot"))
	blk, lane := k.address(k.data, slot), k.calc(vm.And, slot, vm.Imm(block.Flags))
	k.Label("next")
	ref := k.ref(blk, lane)
	k.JumpIf(sizes, vm.Eq, vm.Imm(0), "entered")
	first := k.Base(blk.Elem(lane, k.FloatSize))
	for side, op := range outward {
		for axis := range k.Dims {
			face := first.Plus(k.rowOffset(side, axis))
			k.StoreFirst(face, k.Vector(op, k.Splat(k.FloatSize, face), box[side][axis]))
		}
	}
	k.modify(vm.Or, k.Base(blk.Elem(lane, wordSize).Plus(k.block.offset("Cats"))), category)
	k.modify(vm.Add, sizes.Elem(k.calc(vm.Shr, ref, vm.Imm(bits.Len(uint(block.Flags)))), wordSize), vm.Imm(1))
	k.Label("entered")
	k.JumpIf(ref, vm.AnyOf, leafFlag, "done")
	k.Set(blk, k.address(k.data, ref))
	k.Do(vm.And, lane, k.cheapest(blk, box[0], box[1]), vm.Imm(block.Flags))
	k.Do(vm.Or, slot, ref, lane)
	k.Jump("next")
	k.Label("done")
	k.Store(wordSize, field("Slot"), slot)
	k.Store(wordSize, field("Leaf"), ref)
	k.prefetch(k.data, field("Leaf")) // the caller is about to write there
}

// modify sets a word to itself op b.
func (k *emitter) modify(op vm.Op, at vm.Mem, b vm.Operand) {
	word := k.load(wordSize, at)
	k.update(op, word, b)
	k.Store(wordSize, at, word)
}

// cheapest returns the key of the lane that the box from lo to hi costs least.
func (k *emitter) cheapest(blk vm.Reg, lo, hi []vm.Vec) vm.Reg {
	var growth, size vm.Row
	for axis := range k.Dims {
		mins, maxes := k.plainFaces(blk)(0, axis), k.plainFaces(blk)(1, axis)
		var sides vm.Row
		growth = k.floats(func(p int) vm.Vec {
			low, high := k.Force(mins[p]), k.Force(maxes[p])
			side := k.Vector(vm.FSub, high, low)
			sides = append(sides, k.fold(vm.FAdd, size, p, k.Vector(vm.BitAnd, side, k.Vector(vm.FLt, side, k.number(math.Inf(1))))))
			below := k.Vector(vm.FMax, k.Vector(vm.FSub, low, lo[axis]), k.number(0))
			beyond := k.Vector(vm.FMax, k.Vector(vm.FSub, hi[axis], high), k.number(0))
			return k.fold(vm.FAdd, growth, p, k.Vector(vm.FAdd, below, beyond))
		})
		size = sides
	}
	weighted := k.both(vm.FAdd, growth, k.against(vm.FMul, size, k.number(abi.SizeWeight)))
	// The costs come last, so it is the rest of the keys that changes its order.
	costs := k.Tops(k.both(vm.WAdd, weighted, k.both(vm.FAdd, size, growth)))
	_, least := k.LeastWord(k.keysFrom(costs, k.Reorder(k.both(vm.BitOr, k.isZero(k.cats(blk)), k.Iota()))))
	return least
}
