package drivers

import (
	"fmt"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/query"
)

var scanDriver = Driver{
	Name:   "Scan",
	Doc:    "asks one query of a range of columns",
	Params: []Param{{"s", "*abi.Scan[T]"}, {"data", "*columns.Data[T]"}, queryParam},
	Switch: "q.Shape",
	emit:   scan,
}

// scanner is the flat scan over columns.
type scanner struct {
	matcher
	state, data fields
	columns     [2][]vm.Reg // by side and axis
	cats        vm.Reg      // the column of categories, or zero if they do not count
	i           vm.Reg      // the next box
	to          vm.Operand
	out, found  vm.Reg
}

func scan(k *emitter) {
	s := openScan(k)
	if k.predicate.sketched {
		k.JumpIf(s.state("Distances"), vm.Ne, vm.Imm(0), "exact")
		s.sketched("exact")
		k.JumpIf(s.i, vm.Ge, s.to, "counted")
		k.phase("exact", "Read the coordinates of the boxes that are left.")
	}
	s.matcher = k.loadQuery(k.arg("q"))
	s.loadColumns()
	k.JumpIf(s.state("Distances"), vm.Eq, vm.Imm(0), "bits")

	k.Comment("Output a distance for each box, or -1.")
	k.Set(s.out, s.state("Distances"))
	k.JumpIf(s.cats, vm.Eq, vm.Imm(0), "allCategories")
	s.loop("maskedDistances", 1, func() { s.distances(true) })
	k.Jump("done")
	k.Label("allCategories")
	s.loop("distances", 1, func() { s.distances(false) })
	k.Jump("done")

	k.phase("bits", "Output a bit for each box.")
	if rows := k.predicate.unroll; rows > 0 {
		if k.Dims == 3 {
			s.earlyOut(rows)
		}
		s.loop("unrolled", rows, func() { s.bitmap(rows) })
	}
	s.loop("single", 1, func() { s.bitmap(1) })
	k.Label("counted")
	k.Store(8, s.state("Found"), s.found)
	k.Label("done")
}

func openScan(k *emitter) scanner {
	// These offsets are the same for both widths.
	s := scanner{
		matcher: matcher{emitter: k, query: k.params.at(k.arg("q"))},
		state:   structOf[abi.Scan[float32]]().at(k.arg("s")),
		data:    structOf[columns.Data[float32]]().at(k.arg("data")),
	}
	s.cats = k.load(1, s.state("Masked"))
	k.SetIf(s.cats, k.load(8, s.data("Cats")), s.cats, vm.Ne, vm.Imm(0))
	s.i = k.load(8, s.state("From"))
	s.to = k.Keep(s.state("To"))
	s.out = k.load(8, s.state("Bits"))
	s.found = k.load(8, s.state("Found"))
	return s
}

// loadColumns loads where each column starts, in the order that the predicate wants.
func (s *scanner) loadColumns() {
	rows := s.data("Rows")
	for side := range s.columns {
		for axis := range s.Dims {
			column := rows.Nth(side*s.Dims+axis, sliceSize)
			if s.predicate.directed {
				shifted := s.Indexed(rows.Base, s.facing(side, axis), sliceSize/query.RowStep)
				column = shifted.At(rows.Disp).Named(rows.Name + "[" + directedSides[side] + "]")
			}
			s.columns[side] = append(s.columns[side], s.load(8, column))
		}
	}
}

// missCost is what a failed early out costs, in turns on which it succeeds.
const missCost = 8

// earlyOut is a loop that asks about x and y first, and leaves z unread if they rule out all boxes of
// a turn. Otherwise that turn is a miss, and its work is done twice. So the loop ends at a miss when
//
//	earlier misses * missCost > earlier turns
//
// BreakEven holds the left side, and i the right, both as the number of a box.
func (s scanner) earlyOut(rows int) {
	s.Store(8, s.state("BreakEven"), s.i)
	s.loop("earlyOut", rows, func() {
		s.Comment("Try to rule out all boxes of this turn by x and y alone.")
		boxes := s.boxes(rows)
		var some vm.Row
		s.Dims-- // a predicate on fewer axes passes all that it does on more
		for row := range rows {
			pass, _ := s.evaluate(boxes(row))
			for _, v := range pass {
				some = vm.Row{s.accumulate(vm.BitOr, some, 0, v)}
			}
		}
		s.Dims++
		s.JumpIf(s.AnyLane(some[0]), vm.Eq, vm.Imm(0), "ruledOut")

		s.Comment("That failed. Stop trying if it fails too often, and else ask about all axes.")
		breakEven := s.load(8, s.state("BreakEven"))
		s.JumpIf(breakEven, vm.Gt, s.i, "tooManyMisses")
		s.update(vm.Add, breakEven, vm.Imm(missCost*rows*lanes))
		s.Store(8, s.state("BreakEven"), breakEven)
		s.bitmap(rows)
		s.Jump("turnDone")

		s.Label("ruledOut")
		s.Store(rows, s.nextBits(), s.value(vm.Imm(0)))
		s.update(vm.Add, s.out, vm.Imm(rows))
		s.Label("turnDone")
	}, "tooManyMisses")
}

