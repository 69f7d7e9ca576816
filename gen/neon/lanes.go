package neon

import (
	"fmt"

	"github.com/broadside/broadside/gen/vm"
)

// permute emits one of the UZP and ZIP instructions.
func (m *Machine) permute(name string, laneSize int, a, b vm.Reg) vm.Reg {
	encoding := map[string]uint32{"uzp1": 0x4e001800, "uzp2": 0x4e005800, "zip1": 0x4e003800, "zip2": 0x4e007800}[name]
	return m.apply(encoding|uint32(log2(laneSize))<<22, name, laneSize, a, b)
}

// Tops implements vm.Vectors.
func (m *Machine) Tops(floats vm.Row) (words vm.Row) {
	if m.floatSize == 4 {
		return floats
	}
	for i := 0; i < len(floats); i += 2 {
		words = append(words, m.vec(m.permute("uzp2", 4, m.inReg(floats[i]), m.inReg(floats[i+1]))))
	}
	return words
}

// Reorder implements vm.Vectors.
func (m *Machine) Reorder(words vm.Row) vm.Row { return words }

// Widen implements vm.Vectors.
func (m *Machine) Widen(words vm.Row) (floats vm.Row) {
	if m.floatSize == 4 {
		return words
	}
	for _, v := range words {
		r := m.inReg(v)
		floats = append(floats, m.vec(m.permute("zip1", 4, r, r)), m.vec(m.permute("zip2", 4, r, r)))
	}
	return floats
}

// bitmask stands in for x86's VMOVMSKPS, which NEON lacks. It merges masks two by two down to
// byte lanes, gives each lane its bit, and adds them up, with one move to an integer at the end.
type bitmask struct {
	m       *Machine
	waiting [9]vm.Reg // by lane size, a mask without a partner
	bytes   []vm.Reg
}

// NewBitmask implements vm.Vectors.
func (m *Machine) NewBitmask() vm.Bitmask { return &bitmask{m: m} }

func (b *bitmask) Add(mask vm.Vec, laneSize int) {
	const weights = 0x8040201008040201
	m := b.m
	r := m.inReg(mask)
	for ; laneSize > 1; laneSize /= 2 {
		if b.waiting[laneSize] == vm.None {
			b.waiting[laneSize] = r
			return
		}
		r = m.permute("uzp1", laneSize/2, b.waiting[laneSize], r)
		b.waiting[laneSize] = vm.None
	}
	b.bytes = append(b.bytes, m.vector(vm.BitAnd, r, m.literal(weights, weights)))
}

func (b *bitmask) Bits() vm.Reg {
	m := b.m
	bits := m.NewReg()
	if len(b.bytes) == 0 {
		r := m.vector(vm.BitAnd, b.waiting[2], m.literal(0x0008_0004_0002_0001, 0x0080_0040_0020_0010))
		m.word(0x4e71b800, "addv h{d}, v{n}.8h", r, r, vm.None)
		m.word(0x1e260000, "fmov w{d}, s{n}", bits, r, vm.None)
		return bits
	}
	sums := b.bytes
	for range 3 {
		var next []vm.Reg
		for i := 0; i < len(sums); i += 2 {
			next = append(next, m.apply(0x4e20bc00, "addp", 1, sums[i], sums[min(i+1, len(sums)-1)]))
		}
		sums = next
	}
	if len(b.bytes) == 2 {
		m.word(0x1e260000, "fmov w{d}, s{n}", bits, sums[0], vm.None)
	} else {
		m.word(0x9e660000, "fmov x{d}, d{n}", bits, sums[0], vm.None)
	}
	return bits
}

// AnyLane implements vm.Vectors.
func (m *Machine) AnyLane(mask vm.Vec) vm.Reg {
	v := m.inReg(mask)
	r := m.NewReg()
	m.word(0x9e660000, "fmov x{d}, d{n}", r, m.permute("uzp1", 2, v, v), vm.None)
	return r
}

