package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/ids"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/reuse"
)

// pending is the address of an id whose item is about to be placed.
const pending block.Addr = 1

// Builder is a rebuild under way, and valid only during it. Each of its items must go in one chunk
// or be evicted, and each chunk that hangs from no lane must be given one by Hook.
type Builder[T broadside.Float, V broadside.Vec[T]] struct {
	Items []broadside.Item[T, V]

	f       *Forest[T, V]
	placed  int
	unhung  int
	longest T // of the items' sides, or negative if that is not known

	// Memory to reuse.
	own                 []broadside.Item[T, V] // Items, unless those are the caller's
	picks, spare, codes []uint32
	counts              []uint32
	tags                []uint8
	links               []abi.Link
	roots               []block.Ref
	seen                ids.Table[uint8]
	sorter              build.Sorter[T, V]
}

// Rebuild takes all that lies below some lanes of the trunk, adds some items whose ids are new, and
// has arrange put them back below the same lanes. It then refits the trunk.
func (f *Forest[T, V]) Rebuild(lanes []block.Addr, added []broadside.Item[T, V], arrange func(*Builder[T, V])) {
	n := len(added)
	for _, s := range lanes {
		n += f.SizeAt(s)
	}
	b := f.openBuilder(n, len(added) > 0)
	b.own = reuse.Resize(b.own, n)[:0]
	for _, s := range lanes {
		b.take(s)
	}
	if f.BlockCount() == 1 {
		f.dropBlocks() // so that the new blocks lie in order from the start of the slab
	}
	b.own = append(b.own, added...)
	b.Items = b.own
	f.expectAll(added)
	b.finish(arrange)
}

// Load replaces the contents with items, whose ids are distinct, as arrange places them.
// It reserves room on the way.
func (f *Forest[T, V]) Load(items []broadside.Item[T, V], greatest Greatest[T], room Room, arrange func(*Builder[T, V])) {
	f.dropBlocks()
	f.addrs.Clear()
	f.Reserve(room)
	f.addrs.Reset(len(items), greatest.ID, idsOf(items))
	b := f.openBuilder(len(items), true)
	b.Items = items
	b.longest = greatest.Side
	if int(greatest.ID) < len(f.addrs.Dense()) {
		f.addrs.Count(len(items)) // each gets its address along with its leaf
	} else {
		f.expectAll(items)
	}
	b.finish(arrange)
}

func (f *Forest[T, V]) openBuilder(n int, load bool) *Builder[T, V] {
	b := f.scratch.builderFor(n, load)
	invariant.Assert(b.f == nil, "rebuilds do not nest")
	b.f = f
	b.placed = 0
	b.longest = -1
	return b
}

// take moves the items below a lane to the builder, and frees their blocks.
func (b *Builder[T, V]) take(s block.Addr) {
	f := b.f
	invariant.Assert(f.Role(s.Inner()) >= Trunk, "a rebuild starts from the trunk")
	if r := f.At(s); r != 0 {
		b.takeBlock(r)
		f.vacate(s)
		f.markStale(s)
	}
}

func (b *Builder[T, V]) takeBlock(r block.Ref) {
	f := b.f
	if r.IsLeaf() {
		b.readLeaf(r)
	} else {
		for live := f.Live(r); live != 0; live &= live - 1 {
			b.takeBlock(f.Block(r).Child(bits.TrailingZeros8(live)))
		}
	}
	f.release(r)
}

// expectAll adds the ids of items that are about to get addresses.
func (f *Forest[T, V]) expectAll(items []broadside.Item[T, V]) {
	for i := range items {
		f.expect(items[i].ID)
	}
}

// expect adds the id of an item that is about to get an address.
func (f *Forest[T, V]) expect(id int32) {
	if !f.addrs.Claim(id, pending) {
		f.addrs.Set(id, pending)
	}
}

func (b *Builder[T, V]) finish(arrange func(*Builder[T, V])) {
	f := b.f
	arrange(b)
	invariant.Assert(b.placed == len(b.Items), "a rebuild places every item once")
	invariant.Assert(b.unhung == 0, "a rebuild hangs every chunk once")
	f.Work.Built += int64(b.placed)
	f.mendTrunk(Top)
	f.expose()
	b.f = nil
	b.Items = nil // they may be the caller's
	f.scratch.giveBack(b)
}

