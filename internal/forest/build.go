package forest

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/par"
)

// pending is the slot of an id whose item is about to be placed.
const pending block.Slot = 1

const (
	// leafGrain is the fewest leaves worth a goroutine.
	leafGrain = 1024
	// fetchAhead is how many items a build fetches at a time.
	fetchAhead = 16 * block.Lanes
)

// Repeated returns the position of an item whose id an earlier one has, or -1. No id may be
// negative or above greatest.
func (f *Forest[T, V]) Repeated(items []broadside.Item[T, V], greatest int32) int {
	table := &f.reuse().table
	table.Reset(len(items), greatest, func(yield func(int32) bool) {
		for i := 0; i < len(items) && yield(items[i].ID); {
			i++
		}
	})
	for i := range items {
		if id := items[i].ID; !table.Claim(id, pending) && !table.Set(id, pending) {
			return i
		}
	}
	return -1
}

// Restart empties the forest and makes it expect the items that Repeated has just passed.
func (f *Forest[T, V]) Restart() {
	f.dropBlocks()
	f.slots, f.scratch.table = f.scratch.table, f.slots
}

// Expect adds the id of an item that is about to be built.
func (f *Forest[T, V]) Expect(id int32) {
	if !f.slots.Claim(id, pending) {
		f.slots.Set(id, pending)
	}
}

// Collect appends the items below a lane to the scratch batch, and frees their blocks. The lanes
// above are untrue until the same items are built there again, or, for a zone, until Settle.
func (f *Forest[T, V]) Collect(s block.Slot) {
	if r := f.At(s); r != 0 {
		b := &f.reuse().Batch
		b.Items = slices.Grow(b.Items, f.SizeAt(s))
		f.collect(b, r)
		f.vacate(s)
		if f.BlockCount() == 1 {
			f.dropBlocks() // what is built next then lies in order
		}
	}
}

func (f *Forest[T, V]) collect(b *Batch[T, V], r block.Ref) {
	if r.IsLeaf() {
		f.appendLeaf(b, r)
	} else {
		for live := f.meta[r.Index()].live; live != 0; live &= live - 1 {
			f.collect(b, f.Block(r).Child(bits.TrailingZeros8(live)))
		}
	}
	f.release(r)
}

func (f *Forest[T, V]) appendLeaf(b *Batch[T, V], r block.Ref) {
	for live := f.meta[r.Index()].live; live != 0; live &= live - 1 {
		s := r.Slot(bits.TrailingZeros8(live))
		b.Items = append(b.Items, broadside.Item[T, V]{})
		f.Item(s, &b.Items[len(b.Items)-1])
		if f.fat != nil {
			b.Fat = append(b.Fat, broadside.Box[T, V]{})
			f.Fat(s, &b.Fat[len(b.Fat)-1])
		}
	}
}

// Reserve makes room to build n items into a few buckets.
func (f *Forest[T, V]) Reserve(n int) { f.reserve(blocksFor(n) + min(n/block.Lanes, 32)) }

// blocksFor returns the number of blocks in a bucket that is built from n items.
func blocksFor(n int) (blocks int) {
	for blocks == 0 || n > 1 {
		n = max((n+block.Lanes-1)/block.Lanes, 1)
		blocks += n
	}
	return blocks
}

// Build makes a bucket of full blocks at an empty anchor, from the items of b that picks names, or
// if that is nil from all. Their ids must be expected. It writes no lane above the anchor.
func (f *Forest[T, V]) Build(anchor block.Slot, b Batch[T, V], picks []uint32) {
	n := len(picks)
	if picks == nil {
		n = len(b.Items)
	}
	if n == 0 {
		return
	}
	f.reserve(blocksFor(n))
	order := f.order(b.Items, picks, n)
	zone, s := uint8(f.Zone(anchor)), f.scratch
	level := Resize(s.links, (len(order)+block.Lanes-1)/block.Lanes)
	s.links = level
	for i := range level {
		level[i].Child = f.alloc(leaf, zone)
	}
	if parts := par.Parts(f.Workers, len(level), leafGrain); parts > 1 {
		leaves := level
		par.Do(parts, parts, func(i int) {
			from, to := par.Range(len(leaves), parts, i)
			f.fill(leaves[from:to], b, order[from*block.Lanes:], make([]broadside.Item[T, V], fetchAhead))
		})
	} else {
		s.near = Resize(s.near, min(n, fetchAhead))
		f.fill(level, b, order, s.near)
	}
	for len(level) > 1 {
		level = f.raise(level, zone)
	}
	f.link(anchor, level[0].Child)
	level[0].Slot = anchor
	f.finish(level)
}

// order returns the n picked positions in k-d order. It sorts in the room that is reserved for
// their blocks, since touching fresh memory can take as long as the whole build.
func (f *Forest[T, V]) order(items []broadside.Item[T, V], picks []uint32, n int) []uint32 {
	sorter := &f.reuse().sorter
	points := sorter.Reset(n, block.Unused[build.Point[T, V]](f.Blocks))
	for i := range points {
		p := &points[i]
		if p.Index = uint32(i); picks != nil {
			p.Index = picks[i]
		}
		locateCenter(&p.At, &items[p.Index].Box)
	}
	return sorter.Order(f.Workers)
}

// fill writes items to leaves, eight each, by way of near.
func (f *Forest[T, V]) fill(leaves []abi.Link, b Batch[T, V], order []uint32, near []broadside.Item[T, V]) {
	// The items lie anywhere. A short loop that only fetches them has many loads in flight at once.
	order = order[:min(len(order), len(leaves)*block.Lanes)]
	for some := range slices.Chunk(order, len(near)) {
		fetch(near[:len(some)], b.Items, some)
		for from := 0; from < len(some); from += block.Lanes {
			to := min(from+block.Lanes, len(some))
			f.fillLeaf(leaves[0].Child, near[from:to], b.Fat, some[from:to])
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

func (f *Forest[T, V]) fillLeaf(r block.Ref, items []broadside.Item[T, V], fat []broadside.Box[T, V], chosen []uint32) {
	if len(items) < block.Lanes {
		f.wipe(r)
	}
	blk, dense := f.Block(r), f.slots.Dense()
	blk.SetItems(items)
	for lane := range items {
		if id := items[lane].ID; uint(id) < uint(len(dense)) {
			dense[id] = r.Slot(lane)
		} else {
			f.slots.Replace(id, r.Slot(lane))
		}
	}
	if f.fat != nil {
		for lane, at := range chosen {
			f.fat[r.Index()].SetBox(lane, &fat[at])
		}
	}
	f.meta[r.Index()].live, f.Sizes[r.Index()] = uint8(1<<len(chosen)-1), int32(len(chosen))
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
	f.finish(level)
	parents := level[:(len(level)+block.Lanes-1)/block.Lanes]
	for i := range parents {
		parents[i].Child = level[i*block.Lanes].Slot.Inner()
	}
	return parents
}

// finish writes the lanes that hold a new level.
func (f *Forest[T, V]) finish(level []abi.Link) {
	f.refitAll(level, level[0].Child.IsLeaf())
	for _, link := range level {
		f.Blocks[link.Slot.Index()].Cats[link.Slot.Lane()] = f.Block(link.Child).Categories()
		f.meta[link.Child.Index()].fresh = f.spanAt(link.Slot)
	}
}