// loadPair loads 32 bytes into two registers.
func (m *Machine) loadPair(from vm.Mem) (first, second vm.Reg) {
	first, second = m.newVectorReg(), m.newVectorReg()
	text, regs := m.address(from, 16)
	in := m.emit(vm.None, "FLDPQ "+text+", (F%d, F%d)", append(regs, first, second)...)
	in.Defs = []vm.Reg{first, second}
	in.Uses = regs
	in.note = from.Name
	return first, second
}

// Pack implements vm.Vectors.
func (m *Machine) Pack(bits vm.Reg, words vm.Row) vm.Row {
	low, high := m.adjacent(words)
	return m.lookUp(low, high, m.loadOrder("pack", vm.Selected, bits))
}

// Partition implements vm.Vectors.
func (m *Machine) Partition(bits vm.Reg) func(words vm.Row) vm.Row {
	order := m.loadOrder(fmt.Sprint("partition", m.floatSize), func(mask int) []int { return vm.Partitioned(mask, m.floatSize) }, bits)
	return func(words vm.Row) vm.Row {
		low, high := m.adjacent(words)
		return m.lookUp(low, high, order)
	}
}

// loadOrder loads the bytes of the lanes that list gives for a mask, from a table of all masks.
func (m *Machine) loadOrder(name string, list func(mask int) []int, bits vm.Reg) [2]vm.Reg {
	orders := make([]uint64, 256*4)
	for mask := range 256 {
		var words [8]int
		copy(words[:], list(mask))
		for i, lane := range words {
			orders[4*mask+i/2] |= (0x03020100 + 0x04040404*uint64(lane)) << (i % 2 * 32)
		}
	}
	first, second := m.loadPair(m.table(name, orders...).Elem(bits, 32))
	return [2]vm.Reg{first, second}
}

// adjacent returns a row of words in two adjacent registers, which is what TBL reads.
func (m *Machine) adjacent(words vm.Row) (low, high vm.Reg) {
	low, high = m.vecs[words[0]].reg, m.vecs[words[1]].reg
	if low == vm.None {
		low, high = m.loadPair(m.vecs[words[0]].mem)
	}
	m.regs[low].Next = high
	return low, high
}

// lookUp returns the bytes of two adjacent registers in an order.
func (m *Machine) lookUp(low, high vm.Reg, order [2]vm.Reg) (words vm.Row) {
	for _, half := range order {
		r := m.newVectorReg()
		in := m.word(0x4e002000, "tbl v{d}.16b, {v{n}.16b, v{n+1}.16b}, v{k}.16b", r, low, half)
		in.Uses = append(in.Uses, high)
		words = append(words, m.vec(r))
	}
	return words
}

// Zip implements vm.Vectors.
func (m *Machine) Zip(laneSize, half int, a, b vm.Vec) vm.Vec {
	return m.vec(m.permute([]string{"zip1", "zip2"}[half], laneSize, m.inReg(a), m.inReg(b)))
}

// StoreZipped implements vm.Vectors.
func (m *Machine) StoreZipped(to vm.Mem, first, second vm.Row) {
	to = m.Base(to)
	for i := range first {
		a, b := m.inReg(first[i]), m.inReg(second[i])
		low, high := m.permute("zip1", 4, a, b), m.permute("zip2", 4, a, b)
		text, regs := m.address(to.Plus(32*i), 16)
		m.emit(vm.None, "FSTPQ (F%d, F%d), "+text, append([]vm.Reg{low, high}, regs...)...).note = to.Name
	}
}

// LeastWord implements vm.Vectors.
func (m *Machine) LeastWord(words vm.Row) (vm.Vec, vm.Reg) {
	r := m.apply(0x6ea06c00, "umin", 4, m.inReg(words[0]), m.inReg(words[1]))
	least := m.NewReg()
	m.word(0x6eb1a800, "uminv s{d}, v{n}.4s", r, r, vm.None)
	m.word(0x1e260000, "fmov w{d}, s{n}", least, r, vm.None)
	return m.dup(m.vec(r), 4, 0), least
}

