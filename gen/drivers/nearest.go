package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var nearestDriver = Driver{
	Name:   "Nearest",
	Doc:    "finds the nearest items, depth first",
	Params: []Param{{"s", "*abi.Nearest"}, blocksParam, queryParam},
	Switch: "q.Shape",
	emit:   nearest,
}

var stackEntry = structOf[abi.StackEntry]()

// depthFirst is an abi.Nearest in registers.
type depthFirst struct {
	search
	slab  vm.Reg
	next  vm.Reg // the ref of the block to open
	depth vm.Reg
	cut   vm.Reg // the greatest sort key that could still lead to a better item
}

func nearest(k *emitter) {
	d := depthFirst{slab: k.arg("blocks")}
	d.search = search{k.loadQuery(k.arg("q")), structOf[abi.Nearest]().at(k.arg("s"))}
	d.next = k.load(wordSize, d.state("Next"))
	d.depth = k.load(8, d.state("Depth"))
	d.cut = k.NewReg()
	d.updateCut()
	if k.predicate.origin {
		d.dive()
	}

	k.phase("open", "Open the next block, if a step is left.")
	d.spend("stop")
	blk := k.address(d.slab, d.next)
	mask, distances := d.matches(blk)
	dist := distances()
	k.JumpIf(d.next, vm.AnyOf, leafFlag, "leaf")
	d.inner(blk, mask, dist)
	d.leaf(blk, mask, dist)
	d.backtrack()

	k.Label("finished")
	k.Store(1, d.state("Done"), k.value(vm.Imm(1)))
	k.phase("stop", "Record where to resume.")
	k.Store(wordSize, d.state("Next"), d.next)
	k.Store(8, d.state("Depth"), d.depth)
}

func (d depthFirst) updateCut() {
	d.Comment("The cut is the greatest sort key that is no farther than Best[K].")
	topWord := d.load(wordSize, d.bound().Plus(d.FloatSize-wordSize))
	d.Do(vm.Or, d.cut, topWord, laneBits)
}

// bound returns where the distance of Best[K] lies.
func (d depthFirst) bound() vm.Mem {
	worst := d.Indexed(d.state("Best"), d.load(8, d.state("K")), candidate.size())
	return candidate.in(worst.At(0).Named("Best[K]"))("Dist")
}

// distanceKeys returns the sort keys of a block, as abi.StackEntry describes them.
func (d depthFirst) distanceKeys(mask vm.Row, dist distances) vm.Row {
	failed := d.isZero(mask)
	return d.sortKeys(d.narrow(dist()), d.labels(failed))
}

// entry returns the fields of Stack[depth].
func (d depthFirst) entry() fields {
	return stackEntry.at(d.Indexed(d.state("Stack"), d.depth, stackEntry.size()))
}

// newEntry starts a stack entry for the next block, or stops if the stack is full.
func (d depthFirst) newEntry() fields {
	d.JumpIf(d.depth, vm.Eq, d.state.length("Stack"), "stop")
	entry := d.entry()
	d.Store(wordSize, entry("Ref"), d.next)
	return entry
}

// enter makes the child with the least sort key the next block, and leaves the others in entry.
func (d depthFirst) enter(entry fields, blk vm.Reg, keys vm.Row, least vm.Reg, leastInLanes vm.Vec) {
	taken := d.against(vm.WEq, keys, leastInLanes)
	d.Comment("Go to the nearest lane, and save the sort keys of the others.")
	d.LoadInto(d.next, wordSize, d.refAt(blk, d.calc(vm.And, least, laneBits)))
	rest := d.both(vm.BitOr, keys, taken)
	d.storeRow(entry("SortKeys"), rest)
	_, second := d.LeastWord(rest)
	d.Store(wordSize, entry("Least"), second)

	d.Comment("If the runner-up is within the cut, keep the entry on the stack and prefetch that child.")
	d.SetIf(d.depth, d.calc(vm.Add, d.depth, vm.Imm(1)), second, vm.Le, d.cut)
	d.SetIf(second, least, second, vm.Gt, d.cut)
	d.update(vm.And, second, laneBits)
	d.prefetch(d.slab, d.refAt(blk, second))
}

// dive descends for as long as the nearest lanes are those that hold the origin, as they are near
// the root. Those are known long before the sort keys, so the CPU can speculate into the next block
// while a branch checks that the two agree.
func (d depthFirst) dive() {
	d.phase("dive", "Find the lanes that hold the origin. They are probably the nearest.")
	d.JumpIf(d.next, vm.AnyOf, leafFlag, "open")
	blk := d.address(d.slab, d.next)
	holding := d.holding(blk)
	d.JumpIf(holding, vm.Eq, vm.Imm(0), "open")
	keys := d.distanceKeys(d.matches(blk))

	d.Comment("Check that just those are at distance zero. The CPU speculates past this branch.")
	atZero := d.bits(d.both(vm.WEq, keys, d.Iota()))
	d.JumpIf(holding, vm.Ne, atZero, "open")
	d.spend("stop")
	lane := d.Lowest(holding)
	d.enter(d.newEntry(), blk, keys, lane, d.SplatWord(lane))
	d.Jump("dive")
}

