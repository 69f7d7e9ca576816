// Package wasm emits kernels for WebAssembly with SIMD128, which Go assembles from 1.27 on.
// An operation is an expression on the operand stack, and a line of the listing gives one to a local.
// The host compiles the module again, so this package selects no addressing modes and schedules nothing.
// It uses no relaxed instruction, since their results differ by host.
package wasm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/broadside/broadside/gen/listing"
	"github.com/broadside/broadside/gen/regalloc"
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
	kernel vm.Kernel
	regs   []regalloc.Virtual // by vm.Reg
	vecs   []expr             // by vm.Vec: a register, or a constant or load that is repeated at each use
	held   int
	pinned bool     // pin has written to the first word of the stack frame
	blocks []*block // in the order of the source; the last is being written
	labels map[string]*block
}

// statement is one line whose locals are not yet chosen.
type statement struct {
	value   expr
	def     vm.Reg // takes the value, unless it is a store or a branch
	label   string
	comment string
}

// New returns a machine with an empty file.
func New() vm.Machine {
	// The assembler does not relocate the address of a symbol that is local to its file.
	return &Machine{file: listing.File{SharedTables: true}}
}

// Begin implements vm.Machine.
func (m *Machine) Begin(k vm.Kernel) (args [3]vm.Reg) {
	m.function = function{
		kernel: k,
		regs:   []regalloc.Virtual{vm.None: {}},
		blocks: []*block{{label: "entry"}},
		labels: map[string]*block{},
	}
	for i, name := range k.Args {
		args[i] = m.integer(op(fmt.Sprintf("I64Load %s+%d(FP)", name, 8*i)))
	}
	return args
}

// Comment implements vm.Machine.
func (m *Machine) Comment(text string) { m.add(statement{comment: text}) }

// End implements vm.Machine.
func (m *Machine) End() {
	if err := m.finish(); err != nil {
		m.errs = append(m.errs, fmt.Errorf("%s: %w", m.kernel.Name, err))
	}
}

func (m *Machine) finish() error {
	for label, b := range m.labels {
		if !slices.Contains(m.blocks, b) {
			return errors.New("no label " + label)
		}
	}
	m.dropUnused()
	code := m.structure()
	homes, err := m.allocate()
	if err != nil {
		return err
	}
	var lines []listing.Line
	for _, s := range code {
		if !homes.isIdle(s) {
			lines = append(lines, homes.render(s))
		}
	}
	m.file.KernelWithFrame(m.kernel, homes.frameSize, lines)
	return nil
}

// Source implements vm.Machine.
func (m *Machine) Source() (string, error) { return m.file.String(), errors.Join(m.errs...) }

func (m *Machine) current() *block { return m.blocks[len(m.blocks)-1] }

func (m *Machine) add(s statement) { m.current().body = append(m.current().body, s) }

// emit adds a store.
func (m *Machine) emit(e expr) { m.add(statement{value: e}) }

// assign gives a value to a register.
func (m *Machine) assign(r vm.Reg, e expr) { m.add(statement{value: e, def: r}) }

func (m *Machine) newRegister(class *regalloc.Class) vm.Reg {
	m.regs = append(m.regs, regalloc.Virtual{Class: class})
	return vm.Reg(len(m.regs) - 1)
}

// integer computes an i64 now, into a new register.
func (m *Machine) integer(e expr) vm.Reg {
	r := m.NewReg()
	m.assign(r, e)
	return r
}

// vector computes a v128 now, into a new register.
func (m *Machine) vector(e expr) vm.Vec {
	r := m.newRegister(vectors)
	m.assign(r, e)
	return m.lazy(get(r))
}

// lazy returns a vector that is computed wherever it is used.
func (m *Machine) lazy(e expr) vm.Vec {
	m.vecs = append(m.vecs, e)
	return vm.Vec(len(m.vecs) - 1)
}

// pin makes the host compute a vector here, by storing it to the stack frame. V8 keeps loads and stores
// in order but sinks arithmetic to its first use, so it would load many rows first, and spill them all.
func (m *Machine) pin(v expr) {
	m.pinned = true
	m.emit(op(withTarget("V128Store", 0), op("Get SP"), v).noted("pin"))
}

// table returns the address of read-only data. All files must mean the same data by a name.
func (m *Machine) table(name string, words ...uint64) expr {
	return op("I64Const $" + m.file.Table(name, words...))
}

// dropUnused removes the values that nothing reads, such as the address of a prefetch. The host
// would keep their loads, which may trap.
func (m *Machine) dropUnused() {
	for dropped := true; dropped; {
		used := map[vm.Reg]bool{vm.None: true}
		for _, in := range m.describe() {
			for _, r := range in.Uses {
				used[r] = true
			}
		}
		dropped = false
		for _, b := range m.blocks {
			before := len(b.body)
			b.body = slices.DeleteFunc(b.body, func(s statement) bool { return !used[s.def] })
			dropped = dropped || len(b.body) < before
		}
	}
}
