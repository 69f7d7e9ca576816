// Package neon emits kernels for arm64. Go's assembler lacks most of NEON's arithmetic, so vector
// instructions are written as WORDs, each with its mnemonic, which a test decodes back.
package neon

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/broadside/broadside/gen/listing"
	"github.com/broadside/broadside/gen/regalloc"
	"github.com/broadside/broadside/gen/vm"
)

var (
	// Go reserves R18 and R26 to R30, and the linker R16 and R17.
	integers = &regalloc.Class{Name: "integer", Registers: []int{
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25,
	}}
	vectors = &regalloc.Class{Name: "vector", Registers: []int{
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
	}}
)

// Machine implements vm.Machine.
type Machine struct {
	file listing.File
	errs []error
	function
}

// function is the kernel that is being written.
type function struct {
	kernel    vm.Kernel
	floatSize int
	regs      []regalloc.Virtual // by vm.Reg
	vecs      []vector           // by vm.Vec
	held      int
	fills     []uint64 // in the order of first use
	constants map[string]vm.Reg
	prologue  []*instruction // loads of constants, which are kept for the whole kernel
	code      []*instruction
}

// instruction is one line whose registers are not yet chosen.
type instruction struct {
	regalloc.Instruction
	render func(physical []int) listing.Line
	note   string // the name of the memory that it reads or writes
}

// New returns a machine with an empty file.
func New() vm.Machine { return &Machine{} }

// Begin implements vm.Machine.
func (m *Machine) Begin(k vm.Kernel) (args [3]vm.Reg) {
	m.function = function{kernel: k, floatSize: k.FloatSize, regs: []regalloc.Virtual{vm.None: {}}, constants: map[string]vm.Reg{}}
	for i, name := range k.Args {
		args[i] = m.NewReg()
		m.emit(args[i], fmt.Sprintf("MOVD %s+%d(FP), R%%d", name, 8*i), args[i])
	}
	return args
}

// Comment implements vm.Machine.
func (m *Machine) Comment(text string) { m.fixed(listing.Line{Comment: text}) }

// End implements vm.Machine.
func (m *Machine) End() {
	m.emit(vm.None, "RET").NoFallThrough = true
	code := slices.Concat(m.prologue, m.code)
	var described []regalloc.Instruction
	for _, in := range code {
		described = append(described, in.Instruction)
	}
	physical, err := regalloc.Allocate(m.regs, described)
	if err != nil {
		m.errs = append(m.errs, fmt.Errorf("%s: %w", m.kernel.Name, err))
		return
	}
	var lines []listing.Line
	for _, in := range code {
		if in.Copy && physical[in.Defs[0]] == physical[in.Uses[0]] {
			continue
		}
		line := in.render(physical)
		line.Note += in.note
		lines = append(lines, line)
	}
	m.file.Kernel(m.kernel, lines)
}

// Source implements vm.Machine.
func (m *Machine) Source() (string, error) { return m.file.String(), errors.Join(m.errs...) }

func (m *Machine) add(render func(physical []int) listing.Line) *instruction {
	in := &instruction{render: render}
	m.code = append(m.code, in)
	return in
}

// fixed adds a line that names no register.
func (m *Machine) fixed(line listing.Line) *instruction {
	return m.add(func([]int) listing.Line { return line })
}

// emit adds a line of Go assembly with a %d for each of regs. If def is set, it is the last of them.
func (m *Machine) emit(def vm.Reg, format string, regs ...vm.Reg) *instruction {
	in := m.add(func(physical []int) listing.Line {
		text := format
		for _, r := range regs {
			text = strings.Replace(text, "%d", fmt.Sprint(physical[r]), 1)
		}
		return listing.Line{Code: text}
	})
	in.Uses = regs
	if def != vm.None {
		in.Defs = []vm.Reg{def}
		in.Uses = regs[:len(regs)-1]
	}
	return in
}

// word adds an instruction by its encoding, with the registers d, n and k in their usual fields.
// In its mnemonic they are {d}, {n} and {k}, and {n+1} is the register after n.
func (m *Machine) word(encoding uint32, mnemonic string, d, n, k vm.Reg) *instruction {
	in := m.add(func(physical []int) listing.Line {
		pd, pn, pk := physical[d], physical[n], physical[k]
		names := strings.NewReplacer("{d}", fmt.Sprint(pd), "{n}", fmt.Sprint(pn), "{n+1}", fmt.Sprint(pn+1), "{k}", fmt.Sprint(pk))
		return listing.Line{Code: fmt.Sprintf("WORD $0x%08x", encoding|uint32(pd|pn<<5|pk<<16)), Note: names.Replace(mnemonic)}
	})
	in.Defs = []vm.Reg{d}
	in.Uses = []vm.Reg{n}
	if k != vm.None {
		in.Uses = append(in.Uses, k)
	}
	return in
}

// constant runs load once, at the start of the kernel.
func (m *Machine) constant(name string, load func() vm.Reg) vm.Reg {
	if _, ok := m.constants[name]; !ok {
		body := m.code
		m.code = nil
		m.constants[name] = load()
		m.prologue = append(m.prologue, m.code...)
		m.code = body
	}
	return m.constants[name]
}

// table returns the address of file-local data.
func (m *Machine) table(name string, words ...uint64) vm.Mem {
	m.file.Table(name, words...)
	start := m.constant("&"+name, func() vm.Reg {
		r := m.NewReg()
		m.emit(r, "MOVD $"+name+"<>(SB), R%d", r)
		return r
	})
	return start.At(0).Named(name)
}
