package wasm

import (
	"fmt"

	"github.com/broadside/broadside/gen/vm"
)

// blank is the position from which a swizzle takes a word of zeros.
const blank = 0x80 / 4

// byteOrder returns the positions of the bytes of some words, eight to a number.
func byteOrder(words []int) []uint64 {
	order := make([]uint64, len(words)/2)
	for i, word := range words {
		order[i/2] |= (0x03020100 + 0x04040404*uint64(word)) << (i % 2 * 32)
	}
	return order
}

// pick returns four words of v by their positions. The assembler cannot encode the lanes of a shuffle.
func pick(v expr, words ...int) expr {
	order := byteOrder(words)
	return op("I8x16Swizzle", v, v128(order[0], order[1]))
}

// Tops implements vm.Vectors.
func (m *Machine) Tops(floats vm.Row) (words vm.Row) {
	if m.kernel.FloatSize == 4 {
		return floats
	}
	for i := 0; i < len(floats); i += 2 {
		low := pick(m.vecs[floats[i]], 1, 3, blank, blank)
		high := pick(m.vecs[floats[i+1]], blank, blank, 1, 3)
		words = append(words, m.vector(op("V128Or", low, high)))
	}
	return words
}

// Reorder implements vm.Vectors.
func (m *Machine) Reorder(words vm.Row) vm.Row { return words }

// Widen implements vm.Vectors.
func (m *Machine) Widen(words vm.Row) (floats vm.Row) {
	if m.kernel.FloatSize == 4 {
		return words
	}
	for _, v := range words {
		mask := m.forced(v)
		floats = append(floats, m.vector(op("I64x2ExtendLowI32x4S", mask)), m.vector(op("I64x2ExtendHighI32x4S", mask)))
	}
	return floats
}

// bitmask narrows masks two by two down to byte lanes, so that one move to an integer serves sixteen.
type bitmask struct {
	m       *Machine
	waiting [9]expr // by lane size, a mask without a partner
	bits    vm.Reg
	lanes   int
}

// NewBitmask implements vm.Vectors.
func (m *Machine) NewBitmask() vm.Bitmask { return &bitmask{m: m} }

// narrowings halve the lanes of two masks, by lane size. To them a lane of eight bytes is two equal words.
var narrowings = []string{2: "I8x16NarrowI16x8S", 4: "I16x8NarrowI32x4S", 8: "I16x8NarrowI32x4S"}

func (b *bitmask) Add(mask vm.Vec, laneSize int) {
	v := b.m.forced(mask)
	for ; laneSize > 1; laneSize /= 2 {
		if b.waiting[laneSize] == nil {
			b.waiting[laneSize] = v
			return
		}
		v = b.m.forced(b.m.lazy(op(narrowings[laneSize], b.waiting[laneSize], v)))
		b.waiting[laneSize] = nil
		if laneSize == 4 {
			b.m.pin(v)
		}
	}
	bits := extend(op("I8x16Bitmask", v))
	if b.lanes > 0 {
		bits = op("I64Or", get(b.bits), op("I64Shl", bits, i64(b.lanes)))
	}
	b.bits = b.m.integer(bits)
	b.lanes += vecSize
}

func (b *bitmask) Bits() vm.Reg {
	if b.waiting[2] != nil { // eight lanes are left over
		b.Add(b.m.Zero(), 2)
	}
	return b.bits
}

// AnyLane implements vm.Vectors.
func (m *Machine) AnyLane(mask vm.Vec) vm.Reg {
	return m.integer(extend(op("I32x4Bitmask", m.vecs[mask])))
}

// loadOrder loads the bytes of the lanes that list gives for a mask, from a table of all masks.
func (m *Machine) loadOrder(name string, list func(mask int) []int, bits vm.Reg) (first, second expr) {
	var orders []uint64
	for mask := range 256 {
		words := make([]int, 8)
		copy(words, list(mask))
		orders = append(orders, byteOrder(words)...)
	}
	order := m.integer(scaled(m.table(name, orders...), bits, 2*vecSize)).At(0).Named(name + "[i]")
	return m.forced(m.LoadVec(order)), m.forced(m.LoadVec(order.Plus(vecSize)))
}

// fromSecond swizzles the second of two vectors by positions in both. A swizzle gives zero from
// position sixteen up, so flipping that bit selects the other vector.
func fromSecond(v, order expr) expr {
	const flip = 0x1010101010101010
	return op("I8x16Swizzle", v, op("V128Xor", order, v128(flip, flip)))
}

// fromBoth swizzles two vectors as one.
func fromBoth(low, high, order expr) expr {
	return op("V128Or", op("I8x16Swizzle", low, order), fromSecond(high, order))
}

