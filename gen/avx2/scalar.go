package avx2

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/operand"

	"github.com/broadside/broadside/gen/vm"
)

// NewReg implements vm.Scalars.
func (m *Machine) NewReg() vm.Reg {
	m.regs = append(m.regs, m.c.GP64())
	return vm.Reg(len(m.regs) - 1)
}

// mem converts an address. Its name travels as the symbol, which line turns into a comment.
func (m *Machine) mem(a vm.Mem) operand.Mem {
	mem := operand.Mem{Symbol: operand.Symbol{Name: a.Name}, Base: m.regs[a.Base], Disp: a.Disp}
	if a.Index != vm.None {
		mem.Index, mem.Scale = m.regs[a.Index], uint8(a.Scale)
	}
	return mem
}

func (m *Machine) operand(o vm.Operand) operand.Op {
	switch o := o.(type) {
	case vm.Reg:
		return m.regs[o]
	case vm.Mem:
		return m.mem(o)
	case vm.Imm:
		if vm.Imm(int32(o)) == o {
			return operand.I32(o)
		}
		r := m.c.GP64()
		m.c.MOVQ(operand.U64(o), r)
		return r
	}
	panic("unknown operand")
}

// Set implements vm.Scalars.
func (m *Machine) Set(dst vm.Reg, src vm.Operand) { m.c.MOVQ(m.operand(src), m.regs[dst]) }

// Do implements vm.Scalars.
func (m *Machine) Do(op vm.Op, dst, a vm.Reg, b vm.Operand) {
	d := m.regs[dst]
	if op == vm.Clear {
		m.c.ANDNQ(m.regs[a], m.operand(b), d)
		return
	}
	if dst != a {
		m.Set(dst, a)
	}
	switch op {
	case vm.Add:
		m.c.ADDQ(m.operand(b), d)
	case vm.Sub:
		m.c.SUBQ(m.operand(b), d)
	case vm.And:
		m.c.ANDQ(m.operand(b), d)
	case vm.Or:
		m.c.ORQ(m.operand(b), d)
	case vm.Shl:
		m.c.SHLQ(operand.U8(b.(vm.Imm)), d)
	case vm.Shr:
		m.c.SHRQ(operand.U8(b.(vm.Imm)), d)
	}
}

// Indexed implements vm.Scalars. A walk waits for this at every level, and IMUL is the slowest way.
func (m *Machine) Indexed(base vm.Operand, i vm.Reg, size int) vm.Reg {
	r := m.NewReg()
	b, inRegister := base.(vm.Reg)
	switch {
	case size&(size-1) == 0:
		m.Do(vm.Shl, r, i, vm.Imm(bits.TrailingZeros(uint(size))))
	case inRegister && (size == 3*8 || size == 5*8 || size == 9*8):
		m.c.LEAQ(m.mem(i.Elem(i, size/8-1).Named(fmt.Sprintf("i*%d", size/8))), m.regs[r])
		m.c.LEAQ(m.mem(b.Elem(r, 8).Named(fmt.Sprintf("base + i*%d", size))), m.regs[r])
		return r
	default:
		m.c.IMUL3Q(operand.I32(size), m.regs[i], m.regs[r])
	}
	m.Do(vm.Add, r, r, base)
	return r
}

// LoadInto implements vm.Scalars.
func (m *Machine) LoadInto(r vm.Reg, size int, from vm.Mem) {
	switch size {
	case 1:
		m.c.MOVBLZX(m.mem(from), m.regs[r].As32())
	case 4:
		m.c.MOVL(m.mem(from), m.regs[r].As32())
	default:
		m.Set(r, from)
	}
}

// Store implements vm.Scalars.
func (m *Machine) Store(size int, to vm.Mem, src vm.Reg) {
	switch r := m.regs[src]; size {
	case 1:
		m.c.MOVB(r.As8(), m.mem(to))
	case 4:
		m.c.MOVL(r.As32(), m.mem(to))
	default:
		m.c.MOVQ(r, m.mem(to))
	}
}

// Keep implements vm.Scalars.
func (m *Machine) Keep(from vm.Mem) vm.Operand { return from }

// Base implements vm.Scalars.
func (m *Machine) Base(a vm.Mem) vm.Mem { return a }

// Prefetch implements vm.Scalars.
func (m *Machine) Prefetch(a vm.Mem) { m.c.PREFETCHT0(m.mem(a)) }

// CountLanes implements vm.Scalars.
func (m *Machine) CountLanes(mask vm.Reg) vm.Reg { return m.CountOnes(mask) }

// CountOnes implements vm.Scalars.
func (m *Machine) CountOnes(mask vm.Reg) vm.Reg {
	r := m.NewReg()
	m.c.POPCNTL(m.regs[mask].As32(), m.regs[r].As32())
	return r
}

// Lowest implements vm.Scalars.
func (m *Machine) Lowest(mask vm.Reg) vm.Reg {
	r := m.NewReg()
	m.c.TZCNTQ(m.regs[mask], m.regs[r])
	return r
}

// DropLowest implements vm.Scalars.
func (m *Machine) DropLowest(mask vm.Reg) { m.c.BLSRQ(m.regs[mask], m.regs[mask]) }

// Label implements vm.Scalars.
func (m *Machine) Label(name string) { m.c.Label(name) }

// Jump implements vm.Scalars.
func (m *Machine) Jump(label string) { m.c.JMP(operand.LabelRef(label)) }

func (m *Machine) compare(a vm.Operand, c vm.Cond, b vm.Operand) {
	if c == vm.AnyOf || c == vm.NoneOf {
		m.c.TESTQ(m.operand(b), m.operand(a))
	} else {
		m.c.CMPQ(m.operand(a), m.operand(b))
	}
}

// JumpIf implements vm.Scalars.
func (m *Machine) JumpIf(a vm.Operand, c vm.Cond, b vm.Operand, label string) {
	m.compare(a, c, b)
	[]func(operand.Op){
		vm.Eq: m.c.JEQ, vm.Ne: m.c.JNE, vm.Lt: m.c.JCS, vm.Le: m.c.JLS, vm.Gt: m.c.JHI, vm.Ge: m.c.JCC,
		vm.AnyOf: m.c.JNE, vm.NoneOf: m.c.JEQ,
	}[c](operand.LabelRef(label))
}

// SetIf implements vm.Scalars.
func (m *Machine) SetIf(dst, src, a vm.Reg, c vm.Cond, b vm.Operand) {
	m.compare(a, c, b)
	[]func(src, dst operand.Op){
		vm.Eq: m.c.CMOVQEQ, vm.Ne: m.c.CMOVQNE, vm.Lt: m.c.CMOVQCS, vm.Le: m.c.CMOVQLS,
		vm.Gt: m.c.CMOVQHI, vm.Ge: m.c.CMOVQCC, vm.AnyOf: m.c.CMOVQNE, vm.NoneOf: m.c.CMOVQEQ,
	}[c](m.regs[src], m.regs[dst])
}

// Choose implements vm.Scalars.
func (m *Machine) Choose(yes, no, a vm.Reg, c vm.Cond, b vm.Operand) vm.Reg {
	r := m.NewReg()
	m.Set(r, no)
	m.SetIf(r, yes, a, c, b)
	return r
}

// IncIf implements vm.Scalars.
func (m *Machine) IncIf(dst, a vm.Reg, c vm.Cond) {
	m.c.CMPQ(m.regs[a], operand.I32(1)) // carries if a is zero
	if c == vm.Eq {
		m.c.ADCQ(operand.I32(0), m.regs[dst])
	} else {
		m.c.SBBQ(operand.I32(-1), m.regs[dst])
	}
}
