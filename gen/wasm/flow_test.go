package wasm

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/gen/vm"
)

var kernel = vm.Kernel{Name: "kernel", Args: [3]string{"a", "b", "c"}, FloatSize: 4}

// host runs the few integer instructions that these tests emit. Every load from an argument gives
// the next input, and every store to one is an output.
type host struct {
	code     [][]string // instructions and labels, as fields
	closes   map[int]int
	labels   map[string]int
	stack    []int
	locals   map[string]int
	frame    map[string]int
	inputs   []int
	outputs  []int
	returned bool
}

const stackPointer = -1

func newHost(t *testing.T, m vm.Machine, inputs []int) *host {
	source, err := m.Source()
	require.NoError(t, err)
	_, body, _ := strings.Cut(regexp.MustCompile(`//.*`).ReplaceAllString(source, ""), "-24\n")
	h := &host{closes: map[int]int{}, labels: map[string]int{}, locals: map[string]int{"SP": stackPointer}, frame: map[string]int{}, inputs: inputs}
	var open []int
	for _, text := range strings.FieldsFunc(body, func(r rune) bool { return r == ';' || r == '\n' }) {
		fields := strings.Fields(text)
		switch name := fields[0]; name {
		case "Block", "Loop":
			open = append(open, len(h.code))
		case "End":
			h.closes[open[len(open)-1]] = len(h.code)
			open = open[:len(open)-1]
		case "Br", "BrIf":
			require.Contains(t, open, h.labels[fields[1]+":"], "a branch must name something around it")
		default:
			h.labels[name] = len(h.code) + 1
		}
		h.code = append(h.code, fields)
	}
	require.Empty(t, open)
	return h
}

func (h *host) push(n int) { h.stack = append(h.stack, n) }

func (h *host) pop() int {
	n := h.stack[len(h.stack)-1]
	h.stack = h.stack[:len(h.stack)-1]
	return n
}

// run stops at the return, or when the inputs are used up.
func (h *host) run(t *testing.T) {
	for pc := 0; !h.returned && len(h.inputs) > 0; pc++ {
		name, last := h.code[pc][0], h.code[pc][len(h.code[pc])-1]
		if name != "Br" && name != "BrIf" {
			h.do(t, name, last)
			continue
		}
		if name == "BrIf" && h.pop() == 0 {
			continue
		}
		pc = h.labels[last+":"]
		if h.code[pc][0] == "Block" {
			pc = h.closes[pc]
		}
	}
}

func (h *host) do(t *testing.T, name, last string) {
	switch name {
	case "Get":
		h.push(h.locals[last])
	case "Set":
		h.locals[last] = h.pop()
	case "I64Const":
		n, err := strconv.Atoi(last[1:])
		require.NoError(t, err)
		h.push(n)
	case "I64Eq":
		a, b := h.pop(), h.pop()
		h.push(map[bool]int{true: 1}[a == b])
	case "I64Load":
		h.push(h.load(last))
	case "I64Store":
		value := h.pop()
		if h.pop() == stackPointer {
			h.frame[last] = value
		} else {
			h.outputs = append(h.outputs, value)
		}
	case "RET":
		h.returned = true
	default:
		require.Regexp(t, `^(Block|Loop|End|I32WrapI64|\w+:)$`, name)
	}
}

func (h *host) load(offset string) int {
	if strings.HasSuffix(offset, "(FP)") {
		return 0
	}
	if h.pop() == stackPointer {
		return h.frame[offset]
	}
	input := h.inputs[0]
	h.inputs = h.inputs[1:]
	return input
}

func output(m vm.Machine, to vm.Reg, n int) {
	r := m.NewReg()
	m.Set(r, vm.Imm(n))
	m.Store(8, to.At(0), r)
}

// Each node of a random graph outputs its number, and lets an input choose between two others.
func TestAnyGraphOfJumpsKeepsItsPaths(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	irreducible := 0
	for range 300 {
		nodes := 1 + random.IntN(9) // the one after the last returns
		edges := make([][2]int, nodes)
		m := New()
		arg := m.Begin(kernel)[0]
		for node := range edges {
			edges[node] = [2]int{random.IntN(nodes + 1), random.IntN(nodes)}
			m.Label(fmt.Sprint("node", node))
			output(m, arg, node)
			m.JumpIf(arg.At(0), vm.Eq, vm.Imm(1), fmt.Sprint("node", edges[node][1]))
			m.Jump(fmt.Sprint("node", edges[node][0]))
		}
		m.Label(fmt.Sprint("node", nodes))
		before := len(m.(*Machine).regs)
		m.End()
		irreducible += min(len(m.(*Machine).regs)-before, 1)

		var inputs, path []int
		node := 0
		for node < nodes && len(path) < 60 {
			input := random.IntN(2)
			inputs = append(inputs, input)
			path = append(path, node)
			node = edges[node][input]
		}
		if node == nodes {
			inputs = append(inputs, 0) // so that only the return stops the host
		}
		h := newHost(t, m, inputs)
		h.run(t)
		require.Equal(t, path, h.outputs, edges)
		require.Equal(t, node == nodes, h.returned, edges)
	}
	assert.Greater(t, irreducible, 30, "too few graphs needed a dispatcher")
	assert.Less(t, irreducible, 200, "most graphs need none")
}

func TestValuesBeyondTheLocalsLiveInTheFrame(t *testing.T) {
	const live = localsOfAType + 9
	m := New()
	arg := m.Begin(kernel)[0]
	var regs []vm.Reg
	var values []int
	for i := range live {
		r := m.NewReg()
		m.LoadInto(r, 8, arg.At(0))
		regs = append(regs, r)
		values = append(values, 100+i)
	}
	for _, r := range regs {
		m.Store(8, arg.At(0), r)
	}
	m.End()

	h := newHost(t, m, append(values, 0))
	h.run(t)
	assert.Equal(t, values, h.outputs)
	assert.Len(t, h.frame, live+1-localsOfAType)
}

func TestAMissingLabelIsAnError(t *testing.T) {
	m := New()
	m.Begin(kernel)
	m.Jump("nowhere")
	m.End()
	_, err := m.Source()
	assert.EqualError(t, err, "kernel: no label nowhere")
}