// Fold implements vm.Vectors.
func (m *Machine) Fold(op vm.VecOp, floats vm.Row) vm.Vec {
	if op == vm.FAdd {
		return m.sum(floats)
	}
	name, least := "fmax", uint32(0)
	if op == vm.FMin {
		name, least = "fmin", 1<<23
	}
	r := m.inReg(floats[0])
	for _, v := range floats[1:] {
		r = m.float(0x4e20f400|least, name, r, m.inReg(v))
	}
	if m.floatSize == 4 {
		m.word(0x6e30f800|least, name+"v s{d}, v{n}.4s", r, r, vm.None)
	} else {
		m.word(0x7e70f800|least, name+"p d{d}, v{n}.2d", r, r, vm.None)
	}
	return m.vec(r)
}

func (m *Machine) sum(floats vm.Row) vm.Vec {
	for len(floats) > 1 {
		var sums vm.Row
		for p, v := range floats[:len(floats)/2] {
			sums = append(sums, m.Vector(vm.FAdd, v, floats[len(floats)/2+p]))
		}
		floats = sums
	}
	v := floats[0]
	for size := 8; size >= m.floatSize; size /= 2 {
		v = m.Vector(vm.FAdd, v, m.dup(v, size, 1))
	}
	return v
}

// SplatFirst implements vm.Vectors.
func (m *Machine) SplatFirst(v vm.Vec) vm.Vec { return m.dup(v, m.floatSize, 0) }

// SplatLane implements vm.Vectors.
func (m *Machine) SplatLane(words vm.Row, lane int) vm.Vec { return m.dup(words[lane/4], 4, lane%4) }

// SplatHalf implements vm.Vectors.
func (m *Machine) SplatHalf(v vm.Vec) vm.Vec {
	whole := m.newVectorReg()
	t := arrangement[m.floatSize]
	m.word(0x4ea1b800|m.double(), "fcvtzs v{d}."+t+", v{n}."+t, whole, m.inReg(v), vm.None)
	return m.dup(m.vec(whole), 2, 0)
}

// Signs implements vm.Vectors.
func (m *Machine) Signs(halves []vm.Vec) (negative, someZero vm.Reg) {
	signs := m.NewBitmask()
	zero := m.literal(0, 0)
	var bytes [2]vm.Reg
	for i := range bytes {
		bytes[i] = m.newVectorReg()
		m.word(0x0e214800, "sqxtn v{d}.8b, v{n}.8h", bytes[i], m.inReg(halves[i]), vm.None)
		upper := m.word(0x4e214800, "sqxtn2 v{d}.16b, v{n}.8h", bytes[i], m.inReg(halves[i+2]), vm.None)
		upper.Uses = append(upper.Uses, bytes[i])
		signs.Add(m.vec(m.apply(0x4e203400, "cmgt", 1, zero, bytes[i])), 1)
	}
	least := m.apply(0x6e206c00, "umin", 1, bytes[0], bytes[1])
	least = m.apply(0x6e20ac00, "uminp", 1, least, least)
	someZero = m.NewReg()
	m.word(0x9e660000, "fmov x{d}, d{n}", someZero, m.apply(0x6e208c00, "cmeq", 1, least, zero), vm.None)
	return signs.Bits(), someZero
}

func (m *Machine) dup(v vm.Vec, laneSize, lane int) vm.Vec {
	r := m.newVectorReg()
	lanes := arrangement[laneSize]
	m.word(0x4e000400|uint32((2*lane+1)*laneSize)<<16, fmt.Sprintf("dup v{d}.%s, v{n}.%s[%d]", lanes, lanes[1:], lane), r, m.inReg(v), vm.None)
	return m.vec(r)
}
