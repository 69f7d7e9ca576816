package drivers

import (
	"fmt"
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var pairUpDriver = Driver{
	Name:   "PairUp",
	Doc:    "finds the overlapping pairs among sorted pieces",
	Params: []Param{{"s", "*abi.PairUp[T, V]"}, {"names", "[]uint32"}, facesParam},
	emit:   pairUp,
}

// mostHeld is how many vectors of a row's own faces may stay in registers. NEON needs the others to collect the mask.
const mostHeld = 12

var tableType = structOf[abi.Table]()

type pairer struct {
	*emitter
	state fields
	names vm.Reg
}

func pairUp(k *emitter) {
	p := pairer{k, k.pairUp.at(k.arg("s")), k.arg("names")}
	columns := k.faceColumns(p.state("Stride"))
	row, ahead := k.load(8, p.state("Row")), k.load(8, p.state("Ahead"))
	used, left := k.value(vm.Imm(0)), k.value(vm.Imm(abi.MaxTables))

	k.phase("table", "Take what is done from each window.")
	windows := k.loadRow(wordSize, k.load(8, p.state("Windows")).Elem(row, wordSize).Named("PairUp.Windows"))
	windows = k.against(vm.WAdd, windows, k.SplatWord(k.calc(vm.Sub, k.value(vm.Imm(0)), ahead)))
	var own [2][]vm.Row
	held := 0
	for side, faces := range columns(k.Indexed(k.arg("faces"), row, k.FloatSize)) {
		for _, at := range faces {
			floats := k.loadRow(k.FloatSize, at)
			if held += len(floats); held <= mostHeld {
				floats = k.floats(func(part int) vm.Vec { return k.Hold(floats[part]) })
			}
			own[side] = append(own[side], floats)
		}
	}
	other := k.calc(vm.Add, row, ahead)
	k.update(vm.Add, other, vm.Imm(1))
	flags := k.against(vm.BitClear, k.loadRow(wordSize, p.nameAt(row)), k.word(abi.PositionMask))
	mask := p.test(own, columns(k.Indexed(k.arg("faces"), other, k.FloatSize)), p.nameAt(other), flags, windows)

	k.Comment("Keep the table if it is not empty, and choose the next. A branch on either could not be predicted.")
	kept := tableType.in(p.tableAt(used))
	k.Store(8, kept("Mask"), mask)
	k.Store(wordSize, kept("Row"), row)
	k.Store(wordSize, kept("Other"), other)
	k.IncIf(used, mask, vm.Ne)
	unfinished := k.bits(k.against(vm.WGt, windows, k.word(lanes)))
	k.update(vm.Add, ahead, vm.Imm(lanes))
	k.SetIf(ahead, unfinished, unfinished, vm.Eq, vm.Imm(0))
	k.SetIf(row, k.calc(vm.Add, row, vm.Imm(lanes)), unfinished, vm.Eq, vm.Imm(0))
	k.update(vm.Sub, left, vm.Imm(1))
	k.JumpIf(left, vm.Eq, vm.Imm(0), "done")
	k.JumpIf(row, vm.Lt, p.state("To"), "table")

	k.Label("done")
	k.Store(8, p.state("Row"), row)
	k.Store(8, p.state("Ahead"), ahead)
	p.flush(used)
}

func (p pairer) nameAt(i vm.Reg) vm.Mem { return p.Base(p.names.Elem(i, wordSize).Named("names")) }

// tableAt returns the address of Tables[i].
func (p pairer) tableAt(i vm.Reg) vm.Mem {
	array := p.state("Tables")
	return p.Indexed(array.Base, i, tableType.size()).At(array.Disp).Named("PairUp.Tables[i]")
}

// test returns the mask of a table, given a row's own faces, flags and windows, and where the other pieces start.
func (p pairer) test(own [2][]vm.Row, others [2][]vm.Mem, otherNames vm.Mem, flags, windows vm.Row) vm.Reg {
	table := p.NewBitmask()
	for d := range lanes {
		p.Comment(fmt.Sprintf("Bits %d to %d of the mask: each piece against the one at Other+%d.", d*lanes, (d+1)*lanes-1, d))
		meet := p.narrow(p.floats(func(part int) vm.Vec {
			var all vm.Row
			for axis := range p.Dims {
				face := func(side int) vm.Vec { return p.LoadVec(others[side][axis].Plus(d*p.FloatSize + part*p.VecSize())) }
				both := p.Vector(vm.BitAnd, p.Vector(vm.FLe, face(0), own[1][axis][part]), p.Vector(vm.FLe, own[0][axis][part], face(1)))
				all = vm.Row{p.accumulate(vm.BitAnd, all, 0, both)}
			}
			return all[0]
		}))
		// A flag that both pieces have is greater than any window.
		shared := p.both(vm.BitAnd, flags, p.loadRow(wordSize, otherNames.Plus(d*wordSize)))
		if d > 0 {
			windows = p.against(vm.WAdd, windows, p.word(math.MaxUint32))
		}
		p.addMask(table, p.both(vm.BitAnd, meet, p.both(vm.WGt, windows, shared)))
	}
	return table.Bits()
}

// flush turns the kept tables into pairs of positions.
func (p pairer) flush(used vm.Reg) {
	n, i := p.value(vm.Imm(0)), p.value(vm.Imm(0))
	p.JumpIf(used, vm.Eq, vm.Imm(0), "flushed")
	mask := p.load(8, tableType.in(p.tableAt(i))("Mask"))

	p.phase("flush", "Read the names of the mask's lowest bit.")
	at := p.tableAt(i)
	table := tableType.in(at)
	bit := p.Lowest(mask)
	lane := p.calc(vm.And, bit, laneBits)
	position := func(start string, offset vm.Reg) vm.Reg {
		piece := p.load(wordSize, table(start))
		p.update(vm.Add, piece, offset)
		return p.calc(vm.And, p.load(wordSize, p.nameAt(piece)), vm.Imm(abi.PositionMask))
	}
	first := position("Row", lane)
	second := position("Other", p.calc(vm.Add, lane, p.calc(vm.Shr, bit, laneShift)))
	out := p.Base(p.state("Out").Elem(n, 2*wordSize))
	p.Store(wordSize, out.Named("PairUp.Out[N].A"), p.Choose(second, first, first, vm.Gt, second))
	p.SetIf(second, first, first, vm.Gt, second)
	p.Store(wordSize, out.Plus(wordSize).Named("PairUp.Out[N].B"), second)
	p.update(vm.Add, n, vm.Imm(1))

	p.Comment("Clear that bit, and go on to the next table if it was the last.")
	p.DropLowest(mask)
	p.IncIf(i, mask, vm.Eq)
	next := tableType.in(at.Plus(tableType.size()).Named("PairUp.Tables[i+1]"))
	p.SetIf(mask, p.load(8, next("Mask")), mask, vm.Eq, vm.Imm(0))
	p.JumpIf(i, vm.Ne, used, "flush")
	p.Label("flushed")
	p.Store(8, p.state("N"), n)
}
