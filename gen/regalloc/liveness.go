package regalloc

import (
	"errors"
	"maps"
	"slices"

	"github.com/broadside/broadside/gen/vm"
)

type regSet map[vm.Reg]bool

// checkLabels refuses a label that comes twice. Liveness would follow a jump to the wrong one,
// and two values that are both needed could then share a register.
func checkLabels(code []Instruction) error {
	seen := map[string]bool{}
	for _, instruction := range code {
		if instruction.Label != "" && seen[instruction.Label] {
			return errors.New("the label " + instruction.Label + " comes twice")
		}
		seen[instruction.Label] = true
	}
	return nil
}

// liveOut returns, for each instruction, the registers whose values are still needed after it.
// It iterates these equations until nothing changes:
//
//	out[i] = the union of in[s], over the successors s of i
//	in[i]  = uses[i] + (out[i] - defs[i])
func liveOut(code []Instruction) []regSet {
	labels := map[string]int{}
	for i, instruction := range code {
		labels[instruction.Label] = i
	}
	in := make([]regSet, len(code)+1)
	out := make([]regSet, len(code))
	for changed := true; changed; {
		changed = false
		for i, instruction := range slices.Backward(code) {
			out[i] = regSet{}
			if !instruction.NoFallThrough {
				maps.Copy(out[i], in[i+1])
			}
			if instruction.Target != "" {
				maps.Copy(out[i], in[labels[instruction.Target]])
			}
			live := maps.Clone(out[i])
			for _, r := range instruction.Defs {
				delete(live, r)
			}
			for _, r := range instruction.Uses {
				live[r] = true
			}
			changed = changed || len(live) != len(in[i]) // the sets only grow
			in[i] = live
		}
	}
	return out
}
