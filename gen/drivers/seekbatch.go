package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/meshes/abi"
)

var seekBatchDriver = Driver{
	Name:   "SeekBatch",
	Doc:    "takes many walkers through their meshes in turns",
	Params: []Param{{"search", "abi.Search"}, {"b", "*abi.Batch"}, {"walkers", "[]abi.Walker[T, V]"}, {"slabs", "[]*abi.Word"}},
	Kind:   "search",
	Home:   MeshHome,
	kinds:  searchesUpTo(abi.EachPoint),
	emit:   seekBatch,
}

// seekBatch works in passes that each do one kind of step for many walkers. So few branches depend on
// a query, and the steps of different walkers overlap.
func seekBatch(k *emitter) {
	b := batcher{k, structOf[abi.Batch]().at(k.arg("b"))}
	k.Store(wordSize, b.state("Fuel"), k.value(vm.Imm(abi.BatchFuel)))

	k.phase("round", "Open a node for each walker that is at one.")
	b.pass("AtNode", "Nodes", func(s seeker) { s.openNode() })
	k.Comment("Leaves wait until they are the most.")
	k.JumpIf(k.load(wordSize, b.state("Leaves")), vm.Lt, k.load(wordSize, b.state("Nodes")), "fuel")
	b.pass("AtLeaf", "Leaves", func(s seeker) {
		k.Label("leaf")
		s.openLeaf("stop")
		k.Label("stop")
		s.pop()
	})

	k.phase("fuel", "Go on while there are walkers and fuel.")
	left := k.calc(vm.Add, k.load(wordSize, b.state("Nodes")), k.load(wordSize, b.state("Leaves")))
	k.JumpIf(left, vm.Eq, vm.Imm(0), "done")
	fuel := k.load(wordSize, b.state("Fuel"))
	k.JumpIf(fuel, vm.Le, left, "done")
	k.update(vm.Sub, fuel, left)
	k.Store(wordSize, b.state("Fuel"), fuel)
	k.Jump("round")
	k.Label("done")
}

type batcher struct {
	*emitter
	state fields
}

func (b batcher) walker(member vm.Reg) vm.Reg {
	return b.Indexed(b.arg("walkers"), member, b.mesh.walker.size())
}

func (b batcher) slab(member vm.Reg) vm.Reg {
	return b.load(8, b.arg("slabs").Elem(member, 8).Named("slabs[i]"))
}

// pass takes one step for each walker of a list, and then lists each by what it opens next.
func (b batcher) pass(list, length string, step func(s seeker)) {
	steps, routes, done := b.fresh("step"), b.fresh("route"), b.fresh("passed")
	b.JumpIf(b.load(wordSize, b.state(length)), vm.Eq, vm.Imm(0), done)
	i := b.value(vm.Imm(0))
	b.Label(steps)
	member := b.load(1, b.state(list).Elem(i, 1))
	s := loadSeeker(b.emitter, b.walker(member), b.slab(member))
	step(s)
	s.save()
	b.update(vm.Add, i, vm.Imm(1))
	b.JumpIf(i, vm.Lt, b.load(wordSize, b.state(length)), steps)

	count := b.load(wordSize, b.state(length))
	b.Set(i, vm.Imm(0))
	b.Store(wordSize, b.state(length), i)
	nodes, leaves := b.load(wordSize, b.state("Nodes")), b.load(wordSize, b.state("Leaves"))
	b.phase(routes, "Write the walker after both lists, and let the right one grow. Ask for what it opens next.")
	member = b.load(1, b.state(list).Elem(i, 1))
	walker := b.mesh.walker.at(b.walker(member))
	next := b.load(wordSize, walker("Next"))
	if list == "AtLeaf" {
		b.SetIf(next, b.value(vm.Imm(abi.Done)), b.load(wordSize, walker("Lanes")), vm.Ne, vm.Imm(0))
	}
	b.Store(1, b.state("AtNode").Elem(nodes, 1), member)
	b.Store(1, b.state("AtLeaf").Elem(leaves, 1), member)
	flags := b.calc(vm.And, next, vm.Imm(abi.Done))
	b.IncIf(nodes, flags, vm.Eq)
	b.IncIf(leaves, b.calc(vm.Sub, flags, vm.Imm(abi.IsLeaf)), vm.Eq)
	at := b.Indexed(b.slab(member), next, abi.WordSize)
	for line := 0; line < abi.LeafSize(b.Dims, b.FloatSize); line += cacheLine {
		b.Prefetch(at.At(line).Named("Leaf"))
	}
	b.update(vm.Add, i, vm.Imm(1))
	b.JumpIf(i, vm.Lt, count, routes)
	b.Store(wordSize, b.state("Nodes"), nodes)
	b.Store(wordSize, b.state("Leaves"), leaves)
	b.Label(done)
}
