package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/columns"
)

const (
	codeSize    = 2
	codeRowSize = columns.Group * codeSize
)

// sketched answers a box scan from the codes of a columns.Sketch, if there is one, up to the first
// tie. The loops over the coordinates take over from there, so many ties cost no more than one.
func (s scanner) sketched(without string) {
	const rows = columns.Group / lanes
	s.Comment("Use the sketch if there is one, and enough boxes to repay coding the query.")
	pointer := s.load(8, s.data("Sketch"))
	s.JumpIf(pointer, vm.Eq, vm.Imm(0), without)
	s.JumpIf(s.calc(vm.Add, s.i, vm.Imm(columns.LeastSketched)), vm.Gt, s.to, without)
	sketch := s.sketch.at(pointer)
	s.mask = s.Force(s.Splat(wordSize, s.query("Mask")))

	s.Comment("Each row's limit is the code of the query's opposite face.")
	var limits []vm.Vec
	for _, opposite := range []string{"B", "A"} {
		for axis := range s.Dims {
			limits = append(limits, s.code(sketch, len(limits), s.splatAt(s.query(opposite), axis)))
		}
	}
	codes := s.Indexed(sketch("Codes"), s.i, len(limits)*codeSize)
	s.loop("sketched", rows, func() {
		s.Comment("Find each box's greatest limit - code: it passes below zero, fails above, and ties at zero.")
		var greatest []vm.Vec
		for at := 0; at < codeRowSize; at += s.VecSize() {
			var most vm.Row
			for row, limit := range limits {
				from := codes.At(row*codeRowSize + at).Named("Sketch.Codes of " + faceName(row/s.Dims, row%s.Dims))
				most = vm.Row{s.accumulate(vm.HMax, most, 0, s.Vector(vm.HSub, limit, s.LoadVec(from)))}
			}
			greatest = append(greatest, most[0])
		}
		passed, tied := s.Signs(greatest)
		s.JumpIf(tied, vm.Ne, vm.Imm(0), "tied")
		s.update(vm.Add, codes, vm.Imm(len(limits)*codeRowSize))
		s.record(rows, passed)
	}, "tied")
}

// code is columns.Sketch.Code, in every lane.
func (k *emitter) code(sketch fields, row int, x vm.Vec) vm.Vec {
	x = k.Vector(vm.FSub, x, k.splatAt(sketch("Origin"), row))
	x = k.Vector(vm.FMul, x, k.splatAt(sketch("Scale"), row))
	x = k.Vector(vm.FAdd, x, k.number(columns.MaxCode/2))
	x = k.Vector(vm.FMax, x, k.number(0))
	x = k.Vector(vm.FMin, x, k.number(columns.MaxCode))
	return k.SplatHalf(x)
}
