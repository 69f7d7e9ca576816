// Package regalloc chooses physical registers for every back end, by colouring the interference graph.
// It never spills: a kernel that does not fit is an error.
package regalloc

import (
	"errors"
	"slices"

	"github.com/broadside/broadside/gen/vm"
)

// Instruction is what the allocator needs to know of one line of a kernel.
type Instruction struct {
	Defs, Uses    []vm.Reg // the registers that it writes, and those that it reads
	Label         string   // set if the line is a label
	Target        string   // set if it may jump
	NoFallThrough bool     // it always jumps or returns
	Copy          bool     // it only moves Uses[0] to Defs[0], so the two should share a register
}

// Class is a set of interchangeable physical registers, such as the integer ones.
type Class struct {
	Name      string
	Registers []int // in order of preference
}

// Virtual describes a virtual register.
type Virtual struct {
	Class *Class // nil for a number that is not in use, such as vm.None
	Next  vm.Reg // if set, that register must get the number after this one's
}

// Allocate returns the physical register of each virtual one. Both slices are indexed by vm.Reg.
func Allocate(virtuals []Virtual, code []Instruction) ([]int, error) {
	if err := checkLabels(code); err != nil {
		return nil, err
	}
	nodes := interference(virtuals, code)
	for _, in := range code {
		if in.Copy {
			coalesce(nodes, nodes[in.Defs[0]], nodes[in.Uses[0]])
		}
	}
	// Pairs come first, while adjacent numbers are still free.
	for r, v := range virtuals {
		if v.Next != vm.None && !colorPair(nodes[r], nodes[v.Next]) {
			return nil, errors.New("out of adjacent " + v.Class.Name + " registers")
		}
	}
	for n := mostConstrained(nodes); n != nil; n = mostConstrained(nodes) {
		first := slices.IndexFunc(n.class.Registers, n.allows)
		if first < 0 {
			return nil, errors.New("out of " + n.class.Name + " registers")
		}
		n.assign(n.class.Registers[first])
	}
	physical := make([]int, len(nodes))
	for r, n := range nodes {
		physical[r] = n.color
	}
	return physical, nil
}

// node is a virtual register in the interference graph, or several that were coalesced.
type node struct {
	class     *Class
	paired    bool
	neighbors map[*node]bool
	taken     map[int]bool // the colours of its neighbours
	color     int
	colored   bool
}

// interference joins each register that an instruction writes to those that are live after it.
func interference(virtuals []Virtual, code []Instruction) []*node {
	nodes := make([]*node, len(virtuals))
	for r, v := range virtuals {
		nodes[r] = &node{class: v.Class, neighbors: map[*node]bool{}, taken: map[int]bool{}}
	}
	for r, v := range virtuals {
		if v.Next != vm.None {
			nodes[r].paired = true
			nodes[v.Next].paired = true
		}
	}
	for i, live := range liveOut(code) {
		for _, def := range code[i].Defs {
			for r := range live {
				join(nodes[def], nodes[r])
			}
		}
	}
	return nodes
}

func join(a, b *node) {
	if a != b && a.class == b.class {
		a.neighbors[b] = true
		b.neighbors[a] = true
	}
}

// coalesce merges the two sides of a copy, unless they interfere.
func coalesce(nodes []*node, kept, merged *node) {
	if kept == merged || kept.neighbors[merged] || kept.paired || merged.paired {
		return
	}
	for n := range merged.neighbors {
		delete(n.neighbors, merged)
		join(kept, n)
	}
	for r, n := range nodes {
		if n == merged {
			nodes[r] = kept
		}
	}
}

// mostConstrained returns the uncoloured node whose neighbours have the most colours, as in the
// DSatur heuristic, or nil if there is none.
func mostConstrained(nodes []*node) (most *node) {
	for _, n := range nodes {
		if n.class != nil && !n.colored && (most == nil || len(n.taken) > len(most.taken)) {
			most = n
		}
	}
	return most
}

// colorPair gives two nodes adjacent colours, and reports whether there were any.
func colorPair(first, second *node) bool {
	for _, color := range first.class.Registers {
		if first.allows(color) && second.allows(color+1) {
			first.assign(color)
			second.assign(color + 1)
			return true
		}
	}
	return false
}

func (n *node) allows(color int) bool {
	if n.colored {
		return color == n.color
	}
	return !n.taken[color] && slices.Contains(n.class.Registers, color)
}

func (n *node) assign(color int) {
	n.color = color
	n.colored = true
	for neighbor := range n.neighbors {
		neighbor.taken[color] = true
	}
}
