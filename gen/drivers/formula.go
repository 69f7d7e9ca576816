package drivers

import (
	"math"

	"github.com/broadside/broadside/gen/vm"
)

// formula records arithmetic on single vectors of floats, for tests that are too long to fit in registers
// by hand. Nothing is emitted until emit, in formula_emit.go, which drops what is unused and spills.
type formula struct {
	k      *emitter
	steps  []*term
	inputs map[vm.Mem]*term
}

// term is a value of a formula. The nil term is zero, and arithmetic on it folds away.
// So a formula for 3D serves 2D, given nil for an axis.
type term struct {
	apply    func(operands []vm.Vec) vm.Vec // nil for an input or a constant
	operands []*term
	effect   bool // it jumps or comments, so it stays though nothing reads it

	vec      vm.Vec
	memory   *vm.Vec // where it can be loaded from, if anywhere
	constant bool    // it takes no register that emit counts
	uses     []int   // the steps that are still to read it
}

func (k *emitter) newFormula() *formula { return &formula{k: k, inputs: map[vm.Mem]*term{}} }

func (f *formula) input(from vm.Mem, load func() vm.Vec) *term {
	if f.inputs[from] == nil {
		v := load()
		f.inputs[from] = &term{vec: v, memory: &v}
	}
	return f.inputs[from]
}

// load reads a vector, and splat one float into every lane.
func (f *formula) load(from vm.Mem) *term {
	return f.input(from, func() vm.Vec { return f.k.LoadVec(from) })
}

func (f *formula) splat(from vm.Mem) *term {
	return f.input(from, func() vm.Vec { return f.k.Splat(f.k.FloatSize, from) })
}

func (f *formula) splatAt(array vm.Mem, n int) *term { return f.splat(array.Nth(n, f.k.FloatSize)) }

func (f *formula) number(x float64) *term { return &term{vec: f.k.number(x), constant: true} }

func (f *formula) infinity() *term { return f.number(math.Inf(1)) }

func (f *formula) signBit() *term { return f.number(math.Copysign(0, -1)) }

func (f *formula) step(apply func(v []vm.Vec) vm.Vec, operands ...*term) *term {
	for i, operand := range operands {
		if operand == nil {
			operands[i] = f.number(0)
		}
	}
	t := &term{apply: apply, operands: operands}
	f.steps = append(f.steps, t)
	return t
}

func (f *formula) op(op vm.VecOp, a, b *term) *term {
	return f.step(func(v []vm.Vec) vm.Vec { return f.k.Vector(op, v[0], v[1]) }, a, b)
}

// fold applies an operation from left to right.
func (f *formula) fold(op vm.VecOp, terms []*term) *term {
	result := terms[0]
	for _, t := range terms[1:] {
		result = f.op(op, result, t)
	}
	return result
}

// comment puts a line in the assembly, before the steps that follow.
func (f *formula) comment(text string) {
	f.step(func([]vm.Vec) vm.Vec { f.k.Comment(text); return 0 }).effect = true
}

// leaveIfAll jumps to a label if every lane of a mask is set. With no label it does nothing.
func (f *formula) leaveIfAll(mask *term, label string) {
	if label == "" {
		return
	}
	f.step(func(v []vm.Vec) vm.Vec {
		if f.k.VecSize() < lanes*f.k.FloatSize { // a Bitmask takes no fewer than eight lanes
			f.k.JumpIf(f.k.AnyLane(f.k.Vector(vm.WEq, v[0], f.k.word(0))), vm.Eq, vm.Imm(0), label)
			return 0
		}
		f.k.JumpIf(f.k.bits(v), vm.Eq, vm.Imm(1<<lanes-1), label)
		return 0
	}, mask).effect = true
}

// leaveUnless jumps to a label if no lane of a mask is set.
func (f *formula) leaveUnless(mask *term, label string) {
	f.step(func(v []vm.Vec) vm.Vec {
		f.k.JumpIf(f.k.AnyLane(v[0]), vm.Eq, vm.Imm(0), label)
		return 0
	}, mask).effect = true
}

func (f *formula) add(a, b *term) *term {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return f.op(vm.FAdd, a, b)
}

func (f *formula) sub(a, b *term) *term {
	switch {
	case b == nil:
		return a
	case a == nil:
		return f.neg(b)
	}
	return f.op(vm.FSub, a, b)
}

func (f *formula) mul(a, b *term) *term {
	if a == nil || b == nil {
		return nil
	}
	return f.op(vm.FMul, a, b)
}

func (f *formula) neg(a *term) *term {
	if a == nil {
		return nil
	}
	return f.op(vm.BitXor, a, f.signBit())
}

