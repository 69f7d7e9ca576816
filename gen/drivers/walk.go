package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// lookahead is how many entries before its turn a batch asks for a block.
const lookahead = 8

// walker finds the items that match one query, or a batch.
type walker struct {
	asker
	queue
	batch      bool
	n          vm.Reg
	mode, want vm.Operand
	out        vm.Operand
}

func singleWalk(k *emitter) { walk(k, false) }
func batchWalk(k *emitter)  { walk(k, true) }

func walk(k *emitter, batch bool) {
	field := layoutOf[abi.Walk]().at(k.state)
	w := walker{queue: k.openQueue(field), batch: batch, n: k.load(8, field("N"))}
	w.mode, w.want, w.out = k.Keep(field("Mode")), k.Keep(field("Want")), k.Keep(field("Out"))
	if !batch {
		w.asker = k.ask(k.with)
	}
	w.begin()
	if batch {
		k.prefetch(k.data, w.first().Plus(lookahead*wordSize))
		w.asker = k.ask(k.Indexed(k.with, k.load(wordSize, w.first().Plus(partner)), k.params.size()))
	}
	ref := k.load(wordSize, w.first())
	blk := k.address(k.data, ref)
	k.JumpIf(ref, vm.AnyOf, leafFlag, "leaf")
	w.inner(ref, blk)
	k.Label("leaf")
	w.leaf(ref, blk)
	w.close()
	k.Store(8, field("N"), w.n)
}

// prefetch asks for the block of a queue entry. A stale entry does no harm: a prefetch cannot fault.
func (k *emitter) prefetch(slab vm.Reg, entry vm.Mem) {
	blk := k.address(slab, k.load(wordSize, entry))
	for line := 0; line < k.block.size(); line += 64 {
		k.Prefetch(blk.At(line))
	}
}

func (w walker) ifMode(c vm.Cond, m abi.Mode, label string) { w.JumpIf(w.mode, c, vm.Imm(m), label) }

func (w walker) member() vm.Vec { return w.Splat(wordSize, w.taken().Plus(partner)) }

// enqueue adds the refs that a mask selects to the next level.
func (w walker) enqueue(mask, refs vm.Row) { w.enqueueFrom(vm.None, mask, refs) }

// enqueueFrom is enqueue for refs that are those of the block at blk, unless that is None.
func (w walker) enqueueFrom(blk vm.Reg, mask, refs vm.Row) {
	bits := w.bits(mask)
	w.storeRow(w.last(), w.Pack(bits, refs))
	if blk != vm.None && !w.batch {
		// Near the root the next turn waits for the first of them, which comes sooner on its own.
		w.Store(wordSize, w.last(), w.ref(blk, w.Lowest(w.calc(vm.Or, bits, vm.Imm(1<<(lanes-1))))))
	}
	if w.batch {
		member := w.Force(w.member())
		w.storeRow(w.last().Plus(partner), w.words(func(int) vm.Vec { return member }))
	}
	w.update(vm.Add, w.tail, w.CountLanes(bits))
}

// output adds the values that bits select to Out.
func (w walker) output(bits vm.Reg, values vm.Row) {
	packed := w.Pack(bits, values)
	if out := w.inRegister(w.out); w.batch {
		w.StoreZipped(out.Elem(w.n, 2*wordSize), w.member(), packed)
	} else {
		w.storeRow(out.Elem(w.n, wordSize), packed)
	}
	w.update(vm.Add, w.n, w.CountLanes(bits))
}

func (w walker) inRegister(o vm.Operand) vm.Reg {
	if r, ok := o.(vm.Reg); ok {
		return r
	}
	return w.value(o)
}

// occupied marks the lanes that are not empty.
func (w walker) occupied(blk vm.Reg) vm.Row { return w.isZero(w.isZero(w.cats(blk))) }

func (w walker) inner(ref, blk vm.Reg) {
	w.stopIfFull()
	if !w.test.directed {
		w.ifMode(vm.AnyOf, abi.Whole, "whole")
	}
	w.advance()
	mask, _ := w.matches(blk)
	w.enqueueFrom(blk, mask, w.refs(blk))
	w.repeat()
	if !w.test.directed {
		w.Label("whole")
		w.innerWhole(ref, blk)
	}
}

// innerWhole is inner for queries with many hits, where it pays to find subtrees that match whole.
func (w walker) innerWhole(ref, blk vm.Reg) {
	flag := w.word(uint32(block.Inside))
	w.JumpIf(w.n, vm.Ge, w.want, "done")
	w.advance()
	w.JumpIf(ref, vm.NoneOf, vm.Imm(block.Inside), "classify")
	w.enqueue(w.occupied(blk), w.against(vm.BitOr, w.refs(blk), flag))
	w.repeat()

	w.Label("classify")
	mask, _ := w.matches(blk)
	inside, _ := w.rule(w.faces(blk, w.q).swapped)
	whole := w.both(vm.BitAnd, w.narrow(inside), w.isZero(w.against(vm.BitClear, w.cats(blk), w.mask)))
	w.ifMode(vm.NoneOf, abi.Count, "mark")
	// A subtree's size would count a skipped item.
	w.JumpIf(w.load(wordSize, w.params.at(w.q)("Skip")), vm.NoneOf, vm.Imm(1<<31), "mark")
	w.output(w.bits(w.both(vm.BitAnd, mask, whole)), w.refs(blk))
	w.enqueue(w.both(vm.BitClear, mask, whole), w.refs(blk))
	w.repeat()

	w.Label("mark")
	w.enqueue(mask, w.both(vm.BitOr, w.refs(blk), w.against(vm.BitAnd, whole, flag)))
	w.repeat()
}

func (w walker) leaf(ref, blk vm.Reg) {
	w.JumpIf(w.tail, vm.Ne, w.end, "postpone")
	w.Label("open")
	w.JumpIf(w.n, vm.Ge, w.want, "done")
	w.advance()
	if !w.test.directed {
		w.JumpIf(ref, vm.AnyOf, vm.Imm(block.Inside), "inside")
	}
	mask, _ := w.matches(blk)
	bits := w.bits(w.except(mask, blk))
	w.Label("found")
	w.ifMode(vm.AnyOf, abi.Slots|abi.Count, "notIDs")
	w.output(bits, w.refs(blk))
	w.repeat()

	w.Label("notIDs")
	w.ifMode(vm.AnyOf, abi.Count, "count")
	w.output(bits, w.against(vm.WAdd, w.Iota(), w.SplatWord(w.calc(vm.And, ref, ^vm.Imm(block.Flags)))))
	w.repeat()

	w.Label("count")
	count := w.load(8, w.field("Counts")).At(0)
	if w.batch {
		count = count.Base.Elem(w.load(wordSize, w.taken().Plus(partner)), 8)
	}
	sum := w.CountLanes(bits)
	w.update(vm.Add, sum, count)
	w.Store(8, count, sum)
	w.repeat()

	if !w.test.directed {
		w.Label("inside")
		w.Set(bits, w.bits(w.except(w.occupied(blk), blk)))
		w.Jump("found")
	}

	w.Label("postpone")
	w.ifMode(vm.AnyOf, abi.Count, "open") // a sum has no order
	if w.batch {
		w.postpone(ref, w.load(wordSize, w.first().Plus(partner)))
	} else {
		w.postpone(ref)
	}
}
