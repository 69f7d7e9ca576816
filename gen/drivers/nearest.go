package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

var candidate = layoutOf[abi.Candidate]()

// ranker is what the two searches by distance share.
type ranker struct {
	asker
	field fields
}

// spend takes one from the steps that are left, or jumps if there are none.
func (r ranker) spend(label string) {
	steps := r.load(8, r.field("Steps"))
	r.JumpIf(steps, vm.Eq, vm.Imm(0), label)
	r.update(vm.Sub, steps, vm.Imm(1))
	r.Store(8, r.field("Steps"), steps)
}

// within keeps the lanes no farther than the float at bound, and saves all distances.
func (r ranker) within(mask, dist vm.Row, bound vm.Mem) vm.Row {
	r.storeRow(r.field("Dist"), dist)
	return r.both(vm.BitAnd, mask, r.narrow(r.against(vm.FLe, dist, r.Splat(r.FloatSize, bound))))
}

func (r ranker) saved(lane vm.Reg) vm.Reg {
	return r.load(r.FloatSize, r.state.Elem(lane, r.FloatSize).Plus(r.field("Dist").Disp))
}

// itemKey returns the Candidate.Key of the item in a lane.
func (r ranker) itemKey(ref, blk, lane vm.Reg) vm.Reg {
	key := r.ref(blk, lane)
	r.update(vm.Add, key, vm.Imm(1))
	r.update(vm.Shl, key, vm.Imm(32))
	r.update(vm.Add, lane, ref)
	r.update(vm.Sub, lane, leafFlag)
	r.update(vm.Or, key, lane)
	return key
}

// ifBefore jumps to yes if the candidate at c sorts before dist and key, and otherwise goes on.
func (r ranker) ifBefore(c vm.Mem, dist vm.Reg, key vm.Operand, yes string) {
	no := r.fresh("notBefore")
	r.JumpIf(dist, vm.Gt, c, yes)
	r.JumpIf(dist, vm.Ne, c, no)
	r.JumpIf(r.load(8, c.Plus(candidate.offset("Tag"))), vm.Lt, key, yes)
	r.Label(no)
}

func (r ranker) put(to vm.Mem, dist, key vm.Reg) {
	r.Store(8, to, dist)
	r.Store(8, to.Plus(candidate.offset("Tag")), key)
}

func (r ranker) move(to, from vm.Mem) {
	for at := 0; at < candidate.size(); at += 8 {
		r.Store(8, to.Plus(at), r.load(8, from.Plus(at)))
	}
}

// element returns the address of element i of the slice in a field.
func (r ranker) element(name string, l layout, i vm.Reg) vm.Reg {
	return r.Indexed(r.field(name), i, l.size())
}

// keys turns words that are costs into a Frame's keys.
func (k *emitter) keys(failed, costs vm.Row) vm.Row {
	return k.keysFrom(costs, k.both(vm.BitOr, failed, k.Iota()))
}

func (k *emitter) keysFrom(costs, labels vm.Row) vm.Row {
	return k.both(vm.BitOr, k.against(vm.BitAnd, costs, k.word(^uint32(block.Flags))), labels)
}

