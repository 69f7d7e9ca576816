// Package avx2 emits kernels that need AVX2, BMI1 and POPCNT. It builds each instruction with avo,
// which checks the operands, and knows which are read and written and what extension is needed.
package avx2

import (
	"errors"
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/broadside/broadside/gen/listing"
	"github.com/broadside/broadside/gen/vm"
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
	c         *build.Context
	regs      []reg.GPVirtual // by vm.Reg
	vecs      []vector        // by vm.Vec
	held      int
}

// New returns a machine with an empty file.
func New() vm.Machine { return &Machine{} }

// Begin implements vm.Machine.
func (m *Machine) Begin(k vm.Kernel) (args [3]vm.Reg) {
	m.function = function{kernel: k, floatSize: k.FloatSize, c: build.NewContext(), regs: []reg.GPVirtual{vm.None: nil}}
	m.c.Function(k.Name)
	for i, name := range k.Args {
		args[i] = m.NewReg()
		m.c.MOVQ(operand.NewParamAddr(name, 8*i), m.regs[args[i]])
	}
	return args
}

// Comment implements vm.Machine.
func (m *Machine) Comment(text string) { m.c.Comment(text) }

// End implements vm.Machine.
func (m *Machine) End() {
	m.c.VZEROUPPER()
	m.c.RET()
	lines, err := compile(m.c)
	if err != nil {
		m.errs = append(m.errs, fmt.Errorf("%s: %w", m.kernel.Name, err))
		return
	}
	m.file.Kernel(m.kernel, lines)
}

// Source implements vm.Machine.
func (m *Machine) Source() (string, error) { return m.file.String(), errors.Join(m.errs...) }

// table returns file-local data, which unlike a package's is safe for R15 under -dynlink.
func (m *Machine) table(name string, words ...uint64) operand.Mem {
	m.file.Table(name, words...)
	return operand.NewDataAddr(operand.NewStaticSymbol(name), 0)
}
