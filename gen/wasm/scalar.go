package wasm

import "github.com/broadside/broadside/gen/vm"

var (
	integerOps  = []string{vm.Add: "I64Add", vm.Sub: "I64Sub", vm.And: "I64And", vm.Or: "I64Or", vm.Shl: "I64Shl", vm.Shr: "I64ShrU"}
	comparisons = []string{vm.Eq: "I64Eq", vm.Ne: "I64Ne", vm.Lt: "I64LtU", vm.Le: "I64LeU", vm.Gt: "I64GtU", vm.Ge: "I64GeU"}

	// These are by size.
	loads  = []string{1: "I64Load8U", 2: "I64Load16U", 4: "I64Load32U", 8: "I64Load"}
	stores = []string{1: "I64Store8", 2: "I64Store16", 4: "I64Store32", 8: "I64Store"}
)

func operand(o vm.Operand) expr {
	switch o := o.(type) {
	case vm.Imm:
		return i64(o)
	case vm.Mem:
		return load(loads[8], o)
	}
	return get(o.(vm.Reg))
}

// compare returns an i32 that is 1 if a condition holds, and else 0.
func compare(a vm.Operand, c vm.Cond, b vm.Operand) expr {
	switch c {
	case vm.AnyOf:
		return op("I64Ne", op("I64And", operand(a), operand(b)), i64(0))
	case vm.NoneOf:
		return op("I64Eqz", op("I64And", operand(a), operand(b)))
	}
	return op(comparisons[c], operand(a), operand(b))
}

// NewReg implements vm.Scalars.
func (m *Machine) NewReg() vm.Reg { return m.newRegister(integers) }

// Set implements vm.Scalars.
func (m *Machine) Set(dst vm.Reg, src vm.Operand) { m.assign(dst, operand(src)) }

// Do implements vm.Scalars.
func (m *Machine) Do(o vm.Op, dst, a vm.Reg, b vm.Operand) {
	if o == vm.Clear {
		m.assign(dst, op("I64And", get(a), op("I64Xor", operand(b), i64(-1))))
		return
	}
	m.assign(dst, op(integerOps[o], get(a), operand(b)))
}

// Indexed implements vm.Scalars.
func (m *Machine) Indexed(base vm.Operand, i vm.Reg, size int) vm.Reg {
	return m.integer(scaled(operand(base), i, size))
}

// LoadInto implements vm.Scalars.
func (m *Machine) LoadInto(dst vm.Reg, size int, from vm.Mem) { m.assign(dst, load(loads[size], from)) }

// Store implements vm.Scalars.
func (m *Machine) Store(size int, to vm.Mem, src vm.Reg) { m.emit(store(stores[size], to, get(src))) }

// Keep implements vm.Scalars. A host on x86 has about ten registers to give.
func (m *Machine) Keep(from vm.Mem) vm.Operand { return from }

// Base implements vm.Scalars.
func (m *Machine) Base(a vm.Mem) vm.Mem {
	if a.Index == vm.None {
		return a
	}
	return m.Indexed(a.Base, a.Index, a.Scale).At(a.Disp).Named(a.Name)
}

// Prefetch implements vm.Scalars. WebAssembly has none, and a load in its place could trap.
func (m *Machine) Prefetch(vm.Mem) {}

// CountLanes implements vm.Scalars.
func (m *Machine) CountLanes(bits vm.Reg) vm.Reg { return m.CountOnes(bits) }

// CountOnes implements vm.Scalars.
func (m *Machine) CountOnes(bits vm.Reg) vm.Reg {
	return m.integer(extend(op("I32Popcnt", wrap(get(bits)))))
}

// Lowest implements vm.Scalars.
func (m *Machine) Lowest(bits vm.Reg) vm.Reg { return m.integer(op("I64Ctz", get(bits))) }

// DropLowest implements vm.Scalars.
func (m *Machine) DropLowest(bits vm.Reg) {
	m.assign(bits, op("I64And", get(bits), op("I64Sub", get(bits), i64(1))))
}

// SetIf implements vm.Scalars.
func (m *Machine) SetIf(dst, src, a vm.Reg, c vm.Cond, b vm.Operand) {
	m.assign(dst, op("Select", get(src), get(dst), compare(a, c, b)))
}

// Choose implements vm.Scalars.
func (m *Machine) Choose(yes, no, a vm.Reg, c vm.Cond, b vm.Operand) vm.Reg {
	return m.integer(op("Select", get(yes), get(no), compare(a, c, b)))
}

// IncIf implements vm.Scalars.
func (m *Machine) IncIf(dst, a vm.Reg, c vm.Cond) {
	m.assign(dst, op("I64Add", get(dst), extend(compare(a, c, vm.Imm(0)))))
}
