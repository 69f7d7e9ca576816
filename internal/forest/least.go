package forest

import (
	"math"
	"math/bits"

	"github.com/broadside/broadside/internal/block"
)

// noID is the least id of a block that is empty, or that has been built and not yet hung.
const noID = math.MaxUint32

// leastIn returns the least id below a block, from its items or from its children's least ids.
func (f *Forest[T, V]) leastIn(r block.Ref) uint32 {
	refs, live := &f.Block(r).Refs, f.Live(r)
	if r.IsLeaf() && live == allLanes {
		return min(refs[0], refs[1], refs[2], refs[3], refs[4], refs[5], refs[6], refs[7])
	}
	least := uint32(noID)
	for ; live != 0; live &= live - 1 {
		id := refs[bits.TrailingZeros8(live)%block.Lanes]
		if !r.IsLeaf() {
			id = f.LeastIDs[block.Ref(id).Index()]
		}
		least = min(least, id)
	}
	return least
}

// findLeast sets the least ids of a new chunk.
func (f *Forest[T, V]) findLeast(r block.Ref) {
	if !r.IsLeaf() {
		for live := f.Live(r); live != 0; live &= live - 1 {
			f.findLeast(f.Block(r).Child(bits.TrailingZeros8(live)))
		}
	}
	f.LeastIDs[r.Index()] = f.leastIn(r)
}

// lowerLeast allows for an id that is going into a leaf, whose path has been touched.
func (f *Forest[T, V]) lowerLeast(leaf block.Ref, id uint32) {
	for i := leaf.Index(); id < f.LeastIDs[i]; i = f.meta[i].parent.Index() { // Top is its own parent
		f.LeastIDs[i] = id
	}
}

// raiseLeast allows for an id that has gone from below a block, whose path has been touched.
func (f *Forest[T, V]) raiseLeast(r block.Ref, id uint32) {
	for ; f.LeastIDs[r.Index()] == id; r = f.Parent(r).Inner() {
		f.LeastIDs[r.Index()] = f.leastIn(r)
	}
}
