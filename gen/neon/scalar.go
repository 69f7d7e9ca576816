package neon

import (
	"fmt"
	"math/bits"

	"github.com/broadside/broadside/gen/listing"
	"github.com/broadside/broadside/gen/regalloc"
	"github.com/broadside/broadside/gen/vm"
)

// NewReg implements vm.Scalars.
func (m *Machine) NewReg() vm.Reg {
	m.regs = append(m.regs, regalloc.Virtual{Class: integers})
	return vm.Reg(len(m.regs) - 1)
}

func log2(n int) int { return bits.TrailingZeros(uint(n)) }

// Base implements vm.Scalars.
func (m *Machine) Base(a vm.Mem) vm.Mem {
	if a.Index == vm.None {
		return a
	}
	r := m.NewReg()
	m.emit(r, fmt.Sprintf("ADD R%%d<<%d, R%%d, R%%d", log2(a.Scale)), a.Index, a.Base, r)
	return r.At(a.Disp).Named(a.Name)
}

// address returns the syntax and registers of an access of size bytes.
func (m *Machine) address(a vm.Mem, size int) (string, []vm.Reg) {
	switch {
	case a.Index != vm.None && a.Disp == 0 && size < 16 && a.Scale == 1:
		return "(R%d)(R%d)", []vm.Reg{a.Base, a.Index}
	case a.Index != vm.None && a.Disp == 0 && size < 16 && a.Scale == size:
		return fmt.Sprintf("(R%%d)(R%%d<<%d)", log2(size)), []vm.Reg{a.Base, a.Index}
	}
	a = m.Base(a)
	return fmt.Sprintf("%d(R%%d)", a.Disp), []vm.Reg{a.Base}
}

// pointer returns an address in one register.
func (m *Machine) pointer(a vm.Mem) vm.Reg {
	a = m.Base(a)
	if a.Disp == 0 {
		return a.Base
	}
	r := m.NewReg()
	m.emit(r, fmt.Sprintf("ADD $%d, R%%d, R%%d", a.Disp), a.Base, r).note = "&" + a.Name
	return r
}

// operand returns the syntax and registers of an instruction's first input.
func (m *Machine) operand(o vm.Operand) (string, []vm.Reg) {
	if imm, ok := o.(vm.Imm); ok {
		return fmt.Sprintf("$%d", imm), nil
	}
	return "R%d", []vm.Reg{m.integer(o)}
}

func (m *Machine) integer(o vm.Operand) vm.Reg {
	if from, ok := o.(vm.Mem); ok {
		return m.load(8, from)
	}
	return o.(vm.Reg)
}

// Set implements vm.Scalars.
func (m *Machine) Set(dst vm.Reg, src vm.Operand) {
	if from, ok := src.(vm.Mem); ok {
		m.LoadInto(dst, 8, from)
		return
	}
	text, regs := m.operand(src)
	in := m.emit(dst, "MOVD "+text+", R%d", append(regs, dst)...)
	_, in.Copy = src.(vm.Reg)
}

// Do implements vm.Scalars.
func (m *Machine) Do(op vm.Op, dst, a vm.Reg, b vm.Operand) {
	name := []string{vm.Add: "ADD", vm.Sub: "SUB", vm.And: "AND", vm.Or: "ORR", vm.Clear: "BIC", vm.Shl: "LSL", vm.Shr: "LSR"}[op]
	text, regs := m.operand(b)
	m.emit(dst, name+" "+text+", R%d, R%d", append(regs, a, dst)...)
}

// Indexed implements vm.Scalars.
func (m *Machine) Indexed(base vm.Operand, i vm.Reg, size int) vm.Reg {
	b := m.integer(base)
	if size&(size-1) == 0 {
		return m.Base(b.Elem(i, size)).Base
	}
	r := m.NewReg()
	factor := m.constant(fmt.Sprint(size), func() vm.Reg {
		r := m.NewReg()
		m.Set(r, vm.Imm(size))
		return r
	})
	m.emit(r, "MADD R%d, R%d, R%d, R%d", factor, b, i, r)
	return r
}

func (m *Machine) load(size int, from vm.Mem) vm.Reg {
	r := m.NewReg()
	m.LoadInto(r, size, from)
	return r
}

// LoadInto implements vm.Scalars.
func (m *Machine) LoadInto(r vm.Reg, size int, from vm.Mem) {
	text, regs := m.address(from, size)
	m.emit(r, []string{1: "MOVBU ", 4: "MOVWU ", 8: "MOVD "}[size]+text+", R%d", append(regs, r)...).note = from.Name
}

// Store implements vm.Scalars.
func (m *Machine) Store(size int, to vm.Mem, src vm.Reg) {
	text, regs := m.address(to, size)
	m.emit(vm.None, []string{1: "MOVB", 4: "MOVW", 8: "MOVD"}[size]+" R%d, "+text, append([]vm.Reg{src}, regs...)...).note = to.Name
}

