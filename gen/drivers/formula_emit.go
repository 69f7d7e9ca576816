package drivers

import (
	"slices"

	"github.com/broadside/broadside/gen/vm"
)

// formulaRegisters is how many values a formula keeps in registers between two steps. A step needs up to two more.
const formulaRegisters = 14

// spillRoom is memory for the values that do not fit in registers.
type spillRoom struct {
	start vm.Mem
	size  int // in bytes; 0 for a formula that must fit
}

// emit writes the steps that lead to some results, and returns those.
func (f *formula) emit(room spillRoom, results ...*term) (vecs []vm.Vec) {
	steps := f.needed(results)
	for i, step := range steps {
		for _, operand := range step.operands {
			operand.uses = append(operand.uses, i)
		}
	}
	for _, result := range results {
		result.uses = append(result.uses, len(steps))
	}
	r := registers{k: f.k, room: room}
	for _, step := range steps {
		var operands []vm.Vec
		for _, operand := range step.operands {
			r.fetch(operand)
			operands = append(operands, operand.vec)
		}
		step.vec = step.apply(operands)
		for _, operand := range step.operands {
			operand.uses = operand.uses[1:]
		}
		r.held = slices.DeleteFunc(append(r.held, step), func(t *term) bool { return len(t.uses) == 0 })
		if len(r.held) > formulaRegisters {
			r.evict()
		}
	}
	for _, result := range results {
		vecs = append(vecs, result.vec)
	}
	return vecs
}

// needed returns the steps that have an effect or lead to a result.
func (f *formula) needed(results []*term) []*term {
	needed := map[*term]bool{}
	for _, result := range results {
		needed[result] = true
	}
	for _, step := range slices.Backward(f.steps) {
		if needed[step] || step.effect {
			needed[step] = true
			for _, operand := range step.operands {
				needed[operand] = true
			}
		}
	}
	return slices.DeleteFunc(f.steps, func(step *term) bool { return !needed[step] })
}

// registers decides which terms are in registers.
type registers struct {
	k       *emitter
	room    spillRoom
	held    []*term
	spilled []*term // by place, the last term to be stored there
}

// fetch loads an operand into a register, if it is read again and one is free. Otherwise its step loads it.
func (r *registers) fetch(t *term) {
	if !t.constant && len(t.uses) > 1 && len(r.held) < formulaRegisters && !slices.Contains(r.held, t) {
		t.vec = r.k.Force(t.vec)
		r.held = append(r.held, t)
	}
}

// evict frees the register of the term that is next read last, as Belady's rule has it. It prefers
// a term that is in memory already.
func (r *registers) evict() {
	candidates := slices.DeleteFunc(slices.Clone(r.held), func(t *term) bool { return t.memory == nil })
	if len(candidates) == 0 {
		candidates = r.held
	}
	t := slices.MaxFunc(candidates, func(a, b *term) int { return a.uses[0] - b.uses[0] })
	if t.memory == nil {
		r.spill(t)
	}
	t.vec = *t.memory
	r.held = slices.DeleteFunc(r.held, func(other *term) bool { return other == t })
}

func (r *registers) spill(t *term) {
	place := slices.IndexFunc(r.spilled, func(old *term) bool { return len(old.uses) == 0 })
	if place < 0 {
		place = len(r.spilled)
		r.spilled = append(r.spilled, nil)
	}
	if (place+1)*r.k.VecSize() > r.room.size {
		panic("a formula needs more room to spill")
	}
	r.spilled[place] = t
	at := r.room.start.Nth(place, r.k.VecSize())
	r.k.StoreVec(at, t.vec)
	v := r.k.LoadVec(at)
	t.memory = &v
}
