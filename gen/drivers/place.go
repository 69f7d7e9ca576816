package drivers

import (
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var placeDriver = Driver{
	Name:   "Place",
	Doc:    "descends to the leaf where a box costs least",
	Params: []Param{{"s", "*abi.Place"}, blocksParam, boxParam},
	emit:   place,
}

func place(k *emitter) {
	state := structOf[abi.Place]().at(k.arg("s"))
	slab := k.arg("blocks")
	var corners [2][]vm.Vec
	for side, name := range sideNames {
		corners[side] = k.holdPoint(k.box.at(k.arg("box"))(name))
	}
	k.Comment("The longest that a lane's side counts for: EndlessSide, or 0 on an axis where the box is endless.")
	var longest []vm.Vec
	for axis := range k.Dims {
		finite := k.Vector(vm.FLt, k.Vector(vm.FSub, corners[1][axis], corners[0][axis]), k.number(math.Inf(1)))
		longest = append(longest, k.Vector(vm.BitAnd, finite, k.number(abi.EndlessSide)))
	}
	sizes := k.load(8, state("Sizes"))
	category := k.load(wordSize, state("Category"))
	addr := k.load(wordSize, state("Addr"))
	blk := k.address(slab, addr)
	lane := k.calc(vm.And, addr, laneBits)

	k.phase("next", "Unless Sizes is nil, the lane takes in the box and its category, and its child counts one more.")
	ref := k.ref(blk, lane)
	k.JumpIf(sizes, vm.Eq, vm.Imm(0), "entered")
	first := k.Base(blk.Elem(lane, k.FloatSize))
	for side, op := range outward {
		for axis := range k.Dims {
			face := k.faceAt(first, side, axis)
			k.StoreFirst(face, k.Vector(op, k.Splat(k.FloatSize, face), corners[side][axis]))
		}
	}
	k.modify(vm.Or, k.Base(k.block.at(blk)("Cats").Elem(lane, wordSize)), category)
	k.modify(vm.Add, sizes.Elem(k.calc(vm.Shr, ref, laneShift), wordSize).Named("Place.Sizes[i]"), vm.Imm(1))

	k.phase("entered", "Stop at a leaf. Otherwise go to the child's cheapest lane.")
	k.JumpIf(ref, vm.AnyOf, leafFlag, "done")
	k.Set(blk, k.address(slab, ref))
	k.Do(vm.And, lane, k.cheapest(blk, corners[0], corners[1], longest), laneBits)
	k.Do(vm.Or, addr, ref, lane)
	k.Jump("next")

	k.phase("done", "Report the leaf, and prefetch it: the caller is about to write there.")
	k.Store(wordSize, state("Addr"), addr)
	k.Store(wordSize, state("Leaf"), ref)
	k.prefetch(slab, state("Leaf"))
}

// modify sets a word to itself op b.
func (k *emitter) modify(op vm.Op, at vm.Mem, b vm.Operand) {
	word := k.load(wordSize, at)
	k.update(op, word, b)
	k.Store(wordSize, at, word)
}

// cheapest returns the sort key of the lane where the box from lo to hi costs least, by abi.Place's
//
//	cost = (growth + size*SizeWeight) * (size + growth)
func (k *emitter) cheapest(blk vm.Reg, lo, hi, longest []vm.Vec) vm.Reg {
	k.Comment("Over the axes, size sums a lane's sides up to the longest, and growth sums max(min-lo, 0) + max(hi-max, 0).")
	var growth, size vm.Row
	for axis := range k.Dims {
		mins, maxes := k.blockFaces(blk)(0, axis), k.blockFaces(blk)(1, axis)
		var sizeSoFar vm.Row
		growth = k.floats(func(p int) vm.Vec {
			low, high := k.Force(mins[p]), k.Force(maxes[p])
			side := k.Vector(vm.FSub, high, low)
			sizeSoFar = append(sizeSoFar, k.accumulate(vm.FAdd, size, p, k.Vector(vm.FMin, side, longest[axis])))
			below := k.Vector(vm.FMax, k.Vector(vm.FSub, low, lo[axis]), k.number(0))
			beyond := k.Vector(vm.FMax, k.Vector(vm.FSub, hi[axis], high), k.number(0))
			return k.accumulate(vm.FAdd, growth, p, k.Vector(vm.FAdd, below, beyond))
		})
		size = sizeSoFar
	}
	k.Comment("cost = (growth + size*SizeWeight) * (size + growth). Adding the bits stands in for the product.")
	weighted := k.both(vm.FAdd, growth, k.against(vm.FMul, size, k.number(abi.SizeWeight)))
	grown := k.both(vm.FAdd, size, growth)
	costs := k.Tops(k.both(vm.WAdd, weighted, grown))

	k.Comment("Find the cheapest lane that is not empty.")
	// Tops shuffles the lanes. The labels are ready sooner than the costs, so they are reordered to match.
	labels := k.Reorder(k.labels(k.isZero(k.cats(blk))))
	_, least := k.LeastWord(k.sortKeys(costs, labels))
	return least
}
