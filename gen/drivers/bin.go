package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var binDriver = Driver{
	Name:   "Bin",
	Doc:    "adds each of some shapes to a bin on each axis",
	Params: []Param{{"s", "*abi.Bin[T, V]"}, shapesParam, {"bins", "*abi.Bins[T]"}},
	emit:   bin,
}

func bin(k *emitter) {
	state, bins := k.bin.at(k.arg("s")), k.bins.at(k.arg("bins"))
	at, left := k.arg("shapes"), k.load(8, state("Count"))
	sign := k.Hold(k.Splat(k.FloatSize, state("Sign")))
	part := func(field string, p int) vm.Mem { return state(field).Plus(p * k.VecSize()) }

	k.phase("shape", "Find a shape's bins.")
	for p := range k.cornerVectors() {
		low, negatedHigh := k.shapeCorners(at, p)
		v := k.Vector(vm.FSub, k.Vector(vm.FSub, k.Vector(vm.FMul, sign, low), negatedHigh), k.LoadVec(part("Least", p)))
		k.StoreVec(part("Places", p), k.Vector(vm.FAdd, k.Vector(vm.FMul, v, k.LoadVec(part("Scale", p))), k.number(k.binOffset)))
	}
	loaded := k.loadRow(k.FloatSize, at.At(0).Named("Shape"))
	shape := k.floats(func(p int) vm.Vec { return k.Force(loaded[p]) })
	var found []vm.Reg
	for axis := range k.Dims {
		found = append(found, k.calc(vm.And, k.load(1, state("Places").Nth(axis, k.FloatSize).Plus(1)), vm.Imm(abi.MaxBins-1)))
	}
	k.Comment("Add it to each.")
	for axis, bin := range found {
		size := lanes * k.FloatSize
		hull := k.Indexed(k.arg("bins"), bin, size).At(k.bins.offset("Hulls") + axis*abi.MaxBins*size).Named("Bins.Hulls[i]")
		k.storeRow(hull, k.both(vm.FMin, shape, k.loadRow(k.FloatSize, hull)))
		count := bins("Counts").Plus(axis*abi.MaxBins*wordSize).Elem(bin, wordSize)
		k.Store(wordSize, count, k.calc(vm.Add, k.load(wordSize, count), vm.Imm(1)))
	}
	k.nextShape(at, left)
}
