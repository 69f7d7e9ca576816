package avx2

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/broadside/broadside/gen/vm"
)

// maxHeld leaves seven of the sixteen registers for working values.
const maxHeld = 9

// Comparisons of VCMPPS, all ordered and quiet.
const cmpEQ, cmpLT, cmpLE, cmpGE, cmpGT = 0x00, 0x11, 0x12, 0x1d, 0x1e

// vector is a register, or else memory that is read at each use.
type vector struct {
	reg   reg.VecVirtual
	mem   operand.Mem
	splat int // bytes to broadcast, or 0 for a plain load
}

func (m *Machine) define(v vector) vm.Vec {
	m.vecs = append(m.vecs, v)
	return vm.Vec(len(m.vecs) - 1)
}

func (m *Machine) newVec() (vm.Vec, reg.VecVirtual) {
	y := m.c.YMM()
	return m.define(vector{reg: y}), y
}

// inReg returns v in a register.
func (m *Machine) inReg(v vm.Vec) reg.VecVirtual {
	x := m.vecs[v]
	if x.reg != nil {
		return x.reg
	}
	y := m.c.YMM()
	switch x.splat {
	case 4:
		m.c.VBROADCASTSS(x.mem, y)
	case 8:
		m.c.VBROADCASTSD(x.mem, y)
	default:
		m.c.VMOVUPS(x.mem, y)
	}
	return y
}

func (m *Machine) foldable(v vm.Vec) bool { return m.vecs[v].reg == nil && m.vecs[v].splat == 0 }

// source returns v as an instruction's last input, which may be memory.
func (m *Machine) source(v vm.Vec) operand.Op {
	if m.foldable(v) {
		return m.vecs[v].mem
	}
	return m.inReg(v)
}

func byWidth[F any](m *Machine, single, double F) F {
	if m.floatSize == 4 {
		return single
	}
	return double
}

// VecSize implements vm.Vectors.
func (m *Machine) VecSize() int { return 32 }

// LoadVec implements vm.Vectors.
func (m *Machine) LoadVec(from vm.Mem) vm.Vec { return m.define(vector{mem: m.mem(from)}) }

// LoadPieces implements vm.Vectors.
func (m *Machine) LoadPieces(from []vm.Mem) vm.Vec {
	v, y := m.newVec()
	low := m.c.YMM()
	m.c.VBROADCASTF128(m.mem(from[0]), low)
	m.c.VINSERTF128(highHalf, m.mem(from[1]), low, y)
	return v
}

// Splat implements vm.Vectors.
func (m *Machine) Splat(size int, from vm.Mem) vm.Vec {
	return m.define(vector{mem: m.mem(from), splat: size})
}

// SplatWord implements vm.Vectors.
func (m *Machine) SplatWord(r vm.Reg) vm.Vec {
	v, y := m.newVec()
	x := m.c.XMM()
	m.c.VMOVD(m.regs[r].As32(), x)
	m.c.VPBROADCASTD(x, y)
	return v
}

// Fill implements vm.Vectors.
func (m *Machine) Fill(size int, bits uint64) vm.Vec {
	w := vm.Repeat(size, bits)
	return m.define(vector{mem: m.table(fmt.Sprintf("fill%x", w), w, w, w, w)})
}

// Iota implements vm.Vectors.
func (m *Machine) Iota() vm.Row {
	return vm.Row{m.define(vector{mem: m.table("iota", 1<<32, 3<<32|2, 5<<32|4, 7<<32|6)})}
}

// ByteIota implements vm.Vectors.
func (m *Machine) ByteIota() vm.Vec {
	const low, high = 0x0706050403020100, 0x0f0e0d0c0b0a0908
	return m.define(vector{mem: m.table("byteIota", low, high, low, high)})
}

// Force implements vm.Vectors.
func (m *Machine) Force(v vm.Vec) vm.Vec { return m.define(vector{reg: m.inReg(v)}) }

// Hold implements vm.Vectors.
func (m *Machine) Hold(v vm.Vec) vm.Vec {
	m.held++
	if m.held > maxHeld {
		return v
	}
	return m.Force(v)
}