// Pack implements vm.Vectors. Words only move forward, so the last four come from the second vector.
func (m *Machine) Pack(bits vm.Reg, words vm.Row) vm.Row {
	first, second := m.loadOrder("pack", vm.Selected, bits)
	high := m.forced(words[1])
	return vm.Row{m.vector(fromBoth(m.vecs[words[0]], high, first)), m.vector(fromSecond(high, second))}
}

// Partition implements vm.Vectors.
func (m *Machine) Partition(bits vm.Reg) func(words vm.Row) vm.Row {
	size := m.kernel.FloatSize
	first, second := m.loadOrder(fmt.Sprint("partition", size), func(mask int) []int { return vm.Partitioned(mask, size) }, bits)
	return func(words vm.Row) vm.Row {
		low, high := m.forced(words[0]), m.forced(words[1])
		return vm.Row{m.vector(fromBoth(low, high, first)), m.vector(fromBoth(low, high, second))}
	}
}

// Zip implements vm.Vectors.
func (m *Machine) Zip(laneSize, half int, a, b vm.Vec) vm.Vec {
	if laneSize == 8 {
		// A host makes one instruction of an extraction and a replacement, or at most two.
		from, into := m.vecs[b], m.vecs[a]
		if half == 1 {
			from, into = into, from
		}
		return m.vector(op(withTarget("F64x2ReplaceLane", 1-half), into, op(withTarget("F64x2ExtractLane", half), from)))
	}
	widen := []string{"I64x2ExtendLowI32x4U", "I64x2ExtendHighI32x4U"}[half]
	return m.vector(op("V128Or", op(widen, m.vecs[a]), op("I64x2Shl", op(widen, m.vecs[b]), i32(32))))
}

// StoreZipped implements vm.Vectors.
func (m *Machine) StoreZipped(to vm.Mem, first, second vm.Row) {
	to = m.Base(to)
	for i := range first {
		even, odd := m.Force(first[i]), m.Force(second[i])
		for half := range 2 {
			m.StoreVec(to, m.Zip(4, half, even, odd))
			to = to.Plus(vecSize)
		}
	}
}

// reduce joins the upper half of some lanes to the lower until one is left, and has that in every lane.
func (m *Machine) reduce(o vm.VecOp, laneSize int, row vm.Row) vm.Vec {
	for len(row) > 1 {
		var joined vm.Row
		for p, v := range row[:len(row)/2] {
			joined = append(joined, m.Vector(o, v, row[len(row)/2+p]))
		}
		row = joined
	}
	all := m.forced(row[0])
	v := m.vector(m.apply(o, all, pick(all, 2, 3, 0, 1)))
	if laneSize == 4 {
		v = m.vector(m.apply(o, m.vecs[v], pick(m.vecs[v], 1, 0, 3, 2)))
	}
	return v
}

// LeastWord implements vm.Vectors.
func (m *Machine) LeastWord(words vm.Row) (vm.Vec, vm.Reg) {
	least := m.reduce(vm.WMin, 4, words)
	return least, m.integer(extend(op(withTarget("I32x4ExtractLane", 0), m.vecs[least])))
}

// Fold implements vm.Vectors.
func (m *Machine) Fold(o vm.VecOp, floats vm.Row) vm.Vec {
	return m.reduce(o, m.kernel.FloatSize, floats)
}

// SplatFirst implements vm.Vectors.
func (m *Machine) SplatFirst(v vm.Vec) vm.Vec {
	return m.vector(op(floatShapes[m.kernel.FloatSize]+"Splat", m.first(v)))
}

// SplatLane implements vm.Vectors.
func (m *Machine) SplatLane(words vm.Row, lane int) vm.Vec {
	return m.vector(op("F32x4Splat", op(withTarget("F32x4ExtractLane", lane%4), m.vecs[words[lane/4]])))
}

// SplatHalf implements vm.Vectors.
func (m *Machine) SplatHalf(v vm.Vec) vm.Vec {
	return m.vector(op("I16x8Splat", op("I32TruncSat"+floatTypes[m.kernel.FloatSize]+"S", m.first(v))))
}

// Signs implements vm.Vectors.
func (m *Machine) Signs(halves []vm.Vec) (negative, someZero vm.Reg) {
	signs := m.NewBitmask()
	var bytes [2]vm.Vec
	for i := range bytes {
		bytes[i] = m.vector(op(narrowings[2], m.vecs[halves[i]], m.vecs[halves[i+2]]))
		signs.Add(bytes[i], 1)
	}
	zeros := op("I8x16Eq", m.apply(vm.BMin, m.vecs[bytes[0]], m.vecs[bytes[1]]), v128(0, 0))
	return signs.Bits(), m.integer(extend(op("I8x16Bitmask", zeros)))
}
