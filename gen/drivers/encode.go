package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var encodeDriver = Driver{
	Name:   "Encode",
	Doc:    "writes the codes of a cell's points to one lane",
	Params: []Param{{"s", "*abi.Encode[T, V]"}, pointsParam, codesParam},
	emit:   encode,
}

// codeStride is the bytes from one code of a cell to the next.
const codeStride = lanes * wordSize

// codeAt returns the address of the code that lies i after that at r, in the same lane.
func codeAt(r vm.Reg, i int) vm.Mem { return r.At(0).Named("codes").Nth(i, codeStride) }

// axisByte returns the byte of a code that starts out with an axis.
func axisByte(axis int) int { return wordSize - 1 - axis }

// byteMover returns the order by which BPick moves one byte of each word to another, and zeroes the rest.
func (k *emitter) byteMover(from, to int) vm.Vec {
	const zeroAll = 0x80808080
	return k.Vector(vm.BitXor, k.ByteIota(), k.word(zeroAll^uint32(0x80^from^to)<<(8*to)))
}

func encode(k *emitter) {
	state := k.encode.at(k.arg("s"))
	at := k.arg("points")
	column := k.columns(state("Stride"), k.Dims)
	end := k.endOf(at, state("Count"))
	to := k.Indexed(k.arg("codes"), k.load(8, state("Lane")), wordSize)
	origin := k.holdPoint(state("Origin"))
	scale := k.Hold(k.Splat(k.FloatSize, state("Scale")))
	var movers []vm.Vec
	for axis := range k.Dims {
		movers = append(movers, k.byteMover(0, axisByte(axis)))
	}
	first := k.Zero() // the position of the row

	k.until(at, vm.Imm(lanes*k.FloatSize), end, "row", func() {
		xs := k.loadRow(k.FloatSize, column(at, 0))
		padding := k.isZero(k.narrow(k.both(vm.FEq, xs, xs)))
		codes := k.both(vm.BitOr, padding, k.against(vm.WAdd, k.Iota(), first))
		for axis, mover := range movers {
			row := k.loadRow(k.FloatSize, column(at, axis))
			levels := k.floats(func(p int) vm.Vec {
				level := k.Vector(vm.FMul, k.Vector(vm.FSub, row[p], origin[axis]), scale)
				return k.Vector(vm.FAdd, level, k.number(abi.Rounder(k.FloatSize)))
			})
			codes = k.both(vm.BitOr, codes, k.against(vm.BPick, k.narrow(levels), mover))
		}
		k.Accumulate(vm.WAdd, first, k.word(lanes))

		k.Comment("Deal the eight codes down the lane.")
		k.storeRow(state("Row"), codes)
		for i := range lanes {
			k.Store(wordSize, codeAt(to, i), k.load(wordSize, state("Row").Nth(i, wordSize)))
		}
		k.update(vm.Add, to, vm.Imm(lanes*codeStride))
	})
}
