package avx2

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/broadside/broadside/gen/vm"
)

// Shuffle controls.
const (
	swapPairs  = operand.U8(0b01_00_11_10)
	swapWords  = operand.U8(0b10_11_00_01)
	oddWords   = operand.U8(0b11_01_11_01)
	swapMiddle = operand.U8(0b11_01_10_00)
	highHalf   = operand.U8(1)
)

// Tops implements vm.Vectors.
func (m *Machine) Tops(floats vm.Row) vm.Row {
	if m.floatSize == 4 {
		return floats
	}
	v, y := m.newVec()
	m.c.VSHUFPS(oddWords, m.source(floats[1]), m.inReg(floats[0]), y)
	return vm.Row{v}
}

// Reorder implements vm.Vectors.
func (m *Machine) Reorder(words vm.Row) vm.Row {
	if m.floatSize == 4 {
		return words
	}
	v, y := m.newVec()
	m.c.VPERMPD(swapMiddle, m.source(words[0]), y)
	return vm.Row{v}
}

// Widen implements vm.Vectors.
func (m *Machine) Widen(words vm.Row) vm.Row {
	if m.floatSize == 4 {
		return words
	}
	w := m.inReg(words[0])
	x := m.c.XMM()
	low, lowReg := m.newVec()
	high, highReg := m.newVec()
	m.c.VEXTRACTI128(highHalf, w, x)
	m.c.VPMOVSXDQ(w.AsX(), lowReg)
	m.c.VPMOVSXDQ(x, highReg)
	return vm.Row{low, high}
}

type bitmask struct {
	m     *Machine
	bits  vm.Reg
	lanes int
}

// NewBitmask implements vm.Vectors.
func (m *Machine) NewBitmask() vm.Bitmask { return &bitmask{m: m} }

func (b *bitmask) Add(mask vm.Vec, laneSize int) {
	m := b.m
	r := m.NewReg()
	if laneSize == 4 {
		m.c.VMOVMSKPS(m.inReg(mask), m.regs[r].As32())
	} else {
		m.c.VMOVMSKPD(m.inReg(mask), m.regs[r].As32())
	}
	if b.lanes == 0 {
		b.bits = r
	} else {
		m.Do(vm.Shl, r, r, vm.Imm(b.lanes))
		m.Do(vm.Or, b.bits, b.bits, r)
	}
	b.lanes += m.VecSize() / laneSize
}

func (b *bitmask) Bits() vm.Reg { return b.bits }

// AnyLane implements vm.Vectors.
func (m *Machine) AnyLane(mask vm.Vec) vm.Reg {
	b := m.NewBitmask()
	b.Add(mask, 4)
	return b.Bits()
}

// Pack implements vm.Vectors.
func (m *Machine) Pack(bits vm.Reg, words vm.Row) vm.Row {
	v, y := m.newVec()
	m.loadOrder(y, "pack", vm.Selected, bits)
	m.c.VPERMD(m.source(words[0]), y, y)
	return vm.Row{v}
}

// Partition implements vm.Vectors.
func (m *Machine) Partition(bits vm.Reg) func(words vm.Row) vm.Row {
	order := m.c.YMM()
	m.loadOrder(order, fmt.Sprint("partition", m.floatSize), func(mask int) []int { return vm.Partitioned(mask, m.floatSize) }, bits)
	return func(words vm.Row) vm.Row {
		v, y := m.newVec()
		m.c.VPERMD(m.source(words[0]), order, y)
		return vm.Row{v}
	}
}

// loadOrder sets y to the lanes that list gives for a mask, from a table of all masks.
func (m *Machine) loadOrder(y reg.VecVirtual, name string, list func(mask int) []int, bits vm.Reg) {
	orders := make([]uint64, 256)
	for mask := range orders {
		for i, lane := range list(mask) {
			orders[mask] |= uint64(lane) << (4 * i)
		}
	}
	table := m.NewReg()
	m.c.LEAQ(m.table(name, orders...), m.regs[table])
	// Shifting a nibble into each word is quicker than widening bytes, which crosses the halves.
	m.c.VPBROADCASTD(m.mem(table.Elem(bits, 8).Named(name+"[i]")), y)
	m.c.VPSRLVD(m.table("nibbles", 4<<32, 12<<32|8, 20<<32|16, 28<<32|24), y, y)
}

