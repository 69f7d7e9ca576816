package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var candidate = structOf[abi.Candidate]()

// search is what Nearest and Ordered share. Both states have the fields Steps and Dist.
type search struct {
	matcher
	state fields
}

// spend takes one from the steps that are left, or jumps if there are none.
func (s search) spend(label string) {
	steps := s.load(8, s.state("Steps"))
	s.JumpIf(steps, vm.Eq, vm.Imm(0), label)
	s.update(vm.Sub, steps, vm.Imm(1))
	s.Store(8, s.state("Steps"), steps)
}

// saveDistances stores a row of distances, so that savedDistance can read the bits of one.
func (s search) saveDistances(dist vm.Row) { s.storeRow(s.state("Dist"), dist) }

func (s search) savedDistance(lane vm.Reg) vm.Reg {
	return s.load(s.FloatSize, s.state("Dist").Elem(lane, s.FloatSize))
}

// itemTag returns the abi.ItemTag of an item. It overwrites lane.
func (s search) itemTag(leaf, blk, lane vm.Reg) vm.Reg {
	tag := s.ref(blk, lane)
	s.update(vm.Shl, tag, vm.Imm(1))
	s.update(vm.Add, tag, vm.Imm(1))
	s.update(vm.Shl, tag, vm.Imm(32))
	s.update(vm.Add, lane, leaf)
	s.update(vm.Sub, lane, leafFlag)
	s.update(vm.Or, tag, lane)
	return tag
}

// within keeps the lanes of a mask that are no farther than the bound whose bits lie at an address.
func (s search) within(mask, dist vm.Row, bound vm.Mem) vm.Row {
	near := s.against(vm.FLe, dist, s.Splat(s.FloatSize, bound))
	return s.both(vm.BitAnd, mask, s.narrow(near))
}

// ifBefore jumps to yes if a candidate sorts before dist and tag, and otherwise goes on.
func (s search) ifBefore(c fields, dist vm.Reg, tag vm.Operand, yes string) {
	no := s.fresh("notBefore")
	s.JumpIf(dist, vm.Gt, c("Dist"), yes)
	s.JumpIf(dist, vm.Ne, c("Dist"), no)
	s.JumpIf(s.load(8, c("Tag")), vm.Lt, tag, yes)
	s.Label(no)
}

// put writes a candidate.
func (s search) put(to fields, dist, tag vm.Reg) {
	s.Store(8, to("Dist"), dist)
	s.Store(8, to("Tag"), tag)
}

// move copies a candidate.
func (s search) move(to, from fields) {
	for _, name := range []string{"Dist", "Tag"} {
		s.Store(8, to(name), s.load(8, from(name)))
	}
}
