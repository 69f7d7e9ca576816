package avx2

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"

	"github.com/broadside/broadside/gen/listing"
	"github.com/broadside/broadside/gen/regalloc"
	"github.com/broadside/broadside/gen/vm"
)

// classes leaves out SP, and BP, which the profiler and the tracer follow.
var classes = map[reg.Kind]*regalloc.Class{
	reg.KindGP:     {Name: "integer", Registers: []int{0, 1, 2, 3, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}},
	reg.KindVector: {Name: "vector", Registers: []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}},
}

// extensions is what package dispatch asks the CPU for, and what every amd64 has.
var extensions = []string{"AVX", "AVX2", "BMI", "POPCNT", "CMOV", "MMX+", "SSE", "SSE2"}

// compile returns the lines of the one function in c.
func compile(c *build.Context) ([]listing.Line, error) {
	file, err := c.Result()
	if err != nil {
		return nil, err
	}
	fn := file.Functions()[0]
	for _, in := range fn.Instructions() {
		for _, needed := range in.ISA {
			if !slices.Contains(extensions, needed) {
				return nil, fmt.Errorf("%s needs %s, which dispatch does not check for", in.Opcode, needed)
			}
		}
	}
	passes := pass.Concat(
		pass.Verify,
		pass.FunctionPass(pass.PruneJumpToFollowingLabel),
		pass.FunctionPass(allocate),
		pass.FunctionPass(pass.BindRegisters),
		pass.FunctionPass(pass.VerifyAllocation),
		pass.FunctionPass(pass.PruneSelfMoves),
	)
	if err := passes.Execute(file); err != nil {
		return nil, err
	}
	var lines []listing.Line
	for _, node := range fn.Nodes {
		lines = append(lines, line(node))
	}
	return lines, nil
}

// allocate sets fn.Allocation. A write to part of a register counts as a write to all of it, which
// holds for every 32-bit and every VEX instruction.
func allocate(fn *ir.Function) error {
	var ids []reg.ID // vm.Reg i+1 stands for ids[i]
	for _, in := range fn.Instructions() {
		for _, r := range in.Registers() {
			if r.ID().IsVirtual() {
				ids = append(ids, r.ID())
			}
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)

	virtuals := []regalloc.Virtual{vm.None: {}}
	for _, id := range ids {
		virtuals = append(virtuals, regalloc.Virtual{Class: classes[id.Kind()]})
	}
	var code []regalloc.Instruction
	for _, node := range fn.Nodes {
		code = append(code, describe(node, ids))
	}
	physical, err := regalloc.Allocate(virtuals, code)
	if err != nil {
		return err
	}
	fn.Allocation = reg.NewEmptyAllocation()
	for i, id := range ids {
		family := reg.FamilyOfKind(id.Kind()).Registers()
		chosen := slices.IndexFunc(family, func(r reg.Physical) bool { return int(r.PhysicalIndex()) == physical[i+1] })
		fn.Allocation[id] = family[chosen].ID()
	}
	return nil
}

// describe puts a node in the allocator's terms.
func describe(node ir.Node, ids []reg.ID) (in regalloc.Instruction) {
	number := func(regs []reg.Register) (numbers []vm.Reg) {
		for _, r := range regs {
			if i, virtual := slices.BinarySearch(ids, r.ID()); virtual {
				numbers = append(numbers, vm.Reg(i+1))
			}
		}
		return numbers
	}
	switch node := node.(type) {
	case ir.Label:
		in.Label = string(node)
	case *ir.Instruction:
		in.Defs = number(node.OutputRegisters())
		in.Uses = number(node.InputRegisters())
		in.NoFallThrough = node.IsTerminal || node.IsUnconditionalBranch()
		if target := node.TargetLabel(); target != nil {
			in.Target = string(*target)
		}
	}
	return in
}

func line(node ir.Node) (l listing.Line) {
	switch node := node.(type) {
	case ir.Label:
		l.Label = string(node)
	case *ir.Comment:
		l.Comment = node.Lines[0]
	case *ir.Instruction:
		var operands []string
		for _, op := range node.Operands {
			if mem, ok := op.(operand.Mem); ok && mem.Base.Kind() == reg.KindGP {
				l.Note = mem.Symbol.Name // see Machine.mem
				mem.Symbol = operand.Symbol{}
				op = mem
			}
			operands = append(operands, op.Asm())
		}
		l.Code = strings.TrimSpace(node.OpcodeWithSuffixes() + " " + strings.Join(operands, ", "))
	}
	return l
}
