package wasm

import (
	"fmt"
	"slices"

	"github.com/broadside/broadside/gen/vm"
)

// block is a basic block. It goes to taken if it has a condition that holds, and else to next.
// Without a next it returns.
type block struct {
	label       string
	body        []statement
	condition   expr
	taken, next *block
}

// labelled returns the block of a label, which may come later.
func (m *Machine) labelled(label string) *block {
	if m.labels[label] == nil {
		m.labels[label] = &block{label: label}
	}
	return m.labels[label]
}

// newBlock starts a block that the kernel has no label for.
func (m *Machine) newBlock() *block {
	m.blocks = append(m.blocks, &block{label: fmt.Sprint("part", len(m.blocks))})
	return m.current()
}

// Label implements vm.Scalars.
func (m *Machine) Label(name string) {
	m.current().next = m.labelled(name)
	m.blocks = append(m.blocks, m.labelled(name))
}

// Jump implements vm.Scalars.
func (m *Machine) Jump(label string) {
	m.current().next = m.labelled(label)
	m.newBlock()
}

// JumpIf implements vm.Scalars.
func (m *Machine) JumpIf(a vm.Operand, c vm.Cond, b vm.Operand, label string) {
	from := m.current()
	from.condition = compare(a, c, b)
	from.taken = m.labelled(label)
	from.next = m.newBlock()
}

// region is the blocks of a kernel, or of one loop. Control enters it only at its head.
type region struct {
	head   *block
	blocks []*block
}

// reach returns the blocks of r that can follow a block before control comes back to the head.
func (r region) reach(from *block) map[*block]bool {
	reached := map[*block]bool{}
	var visit func(b *block)
	visit = func(b *block) {
		for _, to := range []*block{b.taken, b.next} {
			if to != r.head && !reached[to] && slices.Contains(r.blocks, to) {
				reached[to] = true
				visit(to)
			}
		}
	}
	visit(from)
	return reached
}

// component is a strongly connected component of a region: a loop, or a block that is in none.
type component struct {
	blocks  []*block
	entries []*block // those that the rest of the region jumps to
	isLoop  bool
}

// components splits r, in an order in which all jumps between components go forward. Where it has
// the choice, it keeps the order of the source.
func (r region) components() (ordered []component) {
	reaches := map[*block]map[*block]bool{}
	for _, b := range r.blocks {
		reaches[b] = r.reach(b)
	}
	left := slices.Clone(r.blocks)
	isReady := func(b *block) bool {
		return !slices.ContainsFunc(left, func(other *block) bool { return reaches[other][b] && !reaches[b][other] })
	}
	for len(left) > 0 {
		first := left[slices.IndexFunc(left, isReady)]
		isInside := func(b *block) bool { return b == first || reaches[first][b] && reaches[b][first] }
		c := component{isLoop: reaches[first][first]}
		for _, b := range left {
			if !isInside(b) {
				continue
			}
			c.blocks = append(c.blocks, b)
			enters := func(from *block) bool { return !isInside(from) && (from.taken == b || from.next == b) }
			if b == r.head || slices.ContainsFunc(r.blocks, enters) {
				c.entries = append(c.entries, b)
			}
		}
		left = slices.DeleteFunc(left, isInside)
		ordered = append(ordered, c)
	}
	return ordered
}

// reducible returns the components of r, after giving every loop a single entry.
func (m *Machine) reducible(r region) []component {
	for {
		components := r.components()
		i := slices.IndexFunc(components, func(c component) bool { return len(c.entries) > 1 })
		if i < 0 {
			return components
		}
		before := len(m.blocks)
		m.dispatch(r, components[i].entries)
		r.blocks = slices.Concat(r.blocks, m.blocks[before:])
	}
}

// dispatch makes each jump to one of a loop's entries put that entry's number in a register, and go
// to a new block that branches on it.
func (m *Machine) dispatch(r region, entries []*block) {
	wanted := m.NewReg()
	dispatcher := entries[0]
	for i, entry := range entries[1:] {
		branch := m.newBlock()
		branch.condition = compare(wanted, vm.Eq, vm.Imm(i+1))
		branch.taken = entry
		branch.next = dispatcher
		dispatcher = branch
	}
	for _, b := range r.blocks {
		for _, edge := range []**block{&b.taken, &b.next} {
			if i := slices.Index(entries, *edge); i >= 0 {
				*edge = m.newBlock()
				m.Set(wanted, vm.Imm(i))
				m.current().next = dispatcher
			}
		}
	}
}

// structurer turns jumps into WebAssembly's structured control flow. There a branch names a Loop
// around it, and goes back to its start, or a Block around it, and goes on from its End.
type structurer struct {
	*Machine
	code    []statement
	looping []*block        // the heads of the open loops
	exits   map[*block]bool // the blocks that a forward branch goes to
}

// structure returns the kernel's code.
func (m *Machine) structure() []statement {
	all := region{head: m.blocks[0], blocks: slices.Clone(m.blocks)}
	live := all.reach(all.head)
	all.blocks = slices.DeleteFunc(all.blocks, func(b *block) bool { return b != all.head && !live[b] })
	s := structurer{Machine: m, exits: map[*block]bool{}}
	s.sequence(all, nil)
	s.line("Unreachable") // every path has returned
	return s.code
}

func (s *structurer) line(code string, inputs ...expr) {
	s.code = append(s.code, statement{value: op(code, inputs...)})
}

// sequence writes a region, after which control falls into follower. The Blocks of its forward
// branches all start where it does, and each ends before its target.
func (s *structurer) sequence(r region, follower *block) {
	start := len(s.code)
	components := s.reducible(r)
	for i, c := range components {
		head := c.entries[0]
		if i > 0 && s.exits[head] {
			s.code = slices.Insert(s.code, start, statement{label: exitLabel(head)}, statement{value: op("Block")})
			s.code = append(s.code, statement{value: op("End").noted(exitLabel(head))})
		}
		after := follower
		if i+1 < len(components) {
			after = components[i+1].entries[0]
		}
		if c.isLoop {
			s.loop(region{head: head, blocks: c.blocks}, after)
		} else {
			s.basic(head, after)
		}
	}
}

func exitLabel(b *block) string { return "to_" + b.label }

func (s *structurer) loop(r region, follower *block) {
	s.code = append(s.code, statement{label: r.head.label})
	s.line("Loop")
	s.looping = append(s.looping, r.head)
	s.sequence(r, follower)
	s.looping = s.looping[:len(s.looping)-1]
	s.code = append(s.code, statement{value: op("End").noted(r.head.label)})
}

func (s *structurer) basic(b, follower *block) {
	s.code = append(s.code, b.body...)
	if b.taken != nil {
		s.line("BrIf "+s.target(b.taken), b.condition)
	}
	switch b.next {
	case nil:
		s.line("RET")
	case follower:
	default:
		s.line("Br " + s.target(b.next))
	}
}

// target returns the label by which a branch gets to b.
func (s *structurer) target(b *block) string {
	if slices.Contains(s.looping, b) {
		return b.label
	}
	s.exits[b] = true
	return exitLabel(b)
}
