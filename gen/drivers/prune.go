package drivers

import (
	"fmt"
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var pruneDriver = Driver{
	Name:   "Prune",
	Doc:    "finds the overlapping pairs that have a moved body, and that the filters allow",
	Params: []Param{{"s", "*abi.Prune"}, blocksParam, {"marks", "[]abi.Marks"}},
	emit:   prune,
}

var (
	marksType  = structOf[abi.Marks]()
	rulesType  = structOf[abi.Rules]()
	spreadType = structOf[abi.Spread]()
)

func prune(k *emitter) {
	state := structOf[abi.Prune]().at(k.arg("s"))
	c := crosser{emitter: k, queue: k.openQueue(state), slabA: k.arg("blocks"), slabB: k.arg("blocks")}
	c.run(c.prune)
}

// beside returns the address of a block's element in an array, given where its ref lies.
func (c crosser) beside(array vm.Operand, element structType, ref vm.Mem) fields {
	index := c.calc(vm.Shr, c.load(wordSize, ref), laneShift)
	return element.at(c.Indexed(array, index, element.size()))
}

// prune takes the pairs of lanes that are of no interest out of the first entry's mask.
func (c crosser) prune(mask vm.Reg) {
	c.Comment("Keep the pairs of lanes of which one is moved, and one is not static.")
	marks := func(ref vm.Mem) fields {
		index := c.calc(vm.Shr, c.load(wordSize, ref), laneShift)
		return marksType.in(c.Base(c.arg("marks").Elem(index, marksType.size())))
	}
	a, b := marks(c.first()), marks(partner(c.first()))
	tables := spreadType.at(c.load(8, c.state("Spread")))
	spread := func(table string, lanes vm.Mem) vm.Mem { return tables(table).Elem(c.load(1, lanes), 8) }
	moved := c.load(8, spread("Rows", a("Moved")))
	c.update(vm.Or, moved, spread("Columns", b("Moved")))
	c.update(vm.Or, moved, c.state("Always"))
	c.update(vm.And, mask, moved)
	static := c.load(8, spread("Rows", a("Static")))
	c.update(vm.And, static, spread("Columns", b("Static")))
	c.update(vm.Clear, mask, static)

	ruled := c.load(1, a("Ruled"))
	c.update(vm.Or, ruled, c.load(1, b("Ruled")))
	c.JumpIf(ruled, vm.Eq, vm.Imm(0), "pruned")
	c.JumpIf(ruled, vm.NoneOf, vm.Imm(abi.ByIgnore), "byGroup")
	c.JumpIf(ruled, vm.NoneOf, vm.Imm(abi.HasNoKind), "byGroup")
	c.update(vm.Clear, mask, c.ignoredTable())
	c.Label("byGroup")
	c.JumpIf(ruled, vm.NoneOf, vm.Imm(abi.ByGroupOrKind), "pruned")
	c.update(vm.Clear, mask, c.excludedTable())
	c.Label("pruned")
}

func (c crosser) hold(row vm.Row) vm.Row {
	return c.words(func(p int) vm.Vec { return c.Force(row[p]) })
}

func (c crosser) splatWord(row vm.Mem, lane int) vm.Vec {
	return c.Force(c.Splat(wordSize, row.Nth(lane, wordSize)))
}

// ignoredTable returns a mask whose bit 8i+j is abi.Ignores for lane i of a and lane j of b.
func (c crosser) ignoredTable() vm.Reg {
	c.Comment("Load the categories of b, and what it ignores.")
	categories := c.hold(c.cats(c.address(c.slabB, c.load(wordSize, partner(c.first())))))
	b := c.beside(c.state("Rules"), rulesType, partner(c.first()))
	ignore := c.hold(c.loadRow(wordSize, b("Ignore")))

	blockA := c.block.at(c.address(c.slabA, c.load(wordSize, c.first())))
	a := c.beside(c.state("Rules"), rulesType, c.first())
	table := c.NewBitmask()
	for lane := range lanes {
		c.Comment(fmt.Sprintf("The lanes of b that lane %d of a ignores, or is ignored by.", lane))
		ignores := c.isZero(c.against(vm.BitClear, categories, c.splatWord(a("Ignore"), lane)))
		own := c.splatWord(blockA("Cats"), lane)
		ignored := c.isZero(c.words(func(p int) vm.Vec { return c.Vector(vm.BitClear, own, ignore[p]) }))
		c.addMask(table, c.both(vm.BitOr, ignores, ignored))
	}
	return table.Bits()
}

// excludedTable is ignoredTable for abi.Excludes.
func (c crosser) excludedTable() vm.Reg {
	c.Comment("Load the groups and the kinds of b.")
	b := c.beside(c.state("Rules"), rulesType, partner(c.first()))
	group := c.hold(c.loadRow(wordSize, b("Group")))
	ungrouped := c.isZero(group)
	kinds := c.against(vm.BitXor, c.loadRow(wordSize, b("Absent")), c.word(math.MaxUint32))

	a := c.beside(c.state("Rules"), rulesType, c.first())
	table := c.NewBitmask()
	for lane := range lanes {
		c.Comment(fmt.Sprintf("The lanes of b that lane %d of a has a group with, or excludes.", lane))
		grouped := c.both(vm.BitClear, c.against(vm.WEq, group, c.splatWord(a("Group"), lane)), ungrouped)
		excluded := c.isZero(c.against(vm.BitClear, kinds, c.splatWord(a("Excludes"), lane)))
		c.addMask(table, c.both(vm.BitOr, grouped, excluded))
	}
	return table.Bits()
}
