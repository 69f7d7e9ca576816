package kernels

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/kernel"
	"github.com/broadside/broadside/internal/query"
)

// scanner is the flat scan over columns.
type scanner struct {
	asker
	columns          [2][]vm.Reg
	cats, i, to, out vm.Reg
}

func scan(k *emitter) {
	state := layoutOf[kernel.Scan[float32]]().at(k.state) // the same for both widths
	s := scanner{asker: k.ask(k.with)}
	for side := range s.columns {
		for axis := range k.Dims {
			column := state("Columns").Plus((side*k.Dims + axis) * query.RowStep)
			if k.test.directed {
				column = k.state.Elem(k.facing(k.with, side, axis), 1).Plus(state("Columns").Disp)
			}
			s.columns[side] = append(s.columns[side], k.load(8, column))
		}
	}
	s.cats, s.i, s.to = k.load(8, state("Cats")), k.load(8, state("From")), k.load(8, state("To"))
	s.out = k.load(8, state("Distances"))
	k.JumpIf(s.out, vm.Eq, vm.Imm(0), "bits")
	k.JumpIf(s.cats, vm.Eq, vm.Imm(0), "allCategories")
	s.loop(1, func() { s.distances(true) })
	k.Jump("done")
	k.Label("allCategories")
	s.loop(1, func() { s.distances(false) })
	k.Jump("done")

	k.Label("bits")
	k.Set(s.out, state("Bits"))
	if k.test.unroll > 0 {
		s.loop(k.test.unroll, func() { s.bitmap(k.test.unroll) })
	}
	s.loop(1, func() { s.bitmap(1) })
	k.Label("done")
}

// loop runs body for as long as the given number of rows is left.
func (s scanner) loop(rows int, body func()) {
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
	bits, store := passed.Bits(), s.fresh("store")
	s.JumpIf(s.cats, vm.Eq, vm.Imm(0), store)
	unwanted, cats := s.Gather(), s.window(s.cats, wordSize, rows)
	for row := range rows {
		s.gather(unwanted, s.unwanted(cats(row)))
	}
	s.update(vm.Clear, bits, unwanted.Bits())
	s.Label(store)
	s.Store(rows, s.out.At(0), bits)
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
