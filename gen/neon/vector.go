package neon

import (
	"fmt"
	"slices"
	"strings"

	"github.com/broadside/broadside/gen/regalloc"
	"github.com/broadside/broadside/gen/vm"
)

// maxHeld leaves half of the registers for constants and working values.
const maxHeld = 16

// vector is a register, or else memory that is read at each use.
type vector struct {
	reg   vm.Reg
	mem   vm.Mem
	splat int // bytes to broadcast, or 0 for a plain load
}

func (m *Machine) define(v vector) vm.Vec {
	m.vecs = append(m.vecs, v)
	return vm.Vec(len(m.vecs) - 1)
}

func (m *Machine) vec(r vm.Reg) vm.Vec { return m.define(vector{reg: r}) }

func (m *Machine) newVectorReg() vm.Reg {
	m.regs = append(m.regs, regalloc.Virtual{Class: vectors})
	return vm.Reg(len(m.regs) - 1)
}

// arrangement names the lanes of a full vector, by their size.
var arrangement = []string{1: "16b", 2: "8h", 4: "4s", 8: "2d"}

// three emits an instruction on three vectors of one arrangement.
func (m *Machine) three(encoding uint32, name string, laneSize int, d, n, k vm.Reg) *instruction {
	return m.word(encoding, name+strings.ReplaceAll(" v{d}.T, v{n}.T, v{k}.T", "T", arrangement[laneSize]), d, n, k)
}

// apply is three with a new result.
func (m *Machine) apply(encoding uint32, name string, laneSize int, n, k vm.Reg) vm.Reg {
	d := m.newVectorReg()
	m.three(encoding, name, laneSize, d, n, k)
	return d
}

// double is the bit that makes a float instruction work on float64.
func (m *Machine) double() uint32 { return uint32(m.floatSize/8) << 22 }

func (m *Machine) float(encoding uint32, name string, n, k vm.Reg) vm.Reg {
	return m.apply(encoding|m.double(), name, m.floatSize, n, k)
}

// choose overwrites mask with a where it is set, and with b elsewhere.
func (m *Machine) choose(mask, a, b vm.Reg) vm.Reg {
	in := m.three(0x6e601c00, "bsl", 1, mask, a, b)
	in.Uses = append(in.Uses, mask)
	return mask
}

// inReg returns v in a register.
func (m *Machine) inReg(v vm.Vec) vm.Reg {
	x := m.vecs[v]
	if x.reg != vm.None {
		return x.reg
	}
	r := m.newVectorReg()
	if x.splat == 0 {
		text, regs := m.address(x.mem, 16)
		m.emit(r, "FMOVQ "+text+", F%d", append(regs, r)...).note = x.mem.Name
	} else {
		m.emit(r, "VLD1R (R%d), [V%d."+map[int]string{4: "S4]", 8: "D2]"}[x.splat], m.pointer(x.mem), r).note = x.mem.Name
	}
	return r
}

// VecSize implements vm.Vectors.
func (m *Machine) VecSize() int { return 16 }

// LoadVec implements vm.Vectors.
func (m *Machine) LoadVec(from vm.Mem) vm.Vec { return m.define(vector{mem: from}) }

// LoadPieces implements vm.Vectors.
func (m *Machine) LoadPieces(from []vm.Mem) vm.Vec { return m.Force(m.LoadVec(from[0])) }

// Splat implements vm.Vectors.
func (m *Machine) Splat(size int, from vm.Mem) vm.Vec {
	return m.define(vector{mem: from, splat: size})
}

// SplatWord implements vm.Vectors.
func (m *Machine) SplatWord(r vm.Reg) vm.Vec {
	d := m.newVectorReg()
	m.word(0x4e040c00, "dup v{d}.4s, w{n}", d, r, vm.None)
	return m.vec(d)
}

func (m *Machine) literal(low, high uint64) vm.Reg {
	name := fmt.Sprintf("const%x_%x", low, high)
	table := m.table(name, low, high)
	return m.constant(name, func() vm.Reg { return m.inReg(m.LoadVec(table.Named("a constant"))) })
}

// maxFills is the most constants of Fill that stay in registers. Later ones are loaded at each use.
const maxFills = 12

// Fill implements vm.Vectors.
func (m *Machine) Fill(size int, bits uint64) vm.Vec {
	word := vm.Repeat(size, bits)
	if !slices.Contains(m.fills, word) {
		m.fills = append(m.fills, word)
	}
	if slices.Index(m.fills, word) >= maxFills {
		return m.LoadVec(m.table(fmt.Sprintf("const%x_%[1]x", word), word, word).Named("a constant"))
	}
	return m.vec(m.literal(word, word))
}

// Iota implements vm.Vectors.
func (m *Machine) Iota() vm.Row {
	return vm.Row{m.vec(m.literal(1<<32, 3<<32|2)), m.vec(m.literal(5<<32|4, 7<<32|6))}
}

// ByteIota implements vm.Vectors.
func (m *Machine) ByteIota() vm.Vec { return m.vec(m.literal(0x0706050403020100, 0x0f0e0d0c0b0a0908)) }

// Force implements vm.Vectors.
func (m *Machine) Force(v vm.Vec) vm.Vec { return m.vec(m.inReg(v)) }

// Hold implements vm.Vectors.
func (m *Machine) Hold(v vm.Vec) vm.Vec {
	m.held++
	if m.held > maxHeld {
		return v
	}
	return m.Force(v)
}

// StoreVec implements vm.Vectors.
func (m *Machine) StoreVec(to vm.Mem, v vm.Vec) { m.storeFloat("FMOVQ", to, m.inReg(v)) }