// loop runs body for as long as the given number of rows is left, or until it jumps to an exit.
// Meanwhile i stands at the last of those rows, so that one comparison serves.
func (s scanner) loop(label string, rows int, body func(), exits ...string) {
	s.Comment(fmt.Sprintf("Take %d boxes a turn.", rows*lanes))
	last := vm.Imm(lanes * (rows - 1))
	if last > 0 {
		s.update(vm.Add, s.i, last)
	}
	s.Jump(label + "Check")
	s.Label(label)
	body()
	s.update(vm.Add, s.i, vm.Imm(lanes*rows))
	s.Label(label + "Check")
	s.JumpIf(s.i, vm.Lt, s.to, label)
	for _, exit := range exits {
		s.Label(exit)
	}
	if last > 0 {
		s.update(vm.Sub, s.i, last)
	}
}

// window returns each of this turn's rows of a column.
func (s scanner) window(name string, column vm.Reg, laneSize, rows int) func(row int) vm.Row {
	last := s.Base(column.Elem(s.i, laneSize).Named(name + "[i]"))
	return func(row int) vm.Row { return s.loadRow(laneSize, last.Plus((row-rows+1)*lanes*laneSize)) }
}

// boxes returns the faces of each of this turn's rows.
func (s scanner) boxes(rows int) func(row int) faces {
	var windows [2][]func(int) vm.Row
	for side, columns := range s.columns {
		for axis, column := range columns {
			name := faceName(side, axis)
			if s.predicate.directed {
				name = "Data.Rows[" + directedSides[side] + "]"
			}
			windows[side] = append(windows[side], s.window(name, column, s.FloatSize, rows))
		}
	}
	return func(row int) faces {
		return func(side, axis int) vm.Row { return windows[side][axis](row) }
	}
}

func (s scanner) categories(rows int) func(row int) vm.Row {
	return s.window("Data.Cats", s.cats, wordSize, rows)
}

func (s scanner) nextBits() vm.Mem { return s.out.At(0).Named("Scan.Bits[i]") }

// bitmap outputs the bits of this turn's rows.
func (s scanner) bitmap(rows int) {
	passed := s.NewBitmask()
	boxes := s.boxes(rows)
	for row := range rows {
		pass, _ := s.evaluate(boxes(row))
		s.addMask(passed, pass)
	}
	s.record(rows, passed.Bits())
}

// record stores and counts the bits of the boxes that passed, less those of unwanted categories.
func (s scanner) record(rows int, bits vm.Reg) {
	store := s.fresh("store")
	s.Comment("If categories count, clear the bits of unwanted ones.")
	s.JumpIf(s.cats, vm.Eq, vm.Imm(0), store)
	unwanted := s.NewBitmask()
	cats := s.categories(rows)
	for row := range rows {
		s.addMask(unwanted, s.unwanted(cats(row)))
	}
	s.update(vm.Clear, bits, unwanted.Bits())
	s.phase(store, "Store and count the bits.")
	s.Store(rows, s.nextBits(), bits)
	s.update(vm.Add, s.found, s.CountOnes(bits))
	s.update(vm.Add, s.out, vm.Imm(rows))
}

// distances outputs the distances of one row.
func (s scanner) distances(withCategories bool) {
	pass, dist := s.evaluate(s.boxes(1)(0))
	found := dist()
	if withCategories {
		s.Comment("Keep the lanes that have a wanted category.")
		unwanted := s.unwanted(s.categories(1)(0))
		pass = s.both(vm.BitClear, pass, s.Widen(unwanted))
	}
	s.Comment("Store the distance of each lane that passed, and -1 for the others.")
	for p := range pass {
		to := s.out.At(p * s.VecSize()).Named("Scan.Distances[i]")
		s.StoreVec(to, s.BySign(pass[p], s.number(-1), found[p]))
	}
	s.update(vm.Add, s.out, vm.Imm(lanes*s.FloatSize))
}
