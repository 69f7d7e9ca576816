package drivers

import "github.com/broadside/broadside/gen/vm"

var measureDriver = Driver{
	Name:   "Measure",
	Doc:    "makes a box take in some rows of points",
	Params: []Param{{"s", "*abi.Measure[T, V]"}, pointsParam, boxParam},
	emit:   measure,
}

func measure(k *emitter) {
	state, box := k.measure.at(k.arg("s")), k.box.at(k.arg("box"))
	at := k.arg("points")
	column := k.columns(state("Stride"), k.Dims)
	step := k.loadBytes(state("Step"))
	left := k.load(8, state("Rows"))
	corners := [2]vm.Mem{box("Min"), box("Max")}
	var faces [2][]vm.Vec
	for side, corner := range corners {
		for axis := range k.Dims {
			faces[side] = append(faces[side], k.Force(k.splatAt(corner, axis)))
		}
	}

	k.phase("row", "Push the faces out, lane by lane.")
	for axis := range k.Dims {
		for _, v := range k.loadRow(k.FloatSize, column(at, axis)) {
			v = k.Force(v)
			for side, op := range outward {
				k.Accumulate(op, faces[side][axis], v)
			}
		}
	}
	k.update(vm.Add, at, step)
	k.update(vm.Sub, left, vm.Imm(1))
	k.JumpIf(left, vm.Ne, vm.Imm(0), "row")

	for side, op := range outward {
		for axis, face := range faces[side] {
			k.StoreFirst(corners[side].Nth(axis, k.FloatSize), k.outermost(op, face))
		}
	}
}

// outermost returns the FMin or FMax of a vector's floats in the first lane, and a zero as +0.
func (k *emitter) outermost(op vm.VecOp, v vm.Vec) vm.Vec {
	return k.Vector(vm.FAdd, k.Fold(op, vm.Row{v}), k.number(0))
}