// Keep implements vm.Scalars.
func (m *Machine) Keep(from vm.Mem) vm.Operand { return m.load(8, from) }

// Prefetch implements vm.Scalars.
func (m *Machine) Prefetch(a vm.Mem) {
	a = m.Base(a)
	m.emit(vm.None, fmt.Sprintf("PRFM %d(R%%d), PLDL1KEEP", a.Disp), a.Base).note = a.Name
}

// CountLanes implements vm.Scalars. A table is quicker than a trip through a vector register.
func (m *Machine) CountLanes(mask vm.Reg) vm.Reg {
	counts := make([]uint64, 256/8)
	for i := range 256 {
		counts[i/8] |= uint64(len(vm.Selected(i))) << (i % 8 * 8)
	}
	return m.load(1, m.table("ones", counts...).Elem(mask, 1))
}

// CountOnes implements vm.Scalars.
func (m *Machine) CountOnes(mask vm.Reg) vm.Reg {
	v := m.newVectorReg()
	r := m.NewReg()
	m.word(0x1e270000, "fmov s{d}, w{n}", v, mask, vm.None)
	m.word(0x0e205800, "cnt v{d}.8b, v{n}.8b", v, v, vm.None)
	m.word(0x0e31b800, "addv b{d}, v{n}.8b", v, v, vm.None)
	m.word(0x1e260000, "fmov w{d}, s{n}", r, v, vm.None)
	return r
}

// Lowest implements vm.Scalars.
func (m *Machine) Lowest(mask vm.Reg) vm.Reg {
	r := m.NewReg()
	m.emit(r, "RBIT R%d, R%d", mask, r)
	m.emit(r, "CLZ R%d, R%d", r, r)
	return r
}

// DropLowest implements vm.Scalars.
func (m *Machine) DropLowest(mask vm.Reg) {
	less := m.NewReg()
	m.Do(vm.Sub, less, mask, vm.Imm(1))
	m.Do(vm.And, mask, mask, less)
}

// Label implements vm.Scalars.
func (m *Machine) Label(name string) { m.fixed(listing.Line{Label: name}).Label = name }

// Jump implements vm.Scalars.
func (m *Machine) Jump(label string) {
	in := m.emit(vm.None, "B "+label)
	in.Target = label
	in.NoFallThrough = true
}

// compare sets the flags, and returns the name of the condition.
func (m *Machine) compare(a vm.Operand, c vm.Cond, b vm.Operand) string {
	name := "CMP "
	if c == vm.AnyOf || c == vm.NoneOf {
		name = "TST "
	}
	text, regs := m.operand(b)
	m.emit(vm.None, name+text+", R%d", append(regs, m.integer(a))...)
	return []string{
		vm.Eq: "EQ", vm.Ne: "NE", vm.Lt: "LO", vm.Le: "LS", vm.Gt: "HI", vm.Ge: "HS", vm.AnyOf: "NE", vm.NoneOf: "EQ",
	}[c]
}

// JumpIf implements vm.Scalars.
func (m *Machine) JumpIf(a vm.Operand, c vm.Cond, b vm.Operand, label string) {
	imm, constant := b.(vm.Imm)
	short := map[vm.Cond]string{vm.Eq: "CBZ", vm.Ne: "CBNZ", vm.AnyOf: "TBNZ", vm.NoneOf: "TBZ"}[c]
	switch {
	case constant && imm == 0 && (c == vm.Eq || c == vm.Ne):
		m.emit(vm.None, short+" R%d, "+label, m.integer(a)).Target = label
	case constant && bits.OnesCount64(uint64(imm)) == 1 && (c == vm.AnyOf || c == vm.NoneOf):
		m.emit(vm.None, fmt.Sprintf("%s $%d, R%%d, %s", short, log2(int(imm)), label), m.integer(a)).Target = label
	default:
		m.emit(vm.None, "B"+m.compare(a, c, b)+" "+label).Target = label
	}
}

// SetIf implements vm.Scalars.
func (m *Machine) SetIf(dst, src, a vm.Reg, c vm.Cond, b vm.Operand) {
	m.emit(dst, "CSEL "+m.compare(a, c, b)+", R%d, R%d, R%d", src, dst, dst)
}

// Choose implements vm.Scalars.
func (m *Machine) Choose(yes, no, a vm.Reg, c vm.Cond, b vm.Operand) vm.Reg {
	r := m.NewReg()
	m.emit(r, "CSEL "+m.compare(a, c, b)+", R%d, R%d, R%d", yes, no, r)
	return r
}

// IncIf implements vm.Scalars.
func (m *Machine) IncIf(dst, a vm.Reg, c vm.Cond) {
	m.emit(dst, "CINC "+m.compare(a, c, vm.Imm(0))+", R%d, R%d", dst, dst)
}
