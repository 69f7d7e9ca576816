package forest

import (
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/reuse"
)

// Thin removes the items at some addresses, with one refit for all. It frees no block, so it spares the
// last item of a leaf. It returns the addresses of those, in the memory of the others. It overwrites the
// leaves that MoveAll returned.
func (f *Forest[T, V]) Thin(addrs []block.Addr) (spared []block.Addr) {
	spared = addrs[:0]
	leaves := reuse.Resize(f.scratch.leaves, len(addrs))[:0]
	for _, s := range addrs {
		invariant.Assert(f.holdsItem(s), "a removed address holds an item")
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
			leaves = append(leaves, abi.Link{Child: r, Addr: f.Parent(r)})
		}
	}
	f.scratch.leaves = leaves
	f.refitSome(leaves, true)
	// The chunks of the bulk move stay listed.
	moved := f.scratch.chunks
	f.scratch.chunks = reuse.Resize(f.scratch.thinned, len(moved))
	f.refitAbove(AnyOrder)
	f.scratch.thinned = f.scratch.chunks
	f.scratch.chunks = moved
	f.expose()
	return spared
}
