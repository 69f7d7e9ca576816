package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

// In these masks bit 8i+j stands for lane i of one block and lane j of the other.
const (
	above           = vm.Imm(0x0080c0e0f0f8fcfe)
	aboveOrDiagonal = vm.Imm(0x80c0e0f0f8fcfeff - 1<<64)
	firstRow        = vm.Imm(0xff)
	firstColumn     = vm.Imm(0x0101010101010101)
)

// crosser descends pairs of blocks. The first of a pair lies in data, the second in with.
type crosser struct {
	*emitter
	queue
	apart   vm.Operand
	pending layout
}

func cross(k *emitter) {
	field := layoutOf[abi.Cross]().at(k.state)
	c := crosser{k, k.openQueue(field), k.Keep(field("Apart")), layoutOf[abi.Pending]()}
	used := k.value(vm.Imm(0))

	c.begin()
	k.prefetch(k.with, c.first().Plus(partner+lookahead*wordSize))
	mask := c.table(k.address(k.data, c.side(0)), k.address(k.with, c.side(1)))
	a, b := c.side(0), c.side(1)
	k.JumpIf(k.calc(vm.And, a, b), vm.NoneOf, leafFlag, "descend")
	k.JumpIf(c.tail, vm.Ne, c.end, "postpone")
	c.advance()
	c.halve(mask, a, b, above)
	// Most masks are empty. Keeping the rest for later avoids a branch that cannot be predicted.
	entry := c.entry(used)
	k.Store(8, entry("Mask"), mask)
	k.Store(wordSize, entry("A"), a)
	k.Store(wordSize, entry("B"), b)
	k.IncIf(used, mask, vm.Ne)
	k.JumpIf(used, vm.Eq, vm.Imm(abi.MaxPending), "done")
	c.repeat()

	k.Label("postpone")
	c.postpone(a, b)

	k.Label("descend")
	c.descend(mask, a, b)
	c.close()
	c.flush(used)
}

func (c crosser) side(i int) vm.Reg { return c.load(wordSize, c.first().Plus(i*partner)) }

// entry returns the fields of Pending[i].
func (c crosser) entry(i vm.Reg) fields {
	at := c.Indexed(c.state, i, c.pending.size())
	return func(name string) vm.Mem { return c.pending.at(at)(name).Plus(c.field("Pending").Disp) }
}

// table tests every lane of a against every lane of b.
func (c crosser) table(a, b vm.Reg) vm.Reg {
	var rows [2][]vm.Row
	for side := range rows {
		for axis := range c.Dims {
			row := c.plainFaces(b)(side, axis)
			rows[side] = append(rows[side], c.floats(func(p int) vm.Vec { return c.Hold(row[p]) }))
		}
	}
	g := c.Gather()
	for lane := range lanes {
		var corners [2][]vm.Vec
		for side := range corners {
			for axis := range c.Dims {
				corners[side] = append(corners[side], c.Splat(c.FloatSize, a.At(c.rowOffset(side, axis)+lane*c.FloatSize)))
			}
		}
		c.gather(g, c.overlaps(func(side, axis int) vm.Row { return rows[side][axis] }, corners[0], corners[1]))
	}
	return g.Bits()
}

// halve keeps one of each mirrored pair of lanes, if a block is crossed with itself.
func (c crosser) halve(mask, a, b vm.Reg, half vm.Imm) {
	differ := c.calc(vm.Sub, a, b)
	c.update(vm.Or, differ, c.apart)
	c.SetIf(mask, c.calc(vm.And, mask, half), differ, vm.Eq, vm.Imm(0))
}

// child returns what a lane of the block ref holds.
func (c crosser) child(slab, ref, lane vm.Reg) vm.Reg { return c.ref(c.address(slab, ref), lane) }

// descend queues the pairs of children that overlap. A leaf waits while the other side descends.
func (c crosser) descend(mask, a, b vm.Reg) {
	row := func(bit vm.Reg) vm.Reg { return c.calc(vm.Shr, bit, vm.Imm(3)) }
	merge := func(step int, keep vm.Imm) {
		for _, n := range []int{4, 2, 1} {
			c.update(vm.Or, mask, c.calc(vm.Shr, mask, vm.Imm(n*step)))
		}
		c.update(vm.And, mask, keep)
	}
	c.stopIfFull()
	c.advance()
	c.JumpIf(a, vm.AnyOf, leafFlag, "firstIsLeaf")
	c.JumpIf(b, vm.AnyOf, leafFlag, "secondIsLeaf")
	c.halve(mask, a, b, aboveOrDiagonal)
	blockA, blockB := c.address(c.data, a), c.address(c.with, b)
	c.eachLane(mask, func(bit vm.Reg) {
		first := c.ref(blockA, row(bit))
		c.update(vm.And, bit, vm.Imm(lanes-1))
		c.push(first, c.ref(blockB, bit))
	})
	c.repeat()

	c.Label("firstIsLeaf")
	merge(lanes, firstRow)
	c.eachLane(mask, func(bit vm.Reg) { c.push(a, c.child(c.with, b, bit)) })
	c.repeat()

	c.Label("secondIsLeaf")
	merge(1, firstColumn)
	c.eachLane(mask, func(bit vm.Reg) { c.push(c.child(c.data, a, row(bit)), b) })
	c.repeat()
}

// flush turns the pending masks into pairs of ids, one a turn, with no branch but the loop's own.
func (c crosser) flush(used vm.Reg) {
	n, i := c.value(vm.Imm(0)), c.value(vm.Imm(0))
	c.JumpIf(used, vm.Eq, vm.Imm(0), "flushed")
	mask := c.load(8, c.entry(i)("Mask"))
	c.Label("flush")
	entry, bit := c.entry(i), c.Lowest(mask)
	first := c.child(c.data, c.load(wordSize, entry("A")), c.calc(vm.Shr, bit, vm.Imm(3)))
	c.update(vm.And, bit, vm.Imm(lanes-1))
	second := c.child(c.with, c.load(wordSize, entry("B")), bit)
	// Between two trees the order stands: Apart then lifts second above every id.
	pivot := c.calc(vm.Or, second, c.apart)
	low := c.Choose(second, first, first, vm.Gt, pivot)
	c.SetIf(second, first, first, vm.Gt, pivot)
	out := c.Base(c.state.Elem(n, 2*wordSize).Plus(c.field("Out").Disp))
	c.Store(wordSize, out, low)
	c.Store(wordSize, out.Plus(wordSize), second)
	c.update(vm.Add, n, vm.Imm(1))
	c.DropLowest(mask)
	c.IncIf(i, mask, vm.Eq)
	c.SetIf(mask, c.load(8, entry("Mask").Plus(c.pending.size())), mask, vm.Eq, vm.Imm(0))
	c.JumpIf(i, vm.Ne, used, "flush")
	c.Label("flushed")
	c.Store(8, c.field("N"), n)
}