// Zip implements vm.Vectors.
func (m *Machine) Zip(laneSize, half int, a, b vm.Vec) vm.Vec {
	unpack := [][2]func(...operand.Op){4: {m.c.VPUNPCKLDQ, m.c.VPUNPCKHDQ}, 8: {m.c.VPUNPCKLQDQ, m.c.VPUNPCKHQDQ}}
	v, y := m.newVec()
	unpack[laneSize][half](m.source(b), m.inReg(a), y)
	return v
}

// StoreZipped implements vm.Vectors.
func (m *Machine) StoreZipped(to vm.Mem, first, second vm.Row) {
	a, b := m.inReg(first[0]), m.inReg(second[0])
	low, high := m.c.YMM(), m.c.YMM()
	m.c.VPUNPCKLDQ(b, a, low)
	m.c.VPUNPCKHDQ(b, a, high)
	m.c.VMOVDQU(low.AsX(), m.mem(to))
	m.c.VMOVDQU(high.AsX(), m.mem(to.Plus(16)))
	m.c.VEXTRACTI128(highHalf, low, m.mem(to.Plus(32)))
	m.c.VEXTRACTI128(highHalf, high, m.mem(to.Plus(48)))
}

// LeastWord implements vm.Vectors.
func (m *Machine) LeastWord(words vm.Row) (vm.Vec, vm.Reg) {
	w := m.inReg(words[0])
	other := m.c.YMM()
	r := m.NewReg()
	v, y := m.newVec()
	m.c.VPERM2I128(highHalf, w, w, other)
	m.c.VPMINUD(other, w, y)
	for _, shuffle := range []operand.U8{swapPairs, swapWords} {
		m.c.VPSHUFD(shuffle, y, other)
		m.c.VPMINUD(other, y, y)
	}
	m.c.VMOVD(y.AsX(), m.regs[r].As32())
	return v, r
}

// Fold implements vm.Vectors.
func (m *Machine) Fold(op vm.VecOp, floats vm.Row) vm.Vec {
	all := floats[0]
	if len(floats) > 1 {
		all = m.Vector(op, all, floats[1])
	}
	w := m.inReg(all)
	other := m.c.XMM()
	v, y := m.newVec()
	m.c.VEXTRACTF128(highHalf, w, other)
	m.arithmetic(op)(other, w.AsX(), y.AsX())
	for _, shuffle := range byWidth(m, []operand.U8{swapPairs, swapWords}, []operand.U8{swapPairs}) {
		m.c.VPSHUFD(shuffle, y.AsX(), other)
		m.arithmetic(op)(other, y.AsX(), y.AsX())
	}
	return v
}

// StoreFirst implements vm.Vectors.
func (m *Machine) StoreFirst(to vm.Mem, v vm.Vec) {
	byWidth(m, m.c.VMOVSS, m.c.VMOVSD)(m.inReg(v).AsX(), m.mem(to))
}

// SplatFirst implements vm.Vectors.
func (m *Machine) SplatFirst(from vm.Vec) vm.Vec {
	v, y := m.newVec()
	byWidth(m, m.c.VBROADCASTSS, m.c.VBROADCASTSD)(m.inReg(from).AsX(), y)
	return v
}

// SplatLane implements vm.Vectors.
func (m *Machine) SplatLane(words vm.Row, lane int) vm.Vec {
	w := m.inReg(words[0])
	v, y := m.newVec()
	m.c.VPERM2I128(operand.U8(lane/4*0x11), w, w, y)
	m.c.VPSHUFD(operand.U8(lane%4*0b01_01_01_01), y, y)
	return v
}

// SplatHalf implements vm.Vectors.
func (m *Machine) SplatHalf(from vm.Vec) vm.Vec {
	v, y := m.newVec()
	byWidth(m, m.c.VCVTTPS2DQ, m.c.VCVTTPD2DQX)(m.inReg(from).AsX(), y.AsX())
	m.c.VPBROADCASTW(y.AsX(), y)
	return v
}

// Signs implements vm.Vectors.
func (m *Machine) Signs(halves []vm.Vec) (negative, someZero vm.Reg) {
	negative, someZero = m.NewReg(), m.NewReg()
	bytes := m.c.YMM()
	m.c.VPACKSSWB(m.source(halves[1]), m.inReg(halves[0]), bytes) // this swaps the middle rows back
	m.c.VPMOVMSKB(bytes, m.regs[negative].As32())
	m.c.VPCMPEQB(m.source(m.Fill(4, 0)), bytes, bytes)
	m.c.VPMOVMSKB(bytes, m.regs[someZero].As32())
	return negative, someZero
}
