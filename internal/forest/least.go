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
	ids, live := f.Block(r).Refs, uint32(f.Live(r))
	if !r.IsLeaf() {
		for lane, child := range ids {
			ids[lane] = f.LeastIDs[block.Ref(child).Index()]
		}
	}
	// at gives all ones for an empty lane.
	at := func(lane int) uint32 { return ids[lane] | (live>>lane&1 - 1) }
	return min(min(at(0), at(1), at(2), at(3)), min(at(4), at(5), at(6), at(7)))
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

// lowerLeast updates the least ids for an id that is going into a leaf. The path must have been touched.
func (f *Forest[T, V]) lowerLeast(leaf block.Ref, id uint32) {
	for i := leaf.Index(); id < f.LeastIDs[i]; i = f.meta[i].parent.Index() { // Top is its own parent
		f.LeastIDs[i] = id
	}
}

// raiseLeast updates the least ids for an id that has gone from below a block. The path must have been touched.
func (f *Forest[T, V]) raiseLeast(r block.Ref, id uint32) {
	for ; f.LeastIDs[r.Index()] == id; r = f.Parent(r).Inner() {
		f.LeastIDs[r.Index()] = f.leastIn(r)
	}
}