func (f *formula) abs(a *term) *term {
	if a == nil {
		return nil
	}
	allButSign := ^uint64(0) >> (65 - 8*f.k.FloatSize)
	return f.and(a, &term{vec: f.k.Fill(f.k.FloatSize, allButSign), constant: true})
}

func (f *formula) div(a, b *term) *term { return f.op(vm.FDiv, a, b) }

func (f *formula) sqrt(a *term) *term {
	return f.step(func(v []vm.Vec) vm.Vec { return f.k.Sqrt(v[0]) }, a)
}

// min and max pass over a NaN in all but their last operand, if they have two.
func (f *formula) min(terms ...*term) *term { return f.fold(vm.FMin, terms) }
func (f *formula) max(terms ...*term) *term { return f.fold(vm.FMax, terms) }

// clamp returns the number from 0 to limit that is nearest to x, and 0 for a NaN.
func (f *formula) clamp(x, limit *term) *term { return f.min(f.max(x, nil), limit) }

// The comparisons give masks, which the operations below them take.
func (f *formula) less(a, b *term) *term   { return f.op(vm.FLt, a, b) }
func (f *formula) atMost(a, b *term) *term { return f.op(vm.FLe, a, b) }
func (f *formula) equal(a, b *term) *term  { return f.op(vm.FEq, a, b) }

// within marks the lanes where x is from 0 to limit.
func (f *formula) within(x, limit *term) *term { return f.and(f.atMost(nil, x), f.atMost(x, limit)) }

func (f *formula) and(masks ...*term) *term  { return f.fold(vm.BitAnd, masks) }
func (f *formula) or(masks ...*term) *term   { return f.fold(vm.BitOr, masks) }
func (f *formula) clear(a, mask *term) *term { return f.op(vm.BitClear, a, mask) }

// choose picks by the sign bit of a mask or of a number.
func (f *formula) choose(sign, yes, no *term) *term {
	return f.step(func(v []vm.Vec) vm.Vec { return f.k.BySign(v[0], v[2], v[1]) }, sign, yes, no)
}

// negateIf flips the sign of x in the lanes of a mask.
func (f *formula) negateIf(mask, x *term) *term {
	return f.op(vm.BitXor, x, f.and(mask, f.signBit()))
}

// triple is a point or a direction.
type triple [3]*term

// each builds a triple, with nil for Z in 2D.
func (f *formula) each(coordinate func(axis int) *term) (t triple) {
	for axis := range f.k.Dims {
		t[axis] = coordinate(axis)
	}
	return t
}

func (f *formula) splatVec(from vm.Mem) triple {
	return f.each(func(axis int) *term { return f.splatAt(from, axis) })
}

func (f *formula) plus(a, b triple) triple {
	return triple{f.add(a[0], b[0]), f.add(a[1], b[1]), f.add(a[2], b[2])}
}

func (f *formula) minus(a, b triple) triple {
	return triple{f.sub(a[0], b[0]), f.sub(a[1], b[1]), f.sub(a[2], b[2])}
}

func (f *formula) scale(a triple, s *term) triple {
	return triple{f.mul(a[0], s), f.mul(a[1], s), f.mul(a[2], s)}
}

func (f *formula) over(a triple, s *term) triple {
	return f.each(func(axis int) *term { return f.div(a[axis], s) })
}

// sum adds a term for each axis, in order. It makes each just before it is added, which keeps few of them live.
func (f *formula) sum(part func(axis int) *term) (sum *term) {
	for axis := range 3 {
		sum = f.add(sum, part(axis))
	}
	return sum
}

func (f *formula) dot(a, b triple) *term {
	return f.sum(func(axis int) *term { return f.mul(a[axis], b[axis]) })
}

// minor returns a*b - c*d.
func (f *formula) minor(a, b, c, d *term) *term { return f.sub(f.mul(a, b), f.mul(c, d)) }

// volume returns a·(b×c).
func (f *formula) volume(a, b, c triple) *term {
	return f.sum(func(axis int) *term {
		y, z := (axis+1)%3, (axis+2)%3
		return f.mul(a[axis], f.minor(b[y], c[z], b[z], c[y]))
	})
}

func (f *formula) cross(a, b triple) triple {
	return triple{f.minor(a[1], b[2], a[2], b[1]), f.minor(a[2], b[0], a[0], b[2]), f.minor(a[0], b[1], a[1], b[0])}
}

// magnitude returns the sum of the magnitudes of the coordinates.
func (f *formula) magnitude(a triple) *term {
	return f.sum(func(axis int) *term { return f.abs(a[axis]) })
}
