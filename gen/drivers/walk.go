package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

var walkDriver = Driver{
	Name:   "Walk",
	Doc:    "walks a tree for one query",
	Params: []Param{{"s", "*abi.Walk"}, blocksParam, queryParam},
	Switch: "q.Shape",
	emit:   walk,
}

// walker finds the items that match one query, or a batch.
type walker struct {
	matcher
	queue
	batch           bool
	n               vm.Reg
	mode, want, out vm.Operand
}

func walk(k *emitter) {
	w := openWalk(k)
	w.matcher = k.loadQuery(k.arg("q"))
	w.begin()
	w.visit()
}

func openWalk(k *emitter) walker {
	state := structOf[abi.Walk]().at(k.arg("s"))
	return walker{
		queue: k.openQueue(state),
		n:     k.load(8, state("N")),
		mode:  k.Keep(state("Mode")),
		want:  k.Keep(state("Want")),
		out:   k.Keep(state("Out")),
	}
}

// visit emits the rest of the loop, which handles the first entry, and what follows the loop.
func (w walker) visit() {
	ref := w.load(wordSize, w.first())
	blk := w.address(w.arg("blocks"), ref)
	w.JumpIf(ref, vm.AnyOf, leafFlag, "leaf")
	w.inner(ref, blk)
	w.leaf(ref, blk)
	w.close()
	w.Store(8, w.state("N"), w.n)
}

func (w walker) ifMode(c vm.Cond, m abi.Mode, label string) { w.JumpIf(w.mode, c, vm.Imm(m), label) }

func (w walker) stopIfEnough() { w.JumpIf(w.n, vm.Ge, w.want, "done") }

// enqueue adds the refs that a mask selects to the next level.
func (w walker) enqueue(mask, refs vm.Row) { w.enqueueFrom(vm.None, mask, refs) }

// enqueueFrom is enqueue for refs that are those of the block at blk, unless that is None.
func (w walker) enqueueFrom(blk vm.Reg, mask, refs vm.Row) {
	w.Comment("Left-pack the chosen children onto the queue.")
	bits := w.bits(mask)
	w.storeRow(w.last(), w.Pack(bits, refs))
	if blk != vm.None && !w.batch {
		w.Comment("Store the first again by itself: the next turn may wait for it, and this is ready sooner.")
		first := w.Lowest(w.calc(vm.Or, bits, vm.Imm(1<<(lanes-1))))
		w.Store(wordSize, w.last(), w.ref(blk, first))
	}
	if w.batch {
		w.storeRow(partner(w.last()), w.members())
	}
	w.update(vm.Add, w.tail, w.CountLanes(bits))
}

// occupied marks the lanes that are not empty.
func (w walker) occupied(blk vm.Reg) vm.Row { return w.isZero(w.isZero(w.cats(blk))) }

func (w walker) inner(ref, blk vm.Reg) {
	w.Comment("An inner block: queue the children that match, if there is room.")
	w.stopIfFull()
	if !w.predicate.directed {
		w.ifMode(vm.AnyOf, abi.Whole, "whole")
	}
	w.advance()
	mask, _ := w.matches(blk)
	w.enqueueFrom(blk, mask, w.refs(blk))
	w.repeat()
	if !w.predicate.directed {
		w.innerWhole(ref, blk)
	}
}

// innerWhole is inner for queries with many hits, where it pays to find subtrees that match whole.
func (w walker) innerWhole(ref, blk vm.Reg) {
	w.phase("whole", "Mode Whole. If the block is flagged Inside, so are all its children.")
	flag := w.word(uint32(block.Inside))
	w.stopIfEnough()
	w.advance()
	w.JumpIf(ref, vm.NoneOf, vm.Imm(block.Inside), "classify")
	w.enqueue(w.occupied(blk), w.against(vm.BitOr, w.refs(blk), flag))
	w.repeat()

	w.phase("classify", "Find the children that match.")
	mask, _ := w.matches(blk)
	w.Comment("One matches whole if it passes with min and max swapped, and has no unwanted category.")
	inside, _ := w.evaluate(w.faces(blk).swapped)
	inside = w.narrow(inside)
	allWanted := w.isZero(w.against(vm.BitClear, w.cats(blk), w.mask))
	whole := w.both(vm.BitAnd, inside, allWanted)
	w.ifMode(vm.NoneOf, abi.Count, "mark")
	w.Comment("Mode Count outputs such children, for Go to add their sizes, unless an id is skipped.")
	w.JumpIf(w.load(wordSize, w.query("Skip")), vm.NoneOf, vm.Imm(1<<31), "mark")
	w.output(w.bits(w.both(vm.BitAnd, mask, whole)), w.refs(blk))
	w.enqueue(w.both(vm.BitClear, mask, whole), w.refs(blk))
	w.repeat()

	w.phase("mark", "Flag the children that match whole as Inside.")
	w.enqueue(mask, w.both(vm.BitOr, w.refs(blk), w.against(vm.BitAnd, whole, flag)))
	w.repeat()
}

// notPlain is the modes in which a leaf does something other than output ids.
const notPlain = abi.Addrs | abi.Count | abi.Grouped | abi.Distances

func (w walker) leaf(ref, blk vm.Reg) {
	w.phase("leaf", "A leaf waits until nothing precedes it, that is, until the next level is empty.")
	w.JumpIf(w.tail, vm.Ne, w.end, "postpone")
	w.phase("open", "Find its items that match, if more are wanted.")
	w.stopIfEnough()
	w.advance()
	if !w.predicate.directed {
		w.JumpIf(ref, vm.AnyOf, vm.Imm(block.Inside), "inside")
	}
	mask, dist := w.matches(blk)
	bits := w.bits(w.except(mask, blk))
	w.ifMode(vm.AnyOf, notPlain, "notPlain")
	w.phase("plain", "Output their ids.")
	w.output(bits, w.refs(blk))
	w.repeat()

	w.Label("notPlain")
	w.ifMode(vm.NoneOf, abi.Distances, "noDistances")
	w.outputNeighbors(bits, ref, blk, dist())

	w.phase("noDistances", "Mode Addrs: output their addresses.")
	w.ifMode(vm.AnyOf, abi.Count, "count")
	if w.batch {
		w.ifMode(vm.AnyOf, abi.Grouped, "grouped")
	}
	w.output(bits, w.addrs(ref))
	w.repeat()

	if w.batch {
		w.phase("grouped", "Mode Grouped: output their ids without the member.")
		w.outputWords(bits, w.refs(blk))
	}

	w.phase("count", "Add their number to the query's count.")
	count := w.load(8, w.state("Counts")).At(0).Named("Walk.Counts")
	if w.batch {
		count = count.Elem(w.load(wordSize, w.member()), 8)
	} else {
		count = count.Nth(0, 8)
	}
	sum := w.CountLanes(bits)
	w.update(vm.Add, sum, count)
	w.Store(8, count, sum)
	w.repeat()

	if !w.predicate.directed {
		w.phase("inside", "The leaf is flagged Inside, so all its items match.")
		w.Set(bits, w.bits(w.except(w.occupied(blk), blk)))
		w.ifMode(vm.AnyOf, notPlain, "noDistances")
		w.Jump("plain")
	}

	w.phase("postpone", "Move the leaf on to the next level, except in mode Count: a sum has no order.")
	w.ifMode(vm.AnyOf, abi.Count, "open")
	member := vm.None
	if w.batch {
		member = w.load(wordSize, partner(w.first()))
	}
	w.postpone(ref, member)
}