// StoreFirst implements vm.Vectors.
func (m *Machine) StoreFirst(to vm.Mem, v vm.Vec) {
	m.storeFloat(map[int]string{4: "FMOVS", 8: "FMOVD"}[m.floatSize], to, m.inReg(v))
}

func (m *Machine) storeFloat(name string, to vm.Mem, r vm.Reg) {
	text, regs := m.address(to, 16)
	m.emit(vm.None, name+" F%d, "+text, append([]vm.Reg{r}, regs...)...).note = to.Name
}

// Vector implements vm.Vectors.
func (m *Machine) Vector(op vm.VecOp, a, b vm.Vec) vm.Vec {
	return m.vec(m.vector(op, m.inReg(a), m.inReg(b)))
}

func (m *Machine) vector(op vm.VecOp, a, b vm.Reg) vm.Reg {
	switch op {
	case vm.FAdd:
		return m.float(0x4e20d400, "fadd", a, b)
	case vm.FSub:
		return m.float(0x4ea0d400, "fsub", a, b)
	case vm.FMul:
		return m.float(0x6e20dc00, "fmul", a, b)
	case vm.FDiv:
		return m.float(0x6e20fc00, "fdiv", a, b)
	case vm.FMin: // FMIN and FMINNM treat NaN and -0 otherwise than the other back ends do
		return m.choose(m.vector(vm.FLt, a, b), a, b)
	case vm.FMax:
		return m.choose(m.vector(vm.FLt, b, a), a, b)
	case vm.FEq:
		return m.float(0x4e20e400, "fcmeq", a, b)
	case vm.FLe:
		return m.float(0x6e20e400, "fcmge", b, a)
	case vm.FLt:
		return m.float(0x6ea0e400, "fcmgt", b, a)
	case vm.BitAnd:
		return m.apply(0x4e201c00, "and", 1, a, b)
	case vm.BitOr:
		return m.apply(0x4ea01c00, "orr", 1, a, b)
	case vm.BitXor:
		return m.apply(0x6e201c00, "eor", 1, a, b)
	case vm.BitClear:
		return m.apply(0x4e601c00, "bic", 1, a, b)
	case vm.WEq:
		return m.apply(0x6ea08c00, "cmeq", 4, a, b)
	case vm.WGt:
		return m.apply(0x4ea03400, "cmgt", 4, a, b)
	case vm.WAdd:
		return m.apply(0x4ea08400, "add", 4, a, b)
	case vm.HSub:
		return m.apply(0x6e608400, "sub", 2, a, b)
	case vm.HMax:
		return m.apply(0x4e606400, "smax", 2, a, b)
	case vm.WMin:
		return m.apply(0x6ea06c00, "umin", 4, a, b)
	case vm.WMax:
		return m.apply(0x6ea06400, "umax", 4, a, b)
	case vm.BMin:
		return m.apply(0x6e206c00, "umin", 1, a, b)
	case vm.BMax:
		return m.apply(0x6e206400, "umax", 1, a, b)
	case vm.BPick:
		r := m.newVectorReg()
		m.word(0x4e000000, "tbl v{d}.16b, {v{n}.16b}, v{k}.16b", r, a, b)
		return r
	}
	panic("unknown operation")
}

// Sqrt implements vm.Vectors.
func (m *Machine) Sqrt(v vm.Vec) vm.Vec {
	r := m.newVectorReg()
	t := arrangement[m.floatSize]
	m.word(0x6ea1f800|m.double(), "fsqrt v{d}."+t+", v{n}."+t, r, m.inReg(v), vm.None)
	return m.vec(r)
}

// Sharing implements vm.Vectors.
func (m *Machine) Sharing(mask, a, b vm.Vec) vm.Vec {
	return m.Vector(vm.BitAnd, mask, m.vec(m.apply(0x4ea08c00, "cmtst", 4, m.inReg(a), m.inReg(b))))
}

// Zero implements vm.Vectors.
func (m *Machine) Zero() vm.Vec {
	r := m.newVectorReg()
	m.emit(r, "VMOVI $0, V%d.B16", r)
	return m.vec(r)
}

// OrInto implements vm.Vectors.
func (m *Machine) OrInto(acc, v vm.Vec) {
	m.three(0x4ea01c00, "orr", 1, m.inReg(acc), m.inReg(acc), m.inReg(v))
}

// Accumulate implements vm.Vectors.
func (m *Machine) Accumulate(op vm.VecOp, acc, v vm.Vec) {
	a, b := m.inReg(acc), m.inReg(v)
	switch op {
	case vm.WAdd:
		m.three(0x4ea08400, "add", 4, a, a, b)
	case vm.BMin:
		m.three(0x6e206c00, "umin", 1, a, a, b)
	case vm.BMax:
		m.three(0x6e206400, "umax", 1, a, a, b)
	case vm.FMin:
		m.three(0x4ea0c400|m.double(), "fminnm", m.floatSize, a, a, b)
	case vm.FMax:
		m.three(0x4e20c400|m.double(), "fmaxnm", m.floatSize, a, a, b)
	default:
		panic("unknown accumulation")
	}
}

// BySign implements vm.Vectors.
func (m *Machine) BySign(sign, ifClear, ifSet vm.Vec) vm.Vec {
	mask := m.newVectorReg()
	t := arrangement[m.floatSize]
	m.word(0x4ea0a800|m.double(), "cmlt v{d}."+t+", v{n}."+t+", #0", mask, m.inReg(sign), vm.None)
	return m.vec(m.choose(mask, m.inReg(ifSet), m.inReg(ifClear)))
}
