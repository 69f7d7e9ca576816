package drivers

import (
	"math"

	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var splitDriver = Driver{
	Name:   "Split",
	Doc:    "divides a full block and one more box in two",
	Params: []Param{{"s", "*abi.Split[T, V]"}, blocksParam, boxParam},
	emit:   split,
}

func split(k *emitter) {
	state := k.split.at(k.arg("s"))
	extra := k.box.at(k.arg("box"))
	from := k.address(k.arg("blocks"), k.load(wordSize, state("From")))
	to := k.address(k.arg("blocks"), k.load(wordSize, state("To")))
	moving := k.withExtra(k.widestAxis(from, extra))
	k.Store(1, state("Lanes"), k.bits(moving))

	k.Comment("Divide the refs and the categories.")
	for _, name := range []string{"Refs", "Cats"} {
		words := k.loadRow(wordSize, k.block.at(from)(name))
		k.storeRow(k.block.at(to)(name), k.both(vm.BitAnd, words, moving))
		k.storeRow(k.block.at(from)(name), k.both(vm.BitClear, words, moving))
	}
	moving = k.Widen(moving)
	for side, op := range outward {
		for axis := range k.Dims {
			k.Comment("Divide " + faceName(side, axis) + ", and empty the lanes that each block lacks.")
			empty := k.Force(k.number(emptyFace(side, axis)))
			row := k.blockFaces(from)(side, axis)
			moved := k.floats(func(p int) vm.Vec { return k.BySign(moving[p], empty, row[p]) })
			kept := k.floats(func(p int) vm.Vec { return k.BySign(moving[p], row[p], empty) })
			k.storeRow(k.faceAt(to.At(0), side, axis), moved)
			k.storeRow(k.faceAt(from.At(0), side, axis), kept)

			bound := func(box string) vm.Mem { return k.box.in(state(box))(sideNames[side]).Nth(axis, k.FloatSize) }
			k.storeBound(bound("Kept"), side, axis, kept)
			moved = k.against(op, moved, k.splatAt(extra(sideNames[side]), axis))
			k.storeBound(bound("Moved"), side, axis, moved)
		}
	}
}

// emptyFace returns a face of an empty lane, as block.Block describes it.
func emptyFace(side, axis int) float64 {
	if side == 0 && axis == 0 {
		return math.NaN()
	}
	return math.Inf(1 - 2*side)
}

// spread is how nine centres lie about their mean along an axis, as the top words of floats.
type spread struct {
	lanes vm.Row // centre - mean, for the block's lanes
	extra vm.Vec // and for the extra box
	total vm.Vec // the sum of |centre - mean|
}

// widestAxis returns the spread with the greatest total, of the block at blk and the extra box.
func (k *emitter) widestAxis(blk vm.Reg, extra fields) spread {
	widest := k.spreadOn(blk, extra, 0)
	for axis := 1; axis < k.Dims; axis++ {
		s := k.spreadOn(blk, extra, axis)
		k.Comment("Keep this axis if its spread is the greatest so far.")
		wider := k.Vector(vm.WGt, s.total, widest.total)
		pick := func(old, v vm.Vec) vm.Vec {
			return k.Vector(vm.BitOr, k.Vector(vm.BitAnd, v, wider), k.Vector(vm.BitClear, old, wider))
		}
		widest.lanes = k.words(func(p int) vm.Vec { return pick(widest.lanes[p], s.lanes[p]) })
		widest.extra = pick(widest.extra, s.extra)
		widest.total = pick(widest.total, s.total)
	}
	return widest
}

func (k *emitter) spreadOn(blk vm.Reg, box fields, axis int) (s spread) {
	center := func(lo, hi vm.Vec) vm.Vec {
		sum := k.Vector(vm.FAdd, lo, hi)
		finite := k.Vector(vm.FEq, k.Vector(vm.FSub, sum, sum), k.number(0))
		return k.Vector(vm.BitAnd, k.Vector(vm.FMul, sum, k.number(abi.CenterScale)), finite)
	}
	sum := func(row vm.Row, extra vm.Vec) vm.Vec {
		return k.Vector(vm.FAdd, k.SplatFirst(k.Fold(vm.FAdd, row)), extra)
	}
	top := func(v vm.Vec) vm.Vec { return k.Tops(k.floats(func(int) vm.Vec { return v }))[0] }

	k.Comment("On " + "xyz"[axis:axis+1] + ", centre = (min + max) * CenterScale, or 0 if that is not finite.")
	extra := center(k.splatAt(box("Min"), axis), k.splatAt(box("Max"), axis))
	mins, maxes := k.blockFaces(blk)(0, axis), k.blockFaces(blk)(1, axis)
	centers := k.floats(func(p int) vm.Vec { return center(mins[p], maxes[p]) })

	k.Comment("The spread is the sum of |centre - mean| over the nine boxes.")
	mean := k.Vector(vm.FMul, sum(centers, extra), k.number(1.0/(lanes+1)))
	sign := k.number(math.Copysign(0, -1))
	centers = k.against(vm.FSub, centers, mean)
	extra = k.Vector(vm.FSub, extra, mean)
	s.lanes = k.narrow(centers)
	s.extra = top(extra)
	s.total = top(sum(k.against(vm.BitClear, centers, sign), k.Vector(vm.BitClear, extra, sign)))
	return s
}

// withExtra marks the lanes that belong on the same side as the extra box.
func (k *emitter) withExtra(s spread) vm.Row {
	negative := func(v vm.Vec) vm.Vec { return k.Vector(vm.WGt, k.word(0), v) }
	sortKey := func(v, label vm.Vec) vm.Vec {
		v = k.Vector(vm.BitXor, v, k.Vector(vm.BitAnd, negative(v), k.word(math.MaxInt32)))
		return k.Vector(vm.BitOr, k.Vector(vm.BitClear, v, k.word(2*lanes-1)), label)
	}
	k.Comment("Make sort keys. Flipping a negative float's other bits orders it as an integer, and the lane breaks ties.")
	extra := sortKey(s.extra, k.word(lanes))
	keys := k.words(func(p int) vm.Vec { return sortKey(s.lanes[p], k.Iota()[p]) })
	keys = append(keys, extra)

	k.Comment("Rank each among the nine. A true mask is -1, so the ranks come out negated.")
	ranks := k.against(vm.WGt, keys, extra)
	for lane := range lanes {
		ranks = k.both(vm.WAdd, ranks, k.against(vm.WGt, keys, k.SplatLane(keys, lane)))
	}

	k.Comment("lower = (centre < mean or rank < MinSide) and rank < 9 - MinSide.")
	var lower vm.Row
	for p, key := range keys {
		under := func(rank int32) vm.Vec { return k.Vector(vm.WGt, ranks[p], k.word(uint32(-rank))) }
		near := k.Vector(vm.BitOr, negative(key), under(abi.MinSide))
		lower = append(lower, k.Vector(vm.BitAnd, near, under(lanes+1-abi.MinSide)))
	}
	k.Comment("The lanes on the extra box's side move.")
	last := len(lower) - 1
	return k.against(vm.WEq, lower[:last], lower[last])
}