func nearest(k *emitter) {
	r, frames := ranker{k.ask(k.with), layoutOf[abi.Nearest]().at(k.state)}, layoutOf[abi.StackEntry]()
	ref, depth := k.load(wordSize, r.field("Next")), k.load(8, r.field("Depth"))
	worst := func() vm.Mem { return r.element("Best", candidate, k.load(8, r.field("K"))).At(0) }
	// cut is the greatest key that could still lead to a better item.
	cut := k.NewReg()
	setCut := func() { k.Do(vm.Or, cut, k.load(wordSize, worst().Plus(k.FloatSize-wordSize)), vm.Imm(block.Flags)) }
	// enter goes to a lane of a frame, which taken marks.
	enter := func(frame fields, blk vm.Reg, keys, taken vm.Row, least vm.Reg, next string) {
		k.LoadInto(ref, wordSize, k.refAt(blk, k.calc(vm.And, least, vm.Imm(block.Flags))))
		rest := k.both(vm.BitOr, keys, taken)
		k.storeRow(frame("SortKeys"), rest)
		// The runner-up is often opened next, and can load meanwhile.
		_, second := k.LeastWord(rest)
		k.Store(wordSize, frame("Least"), second)
		k.SetIf(depth, k.calc(vm.Add, depth, vm.Imm(1)), second, vm.Le, cut) // or the frame is spent
		k.SetIf(second, least, second, vm.Gt, cut)
		k.update(vm.And, second, vm.Imm(block.Flags))
		k.prefetch(k.data, k.refAt(blk, second))
		k.Jump(next)
	}
	push := func() fields {
		k.JumpIf(depth, vm.Eq, r.field.length("Stack"), "stop")
		frame := frames.at(r.element("Stack", frames, depth))
		k.Store(wordSize, frame("Ref"), ref)
		return frame
	}
	setCut()

	if k.test.origin {
		// Near the root, the nearest lanes are those that hold the origin. That is known long before the
		// keys are, so the CPU can go on to the next block while a branch checks that they agree.
		k.Label("dive")
		k.JumpIf(ref, vm.AnyOf, leafFlag, "open")
		blk := k.address(k.data, ref)
		holding := r.holding(blk)
		k.JumpIf(holding, vm.Eq, vm.Imm(0), "open")
		mask, distances := r.matches(blk)
		keys := k.keys(k.isZero(mask), k.narrow(distances()))
		k.JumpIf(holding, vm.Ne, k.bits(k.both(vm.WEq, keys, k.Iota())), "open")
		r.spend("stop")
		lane := k.Lowest(holding)
		enter(push(), blk, keys, k.against(vm.WEq, keys, k.SplatWord(lane)), lane, "dive")
	}

	k.Label("open")
	r.spend("stop")
	blk := k.address(k.data, ref)
	mask, distances := r.matches(blk)
	dist := distances()
	k.JumpIf(ref, vm.AnyOf, leafFlag, "leaf")
	frame := push()
	keys := k.keys(k.isZero(mask), k.narrow(dist))
	splat, least := k.LeastWord(keys)
	k.JumpIf(least, vm.Gt, cut, "back")
	enter(frame, blk, keys, k.against(vm.WEq, keys, splat), least, "open")

	k.Label("leaf")
	// Nearest first, since that moves the fewest candidates and soonest makes the rest too far.
	r.storeRow(r.field("Dist"), dist)
	keys = k.keys(k.isZero(r.except(mask, blk)), k.narrow(dist))
	k.Label("item")
	splat, least = k.LeastWord(keys)
	k.JumpIf(least, vm.Gt, cut, "back")
	for p, taken := range k.against(vm.WEq, keys, splat) {
		k.OrInto(keys[p], taken)
	}
	k.update(vm.And, least, vm.Imm(block.Flags))
	d := r.saved(least)
	r.insertSorted(d, r.itemKey(ref, blk, least))
	setCut()
	k.Jump("item")

	k.Label("back")
	k.JumpIf(depth, vm.Eq, vm.Imm(0), "finished")
	k.update(vm.Sub, depth, vm.Imm(1))
	frame = frames.at(r.element("Stack", frames, depth))
	least = k.load(wordSize, frame("Least"))
	k.JumpIf(least, vm.Gt, cut, "back")
	left := k.loadRow(wordSize, frame("SortKeys"))
	keys = k.words(func(p int) vm.Vec { return k.Force(left[p]) })
	enter(frame, k.address(k.data, k.load(wordSize, frame("Ref"))), keys, k.against(vm.WEq, keys, k.Splat(wordSize, frame("Least"))), least, "open")

	k.Label("finished")
	k.Store(1, r.field("Done"), k.value(vm.Imm(1)))
	k.Label("stop")
	k.Store(wordSize, r.field("Next"), ref)
	k.Store(8, r.field("Depth"), depth)
}

// holding returns a bit for each wanted lane whose box holds the query's origin.
func (r ranker) holding(blk vm.Reg) vm.Reg {
	var origin []vm.Vec
	for axis := range r.Dims {
		origin = append(origin, r.Splat(r.FloatSize, r.params.at(r.q)("A").Plus(axis*r.FloatSize)))
	}
	return r.bits(r.both(vm.BitClear, r.narrow(r.overlaps(r.plainFaces(blk), origin, origin)), r.unwanted(r.cats(blk))))
}

// insertSorted adds a candidate to Best.
func (r ranker) insertSorted(dist, key vm.Reg) {
	found := r.load(8, r.field("Found"))
	at := r.element("Best", candidate, found)
	r.IncIf(found, r.calc(vm.Sub, found, r.field("K")), vm.Ne)
	r.Store(8, r.field("Found"), found)
	r.Label("shift")
	r.ifBefore(at.At(0), dist, key, "insert")
	r.move(at.At(candidate.size()), at.At(0))
	r.update(vm.Sub, at, vm.Imm(candidate.size()))
	r.Jump("shift")
	r.Label("insert")
	r.put(at.At(candidate.size()), dist, key)
}
