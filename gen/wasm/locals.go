package wasm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/broadside/broadside/gen/listing"
	"github.com/broadside/broadside/gen/regalloc"
	"github.com/broadside/broadside/gen/vm"
)

const (
	localsOfAType = 16 // that Go's assembler has names for
	colors        = 256
	spillSize     = 16
)

// The allocator gets far more colours than there are locals. The least used live in the stack frame,
// which on a stack machine takes no register to reach.
var (
	integers = &regalloc.Class{Name: "integer", Registers: upTo(colors)}
	vectors  = &regalloc.Class{Name: "vector", Registers: upTo(colors)}
)

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// home is where a register lives, as the code that goes around a value to write it, and that reads it.
type home struct{ before, after, read string }

// homes is the outcome of allocation.
type homes struct {
	of        []home // by vm.Reg
	frameSize int
}

// describe lists the kernel for the allocator.
func (m *Machine) describe() (code []regalloc.Instruction) {
	for _, b := range m.blocks {
		code = append(code, regalloc.Instruction{Label: b.label})
		for _, s := range b.body {
			in := regalloc.Instruction{Uses: s.value.uses(), Copy: s.isCopy()}
			if s.def != vm.None {
				in.Defs = []vm.Reg{s.def}
			}
			code = append(code, in)
		}
		if b.taken != nil {
			code = append(code, regalloc.Instruction{Uses: b.condition.uses(), Target: b.taken.label})
		}
		last := regalloc.Instruction{NoFallThrough: true}
		if b.next != nil {
			last.Target = b.next.label
		}
		code = append(code, last)
	}
	return code
}

func (s statement) isCopy() bool { return s.value.register() != vm.None }

// allocate finds a home for every register.
func (m *Machine) allocate() (homes, error) {
	code := m.describe()
	color, err := regalloc.Allocate(m.regs, code)
	if err != nil {
		return homes{}, err
	}
	h := homes{of: make([]home, len(m.regs))}
	if m.pinned {
		h.frameSize = spillSize
	}
	for _, class := range []*regalloc.Class{integers, vectors} {
		var mentions [colors]int
		for _, in := range code {
			for _, r := range slices.Concat(in.Defs, in.Uses) {
				if m.regs[r].Class == class {
					mentions[color[r]]++
				}
			}
		}
		byColor := h.settle(class, mentions)
		for r, virtual := range m.regs {
			if virtual.Class == class {
				h.of[r] = byColor[color[r]]
			}
		}
	}
	return h, nil
}

// settle gives locals to the colours that are mentioned most, and room in the stack frame to the others.
func (h *homes) settle(class *regalloc.Class, mentions [colors]int) (byColor [colors]home) {
	prefix, valueType := "R", "I64"
	if class == vectors {
		prefix, valueType = "V", "V128"
	}
	order := upTo(colors)
	slices.SortStableFunc(order, func(a, b int) int { return mentions[b] - mentions[a] })
	for rank, color := range order {
		switch {
		case rank < localsOfAType:
			local := fmt.Sprint(prefix, rank)
			byColor[color] = home{after: "Set " + local, read: "Get " + local}
		case mentions[color] > 0:
			byColor[color] = home{
				before: "Get SP",
				after:  withTarget(valueType+"Store", h.frameSize),
				read:   fmt.Sprintf("Get SP; %sLoad $%d", valueType, h.frameSize),
			}
			h.frameSize += spillSize
		}
	}
	return byColor
}

// isIdle reports whether s copies a home to itself.
func (h homes) isIdle(s statement) bool { return s.isCopy() && h.of[s.def] == h.of[s.value.register()] }

func (h homes) render(s statement) listing.Line {
	code := []string{h.of[s.def].before}
	var notes []string
	for _, in := range s.value {
		code = append(code, in.code, h.of[in.reg].read)
		notes = append(notes, in.note)
	}
	code = append(code, h.of[s.def].after)
	return listing.Line{Label: s.label, Comment: s.comment, Code: join(code, "; "), Note: join(notes, ", ")}
}

// join joins the parts that are not empty.
func join(parts []string, separator string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