// holding returns a bit for each wanted lane whose box holds the query's origin.
func (d depthFirst) holding(blk vm.Reg) vm.Reg {
	var origin []vm.Vec
	for axis := range d.Dims {
		origin = append(origin, d.splatAt(d.query("A"), axis))
	}
	around := d.narrow(d.overlaps(d.blockFaces(blk), origin, origin))
	return d.bits(d.both(vm.BitClear, around, d.unwanted(d.cats(blk))))
}

func (d depthFirst) inner(blk vm.Reg, mask, dist vm.Row) {
	d.Comment("An inner block: find its nearest lane, and go back if that is beyond the cut.")
	entry := d.newEntry()
	keys := d.distanceKeys(mask, func() vm.Row { return dist })
	leastInLanes, least := d.LeastWord(keys)
	d.JumpIf(least, vm.Gt, d.cut, "back")
	d.enter(entry, blk, keys, least, leastInLanes)
	d.Jump("open")
}

func (d depthFirst) leaf(blk vm.Reg, mask, dist vm.Row) {
	d.phase("leaf", "Take a leaf's items nearest first, which shifts the fewest candidates and soonest lowers the cut.")
	d.saveDistances(dist)
	mask = d.except(mask, blk)
	d.JumpIf(d.load(8, d.state("Pool")), vm.Ne, vm.Imm(0), "pool")
	keys := d.distanceKeys(mask, func() vm.Row { return dist })

	d.phase("item", "Take the nearest item that is left, unless it is beyond the cut.")
	leastInLanes, least := d.LeastWord(keys)
	d.JumpIf(least, vm.Gt, d.cut, "back")
	for p, taken := range d.against(vm.WEq, keys, leastInLanes) {
		d.OrInto(keys[p], taken)
	}
	d.countTie(least)
	d.update(vm.And, least, laneBits)
	d.insertSorted(d.savedDistance(least), d.itemTag(d.next, blk, least))
	d.updateCut()
	d.Jump("item")

	d.pool(blk, mask, dist)
}

func (d depthFirst) countTie(key vm.Reg) {
	d.Comment("Count it if it ties with the cut, and give up if there have been too many such.")
	d.JumpIf(d.calc(vm.Or, key, laneBits), vm.Ne, d.cut, "nearer")
	ties := d.load(8, d.state("Ties"))
	d.update(vm.Sub, ties, vm.Imm(1))
	d.Store(8, d.state("Ties"), ties)
	d.JumpIf(ties, vm.Eq, vm.Imm(0), "stop")
	d.Label("nearer")
}

// pool handles a leaf if Pool is set, and goes on to what follows it.
func (d depthFirst) pool(blk vm.Reg, mask, dist vm.Row) {
	d.phase("pool", "Append the items that are no farther than Best[K].")
	d.eachLane(d.bits(d.within(mask, dist, d.bound())), func(lane vm.Reg) {
		found := d.load(8, d.state("Found"))
		d.update(vm.Add, found, vm.Imm(1))
		d.Store(8, d.state("Found"), found)
		last := d.Indexed(d.state("Best"), found, candidate.size()).At(0).Named("Best[Found]")
		d.put(candidate.in(last), d.savedDistance(lane), d.itemTag(d.next, blk, lane))
	})
	d.Comment("If the pool is full, stop before the next block.")
	d.JumpIf(d.load(8, d.state("Found")), vm.Lt, d.state("Pool"), "back")
	d.Store(8, d.state("Steps"), d.value(vm.Imm(0)))
}

// insertSorted adds a candidate to Best.
func (d depthFirst) insertSorted(dist, tag vm.Reg) {
	d.Comment("Insert it into Best from the end, as an insertion sort does. Found stops growing at K.")
	found := d.load(8, d.state("Found"))
	at := d.Indexed(d.state("Best"), found, candidate.size())
	this := candidate.in(at.At(0).Named("Best[i]"))
	after := candidate.in(at.At(candidate.size()).Named("Best[i+1]"))
	d.IncIf(found, d.calc(vm.Sub, found, d.state("K")), vm.Ne)
	d.Store(8, d.state("Found"), found)
	d.Label("shift")
	d.ifBefore(this, dist, tag, "insert")
	d.move(after, this)
	d.update(vm.Sub, at, vm.Imm(candidate.size()))
	d.Jump("shift")
	d.Label("insert")
	d.put(after, dist, tag)
}

func (d depthFirst) backtrack() {
	d.phase("back", "Pop the stack down to an entry that has a lane within the cut.")
	d.JumpIf(d.depth, vm.Eq, vm.Imm(0), "finished")
	d.update(vm.Sub, d.depth, vm.Imm(1))
	entry := d.entry()
	least := d.load(wordSize, entry("Least"))
	d.JumpIf(least, vm.Gt, d.cut, "back")
	saved := d.loadRow(wordSize, entry("SortKeys"))
	keys := d.words(func(p int) vm.Vec { return d.Force(saved[p]) })
	blk := d.address(d.slab, d.load(wordSize, entry("Ref")))
	d.enter(entry, blk, keys, least, d.Splat(wordSize, entry("Least")))
	d.Jump("open")
}
