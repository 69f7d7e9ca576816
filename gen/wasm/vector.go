package wasm

import (
	"strings"

	"github.com/broadside/broadside/gen/vm"
)

const vecSize = 16

// maxHeld leaves a host on x86 six registers for working values.
const maxHeld = 9

// vectorOps are the instructions of the vm.VecOps. Fxx stands for floats of the kernel's width.
var vectorOps = []string{
	vm.FAdd:     "FxxAdd",
	vm.FSub:     "FxxSub",
	vm.FMul:     "FxxMul",
	vm.FDiv:     "FxxDiv",
	vm.FMin:     "FxxPmin",
	vm.FMax:     "FxxPmax",
	vm.FEq:      "FxxEq",
	vm.FLe:      "FxxLe",
	vm.FLt:      "FxxLt",
	vm.BitAnd:   "V128And",
	vm.BitOr:    "V128Or",
	vm.BitXor:   "V128Xor",
	vm.BitClear: "V128Andnot",
	vm.WEq:      "I32x4Eq",
	vm.WGt:      "I32x4GtS",
	vm.WAdd:     "I32x4Add",
	vm.WMin:     "I32x4MinU",
	vm.WMax:     "I32x4MaxU",
	vm.HSub:     "I16x8Sub",
	vm.HMax:     "I16x8MaxS",
	vm.BMin:     "I8x16MinU",
	vm.BMax:     "I8x16MaxU",
	vm.BPick:    "I8x16Swizzle",
}

// The names of a float and of a vector of floats, by the size of one.
var (
	floatTypes  = []string{4: "F32", 8: "F64"}
	floatShapes = []string{4: "F32x4", 8: "F64x2"}
)

// apply returns a o b.
func (m *Machine) apply(o vm.VecOp, a, b expr) expr {
	if o == vm.FMin || o == vm.FMax {
		a, b = b, a // Pmin and Pmax return their first input on a tie or a NaN, and ours the second
	}
	return op(strings.Replace(vectorOps[o], "Fxx", floatShapes[m.kernel.FloatSize], 1), a, b)
}

// forced returns the read of a register that holds v, for an expression that needs v more than once.
func (m *Machine) forced(v vm.Vec) expr { return m.vecs[m.Force(v)] }

// VecSize implements vm.Vectors.
func (m *Machine) VecSize() int { return vecSize }

// LoadVec implements vm.Vectors.
func (m *Machine) LoadVec(from vm.Mem) vm.Vec { return m.lazy(load("V128Load", from)) }

// LoadPieces implements vm.Vectors.
func (m *Machine) LoadPieces(from []vm.Mem) vm.Vec { return m.Force(m.LoadVec(from[0])) }

// Splat implements vm.Vectors. The assembler cannot encode the offset of V128Load32Splat. Loading a
// float keeps every bit, and stays out of the host's integer registers.
func (m *Machine) Splat(size int, from vm.Mem) vm.Vec {
	return m.lazy(op(floatShapes[size]+"Splat", load(floatTypes[size]+"Load", from)))
}

// SplatWord implements vm.Vectors.
func (m *Machine) SplatWord(r vm.Reg) vm.Vec { return m.vector(op("I32x4Splat", wrap(get(r)))) }

// Fill implements vm.Vectors.
func (m *Machine) Fill(size int, bits uint64) vm.Vec {
	return m.lazy(v128(vm.Repeat(size, bits), vm.Repeat(size, bits)))
}

// Iota implements vm.Vectors.
func (m *Machine) Iota() vm.Row {
	return vm.Row{m.lazy(v128(1<<32, 3<<32|2)), m.lazy(v128(5<<32|4, 7<<32|6))}
}

// ByteIota implements vm.Vectors.
func (m *Machine) ByteIota() vm.Vec { return m.lazy(v128(0x0706050403020100, 0x0f0e0d0c0b0a0908)) }

// Force implements vm.Vectors.
func (m *Machine) Force(v vm.Vec) vm.Vec {
	if m.vecs[v].register() != vm.None {
		return v
	}
	return m.vector(m.vecs[v])
}

// Hold implements vm.Vectors.
func (m *Machine) Hold(v vm.Vec) vm.Vec {
	m.held++
	if m.held > maxHeld {
		return v
	}
	return m.Force(v)
}

// StoreVec implements vm.Vectors.
func (m *Machine) StoreVec(to vm.Mem, v vm.Vec) { m.emit(store("V128Store", to, m.vecs[v])) }

// first returns the first float of v.
func (m *Machine) first(v vm.Vec) expr {
	return op(withTarget(floatShapes[m.kernel.FloatSize]+"ExtractLane", 0), m.vecs[v])
}

// StoreFirst implements vm.Vectors.
func (m *Machine) StoreFirst(to vm.Mem, v vm.Vec) {
	m.emit(store(floatTypes[m.kernel.FloatSize]+"Store", to, m.first(v)))
}

// Vector implements vm.Vectors.
func (m *Machine) Vector(o vm.VecOp, a, b vm.Vec) vm.Vec {
	return m.vector(m.apply(o, m.vecs[a], m.vecs[b]))
}

// Sqrt implements vm.Vectors.
func (m *Machine) Sqrt(v vm.Vec) vm.Vec {
	return m.vector(op(floatShapes[m.kernel.FloatSize]+"Sqrt", m.vecs[v]))
}

// Sharing implements vm.Vectors.
func (m *Machine) Sharing(mask, a, b vm.Vec) vm.Vec {
	disjoint := m.apply(vm.WEq, m.apply(vm.BitAnd, m.vecs[a], m.vecs[b]), v128(0, 0))
	return m.vector(m.apply(vm.BitClear, m.vecs[mask], disjoint))
}

// Zero implements vm.Vectors.
func (m *Machine) Zero() vm.Vec { return m.vector(v128(0, 0)) }

// OrInto implements vm.Vectors.
func (m *Machine) OrInto(acc, v vm.Vec) { m.Accumulate(vm.BitOr, acc, v) }

// Accumulate implements vm.Vectors.
func (m *Machine) Accumulate(o vm.VecOp, acc, v vm.Vec) {
	r := m.vecs[acc].register()
	if r == vm.None {
		panic("an accumulator needs a register")
	}
	m.assign(r, m.apply(o, m.vecs[v], get(r)))
}

// BySign implements vm.Vectors.
func (m *Machine) BySign(sign, ifClear, ifSet vm.Vec) vm.Vec {
	less := []string{4: "I32x4LtS", 8: "I64x2LtS"}[m.kernel.FloatSize]
	return m.vector(op("V128Bitselect", m.vecs[ifSet], m.vecs[ifClear], op(less, m.vecs[sign], v128(0, 0))))
}
