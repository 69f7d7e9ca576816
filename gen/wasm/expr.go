package wasm

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/broadside/broadside/gen/vm"
)

// instruction is one of WebAssembly's, or else the read of a virtual register.
type instruction struct {
	code string
	reg  vm.Reg
	note string // the name of the memory that it reads or writes
}

// expr is instructions in the order of the operand stack: the inputs, and then what takes them.
type expr []instruction

// op applies an instruction to its inputs.
func op(code string, inputs ...expr) expr {
	return append(slices.Concat(inputs...), instruction{code: code})
}

func get(r vm.Reg) expr { return expr{{reg: r}} }

func i32(n int) expr { return op(fmt.Sprintf("I32Const $%d", n)) }

func i64[N int | vm.Imm](n N) expr { return op(fmt.Sprintf("I64Const $%d", n)) }

func v128(low, high uint64) expr { return op(fmt.Sprintf("V128Const $%#x, $%#x", low, high)) }

// Go's integer locals all have 64 bits, while addresses, conditions and lanes have 32.
func wrap(e expr) expr   { return op("I32WrapI64", e) }
func extend(e expr) expr { return op("I64ExtendI32U", e) }

// uses lists the registers that e reads.
func (e expr) uses() (regs []vm.Reg) {
	for _, in := range e {
		if in.reg != vm.None {
			regs = append(regs, in.reg)
		}
	}
	return regs
}

// register returns the register that e reads, if that is all it does.
func (e expr) register() vm.Reg {
	if len(e) != 1 {
		return vm.None
	}
	return e[0].reg
}

// noted names the memory that e's last instruction touches.
func (e expr) noted(name string) expr {
	e[len(e)-1].note = name
	return e
}

// scaled returns base + i*size.
func scaled(base expr, i vm.Reg, size int) expr {
	switch {
	case size == 1:
		return op("I64Add", base, get(i))
	case size&(size-1) == 0:
		return op("I64Add", base, op("I64Shl", get(i), i64(bits.TrailingZeros(uint(size)))))
	}
	return op("I64Add", base, op("I64Mul", get(i), i64(size)))
}

// address splits a into a pointer and the offset of an access, which cannot be negative.
func address(a vm.Mem) (pointer expr, offset int) {
	pointer = get(a.Base)
	if a.Index != vm.None {
		pointer = scaled(pointer, a.Index, a.Scale)
	}
	if a.Disp >= 0 {
		return wrap(pointer), a.Disp
	}
	// Nearby accesses step back by the same round number, so that the host computes their pointer once.
	back := a.Disp &^ 255
	return wrap(op("I64Add", pointer, i64(back))), a.Disp - back
}

func load(name string, from vm.Mem) expr {
	pointer, offset := address(from)
	return op(fmt.Sprintf("%s $%d", name, offset), pointer).noted(from.Name)
}

func store(name string, to vm.Mem, value expr) expr {
	pointer, offset := address(to)
	return op(withTarget(name, offset), pointer, value).noted(to.Name)
}

// withTarget spells a store with its offset, or an extraction with its lane. The assembler encodes
// their destination operand, and for vector instructions takes a lone operand to be the source.
func withTarget(name string, n int) string { return fmt.Sprintf("%s $0, $%d", name, n) }
