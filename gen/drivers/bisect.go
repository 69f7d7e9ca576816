package drivers

import (
	"slices"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var bisectDriver = Driver{
	Name:   "Bisect",
	Doc:    "halves the cell in each lane down to its leaves",
	Params: []Param{{"s", "*abi.Bisect[T, V]"}, codesParam, {"spans", "*abi.Spans"}},
	emit:   bisect,
}

// network is a sorting network: pairs of positions, of which the first gets the lesser code.
type network [][2]int

// sortEight is Batcher's odd-even merge sort.
var sortEight = network{
	{0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {1, 3}, {1, 2}, {4, 6}, {5, 7}, {5, 6},
	{0, 4}, {1, 5}, {2, 6}, {3, 7}, {2, 4}, {3, 5}, {1, 2}, {3, 4}, {5, 6},
}

// mirror takes a run whose halves are sorted. It leaves the lesser codes in the first, and both bitonic.
func mirror(size int) (n network) {
	for i := range size / 2 {
		n = append(n, [2]int{i, size - 1 - i})
	}
	return n
}

// apart pairs the codes of a run that lie each distance apart. Halving distances sort a bitonic run.
func apart(size int, distances ...int) (n network) {
	for _, distance := range distances {
		for i := range size {
			if i&distance == 0 {
				n = append(n, [2]int{i, i + distance})
			}
		}
	}
	return n
}

// bisector works on as many cells as a vector has words. Since each has a lane to itself, no
// operation crosses lanes, and no branch depends on the codes.
type bisector struct {
	*emitter
	codes, end vm.Reg
}

func bisect(k *emitter) {
	state := k.bisect.at(k.arg("s"))
	codes, spans := k.arg("codes"), k.arg("spans")
	lastLane := k.Indexed(codes, k.load(8, state("Cells")), wordSize)
	k.until(codes, vm.Imm(k.VecSize()), lastLane, "cells", func() {
		size := k.load(8, state("Size"))
		b := bisector{k, codes, k.Indexed(codes, size, codeStride)}

		k.phase("level", "Halve each run of size codes, by a bitonic sort without the last merge.")
		b.turnRuns(size, spans)
		b.pass(16, mirror(16))
		b.pass(lanes, apart(lanes, 4, 2, 1))
		k.JumpIf(size, vm.Eq, vm.Imm(16), "leaves")
		b.pass(32, mirror(32))
		k.update(vm.Shr, size, vm.Imm(1))
		k.JumpIf(size, vm.Eq, vm.Imm(16), "level")
		b.pass(16, apart(16, 8))
		b.pass(lanes, apart(lanes, 4, 2, 1))
		b.pass(64, mirror(64))
		k.Jump("level")

		k.Label("leaves")
		k.update(vm.Add, spans, vm.Imm(k.VecSize()))
	})
}

// turnRuns brings the longest axis of each run to the top byte, and sorts its codes in eights.
func (b bisector) turnRuns(size, spans vm.Reg) {
	at, span := b.cursor(b.codes), b.cursor(spans)
	loop := b.fresh("run")
	b.Label(loop)
	runEnd := b.Indexed(at, size, codeStride)
	order, longest := b.longestAxis(b.sides(at, runEnd))
	b.StoreVec(span.At(0).Named("spans"), longest)
	b.update(vm.Add, span, vm.Imm(codeStride))
	b.until(at, vm.Imm(lanes*codeStride), runEnd, "sort", func() {
		b.apply(sortEight, at, func(code vm.Vec) vm.Vec { return b.Vector(vm.BPick, code, order) })
	})
	b.JumpIf(at, vm.Lt, b.end, loop)
}

// sides returns how many levels the codes of a run span, in each byte that has an axis.
func (b bisector) sides(from, to vm.Reg) vm.Vec {
	const oneLevel = 0x01010100 // NoCode wraps around, to no more than any other code
	lo := b.Force(b.LoadVec(codeAt(from, 0)))
	end := b.Vector(vm.WAdd, lo, b.word(oneLevel))
	at := b.cursor(from)
	b.until(at, vm.Imm(lanes*codeStride), to, "measure", func() {
		for i := range lanes {
			code := b.Force(b.LoadVec(codeAt(at, i)))
			b.Accumulate(vm.BMin, lo, code)
			b.Accumulate(vm.BMax, end, b.Vector(vm.WAdd, code, b.word(oneLevel)))
		}
	})
	return b.Vector(vm.HSub, end, lo) // no byte borrows
}

// longestAxis returns the order by which BPick rotates the longest side to the top byte, and its length.
func (b bisector) longestAxis(sides vm.Vec) (order, longest vm.Vec) {
	longest = b.Vector(vm.BPick, sides, b.byteMover(axisByte(0), 0))
	flips := b.Zero()
	for axis := 1; axis < b.Dims; axis++ {
		side := b.Vector(vm.BPick, sides, b.byteMover(axisByte(axis), 0))
		longer := b.Vector(vm.WGt, side, longest)
		flips = b.Vector(vm.BitClear, flips, longer)
		flips = b.Vector(vm.BitOr, flips, b.Vector(vm.BitAnd, longer, b.word(b.rotation(axis))))
		longest = b.Vector(vm.WMax, longest, side)
	}
	return b.Vector(vm.BitXor, b.ByteIota(), flips), longest
}

// rotation returns the bits to flip in the position of each byte of a code, to rotate an axis to the top.
func (b bisector) rotation(axis int) (flips uint32) {
	for i := range b.Dims {
		to, from := axisByte(i), axisByte((i+axis)%b.Dims)
		flips |= uint32(to^from) << (8 * to)
	}
	return flips
}

// pass applies a network to each run of size codes.
func (b bisector) pass(size int, n network) {
	at := b.cursor(b.codes)
	b.until(at, vm.Imm(size*codeStride), b.end, "pass", func() { b.apply(n, at, b.Force) })
}

// apply runs a network on the codes at an address. Each goes through load before its first pair, and
// is stored after its last.
func (b bisector) apply(n network, at vm.Reg, load func(vm.Vec) vm.Vec) {
	var held [abi.MaxEncoded]vm.Vec
	var loaded [abi.MaxEncoded]bool
	for step, pair := range n {
		for _, i := range pair {
			if !loaded[i] {
				held[i] = load(b.LoadVec(codeAt(at, i)))
				loaded[i] = true
			}
		}
		x, y := held[pair[0]], held[pair[1]]
		held[pair[0]] = b.Vector(vm.WMin, x, y)
		held[pair[1]] = b.Vector(vm.WMax, x, y)
		for _, i := range pair {
			if !slices.ContainsFunc(n[step+1:], func(later [2]int) bool { return later[0] == i || later[1] == i }) {
				b.StoreVec(codeAt(at, i), held[i])
			}
		}
	}
}
