package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var facesParam = Param{"faces", "[]T"}

var collectDriver = Driver{
	Name:   "Collect",
	Doc:    "copies the boxes of pieces to columns",
	Params: []Param{{"s", "*abi.Collect"}, {"boxes", boxesType}, facesParam},
	emit:   collect,
}

// faceColumns returns the addresses in the columns of faces, given that of a piece in the first.
func (k *emitter) faceColumns(strideField vm.Mem) func(first vm.Reg) [2][]vm.Mem {
	stride := k.loadBytes(strideField)
	return func(first vm.Reg) (at [2][]vm.Mem) {
		for side, base := range []vm.Reg{first, k.Indexed(first, stride, k.Dims)} {
			at[side] = []vm.Mem{base.At(0), base.Elem(stride, 1), base.Elem(stride, 2)}[:k.Dims]
			for axis, m := range at[side] {
				at[side][axis] = k.Base(m.Named(faceName(side, axis)))
			}
		}
		return at
	}
}

func collect(k *emitter) {
	state := structOf[abi.Collect]().at(k.arg("s"))
	names, columns := k.load(8, state("Names")), k.faceColumns(state("Stride"))
	i := k.load(8, state("From"))
	k.until(i, vm.Imm(lanes), k.Keep(state("To")), "row", func() {
		row := k.Base(names.Elem(i, wordSize).Named("Collect.Names"))
		to := columns(k.Indexed(k.arg("faces"), i, k.FloatSize))
		box := func(lane int) vm.Mem {
			position := k.calc(vm.And, k.load(wordSize, row.Nth(lane, wordSize)), vm.Imm(abi.PositionMask))
			return k.Indexed(k.arg("boxes"), position, k.box.size()).At(0).Named("Box")
		}
		k.eachPart(box, func(p int, c corners) {
			for side := range c {
				for axis, v := range c[side] {
					k.StoreVec(to[side][axis].Plus(p*k.VecSize()), v)
				}
			}
		})
	})
}
