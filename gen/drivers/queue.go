package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

const partner = abi.Partner * wordSize

// queue is a abi.Queue in registers.
type queue struct {
	k                        *emitter
	field                    fields
	entries, head, end, tail vm.Reg
	limit                    vm.Operand
}

func (k *emitter) openQueue(field fields) queue {
	load := func(name string) vm.Reg { return k.load(8, field(name)) }
	return queue{k, field, load("Entries"), load("Head"), load("End"), load("Tail"), k.Keep(field("Limit"))}
}

func (q queue) first() vm.Mem { return q.entries.Elem(q.head, wordSize) }
func (q queue) last() vm.Mem  { return q.entries.Elem(q.tail, wordSize) }

// taken is the entry that was first before advance.
func (q queue) taken() vm.Mem { return q.first().Plus(-wordSize) }

func (q queue) advance() { q.k.update(vm.Add, q.head, vm.Imm(1)) }

// begin starts the loop that takes one entry a turn, and a new level when this one is used up.
func (q queue) begin() {
	q.k.JumpIf(q.head, vm.Eq, q.tail, "done")
	q.k.Label("next")
	q.k.SetIf(q.end, q.tail, q.head, vm.Eq, q.end)
}

// repeat ends a turn of that loop.
func (q queue) repeat() {
	q.k.JumpIf(q.head, vm.Ne, q.tail, "next")
	q.k.Jump("done")
}

func (q queue) stopIfFull() { q.k.JumpIf(q.tail, vm.Ge, q.limit, "done") }

// push adds an entry of one or two words.
func (q queue) push(words ...vm.Reg) {
	for i, w := range words {
		q.k.Store(wordSize, q.last().Plus(i*partner), w)
	}
	q.k.update(vm.Add, q.tail, vm.Imm(1))
}

// postpone moves the first entry, of the given words, on to the next level.
func (q queue) postpone(words ...vm.Reg) {
	q.stopIfFull()
	q.push(words...)
	q.advance()
	q.k.Jump("next")
}

func (q queue) close() {
	q.k.Label("done")
	q.k.Store(8, q.field("Head"), q.head)
	q.k.Store(8, q.field("End"), q.end)
	q.k.Store(8, q.field("Tail"), q.tail)
}
