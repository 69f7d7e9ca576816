package drivers

import (
	"fmt"
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/block"
)

const (
	lanes    = block.Lanes
	wordSize = 4
)

// emitter writes one kernel. Its methods are the vocabulary that predicates and drivers share.
type emitter struct {
	vm.Machine
	Space
	predicate predicate
	args      map[string]vm.Reg
	numbered  int // labels that fresh has made
}

// arg returns the pointer that the kernel got for one of its driver's parameters.
func (k *emitter) arg(name string) vm.Reg {
	r, ok := k.args[name]
	if !ok {
		panic("the kernel has no argument " + name)
	}
	return r
}

// fresh returns a label that is not yet in use.
func (k *emitter) fresh(name string) string {
	k.numbered++
	return fmt.Sprintf("%s%d", name, k.numbered)
}

// phase starts a labelled part of the kernel, and says in the assembly what it does.
func (k *emitter) phase(label, comment string) {
	k.Label(label)
	k.Comment(comment)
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

// cursor returns a copy of a register for a loop to use up, since the original is needed again.
func (k *emitter) cursor(r vm.Reg) vm.Reg {
	k.Comment("A loop's cursor.")
	return k.value(r)
}

// restart sets a cursor for another run of its loop.
func (k *emitter) restart(cursor, from vm.Reg) {
	k.Comment("A loop's cursor.")
	k.Set(cursor, from)
}

// inRegister is value, unless v is a register already.
func (k *emitter) inRegister(v vm.Operand) vm.Reg {
	if r, ok := v.(vm.Reg); ok {
		return r
	}
	return k.value(v)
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

// accumulate joins v to part p of a running result, which starts as nil.
func (k *emitter) accumulate(op vm.VecOp, sofar vm.Row, p int, v vm.Vec) vm.Vec {
	if sofar == nil {
		return v
	}
	return k.Vector(op, sofar[p], v)
}

// narrow keeps the top word of each float.
func (k *emitter) narrow(floats vm.Row) vm.Row { return k.Reorder(k.Tops(floats)) }

// addMask adds a mask of words or of floats to b.
func (k *emitter) addMask(b vm.Bitmask, mask vm.Row) {
	for _, v := range mask {
		b.Add(v, k.VecSize()*len(mask)/lanes)
	}
}

// bits turns a mask into eight bits.
func (k *emitter) bits(mask vm.Row) vm.Reg {
	b := k.NewBitmask()
	k.addMask(b, mask)
	return b.Bits()
}

// word returns a constant in every word, and number one in every float.
func (k *emitter) word(w uint32) vm.Vec { return k.Fill(wordSize, uint64(w)) }

func (k *emitter) number(x float64) vm.Vec {
	if k.FloatSize == 4 {
		return k.word(math.Float32bits(float32(x)))
	}
	return k.Fill(8, math.Float64bits(x))
}

func (k *emitter) isZero(words vm.Row) vm.Row { return k.against(vm.WEq, words, k.word(0)) }

// splatAt returns element n of an array of floats, in every lane.
func (k *emitter) splatAt(array vm.Mem, n int) vm.Vec {
	return k.Splat(k.FloatSize, array.Nth(n, k.FloatSize))
}

// holdAt is splatAt for a value that the whole kernel uses.
func (k *emitter) holdAt(array vm.Mem, n int) vm.Vec { return k.Hold(k.splatAt(array, n)) }

// holdPoint is holdAt for each axis.
func (k *emitter) holdPoint(from vm.Mem) (p []vm.Vec) {
	for axis := range k.Dims {
		p = append(p, k.holdAt(from, axis))
	}
	return p
}
