package neon

import (
	"errors"
	"maps"
	"slices"

	"github.com/broadside/broadside/gen/vm"
)

// virtual is a register that is not yet chosen.
type virtual struct {
	vector bool
	next   vm.Reg // if set, it gets the physical register after this one, as TBL needs
}

// Go reserves R18 and R26 to R30, and the linker R16 and R17.
var integerRegs = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25}

const vectorRegs = 32

type regSet map[vm.Reg]bool

// liveAfter returns, per instruction, the registers whose values are still needed.
func liveAfter(code []instruction) []regSet {
	labels := map[string]int{}
	before, after := make([]regSet, len(code)+1), make([]regSet, len(code))
	for i, in := range code {
		labels[in.label] = i
	}
	for changed := true; changed; {
		changed = false
		for i, in := range slices.Backward(code) {
			after[i] = regSet{}
			if !in.always {
				maps.Copy(after[i], before[i+1])
			}
			if in.target != "" {
				maps.Copy(after[i], before[labels[in.target]])
			}
			live := maps.Clone(after[i])
			for _, r := range in.defs {
				delete(live, r)
			}
			for _, r := range in.uses {
				live[r] = true
			}
			changed = changed || len(live) != len(before[i])
			before[i] = live
		}
	}
	return after
}

// allocate colours the registers greedily, in the order that they are first written.
func allocate(regs []virtual, code []instruction) ([]int, error) {
	clashes := make([][]vm.Reg, len(regs))
	for i, live := range liveAfter(code) {
		for _, d := range code[i].defs {
			for r := range live {
				if r != d && regs[r].vector == regs[d].vector {
					clashes[d], clashes[r] = append(clashes[d], r), append(clashes[r], d)
				}
			}
		}
	}
	physical, chosen := make([]int, len(regs)), regSet{}
	free := func(r vm.Reg, p int) bool {
		return p < vectorRegs && !slices.ContainsFunc(clashes[r], func(o vm.Reg) bool { return chosen[o] && physical[o] == p })
	}
	// A copy goes away if its two sides get the same register.
	partners := map[vm.Reg]vm.Reg{}
	for _, in := range code {
		if in.copies {
			partners[in.defs[0]], partners[in.uses[0]] = in.uses[0], in.defs[0]
		}
	}
	for _, in := range code {
		for _, r := range in.defs {
			if o := partners[r]; !chosen[r] && chosen[o] && free(r, physical[o]) {
				physical[r], chosen[r] = physical[o], true
			}
			for p := 0; !chosen[r]; p++ {
				switch {
				case p == vectorRegs:
					return nil, errors.New("out of registers")
				case !free(r, p), !regs[r].vector && !slices.Contains(integerRegs, p):
				case regs[r].next == vm.None:
					physical[r], chosen[r] = p, true
				case free(regs[r].next, p+1):
					physical[r], chosen[r] = p, true
					physical[regs[r].next], chosen[regs[r].next] = p+1, true
				}
			}
		}
	}
	return physical, nil
}
