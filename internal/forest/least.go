package forest

import (
	"math"
	"math/bits"

	"github.com/broadside/broadside/internal/block"
)

// noID is the least id of a block that is empty, or that has been built and not yet hung.
const noID = math.MaxUint32

// leastIn returns the least id below a block, from its items or from its children's least ids.
// Which lanes are in use cannot be predicted, so there is no branch on it.
func (f *Forest[T, V]) leastIn(r block.Ref) uint32 {
	refs, live, leastIDs := &f.Block(r).Refs, uint32(f.Live(r)), f.LeastIDs
	least := uint32(noID)
	for _, id := range refs {
		if !r.IsLeaf() {
			id = leastIDs[block.Ref(id).Index()]
		}
		least = min(least, id|(live&1-1)) // all ones for an empty lane
		live >>= 1
	}
	return least
}

// findLeast sets the least ids that a new chunk lacks.
func (f *Forest[T, V]) findLeast(r block.Ref) {
	if !r.IsLeaf() {
		refs := &f.Block(r).Refs
		for live := f.Live(r); live != 0; live &= live - 1 {
			if child := block.Ref(refs[bits.TrailingZeros8(live)%block.Lanes]); f.LeastIDs[child.Index()] == noID {
				f.findLeast(child)
			}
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
