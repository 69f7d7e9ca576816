package kernels

import (
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/kernel"
)

func refit(k *emitter) {
	field, links := layoutOf[kernel.Refit]().at(k.state), layoutOf[kernel.Link]()
	at, left := k.load(8, field("Links")), k.load(8, field.length("Links"))
	k.JumpIf(left, vm.Eq, vm.Imm(0), "done")
	k.Label("next")
	child := k.faces(k.address(k.data, k.load(wordSize, links.at(at)("Child"))), vm.None)
	slot := k.load(wordSize, links.at(at)("Slot"))
	lane := k.Base(k.address(k.with, slot).Elem(k.calc(vm.And, slot, vm.Imm(block.Flags)), k.FloatSize))
	for side, op := range []vm.VecOp{vm.FMin, vm.FMax} {
		for axis := range k.Dims {
			row := child(side, axis)
			if side == 0 && axis == 0 {
				row = k.against(vm.FMin, row, k.number(math.Inf(1))) // an empty lane's NaN
			}
			// Adding zero gives a zero one sign, whatever order the CPU folded in.
			k.StoreFirst(lane.Plus(k.rowOffset(side, axis)), k.Vector(vm.FAdd, k.Fold(op, row), k.number(0)))
		}
	}
	k.update(vm.Add, at, vm.Imm(links.size()))
	k.update(vm.Sub, left, vm.Imm(1))
	k.JumpIf(left, vm.Ne, vm.Imm(0), "next")
	k.Label("done")
}

func place(k *emitter) {
	field := layoutOf[kernel.Place]().at(k.state)
	lo, hi := k.point(k.with.At(0)), k.point(k.with.At(k.Dims*k.FloatSize))
	ref := k.load(wordSize, field("Ref"))
	k.JumpIf(ref, vm.AnyOf, leafFlag, "done")
	k.Label("next")
	blk := k.address(k.data, ref)
	var growth, size vm.Row
	for axis := range k.Dims {
		mins, maxes := k.faces(blk, vm.None)(0, axis), k.faces(blk, vm.None)(1, axis)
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
	weighted := k.Narrow(k.both(vm.FAdd, growth, k.against(vm.FMul, size, k.number(kernel.SizeWeight))))
	_, least := k.LeastWord(k.keys(k.isZero(k.cats(blk)), k.both(vm.WAdd, weighted, k.Narrow(k.both(vm.FAdd, size, growth)))))
	k.update(vm.And, least, vm.Imm(block.Flags))
	k.LoadInto(ref, wordSize, k.refAt(blk, least))
	k.JumpIf(ref, vm.NoneOf, leafFlag, "next")
	k.Label("done")
	k.Store(wordSize, field("Ref"), ref)
	k.prefetch(k.data, field("Ref")) // the caller is about to write there
}
