package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/meshes/abi"
)

var seekBatchDriver = Driver{
	Name:   "SeekBatch",
	Doc:    "takes many walkers through their meshes in turns",
	Params: []Param{{"search", "abi.Search"}, {"b", "*abi.Batch"}, {"walkers", "[]abi.Walker[T, V]"}, {"slabs", "[]*abi.Word"}},
	Switch: "search",
	Home:   MeshHome,
	cases:  searchesUpTo(abi.EachPoint),
	emit:   seekBatch,
}

// seekBatch works in passes that each do one kind of step for many walkers. So few branches depend on
// a query, and the steps of different walkers overlap.
func seekBatch(k *emitter) {
	b := batcher{k, structOf[abi.Batch]().at(k.arg("b"))}
	k.Store(wordSize, b.state("Spent"), k.value(vm.Imm(0)))

	k.phase("round", "Open a node for each walker that is at one, and then a leaf.")
	b.pass("AtNode", "Nodes", 1, func(s seeker) vm.Reg {
		s.openNode()
		return s.next
	})
	b.pass("AtLeaf", "Leaves", k.search().LeafCost(), b.leafStep)
	if k.search() == abi.FirstRay {
		b.pass("AtHit", "Hits", 1, b.hitStep)
	}

	k.Comment("Go on while there are walkers and fuel.")
	k.JumpIf(k.calc(vm.Or, k.load(wordSize, b.state("Nodes")), k.load(wordSize, b.state("Leaves"))), vm.Eq, vm.Imm(0), "done")
	k.JumpIf(k.load(wordSize, b.state("Spent")), vm.Lt, vm.Imm(abi.BatchFuel), "round")
	k.Label("done")
}

type batcher struct {
	*emitter
	state fields
}

// leafStep opens a leaf. It returns the walker's next ref, or abi.Done if that has stopped, or abi.IsHit.
func (b batcher) leafStep(s seeker) vm.Reg {
	var stopped vm.Reg
	if b.search().IsRay() {
		// Whether a ray hits cannot be predicted, and the test is short. So this has no branch.
		stopped, _ = s.passFaces("")
		b.Store(wordSize, s.state("Lanes"), stopped)
		b.Store(wordSize, s.state("Leaf"), s.next)
	} else {
		s.openLeaf("stop")
		b.Label("stop")
		stopped = b.load(wordSize, s.state("Lanes"))
	}
	s.pop()
	instead := abi.Done
	if b.search() == abi.FirstRay {
		instead = abi.IsHit
	}
	return b.Choose(b.value(vm.Imm(instead)), s.next, stopped, vm.Ne, vm.Imm(0))
}

// hitStep takes on a ray that has stopped at a leaf, unless a face is in doubt.
func (b batcher) hitStep(s seeker) vm.Reg {
	outcome := b.value(vm.Imm(abi.Done))
	b.Comment("Put the next ref back on the stack, since it may lie beyond the hit.")
	b.update(vm.Add, s.top, vm.Imm(1))
	s.keepNearest(b.load(wordSize, s.state("Leaf")), b.loadRow(b.FloatSize, s.state("Dist")), "doubt")
	b.Store(wordSize, s.state("Lanes"), b.value(vm.Imm(0)))
	b.LoadInto(outcome, wordSize, s.state("Refs").Elem(s.top, wordSize).Plus(-wordSize))
	b.Label("doubt")
	s.pop()
	return outcome
}

// pass takes one step, of some cost, for each walker of a list. It then lists each by the ref that the step returned.
func (b batcher) pass(list, length string, cost int, step func(s seeker) vm.Reg) {
	steps, done := b.fresh("step"), b.fresh("passed")
	b.JumpIf(b.load(wordSize, b.state(length)), vm.Eq, vm.Imm(0), done)
	i := b.value(vm.Imm(0))
	b.Label(steps)
	member := b.load(wordSize, b.state(list).Elem(i, wordSize))
	s := loadSeeker(b.emitter, b.Indexed(b.arg("walkers"), member, b.mesh.walker.size()), b.slab(member))
	b.Store(wordSize, b.state("Nexts").Elem(i, wordSize), step(s))
	s.save()
	b.update(vm.Add, i, vm.Imm(1))
	b.JumpIf(i, vm.Lt, b.load(wordSize, b.state(length)), steps)

	b.Store(wordSize, b.state("Spent"), b.Indexed(b.load(wordSize, b.state("Spent")), i, cost))
	b.prefetch(list, i)
	b.route(list, length, i)
	b.Label(done)
}

// prefetch asks for what each of so many walkers opens next, if the batch wants that. It may be a leaf, which is the larger.
func (b batcher) prefetch(list string, count vm.Reg) {
	loop, done := b.fresh("fetch"), b.fresh("fetched")
	b.JumpIf(b.load(wordSize, b.state("Prefetch")), vm.Eq, vm.Imm(0), done)
	i := b.value(vm.Imm(0))
	b.Label(loop)
	next := b.calc(vm.And, b.load(wordSize, b.state("Nexts").Elem(i, wordSize)), ^laneBits)
	at := b.Indexed(b.slab(b.load(wordSize, b.state(list).Elem(i, wordSize))), next, abi.WordSize)
	for line := 0; line < abi.LeafSize(b.Dims, b.FloatSize); line += cacheLine {
		b.Prefetch(at.At(line).Named("Leaf"))
	}
	b.update(vm.Add, i, vm.Imm(1))
	b.JumpIf(i, vm.Lt, count, loop)
	b.Label(done)
}

func (b batcher) slab(member vm.Reg) vm.Reg {
	return b.load(8, b.arg("slabs").Elem(member, 8).Named("slabs[i]"))
}

// route empties a list of so many walkers, and adds each to the list for its next ref, if there is one.
func (b batcher) route(list, length string, count vm.Reg) {
	loop := b.fresh("route")
	b.storeRow(b.state("Nexts").Elem(count, wordSize), b.words(func(int) vm.Vec { return b.word(uint32(abi.Done)) }))
	i := b.value(vm.Imm(0))
	b.Store(wordSize, b.state(length), i)
	nodes, leaves := b.load(wordSize, b.state("Nodes")), b.load(wordSize, b.state("Leaves"))
	b.phase(loop, "List eight walkers by what they open next.")
	listed := b.loadRow(wordSize, b.state(list).Elem(i, wordSize))
	members := b.words(func(p int) vm.Vec { return b.Force(listed[p]) })
	flags := b.against(vm.BitAnd, b.loadRow(wordSize, b.state("Nexts").Elem(i, wordSize)), b.word(uint32(abi.Done)))
	add := func(to string, end vm.Reg, flag abi.Ref) {
		bits := b.bits(b.against(vm.WEq, flags, b.word(uint32(flag))))
		b.storeRow(b.state(to).Elem(end, wordSize), b.Pack(bits, members))
		b.update(vm.Add, end, b.CountLanes(bits))
	}
	add("AtNode", nodes, 0)
	add("AtLeaf", leaves, abi.IsLeaf)
	if list == "AtLeaf" && b.search() == abi.FirstRay {
		hits := b.load(wordSize, b.state("Hits"))
		add("AtHit", hits, abi.IsHit)
		b.Store(wordSize, b.state("Hits"), hits)
	}
	b.update(vm.Add, i, vm.Imm(lanes))
	b.JumpIf(i, vm.Lt, count, loop)
	b.Store(wordSize, b.state("Nodes"), nodes)
	b.Store(wordSize, b.state("Leaves"), leaves)
}
