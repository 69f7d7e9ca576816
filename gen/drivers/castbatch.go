package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var castBatchDriver = Driver{
	Name:   "CastBatch",
	Doc:    "finds the next item on each of some rays and sweeps",
	Params: []Param{{"s", "*abi.CastBatch"}, blocksParam, {"qs", "[]query.Params[T, V]"}},
	emit:   castBatch,
}

// castBatch is cast for many members in turn, with no branch on what one of them finds.
func castBatch(k *emitter) {
	k.predicate = slabPredicate
	state := structOf[abi.CastBatch]().at(k.arg("s"))
	ring := func(at vm.Reg) vm.Mem { return state("AtBlock").Elem(k.calc(vm.And, at, vm.Imm(abi.CastWindow-1)), 1) }
	castOf := func(member vm.Reg) caster { return loadCast(k, k.Indexed(k.arg("s"), member, castState.size())) } // Casts comes first
	queryOf := func(member vm.Reg) vm.Reg { return k.Indexed(k.arg("qs"), member, k.params.size()) }
	head, tail := k.load(8, state("Head")), k.load(8, state("Tail"))

	k.phase("open", "Open a block for the member whose turn it is, if that has room.")
	k.JumpIf(head, vm.Eq, tail, "items")
	member := k.load(1, ring(head))
	c := castOf(member)
	c.open(k.loadQuery(queryOf(member)), "items")
	c.save()
	k.prefetchRef(k.arg("blocks"), c.next)

	k.Comment("Write it after both lists, and let the right one grow, unless it is past its cut.")
	k.update(vm.Add, head, vm.Imm(1))
	n := k.load(8, state("N"))
	k.Store(1, ring(tail), member)
	k.Store(1, state("AtItem").Elem(n, 1), member)
	going := k.calc(vm.Sub, c.key, c.state("Cut"))
	k.update(vm.Sub, going, vm.Imm(1))
	k.update(vm.Shr, going, vm.Imm(63))
	k.update(vm.Add, tail, going)
	k.SetIf(going, k.value(vm.Imm(0)), c.key, vm.NoneOf, castItemBit)
	k.update(vm.Sub, tail, going)
	k.update(vm.Add, n, going)
	k.Store(8, state("N"), n)
	k.Jump("open")

	k.phase("items", "Record where to resume.")
	k.Store(8, state("Head"), head)
	k.Store(8, state("Tail"), tail)
	at := k.value(vm.Imm(0))
	k.phase("item", "Report the next item of each member that is at one.")
	k.JumpIf(at, vm.Eq, state("N"), "done")
	member = k.load(1, state("AtItem").Elem(at, 1))
	c = castOf(member)
	c.take(k.params.at(queryOf(member)))
	c.save()
	k.update(vm.Add, at, vm.Imm(1))
	k.Jump("item")
	k.Label("done")
}
