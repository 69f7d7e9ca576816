package drivers

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

var castDriver = Driver{
	Name:   "Cast",
	Doc:    "finds the next item on a ray or sweep",
	Params: []Param{{"s", "*abi.Cast"}, blocksParam, queryParam},
	emit:   cast,
}

var (
	castState     = structOf[abi.Cast]()
	slabPredicate = predicates[slices.IndexFunc(predicates, func(p predicate) bool { return p.name == "Slab" })]
)

const castItemBit = vm.Imm(abi.CastItemBit)

// caster is an abi.Cast, with Key and Next in registers.
type caster struct {
	*emitter
	state     fields
	key, next vm.Reg
}

func cast(k *emitter) {
	k.predicate = slabPredicate
	c := loadCast(k, k.arg("s"))
	k.JumpIf(c.key, vm.AnyOf, castItemBit, "item")
	m := k.loadQuery(k.arg("q"))

	k.phase("open", "Open the next block, if there is room.")
	c.open(m, "none")
	k.JumpIf(c.key, vm.Gt, c.state("Cut"), "none")
	k.JumpIf(c.key, vm.NoneOf, castItemBit, "open")

	k.phase("item", "Report the next item.")
	c.take(k.params.at(k.arg("q")))
	k.Jump("stop")

	k.phase("none", "Report no item.")
	k.Store(wordSize, c.state("Found"), k.value(vm.Imm(0)))
	k.phase("stop", "Record where to resume.")
	c.save()
}

func loadCast(k *emitter, at vm.Reg) caster {
	state := castState.at(at)
	return caster{k, state, k.load(8, state("Key")), k.load(wordSize, state("Next"))}
}

func (c caster) save() {
	c.Store(8, c.state("Key"), c.key)
	c.Store(wordSize, c.state("Next"), c.next)
}

// open adds the keys of the next block's lanes and moves on, or jumps if there is no room.
func (c caster) open(m matcher, full string) {
	n, last := c.load(8, c.state("N")), c.load(8, c.state("Last"))
	c.JumpIf(n, vm.Gt, vm.Imm(abi.CastKeys-lanes), full)
	c.JumpIf(last, vm.Eq, vm.Imm(abi.CastBlocks-1), full)
	c.update(vm.Add, last, vm.Imm(1))
	c.Store(8, c.state("Last"), last)
	c.Store(wordSize, c.state("Opened").Elem(last, wordSize), c.calc(vm.And, c.next, ^laneBits))

	mask, distances := m.matches(c.address(c.arg("blocks"), c.next))
	c.Comment("A key is the level, the item bit, the position in Opened and the lane. It is 0 if the lane fails.")
	tops := c.narrow(distances())
	levels := c.against(vm.BitAnd, c.both(vm.WAdd, tops, tops), c.word(^uint32(abi.CastTieBreak)))
	label := c.calc(vm.And, c.next, leafFlag)
	c.update(vm.Shl, label, vm.Imm(bits.TrailingZeros(abi.CastBlocks)))
	c.update(vm.Or, label, last)
	c.update(vm.Shl, label, laneShift)
	keys := c.both(vm.BitAnd, c.both(vm.BitOr, levels, c.against(vm.BitOr, c.Iota(), c.SplatWord(label))), mask)

	ahead, back := c.leastAhead()
	c.Comment("Take in the new keys from their registers, and left-pack them for later.")
	ahead = c.both(vm.WMin, ahead, c.against(vm.WAdd, keys, back))
	passed := c.bits(mask)
	c.storeRow(c.state("Keys").Elem(n, wordSize), c.Pack(passed, keys))
	c.update(vm.Add, n, c.CountLanes(passed))
	c.Store(8, c.state("N"), n)
	c.moveOn(ahead)
}

// leastAhead returns, for each lane, how far the least of Keys lies past Key+1. Adding back to a key measures that.
func (c caster) leastAhead() (ahead vm.Row, back vm.Vec) {
	c.Comment("Subtract Key+1 from each key. Those that are spent wrap around, and so are never the least.")
	back = c.SplatWord(c.calc(vm.Sub, c.value(vm.Imm(-1)), c.key))
	for at := 0; at < abi.CastKeys; at += lanes {
		keys := c.loadRow(wordSize, c.state("Keys").Nth(at, wordSize))
		sofar := ahead
		ahead = c.words(func(p int) vm.Vec { return c.accumulate(vm.WMin, sofar, p, c.Vector(vm.WAdd, keys[p], back)) })
	}
	return ahead, back
}

func (c caster) moveOn(ahead vm.Row) {
	c.Comment("Move on to the least key, and find its item's address or its block's ref.")
	c.update(vm.Add, c.key, vm.Imm(1))
	_, least := c.LeastWord(ahead)
	c.update(vm.Add, c.key, least)
	position := c.calc(vm.Shr, c.key, laneShift)
	c.update(vm.And, position, vm.Imm(abi.CastBlocks-1))
	addr := c.load(wordSize, c.state("Opened").Elem(position, wordSize))
	lane := c.calc(vm.And, c.key, laneBits)
	c.LoadInto(c.next, wordSize, c.refAt(c.Indexed(c.arg("blocks"), addr, c.block.size()/lanes), lane))
	c.update(vm.Add, addr, lane)
	c.SetIf(c.next, addr, c.key, vm.AnyOf, castItemBit)
}

// take reports the next item and moves on.
func (c caster) take(q fields) {
	c.Store(wordSize, c.state("Found"), c.next)
	c.Comment("Its key has only the top of its distance, so work that out again.")
	first := c.Indexed(c.address(c.arg("blocks"), c.next), c.calc(vm.And, c.next, laneBits), c.FloatSize)
	entry := c.splatAt(q("Range"), rangeStart)
	for axis := range c.Dims {
		row := c.load(1, q("Near").Nth(axis, 1))
		face := c.Splat(c.FloatSize, first.Elem(row, lanes*c.FloatSize/query.RowStep).Named("Block.rows[Near]"))
		t := c.Vector(vm.FMul, c.Vector(vm.FSub, face, c.splatAt(q("A"), axis)), c.splatAt(q("Inv"), axis))
		entry = c.Vector(vm.FMax, t, entry)
	}
	c.StoreFirst(c.state("Dist"), c.Vector(vm.FMin, entry, c.splatAt(q("Range"), rangeReach)))
	ahead, _ := c.leastAhead()
	c.moveOn(ahead)
}
