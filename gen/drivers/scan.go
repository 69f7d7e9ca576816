package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/query"
)

// A screen that lets a turn through costs about as much as it saves in screenCost others.
const screenCost = 8

// scanner is the flat scan over columns.
type scanner struct {
	asker
	columns             [2][]vm.Reg
	cats, i, out, found vm.Reg
	to                  vm.Operand
}

func scan(k *emitter) {
	// The layouts are the same for both widths.
	field, data := layoutOf[abi.Scan[float32]]().at(k.state), layoutOf[columns.Data[float32]]().at(k.data)
	s := scanner{asker: asker{emitter: k}, cats: k.load(1, field("Masked"))}
	k.SetIf(s.cats, k.load(8, data("Cats")), s.cats, vm.Ne, vm.Imm(0))
	s.i, s.to, s.out, s.found = k.load(8, field("From")), k.Keep(field("To")), k.load(8, field("Bits")), k.load(8, field("Found"))
	if k.test.sketched {
		k.JumpIf(field("Distances"), vm.Ne, vm.Imm(0), "exact")
		s.sketched(data("Sketch"), "exact")
		k.JumpIf(s.i, vm.Ge, s.to, "counted")
		k.Label("exact")
	}
	s.open(data("Rows"))
	k.JumpIf(field("Distances"), vm.Eq, vm.Imm(0), "bits")
	k.Set(s.out, field("Distances"))
	k.JumpIf(s.cats, vm.Eq, vm.Imm(0), "allCategories")
	s.loop(1, func() { s.distances(true) })
	k.Jump("done")
	k.Label("allCategories")
	s.loop(1, func() { s.distances(false) })
	k.Jump("done")

	k.Label("bits")
	if k.test.unroll > 0 && k.Dims == 3 {
		s.screened(k.test.unroll, field("Due"))
	}
	if k.test.unroll > 0 {
		s.loop(k.test.unroll, func() { s.bitmap(k.test.unroll) })
	}
	s.loop(1, func() { s.bitmap(1) })
	k.Label("counted")
	k.Store(8, field("Found"), s.found)
	k.Label("done")
}

// open loads the query's numbers, and the columns in the order that its test wants.
func (s *scanner) open(rows vm.Mem) {
	s.asker = s.ask(s.with)
	slice := layoutOf[[]float32]().size()
	for side := range s.columns {
		for axis := range s.Dims {
			column := rows.Plus((side*s.Dims + axis) * slice)
			if s.test.directed {
				column = s.Indexed(s.data, s.facing(s.with, side, axis), slice/query.RowStep).At(rows.Disp)
			}
			s.columns[side] = append(s.columns[side], s.load(8, column))
		}
	}
}

// screened leaves the last axis unread where the others rule out all boxes of a turn, for as long as
// that pays.
func (s scanner) screened(rows int, due vm.Mem) {
	s.Store(8, due, s.i)
	s.loop(rows, func() {
		boxes := s.boxes(rows)
		var some vm.Row
		s.Dims-- // a rule on fewer axes passes all that it does on more
		for row := range rows {
			pass, _ := s.rule(boxes(row))
			for _, v := range pass {
				some = vm.Row{s.fold(vm.BitOr, some, 0, v)}
			}
		}
		s.Dims++
		s.JumpIf(s.AnyLane(some[0]), vm.Eq, vm.Imm(0), "none")
		paid := s.load(8, due)
		s.JumpIf(paid, vm.Gt, s.i, "unscreened")
		s.update(vm.Add, paid, vm.Imm(screenCost*rows*lanes))
		s.Store(8, due, paid)
		s.bitmap(rows)
		s.Jump("screened")
		s.Label("none")
		s.Store(rows, s.out.At(0), s.value(vm.Imm(0)))
		s.update(vm.Add, s.out, vm.Imm(rows))
		s.Label("screened")
	}, "unscreened")
}

// loop runs body for as long as the given number of rows is left, or until it jumps to an exit.
func (s scanner) loop(rows int, body func(), exits ...string) {
	loop, check := s.fresh("scan"), s.fresh("check")
	if rows > 1 { // i stands at the last of the rows, so that one comparison serves
		last := vm.Imm(lanes * (rows - 1))
		s.update(vm.Add, s.i, last)
		defer s.update(vm.Sub, s.i, last)
	}
	s.Jump(check)
	s.Label(loop)
	body()
	s.update(vm.Add, s.i, vm.Imm(lanes*rows))
	s.Label(check)
	s.JumpIf(s.i, vm.Lt, s.to, loop)
	for _, exit := range exits {
		s.Label(exit)
	}
}

// window returns where each of the next rows of a column starts.
func (s scanner) window(column vm.Reg, laneSize, rows int) func(row int) vm.Row {
	base := s.Base(column.Elem(s.i, laneSize))
	return func(row int) vm.Row { return s.loadRow(laneSize, base.Plus((row-rows+1)*lanes*laneSize)) }
}

// boxes returns the faces of each of the next rows.
func (s scanner) boxes(rows int) func(row int) faces {
	var windows [2][]func(int) vm.Row
	for side, columns := range s.columns {
		for _, column := range columns {
			windows[side] = append(windows[side], s.window(column, s.FloatSize, rows))
		}
	}
	return func(row int) faces { return func(side, axis int) vm.Row { return windows[side][axis](row) } }
}

func (s scanner) bitmap(rows int) {
	passed, boxes := s.Gather(), s.boxes(rows)
	for row := range rows {
		pass, _ := s.rule(boxes(row))
		s.gather(passed, pass)
	}
	s.record(rows, passed.Bits())
}

// record stores and counts the bits of the boxes that passed, less those of unwanted categories.
func (s scanner) record(rows int, bits vm.Reg) {
	store := s.fresh("store")
	s.JumpIf(s.cats, vm.Eq, vm.Imm(0), store)
	unwanted, cats := s.Gather(), s.window(s.cats, wordSize, rows)
	for row := range rows {
		s.gather(unwanted, s.unwanted(cats(row)))
	}
	s.update(vm.Clear, bits, unwanted.Bits())
	s.Label(store)
	s.Store(rows, s.out.At(0), bits)
	s.update(vm.Add, s.found, s.CountOnes(bits))
	s.update(vm.Add, s.out, vm.Imm(rows))
}

func (s scanner) distances(withCategories bool) {
	pass, dist := s.rule(s.boxes(1)(0))
	found := dist()
	if withCategories {
		pass = s.both(vm.BitClear, pass, s.Widen(s.unwanted(s.window(s.cats, wordSize, 1)(0))))
	}
	for p := range pass {
		s.StoreVec(s.out.At(p*s.VecSize()), s.BySign(pass[p], s.number(-1), found[p]))
	}
	s.update(vm.Add, s.out, vm.Imm(lanes*s.FloatSize))
}
