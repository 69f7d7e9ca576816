package drivers

import (
	"fmt"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

// lookahead is how many entries before its turn a block is prefetched.
const lookahead = 8

// queue is an abi.Queue in registers.
type queue struct {
	k                        *emitter
	state                    fields
	entries, head, end, tail vm.Reg
	limit                    vm.Operand
}

func (k *emitter) openQueue(state fields) queue {
	return queue{
		k:       k,
		state:   state,
		entries: k.load(8, state("Entries")),
		head:    k.load(8, state("Head")),
		end:     k.load(8, state("End")),
		tail:    k.load(8, state("Tail")),
		limit:   k.Keep(state("Limit")),
	}
}

// first and last are the entries at the head and the tail.
func (q queue) first() vm.Mem { return q.entries.Elem(q.head, wordSize).Named("Entries[Head]") }
func (q queue) last() vm.Mem  { return q.entries.Elem(q.tail, wordSize).Named("Entries[Tail]") }

// fromHead is the entry n places after the first. After advance, -1 is the one that was taken.
func (q queue) fromHead(n int) vm.Mem {
	return q.first().Plus(n * wordSize).Named(fmt.Sprintf("Entries[Head%+d]", n))
}

// partner returns the address of an entry's second word.
func partner(entry vm.Mem) vm.Mem {
	return entry.Plus(abi.Partner * wordSize).Named("partner of " + entry.Name)
}

func (q queue) advance() { q.k.update(vm.Add, q.head, vm.Imm(1)) }

// begin starts the loop that takes one entry a turn.
func (q queue) begin() {
	q.k.JumpIf(q.head, vm.Eq, q.tail, "done")
	q.k.phase("next", "Take an entry. If this level is used up, the next one starts: End = Tail.")
	q.k.SetIf(q.end, q.tail, q.head, vm.Eq, q.end)
}

// repeat ends a turn of that loop.
func (q queue) repeat() {
	q.k.JumpIf(q.head, vm.Ne, q.tail, "next")
	q.k.Jump("done")
}

func (q queue) stopIfFull() { q.k.JumpIf(q.tail, vm.Ge, q.limit, "done") }

// push adds an entry, with a partner unless second is vm.None.
func (q queue) push(first, second vm.Reg) {
	q.k.Store(wordSize, q.last(), first)
	if second != vm.None {
		q.k.Store(wordSize, partner(q.last()), second)
	}
	q.k.update(vm.Add, q.tail, vm.Imm(1))
}

// postpone moves the first entry, of the given words, on to the next level.
func (q queue) postpone(first, second vm.Reg) {
	q.stopIfFull()
	q.push(first, second)
	q.advance()
	q.k.Jump("next")
}

func (q queue) close() {
	q.k.phase("done", "Record where to resume.")
	q.k.Store(8, q.state("Head"), q.head)
	q.k.Store(8, q.state("End"), q.end)
	q.k.Store(8, q.state("Tail"), q.tail)
}