// mendTrunk refits the stale lanes of a trunk block, bottom up, and frees the blocks that are left empty.
func (f *Forest[T, V]) mendTrunk(r block.Ref) {
	for stale := f.meta[r.Index()].stale; stale != 0; stale &= stale - 1 {
		s := r.Addr(bits.TrailingZeros8(stale))
		child := f.At(s)
		if child == 0 || f.Role(child) < Trunk {
			continue
		}
		f.mendTrunk(child)
		if f.Live(child) == 0 {
			f.release(child)
			f.vacate(s)
			continue
		}
		f.refit(child)
		f.recategorize(child)
	}
	f.recount(r)
	f.meta[r.Index()].stale = 0
}

// Trunk puts a trunk block in an empty lane of the trunk.
func (b *Builder[T, V]) Trunk(s block.Addr, role Role) block.Ref {
	f := b.f
	invariant.Assert(role >= Trunk && f.At(s) == 0, "a trunk block goes in an empty lane")
	r := f.allocEmpty(role, uint8(f.Zone(s)))
	f.link(s, r)
	f.markStale(s)
	return r
}

// Wrap is Forest.Wrap for a lane that this build has filled.
func (b *Builder[T, V]) Wrap(s block.Addr, role Role, lane int) block.Ref {
	r := b.f.Wrap(s, role, lane)
	b.f.markStale(r.Addr(lane))
	return r
}

// Order puts the items that picks names in the order that Chunk needs. See build.Sorter.Order.
func (b *Builder[T, V]) Order(picks []uint32, chunk int) build.Plan[T] {
	return b.sorter.Order(b.Items, picks, chunk, b.f.Workers)
}

// Chunk makes a chunk at an empty anchor. Each eight of the items that order names fill a leaf,
// each eight leaves a block, and so on.
func (b *Builder[T, V]) Chunk(anchor block.Addr, order []uint32) {
	if len(order) > 0 {
		b.Hook(anchor, b.Chunks(b.f.Zone(anchor), order, len(order))[0])
	}
}

// Chunks makes such a chunk of each size items, for a zone. It returns their roots, which hang from
// no lane yet. The slice is valid until the next chunk is made.
func (b *Builder[T, V]) Chunks(zone int, order []uint32, size int) []block.Ref {
	roots := b.fill(uint8(zone), order, size)
	b.placed += len(order)
	b.unhung += len(roots)
	return roots
}

// Hook hangs a chunk from an empty anchor.
func (b *Builder[T, V]) Hook(anchor block.Addr, root block.Ref) {
	f := b.f
	invariant.Assert(f.At(anchor) == 0 && f.isAnchor(anchor), "a chunk is hung from an empty anchor")
	b.unhung--
	f.link(anchor, root)
	f.refit(root)
	f.recategorize(root)
	if m := &f.meta[root.Index()]; m.baseline == 0 {
		m.baseline = f.PerimeterAt(anchor)
	}
	if f.LeastIDs[root.Index()] == noID {
		f.findLeast(root)
	}
	f.markStale(anchor)
}

// Unhook empties a lane of the trunk. It frees the trunk below it, and leaves the chunks there whole.
func (b *Builder[T, V]) Unhook(s block.Addr) {
	b.unhook(b.f.At(s))
	b.f.vacate(s)
	b.f.markStale(s)
}

func (b *Builder[T, V]) unhook(r block.Ref) {
	switch {
	case r == 0:
	case b.f.Role(r) < Trunk:
		b.unhung++
	default:
		for lane := range block.Lanes {
			b.unhook(b.f.Block(r).Child(lane))
		}
		b.f.release(r)
	}
}

// Evict takes item i of a Rebuild out of the forest. The last item takes its position.
func (b *Builder[T, V]) Evict(i int) {
	last := len(b.Items) - 1
	b.f.addrs.Delete(b.Items[i].ID)
	b.Items[i] = b.Items[last]
	b.Items = b.Items[:last]
}
