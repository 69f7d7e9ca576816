// Package neon emits kernels for arm64. Go's assembler lacks most of NEON's arithmetic, so vector
// instructions are written as WORDs, each with its mnemonic, which a test decodes back.
package neon

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/broadside/broadside/gen/vm"
)

// Machine implements vm.Machine.
type Machine struct {
	data, text strings.Builder
	tables     map[string]bool
	errs       []error

	name      string
	floatSize int
	regs      []virtual
	vecs      []vector
	held      int
	constants map[string]vm.Reg
	prologue  []instruction // loads of constants, which are kept for the whole kernel
	code      []instruction
}

// instruction is one line whose registers are not yet chosen.
type instruction struct {
	defs, uses []vm.Reg
	label      string // set if this is a label
	target     string // set if this may jump
	always     bool   // it never falls through
	copies     bool   // it only moves one register to another
	render     func(physical []int) string
}

// New returns a machine with an empty file.
func New() *Machine { return &Machine{tables: map[string]bool{}} }

// Begin implements vm.Machine.
func (m *Machine) Begin(name string, floatSize int) (args [3]vm.Reg) {
	m.name, m.floatSize, m.held, m.constants = name, floatSize, 0, map[string]vm.Reg{}
	m.regs, m.vecs, m.prologue, m.code = []virtual{{}}, nil, nil, nil
	for i, arg := range []string{"state", "data", "with"} {
		args[i] = m.NewReg()
		m.emit(args[i], fmt.Sprintf("MOVD %s+%d(FP), R%%d", arg, 8*i), args[i])
	}
	return args
}

// End implements vm.Machine.
func (m *Machine) End() {
	m.emit(vm.None, "RET")
	code := slices.Concat(m.prologue, m.code)
	physical, err := allocate(m.regs, code)
	if err != nil {
		m.errs = append(m.errs, fmt.Errorf("%s: %w", m.name, err))
		return
	}
	fmt.Fprintf(&m.text, "\nTEXT ·%s(SB), NOSPLIT, $0-24\n", m.name)
	for _, in := range code {
		if in.label != "" {
			fmt.Fprintf(&m.text, "\n%s:\n", in.label)
		} else if !in.copies || physical[in.defs[0]] != physical[in.uses[0]] {
			fmt.Fprintf(&m.text, "\t%s\n", in.render(physical))
		}
	}
}

// Source implements vm.Machine.
func (m *Machine) Source() (string, error) {
	return "#include \"textflag.h\"\n" + m.data.String() + m.text.String(), errors.Join(m.errs...)
}

// emit adds a line of Go assembly with a %d for each of regs. If def is set, it is the last of them.
func (m *Machine) emit(def vm.Reg, format string, regs ...vm.Reg) *instruction {
	in := instruction{uses: regs, render: func(physical []int) string {
		text := format
		for _, r := range regs {
			text = strings.Replace(text, "%d", fmt.Sprint(physical[r]), 1)
		}
		return text
	}}
	if def != vm.None {
		in.defs, in.uses = []vm.Reg{def}, regs[:len(regs)-1]
	}
	m.code = append(m.code, in)
	return &m.code[len(m.code)-1]
}

// word adds an instruction by its encoding, with the registers d, n and k in their usual fields.
// In its mnemonic they are {d}, {n} and {k}, and {n+1} is the register after n.
func (m *Machine) word(encoding uint32, mnemonic string, d, n, k vm.Reg) *instruction {
	in := instruction{defs: []vm.Reg{d}, uses: []vm.Reg{n}, render: func(physical []int) string {
		pd, pn, pk := physical[d], physical[n], physical[k]
		names := strings.NewReplacer("{d}", fmt.Sprint(pd), "{n}", fmt.Sprint(pn), "{n+1}", fmt.Sprint(pn+1), "{k}", fmt.Sprint(pk))
		return fmt.Sprintf("WORD $0x%08x // %s", encoding|uint32(pd|pn<<5|pk<<16), names.Replace(mnemonic))
	}}
	if k != vm.None {
		in.uses = append(in.uses, k)
	}
	m.code = append(m.code, in)
	return &m.code[len(m.code)-1]
}

// constant runs load once, at the start of the kernel.
func (m *Machine) constant(name string, load func() vm.Reg) vm.Reg {
	if _, ok := m.constants[name]; !ok {
		body := m.code
		m.code = nil
		m.constants[name] = load()
		m.prologue, m.code = append(m.prologue, m.code...), body
	}
	return m.constants[name]
}

// table returns the address of file-local data.
func (m *Machine) table(name string, words ...uint64) vm.Reg {
	if !m.tables[name] {
		m.tables[name] = true
		m.data.WriteString("\n")
		for i, w := range words {
			fmt.Fprintf(&m.data, "DATA %s<>+%d(SB)/8, $0x%016x\n", name, 8*i, w)
		}
		fmt.Fprintf(&m.data, "GLOBL %s<>(SB), RODATA|NOPTR, $%d\n", name, 8*len(words))
	}
	return m.constant("&"+name, func() vm.Reg {
		r := m.NewReg()
		m.emit(r, "MOVD $"+name+"<>(SB), R%d", r)
		return r
	})
}
