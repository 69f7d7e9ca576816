package forest

import (
	"math/bits"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/reuse"
)

// Regroup is a Rebuild of one chunk that keeps its leaves whole, and so takes a fraction of the time.
// The builder's items are the leaves' lanes, and arrange must place them with ChunksOfLeaves.
func (f *Forest[T, V]) Regroup(anchor block.Addr, arrange func(*Builder[T, V])) {
	root := f.At(anchor)
	invariant.Assert(f.Role(root) == inner && f.isAnchor(anchor), "a chunk of several leaves is regrouped")
	n := f.SizeAt(anchor)
	b := f.openBuilder(n, false)
	b.own = reuse.Resize(b.own, n)[:0]
	b.takeLanes(root)
	f.vacate(anchor)
	f.markStale(anchor)
	b.Items = b.own
	b.finish(arrange)
}

// takeLanes moves the lanes that hold leaves below r to the builder, and frees the blocks above them.
func (b *Builder[T, V]) takeLanes(r block.Ref) {
	f := b.f
	for live := f.Live(r); live != 0; live &= live - 1 {
		s := r.Addr(bits.TrailingZeros8(live))
		if child := f.At(s); child.IsLeaf() {
			b.own = b.own[:len(b.own)+1]
			f.Item(s, &b.own[len(b.own)-1])
		} else {
			b.takeLanes(child)
		}
	}
	f.release(r)
}

// ChunksOfLeaves is Chunks in a Regroup. Each chunk gets size leaves, and the last must get more than one.
func (b *Builder[T, V]) ChunksOfLeaves(zone int, order []uint32, size int) []block.Ref {
	f := b.f
	blocks := ChunkedBlocksFor(len(order), size)
	f.reserve(blocks)
	b.links = reuse.Resize(b.links, len(order)+blocks)
	leaves := b.links[:len(order)]
	for i, at := range order {
		leaves[i] = abi.Link{Child: block.Ref(b.Items[at].ID)}
		f.touch(leaves[i].Child.Index())
	}
	inners := b.raise(leaves, size, uint8(zone))
	for i, link := range leaves {
		f.Blocks[link.Addr.Index()].SetItem(link.Addr.Lane(), &b.Items[order[i]])
	}
	f.describe(inners, false)
	b.placed += len(order)
	b.unhung += len(b.roots)
	return b.roots
}
