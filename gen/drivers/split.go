package drivers

import (
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

func split(k *emitter) {
	field := k.split.at(k.state)
	from, to := k.address(k.data, k.load(wordSize, field("From"))), k.address(k.data, k.load(wordSize, field("To")))
	moving := k.withExtra(k.widestAxis(from))
	k.Store(1, field("Lanes"), k.bits(moving))
	for _, name := range []string{"Refs", "Cats"} {
		words := k.loadRow(wordSize, k.block.at(from)(name))
		k.storeRow(k.block.at(to)(name), k.both(vm.BitAnd, words, moving))
		k.storeRow(k.block.at(from)(name), k.both(vm.BitClear, words, moving))
	}
	moving = k.Widen(moving)
	for side, op := range outward {
		for axis := range k.Dims {
			row, face := k.rowOffset(side, axis), (side*k.Dims+axis)*k.FloatSize
			blank := math.Inf(1 - 2*side)
			if row == 0 {
				blank = math.NaN()
			}
			empty, faces := k.Force(k.number(blank)), k.loadRow(k.FloatSize, from.At(row))
			moved := k.floats(func(p int) vm.Vec { return k.BySign(moving[p], empty, faces[p]) })
			kept := k.floats(func(p int) vm.Vec { return k.BySign(moving[p], faces[p], empty) })
			k.storeRow(to.At(row), moved)
			k.storeRow(from.At(row), kept)
			k.storeBound(field("Kept").Plus(face), side, axis, kept)
			k.storeBound(field("Moved").Plus(face), side, axis, k.against(op, moved, k.Splat(k.FloatSize, k.with.At(face))))
		}
	}
}

// spread is how far nine centres lie from their mean along an axis, as the top words of floats.
type spread struct {
	lanes        vm.Row
	extra, total vm.Vec
}

// widestAxis returns the spread of the block at blk and the extra box.
func (k *emitter) widestAxis(blk vm.Reg) (widest spread) {
	for axis := range k.Dims {
		s := k.spreadOn(blk, axis)
		if axis > 0 {
			wider := k.Vector(vm.WGt, s.total, widest.total)
			pick := func(old, v vm.Vec) vm.Vec {
				return k.Vector(vm.BitOr, k.Vector(vm.BitAnd, v, wider), k.Vector(vm.BitClear, old, wider))
			}
			lanes := k.words(func(p int) vm.Vec { return pick(widest.lanes[p], s.lanes[p]) })
			s = spread{lanes, pick(widest.extra, s.extra), pick(widest.total, s.total)}
		}
		widest = s
	}
	return widest
}

func (k *emitter) spreadOn(blk vm.Reg, axis int) spread {
	center := func(lo, hi vm.Vec) vm.Vec {
		sum := k.Vector(vm.FAdd, lo, hi)
		finite := k.Vector(vm.FEq, k.Vector(vm.FSub, sum, sum), k.number(0))
		return k.Vector(vm.BitAnd, k.Vector(vm.FMul, sum, k.number(abi.CenterScale)), finite)
	}
	sum := func(row vm.Row, extra vm.Vec) vm.Vec {
		return k.Vector(vm.FAdd, k.SplatFirst(k.Fold(vm.FAdd, row)), extra)
	}
	top := func(v vm.Vec) vm.Vec { return k.Tops(k.floats(func(int) vm.Vec { return v }))[0] }

	extra := center(k.Splat(k.FloatSize, k.with.At(axis*k.FloatSize)), k.Splat(k.FloatSize, k.with.At((k.Dims+axis)*k.FloatSize)))
	mins, maxes := k.plainFaces(blk)(0, axis), k.plainFaces(blk)(1, axis)
	centers := k.floats(func(p int) vm.Vec { return center(mins[p], maxes[p]) })
	mean, sign := k.Vector(vm.FMul, sum(centers, extra), k.number(1.0/(lanes+1))), k.number(math.Copysign(0, -1))
	centers, extra = k.against(vm.FSub, centers, mean), k.Vector(vm.FSub, extra, mean)
	return spread{k.narrow(centers), top(extra), top(sum(k.against(vm.BitClear, centers, sign), k.Vector(vm.BitClear, extra, sign)))}
}

// withExtra marks the lanes that belong on the same side as the extra box.
func (k *emitter) withExtra(s spread) vm.Row {
	negative := func(v vm.Vec) vm.Vec { return k.Vector(vm.WGt, k.word(0), v) }
	// Flipping a negative float's other bits makes it sort as an integer. The label makes it unique.
	key := func(v, label vm.Vec) vm.Vec {
		v = k.Vector(vm.BitXor, v, k.Vector(vm.BitAnd, negative(v), k.word(math.MaxInt32)))
		return k.Vector(vm.BitOr, k.Vector(vm.BitClear, v, k.word(2*lanes-1)), label)
	}
	extra := key(s.extra, k.word(lanes))
	keys := append(k.words(func(p int) vm.Vec { return key(s.lanes[p], k.Iota()[p]) }), extra)
	ranks := k.against(vm.WGt, keys, extra) // negated, since a true mask is -1
	for lane := range lanes {
		ranks = k.both(vm.WAdd, ranks, k.against(vm.WGt, keys, k.SplatLane(keys, lane)))
	}
	var lower vm.Row
	for p, key := range keys {
		under := func(rank int32) vm.Vec { return k.Vector(vm.WGt, ranks[p], k.word(uint32(-rank))) }
		near := k.Vector(vm.BitOr, negative(key), under(abi.MinSide))
		lower = append(lower, k.Vector(vm.BitAnd, near, under(lanes+1-abi.MinSide)))
	}
	return k.against(vm.WEq, lower[:len(lower)-1], lower[len(lower)-1])
}
