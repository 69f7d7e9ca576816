package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/invariant"
)

const allLanes = 1<<block.Lanes - 1

// Entry is an item on its way into a chunk, or a child block with its Ref for an id. Unlike an
// Item it fits in registers. Copying an Item that was just written field by field stalls the CPU.
type Entry[T broadside.Float, V broadside.Vec[T]] struct {
	ID       int32
	Category uint32
	Box      *broadside.Box[T, V]
}

// Insert adds an item, whose id is new, to the chunk at an anchor. An empty anchor gets a chunk.
func (f *Forest[T, V]) Insert(anchor block.Addr, item Entry[T, V]) {
	if invariant.Enabled {
		invariant.Assert(f.Find(item.ID) == 0, "an inserted id is new")
		invariant.Assert(f.isAnchor(anchor), "an item is inserted at an anchor")
	}
	if f.At(anchor) == 0 {
		f.link(anchor, f.allocEmpty(leaf, uint8(f.Zone(anchor))))
		f.expose()
	}
	if f.journal != nil {
		f.touchPath(anchor, item.Box)
	}
	var place abi.Place
	place.Sizes = f.Sizes
	place.Addr = anchor
	place.Category = item.Category
	dispatch.Place(&place, f.Blocks, item.Box)
	f.growTrunk(anchor.Inner(), item.Box, item.Category)
	f.Len++
	f.Work.Inserted++

	r := place.Leaf
	f.Outdate(r.Index())
	f.lowerLeast(r, uint32(item.ID))
	m := &f.meta[r.Index()]
	if m.live == allLanes {
		f.expect(item.ID)
		f.split(r, item)
		return
	}
	lane := bits.TrailingZeros8(^m.live)
	m.live |= 1 << lane
	// A leaf with one more item is rightly larger, so it gets a new baseline. The blocks above keep
	// theirs: their growth means overlap, which upkeep must notice.
	m.baseline = f.PerimeterAt(place.Addr)
	b := &f.Blocks[r.Index()]
	b.Refs[lane] = uint32(item.ID)
	b.Cats[lane] = item.Category
	b.SetBox(lane, item.Box)
	if !f.addrs.Claim(item.ID, r.Addr(lane)) {
		f.addrs.Set(item.ID, r.Addr(lane))
	}
}

// isAnchor reports whether a lane belongs to the trunk, and holds a chunk or nothing.
func (f *Forest[T, V]) isAnchor(s block.Addr) bool {
	return f.Role(s.Inner()) >= Trunk && (f.At(s) == 0 || f.Role(f.At(s)) < Trunk)
}

// touchPath touches the blocks that an insert is about to pass.
func (f *Forest[T, V]) touchPath(anchor block.Addr, box *broadside.Box[T, V]) {
	place := abi.Place{Addr: anchor}
	dispatch.Place(&place, f.Blocks, box)
	f.resizePath(place.Leaf, 0)
}

// growTrunk makes a trunk block, and the lanes above it, take in an item.
func (f *Forest[T, V]) growTrunk(r block.Ref, box *broadside.Box[T, V], category uint32) {
	f.Sizes[0]++
	enclosed := false
	for i := r.Index(); i != 0; {
		f.Sizes[i]++
		above := f.meta[i].parent
		i = above.Index()
		if enclosed {
			continue
		}
		b, lane := &f.Blocks[i], above.Lane()
		before := b.Cats[lane]
		b.Cats[lane] |= category
		if before == 0 {
			b.SetBox(lane, box)
		} else {
			enclosed = !b.Extend(lane, box) && category&^before == 0
		}
	}
}
