package layout

import (
	"slices"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

const (
	// reserveSlack is for the blocks that a few buckets leave partly empty.
	reserveSlack = 8
	// leastSpare is more than the blocks that one insert, or one split of a chunk, can add.
	leastSpare = 32
	// leastGain is the fewest blocks that are worth rebuilding a chunk for.
	leastGain = 8
)

// loadedRoom is the room for a quarter more than the n items that are being built.
//
// Loaded leaves are full, so at first nearly every insert splits one, and a quarter more items could
// double the blocks. But pack keeps the waste under a twelfth, so 36% more blocks will do.
// A bucket of one chunk is not packed, and gets twice its blocks.
func loadedRoom(n int) forest.Room {
	packed := forest.ChunkedBlocksFor(n, usualChunk)
	spare := max(9*packed/25, min(packed, forest.BlocksFor(maxChunk)))
	return forest.Room{Items: n + n/4, Blocks: packed + spare + min(n/block.Lanes, reserveSlack)}
}

// pack renews the chunk that wastes the most blocks, so that the slab need not grow. It prefers the
// layer that is being edited. If no chunk wastes enough, the slab grows after all.
func (t *Tree[T, V]) pack(edited Layer) {
	anchor, waste := t.mostWasteful(edited)
	for l := range layers {
		if other, more := t.mostWasteful(l); l != edited && more > 2*waste {
			anchor, waste = other, more
		}
	}
	if waste >= leastGain {
		r := t.renewalAt(anchor, 0)
		r.maxStrays = waste / 2 // each may split a leaf
		t.renew(r)
	}
}

func (t *Tree[T, V]) mostWasteful(l Layer) (anchor block.Addr, most int) {
	for _, home := range l.lanes() {
		top := t.regionBelow(home)
		if top == 0 {
			continue
		}
		t.eachChunk(top, func(r *region[T, V]) {
			if waste := int(r.blocks) - forest.BlocksFor(t.f.SizeAt(r.anchor)); waste > most {
				anchor, most = r.anchor, waste
			}
		})
	}
	return anchor, most
}

// Shrink implements Layout. It packs the chunks that have been edited, and leaves the others as they are.
func (t *Tree[T, V]) Shrink() {
	var edited []block.Ref
	t.eachAnchor(forest.Top, func(anchor block.Addr) {
		if root := t.f.At(anchor); t.health(root).edits > 0 {
			edited = append(edited, root)
		}
	})
	for _, root := range edited {
		anchor, found := t.f.AnchorOf(root)
		if found && t.health(t.f.At(anchor)).edits > 0 {
			r := t.renewalAt(anchor, 0)
			r.maxStrays = 0 // they would split leaves that are packed already
			t.renew(r)
		}
	}
	t.shrink()
	t.saved = partitions[T, V]{regions: slices.Clone(t.saved.regions), unused: t.saved.unused}
}
