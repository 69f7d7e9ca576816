package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/columns"
)

const keySize = 2

// sketched answers a box scan from the keys of a columns.Sketch, if there is one, up to the first
// tie. The loops over the coordinates take over from there, so many ties cost no more than one.
func (s scanner) sketched(from vm.Mem, without string) {
	const rows = columns.Group / lanes
	sketch := s.load(8, from)
	s.JumpIf(sketch, vm.Eq, vm.Imm(0), without)
	s.JumpIf(s.calc(vm.Add, s.i, vm.Imm(columns.LeastSketched)), vm.Gt, s.to, without)
	field, q := s.sketch.at(sketch), s.params.at(s.with)
	s.mask = s.Force(s.Splat(wordSize, q("Mask")))
	var limits []vm.Vec
	for row := range 2 * s.Dims {
		opposite := q([]string{"B", "A"}[row/s.Dims]).Plus(row % s.Dims * s.FloatSize)
		limits = append(limits, s.key(field, row, opposite))
	}
	keys := s.Indexed(field("Keys"), s.i, len(limits)*keySize)
	s.loop(rows, func() {
		var worst []vm.Vec
		for at := 0; at < columns.Group*keySize; at += s.VecSize() {
			var most vm.Row
			for row, limit := range limits {
				short := s.Vector(vm.HSub, limit, s.LoadVec(keys.At(row*columns.Group*keySize+at)))
				most = vm.Row{s.fold(vm.HMax, most, 0, short)}
			}
			worst = append(worst, most[0])
		}
		passed, tied := s.Signs(worst)
		s.JumpIf(tied, vm.Ne, vm.Imm(0), "tied")
		s.update(vm.Add, keys, vm.Imm(len(limits)*columns.Group*keySize))
		s.record(rows, passed)
	}, "tied")
}

// key is columns.Sketch.Key, in every lane.
func (k *emitter) key(sketch fields, row int, x vm.Mem) vm.Vec {
	y := k.Vector(vm.FSub, k.Splat(k.FloatSize, x), k.Splat(k.FloatSize, sketch("Origin").Plus(row*k.FloatSize)))
	y = k.Vector(vm.FMul, y, k.Splat(k.FloatSize, sketch("Scale").Plus(row*k.FloatSize)))
	y = k.Vector(vm.FMax, k.Vector(vm.FAdd, y, k.number(columns.MaxKey/2)), k.number(0))
	return k.SplatHalf(k.Vector(vm.FMin, y, k.number(columns.MaxKey)))
}
