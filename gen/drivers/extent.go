package drivers

import (
	"fmt"

	"github.com/broadside/broadside/gen/vm"
)

var shapesParam = Param{"shapes", "[]abi.Shape[T]"}

var extentDriver = Driver{
	Name:   "Extent",
	Doc:    "makes some ranges take in the centres and the sides of some shapes",
	Params: []Param{{"s", "*abi.Extent[T, V]"}, shapesParam, {"r", "*abi.Ranges[T]"}},
	emit:   extent,
}

func extent(k *emitter) {
	at, left := k.arg("shapes"), k.load(8, k.extent.at(k.arg("s"))("Count"))
	place := func(measure, side, p int) vm.Mem {
		name := fmt.Sprintf("Ranges[%d].%s", measure, [2]string{"Least", "Most"}[side])
		return k.arg("r").At((2*measure+side)*lanes*k.FloatSize + p*k.VecSize()).Named(name)
	}
	ranges := make([][2][2]vm.Vec, k.cornerVectors())
	each := func(f func(measure, side, p int)) {
		for i := range 4 * len(ranges) {
			f(i/2%2, i%2, i/4)
		}
	}
	each(func(measure, side, p int) { ranges[p][measure][side] = k.Force(k.LoadVec(place(measure, side, p))) })

	k.phase("shape", "Take in a shape.")
	for p := range ranges {
		low, negatedHigh := k.shapeCorners(at, p)
		for measure, from := range [2]vm.Vec{low, k.Vector(vm.FSub, k.number(0), low)} {
			v := k.Vector(vm.FSub, from, negatedHigh)
			for side, op := range outward {
				k.Accumulate(op, ranges[p][measure][side], v)
			}
		}
	}
	k.nextShape(at, left)
	each(func(measure, side, p int) { k.StoreVec(place(measure, side, p), ranges[p][measure][side]) })
}

// cornerVectors returns how many vectors a corner of an abi.Shape takes.
func (k *emitter) cornerVectors() int { return (k.Dims*k.FloatSize + k.VecSize() - 1) / k.VecSize() }

// shapeCorners returns vector p of each corner of a shape. A vector that is longer than a corner repeats it.
func (k *emitter) shapeCorners(shape vm.Reg, p int) (low, negatedHigh vm.Vec) {
	size := 4 * k.FloatSize
	load := func(corner vm.Mem) vm.Vec {
		if size < k.VecSize() {
			return k.LoadPieces([]vm.Mem{corner, corner})
		}
		return k.Force(k.LoadVec(corner.Plus(p * k.VecSize())))
	}
	return load(shape.At(0).Named("Shape.Low")), load(shape.At(size).Named("Shape.NegatedHigh"))
}

func (k *emitter) nextShape(at, left vm.Reg) {
	k.update(vm.Add, at, vm.Imm(lanes*k.FloatSize))
	k.update(vm.Sub, left, vm.Imm(1))
	k.JumpIf(left, vm.Ne, vm.Imm(0), "shape")
}
