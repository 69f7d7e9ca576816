package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var chopDriver = Driver{
	Name:   "Chop",
	Doc:    "cuts boxes into a piece for each strip that they meet",
	Params: []Param{{"s", "*abi.Chop[T, V]"}, {"boxes", boxesType}, {"pieces", "[]uint32"}},
	emit:   chop,
}

type chopper struct {
	*emitter
	state  fields
	column columnsAt
	end    vm.Reg // where the next piece goes, in the first column
}

func chop(k *emitter) {
	state := k.chop.at(k.arg("s"))
	start := k.Indexed(k.arg("pieces"), k.load(8, state("Made")), wordSize)
	stride := k.calc(vm.Shl, k.load(8, state("Stride")), vm.Imm(2))
	c := chopper{k, state, k.columnsApart(stride, abi.PieceColumns), k.cursor(start)}
	c.firstPieces()
	limit := k.Indexed(k.arg("pieces"), k.load(8, state("Limit")), wordSize)
	for across := range k.Dims - 1 {
		c.extend(k.cursor(start), limit, across)
	}
	k.Label("done")
	k.Store(8, state("Made"), k.calc(vm.Shr, k.calc(vm.Sub, c.end, k.arg("pieces")), vm.Imm(2)))
}

// firstPieces writes one piece for each box.
func (c chopper) firstPieces() {
	position := c.load(8, c.state("From"))
	at := c.Indexed(c.arg("boxes"), position, c.box.size())
	faults := c.Zero()
	// The last few boxes are taken singly, each in all lanes.
	for _, n := range []int{lanes, 1} {
		loop, done := c.fresh("next"), c.fresh("taken")
		c.Label(loop)
		c.JumpIf(c.calc(vm.Add, position, vm.Imm(n)), vm.Gt, c.state("To"), done)
		var sums [abi.PieceColumns]vm.Row
		c.eachPart(func(lane int) vm.Mem { return at.At(lane % n * c.box.size()).Named("Box") }, func(_ int, box corners) {
			for axis := range c.Dims {
				c.OrInto(faults, c.unstorable(c.Vector(vm.FSub, box[1][axis], box[0][axis])))
			}
			first, last, more := c.cells(box)
			sums[abi.PieceFirst] = append(sums[abi.PieceFirst], first)
			sums[abi.PieceLast] = append(sums[abi.PieceLast], last)
			sums[abi.PieceMore] = append(sums[abi.PieceMore], more)
		})
		for column := abi.PieceFirst; column < abi.PieceColumns; column++ {
			c.storeRow(c.column(c.end, column), c.wholeNumbers(sums[column]))
		}
		c.storeRow(c.column(c.end, abi.PieceName), c.against(vm.WAdd, c.Iota(), c.SplatWord(position)))
		c.update(vm.Add, position, vm.Imm(n))
		c.update(vm.Add, at, vm.Imm(n*c.box.size()))
		c.update(vm.Add, c.end, vm.Imm(n*wordSize))
		c.Jump(loop)
		c.Label(done)
	}
	c.raiseFlag(c.state("Faulty"), faults)
	c.JumpIf(c.AnyLane(faults), vm.Ne, vm.Imm(0), "done")
}

// cells returns the three sums of abi.Chop, each with abi.Integral added.
func (c chopper) cells(box corners) (first, last, more vm.Vec) {
	integral := c.number(abi.Integral(c.FloatSize))
	first, more = integral, integral
	var length vm.Row
	for axis := range c.Dims {
		times := func(v vm.Vec, factor string) vm.Vec { return c.Vector(vm.FMul, v, c.splatAt(c.state(factor), axis)) }
		level := func(face vm.Vec) vm.Vec {
			x := times(c.Vector(vm.FSub, face, c.splatAt(c.state("Origin"), axis)), "Scale")
			x = c.Vector(vm.FMin, c.Vector(vm.FMax, x, c.number(0)), c.splatAt(c.state("Top"), axis))
			return c.Vector(vm.FAdd, x, integral)
		}
		low := level(box[0][axis])
		span := c.Vector(vm.FSub, level(box[1][axis]), low)
		first = c.Vector(vm.FAdd, times(c.Vector(vm.FSub, low, integral), "Step"), first)
		length = vm.Row{c.accumulate(vm.FAdd, length, 0, times(span, "Along"))}
		more = c.Vector(vm.FAdd, times(span, "Across"), more)
	}
	return first, c.Vector(vm.FAdd, first, length[0]), more
}

// wholeNumbers turns floats to which abi.Integral was added into words.
func (c chopper) wholeNumbers(floats vm.Row) vm.Row {
	if c.FloatSize == wordSize {
		return c.against(vm.BitAnd, floats, c.word(abi.MaxCells-1))
	}
	const otherWord = 0x04040404
	return c.narrow(c.against(vm.BPick, floats, c.Vector(vm.BitXor, c.ByteIota(), c.word(otherWord))))
}

// extend appends the next piece for each piece from at on that reaches farther on an axis. It goes in rounds, each over
// the pieces that the last one made, so that a row need not wait for the count of the row before.
func (c chopper) extend(at, limit vm.Reg, across int) {
	one := uint32(1) << (across * abi.StripBits)
	round := c.fresh("round")
	c.phase(round, "Append the pieces in the next strips.")
	stop := c.cursor(c.end)
	c.until(at, vm.Imm(lanes*wordSize), stop, "row", func() {
		c.JumpIf(c.end, vm.Gt, limit, "done")
		words := func(column int) vm.Row { return c.loadRow(wordSize, c.column(at, column)) }
		left := c.Force(c.SplatWord(c.calc(vm.Shr, c.calc(vm.Sub, stop, at), vm.Imm(2))))
		more, count := words(abi.PieceMore), c.word((1<<abi.StripBits-1)*one)
		reaching := c.bits(c.words(func(p int) vm.Vec { return c.Sharing(c.Vector(vm.WGt, left, c.Iota()[p]), more[p], count) }))
		write := func(column int, op vm.VecOp, change vm.Vec) {
			c.storeRow(c.column(c.end, column), c.against(op, c.Pack(reaching, words(column)), change))
		}
		step := c.Splat(wordSize, c.state("StripSteps").Nth(across, wordSize))
		write(abi.PieceName, vm.BitOr, c.word(abi.Continues<<across))
		write(abi.PieceFirst, vm.WAdd, step)
		write(abi.PieceLast, vm.WAdd, step)
		write(abi.PieceMore, vm.WAdd, c.word(-one))
		c.update(vm.Add, c.end, c.countBytes(reaching))
	})
	c.restart(at, stop)
	c.JumpIf(at, vm.Lt, c.end, round)
}
