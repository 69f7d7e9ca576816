package drivers

import (
	"slices"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var castDriver = Driver{
	Name:   "Cast",
	Doc:    "lists the items on a ray or sweep",
	Params: []Param{{"s", "*abi.Cast"}, blocksParam, queryParam},
	emit:   cast,
}

// caster is an abi.Cast in registers.
type caster struct {
	*emitter
	state                  fields
	stride                 int
	entries, n, head, tail vm.Reg
}

// The columns of Cast.Entries.
const (
	castValues = iota
	castDistances
	castMembers
)

func cast(k *emitter) {
	c := openCast(k, abi.CastStride)
	m := k.loadQuery(k.arg("q"))
	c.begin()
	c.open(m, func(vm.Reg) {})
}

func openCast(k *emitter, stride int) caster {
	k.predicate = predicates[slices.IndexFunc(predicates, func(p predicate) bool { return p.kind == "Slab" })]
	state := structOf[abi.Cast]().at(k.arg("s"))
	return caster{
		emitter: k,
		state:   state,
		stride:  stride,
		entries: k.load(8, state("Entries")),
		n:       k.load(8, state("N")),
		head:    k.load(8, state("Head")),
		tail:    k.load(8, state("Tail")),
	}
}

func (c caster) column(column int, at vm.Reg) vm.Mem {
	name := [...]string{"value", "distance", "member"}[column]
	return c.entries.Elem(at, wordSize).Plus(column * c.stride * wordSize).Named("Entries: " + name)
}

func (c caster) begin() {
	c.phase("next", "Stop if the queue is empty or at its limit, or if too much is waiting.")
	c.JumpIf(c.head, vm.Eq, c.tail, "done")
	c.JumpIf(c.tail, vm.Ge, c.state("Limit"), "done")
	waiting := c.calc(vm.Add, c.n, c.tail)
	c.update(vm.Sub, waiting, c.head)
	c.JumpIf(waiting, vm.Ge, c.state("Width"), "done")
}

// open emits the rest of the loop, and what follows it. storeMore writes further columns at a position.
func (c caster) open(m matcher, storeMore func(at vm.Reg)) {
	first := c.column(castValues, c.head)
	ref := c.load(wordSize, first)
	blk := c.address(c.arg("blocks"), ref)
	mask, distances := m.matches(blk)
	bits := c.bits(mask)
	tops := c.narrow(distances())

	c.Comment("A leaf gives slots, and an inner block gives refs.")
	own := c.Force(c.Splat(wordSize, first))
	flag := c.word(uint32(leafFlag))
	isLeaf := c.Vector(vm.WEq, c.Vector(vm.BitAnd, own, flag), flag)
	slots := c.against(vm.WAdd, c.Iota(), c.Vector(vm.BitXor, own, flag))
	values := c.both(vm.BitOr, c.against(vm.BitAnd, slots, isLeaf), c.against(vm.BitClear, c.refs(blk), isLeaf))

	c.Comment("Left-pack those that pass onto the items or the queue.")
	at := c.Choose(c.n, c.tail, ref, vm.AnyOf, leafFlag)
	storeMore(at)
	c.storeRow(c.column(castValues, at), c.Pack(bits, values))
	c.storeRow(c.column(castDistances, at), c.Pack(bits, tops))
	c.update(vm.Add, at, c.CountLanes(bits))
	c.SetIf(c.n, at, ref, vm.AnyOf, leafFlag)
	c.SetIf(c.tail, at, ref, vm.NoneOf, leafFlag)
	c.update(vm.Add, c.head, vm.Imm(1))
	c.Jump("next")

	c.phase("done", "Record where to resume.")
	c.Store(8, c.state("N"), c.n)
	c.Store(8, c.state("Head"), c.head)
	c.Store(8, c.state("Tail"), c.tail)
}
