package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var fillDriver = Driver{
	Name:   "Fill",
	Doc:    "writes items to leaves",
	Params: []Param{{"s", "*abi.Fill"}, itemsParam, blocksParam},
	emit:   fill,
}

// leavesAhead is how many blocks after a leaf lies the one that is prefetched.
const leavesAhead = 4

type filler struct {
	*emitter
	state fields
	done  vm.Reg // leaves
}

func fill(k *emitter) {
	f := filler{k, structOf[abi.Fill]().at(k.arg("s")), k.value(vm.Imm(0))}
	k.until(f.done, vm.Imm(1), f.state.length("Leaves"), "leaf", func() {
		k.JumpIf(f.state.length("Ahead"), vm.Eq, vm.Imm(0), "write")
		f.askAhead()
		k.phase("write", "Copy eight items to the lanes of a leaf.")
		f.writeLeaf()
	})
}

// itemsOf returns a function that finds the items which the present leaf has in a list of positions.
func (f filler) itemsOf(list string) func(lane int) fields {
	positions := f.Indexed(f.state(list), f.done, lanes*wordSize).At(0).Named(list)
	return func(lane int) fields {
		position := f.load(wordSize, positions.Nth(lane, wordSize))
		return f.item.at(f.Indexed(f.arg("items"), position, f.item.size()))
	}
}

func (f filler) askAhead() {
	itemAt := f.itemsOf("Ahead")
	for lane := range lanes {
		item := itemAt(lane)
		f.Prefetch(item("ID"))
		f.Prefetch(item("Category")) // the last field may lie in another cache line
	}
	f.Comment("New leaves mostly lie in order. Stores to one that is not in the cache would hold up all else.")
	leaf := f.address(f.arg("blocks"), f.load(wordSize, f.link()("Child")))
	for line := 0; line < f.block.size(); line += cacheLine {
		f.Prefetch(leaf.At(leavesAhead*f.block.size() + line).Named("Block"))
	}
}

func (f filler) link() fields {
	linkType := structOf[abi.Link]()
	return linkType.at(f.Indexed(f.state("Leaves"), f.done, linkType.size()))
}

func (f filler) writeLeaf() {
	addr := f.load(wordSize, f.link()("Child"))
	leaf := f.address(f.arg("blocks"), addr)
	f.update(vm.And, addr, ^laneBits)
	itemAt := f.itemsOf("Order")
	box := func(lane int) vm.Mem { return itemAt(lane)("Box") }
	f.eachPart(box, func(p int, c corners) { f.eachFace(leaf, p, c, f.StoreVec) })

	addrs := f.load(8, f.state("Addrs"))
	categories := f.value(vm.Imm(0))
	least := f.value(vm.Imm(-1))
	for lane := range lanes {
		item := itemAt(lane)
		category := f.load(wordSize, item("Category"))
		f.Store(wordSize, f.block.at(leaf)("Cats").Nth(lane, wordSize), category)
		f.update(vm.Or, categories, category)
		id := f.load(wordSize, item("ID"))
		f.Store(wordSize, f.block.at(leaf)("Refs").Nth(lane, wordSize), id)
		f.SetIf(least, id, id, vm.Lt, least)

		entered := f.fresh("entered")
		f.JumpIf(id, vm.Ge, f.state.length("Addrs"), entered)
		entry := addrs.At(0).Named("Addrs").Elem(id, wordSize)
		f.Prefetch(entry) // a store that misses the cache would hold up all later ones
		f.Store(wordSize, entry, addr)
		f.Label(entered)
		f.update(vm.Add, addr, vm.Imm(1))
	}
	index := f.calc(vm.Shr, f.load(wordSize, f.link()("Child")), laneShift)
	f.Store(wordSize, f.load(8, f.state("LeastIDs")).At(0).Named("LeastIDs").Elem(index, wordSize), least)
	holder := f.load(wordSize, f.link()("Addr"))
	parent := f.block.at(f.address(f.arg("blocks"), holder))
	f.Store(wordSize, parent("Cats").Elem(f.calc(vm.And, holder, laneBits), wordSize), categories)
}
