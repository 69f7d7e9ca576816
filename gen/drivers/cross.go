package drivers

import (
	"fmt"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var crossDriver = Driver{
	Name:   "Cross",
	Doc:    "finds overlapping pairs",
	Params: []Param{{"s", "*abi.Cross"}, {"a", slabType}, {"b", slabType}},
	emit:   cross,
}

// In these masks bit 8i+j stands for lane i of one block and lane j of the other.
const (
	above           = vm.Imm(0x0080c0e0f0f8fcfe)
	aboveOrDiagonal = vm.Imm(0x80c0e0f0f8fcfeff - 1<<64)
	firstRow        = vm.Imm(0xff)
	firstColumn     = vm.Imm(0x0101010101010101)
	lastColumn      = vm.Imm(0x8080808080808080 - 1<<64)
)

// densePairs is how many pairs a mask needs for a turn for each row to beat one for each pair.
const densePairs = 4

var pending = structOf[abi.Pending]()

// crosser descends pairs of blocks. An entry names a block of slabA, and its partner one of slabB.
type crosser struct {
	*emitter
	queue
	slabA, slabB vm.Reg
	apart        vm.Operand // nil if both sides are always one tree
}

func cross(k *emitter) {
	state := structOf[abi.Cross]().at(k.arg("s"))
	c := crosser{emitter: k, queue: k.openQueue(state), slabA: k.arg("a"), slabB: k.arg("b"), apart: k.Keep(state("Apart"))}
	c.run(func(vm.Reg) {})
}

// run emits the kernel. narrow may clear bits in the mask of each entry.
func (c crosser) run(narrow func(mask vm.Reg)) {
	k := c.emitter
	used := k.value(vm.Imm(0)) // elements of Pending

	c.begin()
	k.Comment("Prefetch the second block of a later entry.")
	k.prefetch(c.slabB, partner(c.fromHead(lookahead)))
	k.Comment("Find this entry's blocks.")
	blockA := k.address(c.slabA, k.load(wordSize, c.first()))
	blockB := k.address(c.slabB, k.load(wordSize, partner(c.first())))
	mask := c.overlapTable(blockA, blockB)
	narrow(mask)

	k.Comment("Two leaves wait until nothing precedes them, that is, until the next level is empty.")
	a := k.load(wordSize, c.first())
	b := k.load(wordSize, partner(c.first()))
	k.JumpIf(k.calc(vm.And, a, b), vm.NoneOf, leafFlag, "descend")
	k.JumpIf(c.tail, vm.Ne, c.end, "postpone")
	c.advance()
	c.halve(mask, a, b, above)
	k.Comment("Keep the mask for later if it is not empty. A branch on that could not be predicted.")
	kept := pending.in(c.pendingAt(used))
	k.Store(8, kept("Mask"), mask)
	k.Store(wordSize, kept("A"), a)
	k.Store(wordSize, kept("B"), b)
	k.IncIf(used, mask, vm.Ne)
	k.JumpIf(used, vm.Eq, vm.Imm(abi.MaxPending), "done")
	c.repeat()

	k.phase("postpone", "Move the leaves on to the next level.")
	c.postpone(a, b)

	c.descend(mask, a, b)
	c.close()
	c.flush(used)
}

// pendingAt returns the address of Pending[i].
func (c crosser) pendingAt(i vm.Reg) vm.Mem {
	array := c.state("Pending")
	return c.Indexed(array.Base, i, pending.size()).At(array.Disp).Named("Cross.Pending[i]")
}

// overlapTable returns a mask whose bit 8i+j says that lane i of a overlaps lane j of b.
func (c crosser) overlapTable(a, b vm.Reg) vm.Reg {
	var rows [2][]vm.Row
	for side := range rows {
		for axis := range c.Dims {
			row := c.blockFaces(b)(side, axis)
			rows[side] = append(rows[side], c.floats(func(p int) vm.Vec { return c.Hold(row[p]) }))
		}
	}
	others := func(side, axis int) vm.Row { return rows[side][axis] }
	table := c.NewBitmask()
	for lane := range lanes {
		c.Comment(fmt.Sprintf("Bits %d to %d of the mask: lane %d of a against all lanes of b.", lane*lanes, (lane+1)*lanes-1, lane))
		var corners [2][]vm.Vec
		for side := range corners {
			for axis := range c.Dims {
				corners[side] = append(corners[side], c.splatAt(c.faceAt(a.At(0), side, axis), lane))
			}
		}
		c.addMask(table, c.overlaps(others, corners[0], corners[1]))
	}
	return table.Bits()
}

// halve keeps one of each mirrored pair of lanes, if a block is crossed with itself.
func (c crosser) halve(mask, a, b vm.Reg, half vm.Imm) {
	c.Comment("A block against itself keeps only the upper triangle of the mask.")
	differ := c.calc(vm.Sub, a, b)
	if c.apart != nil {
		c.update(vm.Or, differ, c.apart)
	}
	c.SetIf(mask, c.calc(vm.And, mask, half), differ, vm.Eq, vm.Imm(0))
}

// child returns what a lane of the block ref holds.
func (c crosser) child(slab, ref, lane vm.Reg) vm.Reg { return c.ref(c.address(slab, ref), lane) }

// laneOfA returns i, for bit 8i+j of a mask.
func (c crosser) laneOfA(bit vm.Reg) vm.Reg { return c.calc(vm.Shr, bit, laneShift) }

// collapse ors the eight rows or columns of a mask, which lie step bits apart, into the first.
func (c crosser) collapse(mask vm.Reg, step int, first vm.Imm) {
	for _, n := range []int{4, 2, 1} {
		c.update(vm.Or, mask, c.calc(vm.Shr, mask, vm.Imm(n*step)))
	}
	c.update(vm.And, mask, first)
}

// descend queues the pairs of children that overlap. A leaf waits while the other side descends.
func (c crosser) descend(mask, a, b vm.Reg) {
	c.phase("descend", "Queue each pair of children that overlap, if there is room.")
	c.stopIfFull()
	c.advance()
	c.JumpIf(a, vm.AnyOf, leafFlag, "firstIsLeaf")
	c.JumpIf(b, vm.AnyOf, leafFlag, "secondIsLeaf")
	c.halve(mask, a, b, aboveOrDiagonal)
	blockA, blockB := c.address(c.slabA, a), c.address(c.slabB, b)
	c.eachLane(mask, func(bit vm.Reg) {
		first := c.ref(blockA, c.laneOfA(bit))
		c.update(vm.And, bit, laneBits)
		c.push(first, c.ref(blockB, bit))
	})
	c.repeat()

	c.phase("firstIsLeaf", "Pair the leaf with each child of b that any of its lanes overlaps.")
	c.collapse(mask, lanes, firstRow)
	c.eachLane(mask, func(bit vm.Reg) { c.push(a, c.child(c.slabB, b, bit)) })
	c.repeat()

	c.phase("secondIsLeaf", "Pair the leaf with each child of a that any of its lanes overlaps.")
	c.collapse(mask, 1, firstColumn)
	c.eachLane(mask, func(bit vm.Reg) { c.push(c.child(c.slabA, a, c.laneOfA(bit)), b) })
	c.repeat()
}

// flush turns the pending masks into pairs of ids.
func (c crosser) flush(used vm.Reg) {
	c.Comment("Turn the pending masks into pairs of ids, one a turn, with no branch but the loop's own.")
	n := c.value(vm.Imm(0))
	i := c.value(vm.Imm(0))
	c.JumpIf(used, vm.Eq, vm.Imm(0), "flushed")
	mask := c.load(8, pending.in(c.pendingAt(i))("Mask"))
	if c.VecSize() == lanes*wordSize {
		c.Comment("If the last call's masks were dense, so are these.")
		c.JumpIf(c.load(8, c.state("N")), vm.Lt, vm.Imm(densePairs*abi.MaxPending), "flush")
		if c.apart != nil {
			c.JumpIf(c.inRegister(c.apart), vm.Ne, vm.Imm(0), "flush")
		}
		c.flushRows(mask, i, n, used)
	}

	c.phase("flush", "Read the ids of the mask's lowest bit.")
	at := c.pendingAt(i)
	leaves := pending.in(at)
	bit := c.Lowest(mask)
	first := c.child(c.slabA, c.load(wordSize, leaves("A")), c.laneOfA(bit))
	c.update(vm.And, bit, laneBits)
	second := c.child(c.slabB, c.load(wordSize, leaves("B")), bit)

	c.Comment("Put the lower id first. Between two trees Apart exceeds every id, so the order stands.")
	pivot := second
	if c.apart != nil {
		pivot = c.calc(vm.Or, second, c.apart)
	}
	low := c.Choose(second, first, first, vm.Gt, pivot)
	c.SetIf(second, first, first, vm.Gt, pivot)
	out := c.Base(c.state("Out").Elem(n, 2*wordSize))
	c.Store(wordSize, out.Named("Cross.Out[N].A"), low)
	c.Store(wordSize, out.Plus(wordSize).Named("Cross.Out[N].B"), second)
	c.update(vm.Add, n, vm.Imm(1))

	c.Comment("Clear that bit, and go on to the next mask if it was the last.")
	c.DropLowest(mask)
	c.nextIfEmpty(mask, i, at)
	c.JumpIf(i, vm.Ne, used, "flush")
	c.Label("flushed")
	c.Store(8, c.state("N"), n)
}

// nextIfEmpty goes on from Pending[i], which lies at some address, if nothing is left of its mask.
func (c crosser) nextIfEmpty(mask, i vm.Reg, at vm.Mem) {
	c.IncIf(i, mask, vm.Eq)
	next := pending.in(at.Plus(pending.size()).Named("Cross.Pending[i+1]"))
	c.SetIf(mask, c.load(8, next("Mask")), mask, vm.Eq, vm.Imm(0))
}

// flushRows gives the pairs of flush within one tree, but all those of one lane of a in a turn.
func (c crosser) flushRows(mask, i, n, used vm.Reg) {
	c.phase("flushRows", "Read the ids of the mask's lowest row.")
	at := c.pendingAt(i)
	leaves := pending.in(at)
	lane := c.laneOfA(c.Lowest(mask))
	chosen := c.load(1, leaves("Mask").Elem(lane, 1))
	refs := func(slab vm.Reg, leaf vm.Mem) vm.Mem {
		return c.block.at(c.address(slab, c.load(wordSize, leaf)))("Refs")
	}
	first := c.Force(c.Splat(wordSize, refs(c.slabA, leaves("A")).Elem(lane, wordSize)))
	second := c.Pack(chosen, c.loadRow(wordSize, refs(c.slabB, leaves("B"))))

	c.Comment("Put the lower id first.")
	low, high := c.against(vm.WMin, second, first), c.against(vm.WMax, second, first)
	c.StoreZipped(c.state("Out").Elem(n, 2*wordSize), low, high)
	c.update(vm.Add, n, c.CountLanes(chosen))

	c.Comment("Clear that row, and go on to the next mask if it was the last.")
	earlier := c.calc(vm.Clear, c.calc(vm.Sub, mask, vm.Imm(1)), mask) // the bits below the lowest
	c.update(vm.And, earlier, lastColumn)                              // the last bit of each earlier row
	// 510 times those is all the rows from the second to this one.
	c.update(vm.Clear, mask, c.calc(vm.Sub, c.calc(vm.Shl, earlier, vm.Imm(lanes+1)), c.calc(vm.Shl, earlier, vm.Imm(1))))
	c.update(vm.And, mask, ^firstRow)
	c.nextIfEmpty(mask, i, at)
	c.JumpIf(i, vm.Ne, used, "flushRows")
	c.Jump("flushed")
}
