package drivers

import (
	"fmt"
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

const (
	lanes    = block.Lanes
	wordSize = 4
	leafFlag = vm.Imm(block.Leaf)
)

// emitter writes one kernel. Its methods are the vocabulary that tests and drivers share.
type emitter struct {
	vm.Machine
	Variant
	test              test
	state, data, with vm.Reg
	labels            int
}

// fresh returns a label that is not yet in use.
func (k *emitter) fresh(name string) string {
	k.labels++
	return fmt.Sprintf("%s%d", name, k.labels)
}

// load returns size bytes in a new register.
func (k *emitter) load(size int, from vm.Mem) vm.Reg {
	r := k.NewReg()
	k.LoadInto(r, size, from)
	return r
}

// calc returns a op b in a new register.
func (k *emitter) calc(op vm.Op, a vm.Reg, b vm.Operand) vm.Reg {
	r := k.NewReg()
	k.Do(op, r, a, b)
	return r
}

// update sets r to r op b.
func (k *emitter) update(op vm.Op, r vm.Reg, b vm.Operand) { k.Do(op, r, r, b) }

// value returns v in a new register.
func (k *emitter) value(v vm.Operand) vm.Reg {
	r := k.NewReg()
	k.Set(r, v)
	return r
}

// eachLane runs body for each one in bits, which it uses up.
func (k *emitter) eachLane(bits vm.Reg, body func(lane vm.Reg)) {
	loop, done := k.fresh("lane"), k.fresh("lanesDone")
	k.JumpIf(bits, vm.Eq, vm.Imm(0), done)
	k.Label(loop)
	body(k.Lowest(bits))
	k.DropLowest(bits)
	k.JumpIf(bits, vm.Ne, vm.Imm(0), loop)
	k.Label(done)
}

// row builds a row of lanes of the given size, a vector at a time, which keeps few of them live.
func (k *emitter) row(laneSize int, part func(p int) vm.Vec) (r vm.Row) {
	for p := range lanes * laneSize / k.VecSize() {
		r = append(r, part(p))
	}
	return r
}

func (k *emitter) floats(part func(p int) vm.Vec) vm.Row { return k.row(k.FloatSize, part) }
func (k *emitter) words(part func(p int) vm.Vec) vm.Row  { return k.row(wordSize, part) }

func (k *emitter) loadRow(laneSize int, from vm.Mem) vm.Row {
	from = k.Base(from)
	return k.row(laneSize, func(p int) vm.Vec { return k.LoadVec(from.Plus(p * k.VecSize())) })
}

func (k *emitter) storeRow(to vm.Mem, r vm.Row) {
	to = k.Base(to)
	for p, v := range r {
		k.StoreVec(to.Plus(p*k.VecSize()), v)
	}
}

// both applies op to two rows, part by part.
func (k *emitter) both(op vm.VecOp, a, b vm.Row) (r vm.Row) {
	for p := range a {
		r = append(r, k.Vector(op, a[p], b[p]))
	}
	return r
}

// against applies op to each part of a row, and v.
func (k *emitter) against(op vm.VecOp, a vm.Row, v vm.Vec) (r vm.Row) {
	if len(a) > 1 {
		v = k.Force(v)
	}
	for p := range a {
		r = append(r, k.Vector(op, a[p], v))
	}
	return r
}

// fold joins v to part p of a running result, which starts as nil.
func (k *emitter) fold(op vm.VecOp, sofar vm.Row, p int, v vm.Vec) vm.Vec {
	if sofar == nil {
		return v
	}
	return k.Vector(op, sofar[p], v)
}

// narrow keeps the top word of each float.
func (k *emitter) narrow(floats vm.Row) vm.Row { return k.Reorder(k.Tops(floats)) }

// gather adds a mask of words or of floats to g.
func (k *emitter) gather(g vm.Gatherer, mask vm.Row) {
	for _, v := range mask {
		g.Add(v, k.VecSize()*len(mask)/lanes)
	}
}

// bits turns a mask into eight bits.
func (k *emitter) bits(mask vm.Row) vm.Reg {
	g := k.Gather()
	k.gather(g, mask)
	return g.Bits()
}

func (k *emitter) word(w uint32) vm.Vec { return k.Fill(wordSize, uint64(w)) }

func (k *emitter) number(x float64) vm.Vec {
	if k.FloatSize == 4 {
		return k.word(math.Float32bits(float32(x)))
	}
	return k.Fill(8, math.Float64bits(x))
}

func (k *emitter) isZero(words vm.Row) vm.Row { return k.against(vm.WEq, words, k.word(0)) }

// address returns where the block that a ref or slot names lies in a slab.
func (k *emitter) address(slab, ref vm.Reg) vm.Reg {
	return k.Indexed(slab, k.calc(vm.And, ref, ^vm.Imm(block.Flags)), k.block.size()/lanes)
}

func (k *emitter) refs(blk vm.Reg) vm.Row { return k.loadRow(wordSize, k.block.at(blk)("Refs")) }
func (k *emitter) cats(blk vm.Reg) vm.Row { return k.loadRow(wordSize, k.block.at(blk)("Cats")) }

// refAt is where the id or child of one lane lies.
func (k *emitter) refAt(blk, lane vm.Reg) vm.Mem {
	return blk.Elem(lane, wordSize).Plus(k.block.offset("Refs"))
}

func (k *emitter) ref(blk, lane vm.Reg) vm.Reg { return k.load(wordSize, k.refAt(blk, lane)) }

// rowOffset returns where a block keeps its minima (side 0) or maxima (side 1) on an axis.
func (k *emitter) rowOffset(side, axis int) int { return (side*k.Dims + axis) * lanes * k.FloatSize }

// faces returns the rows of a block, as the kernel's test wants them for the query at q.
func (k *emitter) faces(blk, q vm.Reg) faces {
	if !k.test.directed {
		return k.plainFaces(blk)
	}
	return func(side, axis int) vm.Row {
		return k.loadRow(k.FloatSize, blk.Elem(k.facing(q, side, axis), lanes*k.FloatSize/query.RowStep))
	}
}

// plainFaces returns the minima and maxima of a block.
func (k *emitter) plainFaces(blk vm.Reg) faces {
	return func(side, axis int) vm.Row { return k.loadRow(k.FloatSize, blk.At(k.rowOffset(side, axis))) }
}

// facing loads which row a slab query meets first (side 0) or last (side 1) on an axis.
func (k *emitter) facing(q vm.Reg, side, axis int) vm.Reg {
	return k.load(1, k.params.at(q)([]string{"Near", "Far"}[side]).Plus(axis))
}

// asker is a query whose numbers are loaded.
type asker struct {
	*emitter
	q    vm.Reg
	rule rule
	mask vm.Vec
}

func (k *emitter) ask(q vm.Reg) asker {
	return asker{k, q, k.test.prepare(k, k.params.at(q)), k.Hold(k.Splat(wordSize, k.params.at(q)("Mask")))}
}

// unwanted marks the lanes whose categories miss the mask, empty lanes among them.
func (a asker) unwanted(cats vm.Row) vm.Row { return a.isZero(a.against(vm.BitAnd, cats, a.mask)) }

// matches tests a block, and returns a mask of words.
func (a asker) matches(blk vm.Reg) (vm.Row, distances) {
	pass, dist := a.rule(a.faces(blk, a.q))
	pass, cats := a.narrow(pass), a.cats(blk)
	return a.words(func(p int) vm.Vec { return a.Sharing(pass[p], cats[p], a.mask) }), dist
}

// except takes the query's skipped id out of a leaf's mask.
func (a asker) except(mask vm.Row, blk vm.Reg) vm.Row {
	return a.both(vm.BitClear, mask, a.against(vm.WEq, a.refs(blk), a.Splat(wordSize, a.params.at(a.q)("Skip"))))
}
