package forest

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/reuse"
)

const (
	// leafGrain is the fewest leaves worth a goroutine.
	leafGrain = 1024
	// fetchAhead is how many items a build fetches at a time.
	fetchAhead = 16 * block.Lanes
)

// BlocksFor returns the number of blocks in a chunk that is built from n items.
func BlocksFor(n int) (blocks int) {
	for blocks == 0 || n > 1 {
		n = max((n+block.Lanes-1)/block.Lanes, 1)
		blocks += n
	}
	return blocks
}

// ChunkedBlocksFor returns the number of blocks in the chunks of a size that are built from n items.
func ChunkedBlocksFor(n, size int) int {
	blocks := n / size * BlocksFor(size)
	if n%size > 0 {
		blocks += BlocksFor(n % size)
	}
	return blocks
}

// readLeaf appends the items of a leaf to the builder's own, which have the room.
func (b *Builder[T, V]) readLeaf(r block.Ref) {
	f := b.f
	for live := f.Live(r); live != 0; live &= live - 1 {
		s := r.Slot(bits.TrailingZeros8(live))
		n := len(b.own)
		b.own = b.own[:n+1]
		f.Item(s, &b.own[n])
		if f.fat != nil {
			b.fat = b.fat[:n+1]
			f.Fat(s, &b.fat[n])
		}
	}
}

// fill builds a chunk from each size items of order, bottom up, and returns their roots, which hang
// from no lane yet. Unless there is only one chunk, size is a multiple of eight.
func (b *Builder[T, V]) fill(zone uint8, order []uint32, size int) []block.Ref {
	f := b.f
	f.reserve(ChunkedBlocksFor(len(order), size))
	b.links = reuse.Resize(b.links, (len(order)+block.Lanes-1)/block.Lanes)
	level := b.links
	for i := range level {
		level[i].Child = f.alloc(leaf, zone)
	}
	if parts := par.Parts(f.Workers, len(level), leafGrain); parts > 1 {
		leaves := level
		par.Do(parts, parts, func(i int) {
			from, to := par.Range(len(leaves), parts, i)
			b.fillLeaves(leaves[from:to], order[from*block.Lanes:], make([]broadside.Item[T, V], fetchAhead))
		})
	} else {
		b.near = reuse.Resize(b.near, min(len(order), fetchAhead))
		b.fillLeaves(level, order, b.near)
	}
	b.roots = b.roots[:0]
	for level := range slices.Chunk(level, (size+block.Lanes-1)/block.Lanes) {
		for len(level) > 1 {
			level = f.raise(level, zone)
		}
		b.roots = append(b.roots, level[0].Child)
	}
	return b.roots
}

// fillLeaves writes items to leaves, eight each, by way of near.
func (b *Builder[T, V]) fillLeaves(leaves []abi.Link, order []uint32, near []broadside.Item[T, V]) {
	// The items lie anywhere. A short loop that only fetches them has many loads in flight at once.
	order = order[:min(len(order), len(leaves)*block.Lanes)]
	for some := range slices.Chunk(order, len(near)) {
		fetch(near[:len(some)], b.Items, some)
		for from := 0; from < len(some); from += block.Lanes {
			to := min(from+block.Lanes, len(some))
			b.fillLeaf(leaves[0].Child, near[from:to], some[from:to])
			leaves = leaves[1:]
		}
	}
}

// Inlined, this loop would spill its registers, and so have fewer loads in flight.
//
//go:noinline
func fetch[T broadside.Float, V broadside.Vec[T]](dst, items []broadside.Item[T, V], chosen []uint32) {
	for i, at := range chosen[:len(dst)] {
		dst[i] = items[at]
	}
}

func (b *Builder[T, V]) fillLeaf(r block.Ref, items []broadside.Item[T, V], chosen []uint32) {
	f := b.f
	if len(items) < block.Lanes {
		f.wipe(r)
	}
	f.Block(r).SetItems(items)
	dense := f.slots.Dense()
	for lane := range items {
		if id := items[lane].ID; uint(id) < uint(len(dense)) {
			dense[id] = r.Slot(lane)
		} else {
			f.slots.Replace(id, r.Slot(lane))
		}
	}
	if f.fat != nil {
		for lane, at := range chosen {
			f.fat[r.Index()].SetBox(lane, &b.fat[at])
		}
	}
	f.meta[r.Index()].live = uint8(1<<len(chosen) - 1)
	f.Sizes[r.Index()] = int32(len(chosen))
}

// raise gives a level its parents, and returns those in its place.
func (f *Forest[T, V]) raise(level []abi.Link, zone uint8) []abi.Link {
	var parent block.Ref
	for i := range level {
		if i%block.Lanes == 0 {
			parent = f.allocEmpty(inner, zone)
		}
		level[i].Slot = parent.Slot(i % block.Lanes)
		f.link(level[i].Slot, level[i].Child)
		f.Sizes[parent.Index()] += f.Sizes[level[i].Child.Index()]
	}
	f.describe(level)
	parents := level[:(len(level)+block.Lanes-1)/block.Lanes]
	for i := range parents {
		parents[i].Child = level[i*block.Lanes].Slot.Inner()
	}
	return parents
}

// describe writes the lanes that hold a new level.
func (f *Forest[T, V]) describe(level []abi.Link) {
	f.refitAll(level, level[0].Child.IsLeaf())
	for _, link := range level {
		f.Blocks[link.Slot.Index()].Cats[link.Slot.Lane()] = f.Block(link.Child).Categories()
		f.meta[link.Child.Index()].baseline = f.SpanAt(link.Slot)
	}
}
