package drivers

import (
	"fmt"
	"math/bits"

	"github.com/broadside/broadside/gen/vm"
)

// stripSize is the bytes of floats that Pack and Partition move at once: a row of words.
const stripSize = lanes * wordSize

// The parameters that the drivers of a build share.
var (
	pointsParam = Param{"points", "[]T"}
	codesParam  = Param{"codes", "*abi.Codes"}
)

// floatShift turns a count of floats into bytes.
func (k *emitter) floatShift() vm.Imm { return vm.Imm(bits.TrailingZeros(uint(k.FloatSize))) }

// loadBytes loads a count of floats, as bytes.
func (k *emitter) loadBytes(from vm.Mem) vm.Reg {
	r := k.load(8, from)
	k.update(vm.Shl, r, k.floatShift())
	return r
}

// storeFloats stores a number of bytes as a count of floats.
func (k *emitter) storeFloats(to vm.Mem, bytes vm.Reg) {
	k.Store(8, to, k.calc(vm.Shr, bytes, k.floatShift()))
}

// columnsAt returns the address of the point at r in one of its columns.
type columnsAt func(r vm.Reg, column int) vm.Mem

// columns prepares to address n columns of points.
func (k *emitter) columns(strideField vm.Mem, n int) columnsAt {
	return k.columnsApart(k.loadBytes(strideField), n)
}

// columnsApart is columns for a stride in bytes.
func (k *emitter) columnsApart(stride vm.Reg, n int) columnsAt {
	var triple vm.Reg
	if n > 3 {
		triple = k.Indexed(stride, stride, 2)
	}
	return func(r vm.Reg, column int) vm.Mem {
		name := fmt.Sprintf("column %d", column)
		switch column {
		case 0:
			return r.At(0).Named(name)
		case 3:
			return r.Elem(triple, 1).Named(name)
		}
		return r.Elem(stride, column).Named(name)
	}
}

// loadStrip loads a strip of floats.
func (k *emitter) loadStrip(from vm.Mem) vm.Row { return k.loadRow(wordSize, from) }

// under returns a bit for each word of the floats that are less than limit.
func (k *emitter) under(strip vm.Row, limit vm.Vec) vm.Reg {
	return k.bits(k.against(vm.FLt, strip, limit))
}

// forced loads a row now.
func (k *emitter) forced(row vm.Row) (loaded vm.Row) {
	for _, v := range row {
		loaded = append(loaded, k.Force(v))
	}
	return loaded
}

// countBytes returns the bytes in the words that a mask selects.
func (k *emitter) countBytes(mask vm.Reg) vm.Reg {
	n := k.CountLanes(mask)
	k.update(vm.Shl, n, vm.Imm(2))
	return n
}

// until runs body, and then steps r on, until it reaches end.
func (k *emitter) until(r vm.Reg, step, end vm.Operand, name string, body func()) {
	loop := k.fresh(name)
	k.Label(loop)
	body()
	k.update(vm.Add, r, step)
	k.JumpIf(r, vm.Lt, end, loop)
}

// endOf returns the address that lies a count of floats after start.
func (k *emitter) endOf(start vm.Reg, count vm.Mem) vm.Reg {
	end := k.loadBytes(count)
	k.update(vm.Add, end, start)
	return end
}
