// Package avx2 emits kernels through avo. They need AVX2, BMI1 and POPCNT.
package avx2

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"

	"github.com/broadside/broadside/gen/vm"
)

// Machine implements vm.Machine.
type Machine struct {
	c      *build.Context
	tables map[string]operand.Mem

	floatSize int
	regs      []reg.GPVirtual
	vecs      []vector
	held      int
}

// New returns a machine with an empty file.
func New() *Machine { return &Machine{c: build.NewContext(), tables: map[string]operand.Mem{}} }

// Begin implements vm.Machine.
func (m *Machine) Begin(name string, floatSize int) (args [3]vm.Reg) {
	m.floatSize, m.regs, m.vecs, m.held = floatSize, []reg.GPVirtual{nil}, nil, 0
	m.c.Function(name)
	m.c.Attributes(attr.NOSPLIT)
	m.c.SignatureExpr("func(state, data, with uintptr)")
	for i := range args {
		args[i] = m.NewReg()
		m.c.Load(m.c.ParamIndex(i), m.regs[args[i]])
	}
	return args
}

// End implements vm.Machine.
func (m *Machine) End() {
	m.c.VZEROUPPER()
	m.c.RET()
}

var (
	framePointer = regexp.MustCompile(`\bBP\b`)
	requirements = regexp.MustCompile(`(?m)^// Requires: (.*)$`)
	// checked is what dispatch asks the CPU for, and what every amd64 has.
	checked = regexp.MustCompile(`^(AVX|AVX2|BMI|POPCNT|CMOV|MMX\+|SSE|SSE2)$`)
)

// Source implements vm.Machine.
func (m *Machine) Source() (string, error) {
	file, err := m.c.Result()
	if err == nil {
		err = pass.Compile.Execute(file)
	}
	if err != nil {
		return "", err
	}
	text, err := printer.NewGoAsm(printer.Config{Name: "gen"}).Print(file)
	if err != nil {
		return "", err
	}
	_, source, _ := strings.Cut(string(text), "\n\n") // the caller writes the header
	if framePointer.MatchString(source) {
		return source, errors.New("a kernel uses BP, which the profiler and the tracer follow")
	}
	for _, line := range requirements.FindAllStringSubmatch(source, -1) {
		for extension := range strings.SplitSeq(line[1], ", ") {
			if !checked.MatchString(extension) {
				return source, fmt.Errorf("a kernel needs %s, which dispatch does not check for", extension)
			}
		}
	}
	return source, nil
}

// table returns file-local data, which unlike a package's is safe for R15 under -dynlink.
func (m *Machine) table(name string, words ...uint64) operand.Mem {
	if _, ok := m.tables[name]; !ok {
		m.tables[name] = m.c.StaticGlobal(name)
		m.c.DataAttributes(attr.RODATA | attr.NOPTR)
		for _, w := range words {
			m.c.AppendDatum(operand.U64(w))
		}
	}
	return m.tables[name]
}
