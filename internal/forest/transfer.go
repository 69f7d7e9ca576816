package forest

import (
	"math/bits"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/reuse"
)

// These serve a bulk move in which many items need other leaves.

// SortLeaves puts distinct leaves in the order of a walk, in which neighbours in space come together.
func (f *Forest[T, V]) SortLeaves(leaves []abi.Link) {
	for _, link := range leaves {
		f.markStale(link.Slot)
	}
	f.appendStaleLeaves(leaves[:0], Top)
}

// appendStaleLeaves also clears all marks.
func (f *Forest[T, V]) appendStaleLeaves(leaves []abi.Link, r block.Ref) []abi.Link {
	m := &f.meta[r.Index()]
	for ; m.stale != 0; m.stale &= m.stale - 1 {
		s := r.Slot(bits.TrailingZeros8(m.stale))
		if child := f.At(s); child.IsLeaf() {
			leaves = append(leaves, abi.Link{Child: child, Slot: s})
		} else {
			leaves = f.appendStaleLeaves(leaves, child)
		}
	}
	return leaves
}

// Thin removes the items in some slots, with one refit for all. It frees no block, so it spares the
// last item of a leaf. It returns the slots of those, in the memory of the others. It overwrites the
// leaves that MoveAll returned.
func (f *Forest[T, V]) Thin(slots []block.Slot) (spared []block.Slot) {
	spared = slots[:0]
	leaves := reuse.Resize(f.scratch.leaves, len(slots))[:0]
	for _, s := range slots {
		invariant.Assert(f.holdsItem(s), "a removed slot holds an item")
		r := s.Leaf()
		if f.Sizes[r.Index()] == 1 {
			spared = append(spared, s)
			continue
		}
		f.dropItem(s)
		for above := r; above != Top && f.recategorize(above); {
			above = f.Parent(above).Inner()
		}
		if last := len(leaves) - 1; last < 0 || leaves[last].Child != r {
			leaves = append(leaves, abi.Link{Child: r, Slot: f.Parent(r)})
		}
	}
	f.scratch.leaves = leaves
	f.refitSome(leaves, true)
	// The chunks of the bulk move stay listed.
	moved := f.scratch.chunks
	f.scratch.chunks = f.scratch.thinned
	f.refitAbove(leaves)
	f.scratch.thinned = f.scratch.chunks
	f.scratch.chunks = moved
	f.expose()
	return spared
}
