package forest

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/reuse"
)

// pending is the slot of an id whose item is about to be placed.
const pending block.Slot = 1

// Builder is a rebuild under way, and valid only during it. Each of its items must go in one Chunk.
type Builder[T broadside.Float, V broadside.Vec[T]] struct {
	Items []broadside.Item[T, V]

	f      *Forest[T, V]
	fat    []broadside.Box[T, V] // per item, if the forest stores fat boxes
	placed int
	buildBuffers[T, V]
}

// Rebuild takes all that lies below some lanes of the trunk, adds some items whose ids are new, and
// has arrange put them back below the same lanes. It then makes the trunk true.
func (f *Forest[T, V]) Rebuild(lanes []block.Slot, added []broadside.Item[T, V], arrange func(*Builder[T, V])) {
	n := len(added)
	for _, s := range lanes {
		n += f.SizeAt(s)
	}
	b := f.openBuilder(n)
	b.own = reuse.Resize(b.own, n)[:0]
	for _, s := range lanes {
		b.take(s)
	}
	if f.BlockCount() == 1 {
		f.dropBlocks() // what is built next then lies in order
	}
	b.own = append(b.own, added...)
	b.Items = b.own
	b.admit(added)
	b.finish(arrange)
	f.scratch.close(len(added) > 0 || n == f.Len)
}

// Load replaces the contents with items, whose ids are distinct, as arrange places them.
func (f *Forest[T, V]) Load(items []broadside.Item[T, V], arrange func(*Builder[T, V])) {
	f.dropBlocks()
	f.slots.Reset(len(items), greatestID(items), idsOf(items))
	b := f.openBuilder(len(items))
	b.Items = items
	b.admit(items)
	b.finish(arrange)
	f.scratch.close(true)
}

func (f *Forest[T, V]) openBuilder(n int) *Builder[T, V] {
	b := f.scratch.open(n)
	invariant.Assert(b.f == nil, "rebuilds do not nest")
	b.f = f
	b.placed = 0
	b.fat = b.fat[:0]
	if f.fat != nil {
		b.fat = reuse.Resize(b.fat, n)[:0]
	}
	return b
}

// take moves the items below a lane to the builder, and frees their blocks.
func (b *Builder[T, V]) take(s block.Slot) {
	f := b.f
	invariant.Assert(f.Kind(s.Inner()) >= Trunk, "a rebuild starts from the trunk")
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

// admit enters the ids of new items, and gives them fat boxes.
func (b *Builder[T, V]) admit(added []broadside.Item[T, V]) {
	f := b.f
	for i := range added {
		f.expect(added[i].ID)
	}
	if f.fat == nil {
		return
	}
	start := len(b.fat)
	b.fat = b.fat[:start+len(added)]
	for i := range added {
		f.fatten.Fresh(&b.fat[start+i], &added[i].Box, nil)
	}
}

// expect adds the id of an item that is about to get a slot.
func (f *Forest[T, V]) expect(id int32) {
	if !f.slots.Claim(id, pending) {
		f.slots.Set(id, pending)
	}
}

func (b *Builder[T, V]) finish(arrange func(*Builder[T, V])) {
	f := b.f
	arrange(b)
	invariant.Assert(b.placed == len(b.Items), "a rebuild places every item once")
	f.mendTrunk(Top)
	f.expose()
	b.f = nil
	b.Items = nil // they may be the caller's
}

// mendTrunk makes the stale lanes of a trunk block true, bottom up, and drops what is left empty.
func (f *Forest[T, V]) mendTrunk(r block.Ref) {
	for stale := f.meta[r.Index()].stale; stale != 0; stale &= stale - 1 {
		s := r.Slot(bits.TrailingZeros8(stale))
		child := f.At(s)
		if child == 0 || f.Kind(child) < Trunk {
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

// Reserve makes room for some more blocks, so that the slab grows at most once.
func (b *Builder[T, V]) Reserve(blocks int) { b.f.reserve(blocks) }

// Trunk puts a trunk block in an empty lane of the trunk.
func (b *Builder[T, V]) Trunk(s block.Slot, kind Kind) block.Ref {
	f := b.f
	invariant.Assert(kind >= Trunk && f.At(s) == 0, "a trunk block goes in an empty lane")
	r := f.allocEmpty(kind, uint8(f.Zone(s)))
	f.link(s, r)
	f.markStale(s)
	return r
}

// Order puts the items that picks names in the order that Chunk needs. See build.Sorter.Order.
func (b *Builder[T, V]) Order(picks []uint32, chunk int) build.Plan[T] {
	return b.sorter.Order(b.Items, picks, chunk, b.f.Workers)
}

// Chunk makes a chunk at an empty anchor. Each eight of the items that order names fill a leaf,
// each eight leaves a block, and so on.
func (b *Builder[T, V]) Chunk(anchor block.Slot, order []uint32) {
	invariant.Assert(b.f.At(anchor) == 0 && b.f.isAnchor(anchor), "a chunk is built at an empty anchor")
	if len(order) == 0 {
		return
	}
	b.placed += len(order)
	root := b.fill(uint8(b.f.Zone(anchor)), order, len(order))[0]
	b.f.link(anchor, root)
	b.links[0] = abi.Link{Child: root, Slot: anchor}
	b.f.describe(b.links[:1])
	b.f.markStale(anchor)
}

// Picks returns the position of every item, for the layout to sort as it likes.
func (b *Builder[T, V]) Picks() []uint32 {
	b.picks = reuse.Resize(b.picks, len(b.Items))
	for i := range b.picks {
		b.picks[i] = uint32(i)
	}
	return b.picks
}

// Codes returns a word for each item, for the layout's own use.
func (b *Builder[T, V]) Codes() []uint32 {
	b.codes = reuse.Resize(b.codes, len(b.Items))
	return b.codes
}

// MaxTag is the greatest tag that Group takes.
const MaxTag = block.Lanes

// Groups are the picks that have each tag.
type Groups [MaxTag + 1][]uint32

// Group sorts picks by their tags, in place and stably.
func (b *Builder[T, V]) Group(picks []uint32, tagOf func(pick uint32) int) (groups Groups) {
	b.tags = reuse.Resize(b.tags, len(picks))
	var counts [MaxTag + 1]int
	for i, pick := range picks {
		tag := tagOf(pick)
		b.tags[i] = uint8(tag)
		counts[tag]++
	}
	var next [MaxTag + 1]int
	start := 0
	for tag, count := range counts {
		next[tag] = start
		groups[tag] = picks[start : start+count]
		start += count
	}
	if slices.Contains(counts[:], len(picks)) {
		return groups
	}
	b.spare = append(b.spare[:0], picks...)
	for i, tag := range b.tags {
		picks[next[tag]] = b.spare[i]
		next[tag]++
	}
	return groups
}