// StoreVec implements vm.Vectors.
func (m *Machine) StoreVec(to vm.Mem, v vm.Vec) { m.c.VMOVUPS(m.inReg(v), m.mem(to)) }

// Vector implements vm.Vectors.
func (m *Machine) Vector(op vm.VecOp, a, b vm.Vec) vm.Vec {
	c := m.c
	// Only the last input may be memory, and VPANDN negates its first.
	swap := op == vm.BitClear || m.foldable(a) && !slices.Contains([]vm.VecOp{vm.FSub, vm.FDiv, vm.FMin, vm.FMax, vm.WGt, vm.HSub, vm.BPick}, op)
	if swap {
		a, b = b, a
	}
	first, second := m.inReg(a), m.source(b)
	v, y := m.newVec()
	switch op {
	case vm.FEq, vm.FLe, vm.FLt:
		comparison := map[vm.VecOp][2]uint8{vm.FEq: {cmpEQ, cmpEQ}, vm.FLe: {cmpLE, cmpGE}, vm.FLt: {cmpLT, cmpGT}}[op]
		if swap {
			comparison[0] = comparison[1]
		}
		byWidth(m, c.VCMPPS, c.VCMPPD)(operand.U8(comparison[0]), second, first, y)
	case vm.BitAnd:
		c.VPAND(second, first, y)
	case vm.BitOr:
		c.VPOR(second, first, y)
	case vm.BitXor:
		c.VPXOR(second, first, y)
	case vm.BitClear:
		c.VPANDN(second, first, y)
	default:
		m.arithmetic(op)(second, first, y)
	}
	return v
}

func (m *Machine) arithmetic(op vm.VecOp) func(...operand.Op) {
	c := m.c
	return []func(...operand.Op){
		vm.FAdd:  byWidth(m, c.VADDPS, c.VADDPD),
		vm.FSub:  byWidth(m, c.VSUBPS, c.VSUBPD),
		vm.FMul:  byWidth(m, c.VMULPS, c.VMULPD),
		vm.FDiv:  byWidth(m, c.VDIVPS, c.VDIVPD),
		vm.FMin:  byWidth(m, c.VMINPS, c.VMINPD),
		vm.FMax:  byWidth(m, c.VMAXPS, c.VMAXPD),
		vm.WEq:   c.VPCMPEQD,
		vm.WGt:   c.VPCMPGTD,
		vm.WAdd:  c.VPADDD,
		vm.HSub:  c.VPSUBW,
		vm.HMax:  c.VPMAXSW,
		vm.WMin:  c.VPMINUD,
		vm.WMax:  c.VPMAXUD,
		vm.BMin:  c.VPMINUB,
		vm.BMax:  c.VPMAXUB,
		vm.BPick: c.VPSHUFB,
	}[op]
}

// Sqrt implements vm.Vectors.
func (m *Machine) Sqrt(from vm.Vec) vm.Vec {
	v, y := m.newVec()
	byWidth(m, m.c.VSQRTPS, m.c.VSQRTPD)(m.source(from), y)
	return v
}

// Sharing implements vm.Vectors.
func (m *Machine) Sharing(mask, a, b vm.Vec) vm.Vec {
	return m.Vector(vm.BitClear, mask, m.Vector(vm.WEq, m.Vector(vm.BitAnd, a, b), m.Fill(4, 0)))
}

// Zero implements vm.Vectors.
func (m *Machine) Zero() vm.Vec {
	v, y := m.newVec()
	m.c.VPXOR(y, y, y)
	return v
}

// OrInto implements vm.Vectors.
func (m *Machine) OrInto(acc, v vm.Vec) { m.c.VPOR(m.source(v), m.inReg(acc), m.inReg(acc)) }

// Accumulate implements vm.Vectors.
func (m *Machine) Accumulate(op vm.VecOp, acc, v vm.Vec) {
	m.arithmetic(op)(m.inReg(acc), m.inReg(v), m.inReg(acc))
}

// BySign implements vm.Vectors.
func (m *Machine) BySign(sign, ifClear, ifSet vm.Vec) vm.Vec {
	v, y := m.newVec()
	byWidth(m, m.c.VBLENDVPS, m.c.VBLENDVPD)(m.inReg(sign), m.source(ifSet), m.inReg(ifClear), y)
	return v
}
