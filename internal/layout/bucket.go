package layout

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/reuse"
)

// The sizes of chunks, in items. A chunk is what one edit may have to rebuild, and at these sizes
// its root is the fourth level of blocks.
const (
	minChunk   = 384
	usualChunk = 2048
	maxChunk   = 3072
)

// canopy is the role of trunk block that joins the chunks of a bucket. Its note is its region.
const canopy = forest.Trunk + 1

// buckets is what every layout puts its items in. A bucket hangs from a lane of the trunk, called its
// home. It is one chunk, or if it is large, several under a canopy, each of which owns a region.
type buckets[T broadside.Float, V broadside.Vec[T]] struct {
	f *forest.Forest[T, V]
	partitions[T, V]
	budget
	wasteWeight T    // see survey
	optimizing  bool // during Optimize

	// Memory to reuse.
	strays  []forest.Stray[T, V]
	due     []dueChunk
	jumpers []int32
	anchors []block.Addr
	meter   reuse.Meter
}

func (b *buckets[T, V]) copyFrom(src *buckets[T, V]) {
	b.partitions.copyFrom(&src.partitions)
	b.budget = src.budget
}

// reset forgets all buckets.
func (b *buckets[T, V]) reset() {
	b.partitions = partitions[T, V]{regions: b.regions[:0]}
	b.budget = budget{}
}

// Clear implements Layout.
func (b *buckets[T, V]) Clear() {
	b.f.Clear()
	b.reset()
}

func (b *buckets[T, V]) bytes() int {
	n := reuse.Bytes(b.regions) + reuse.Bytes(b.strays) + reuse.Bytes(b.due)
	return n + reuse.Bytes(b.jumpers) + reuse.Bytes(b.anchors)
}

func (b *buckets[T, V]) underCanopy(s block.Addr) bool { return b.f.Role(s.Inner()) == canopy }

// home returns the home of the bucket that an anchor lies in.
func (b *buckets[T, V]) home(anchor block.Addr) block.Addr {
	for b.underCanopy(anchor) {
		anchor = b.f.Parent(anchor.Inner())
	}
	return anchor
}

// regionBelow returns the region of the canopy block in a lane, or none.
func (b *buckets[T, V]) regionBelow(s block.Addr) regionID {
	if r := b.f.At(s); b.f.Role(r) == canopy {
		return regionID(b.f.Note(r))
	}
	return 0
}

// regionAt returns the region of the chunk at an anchor, or none if that is a whole bucket.
func (b *buckets[T, V]) regionAt(anchor block.Addr) regionID {
	if !b.underCanopy(anchor) {
		return 0
	}
	lanes, _ := b.lanesOf(regionID(b.f.Note(anchor.Inner())))
	return lanes[anchor.Lane()]
}

// insert adds an item to a bucket, or starts one.
func (b *buckets[T, V]) insert(home block.Addr, item forest.Entry[T, V]) {
	f := b.f
	anchor := home
	if root := f.At(home); f.Role(root) != canopy {
		f.Insert(home, item)
	} else {
		owner := b.owner(regionID(f.Note(root)), item.Box)
		anchor = owner.anchor
		before := f.BlockCount()
		f.Insert(anchor, item)
		owner.blocks += int32(f.BlockCount() - before)
	}
	if b.sampler.picks() {
		b.charge(anchor, sampleOf)
	}
}

// remove removes an item. It returns the lane nearest above it that belongs to the layout's own
// trunk and is left: its home, unless that went too.
func (b *buckets[T, V]) remove(s block.Addr) (home block.Addr) {
	anchor := b.f.Remove(s)
	home = b.home(anchor)
	switch {
	case b.f.At(anchor) != 0:
		rate := int(b.charge(anchor, 1))
		b.ledgers[LayerOf(b.f, anchor)].credit += min(removalWeight*rate, maxRate) - rate
	case anchor != home:
		emptied := b.regionAt(anchor)
		b.f.Rebuild(nil, nil, func(builder *forest.Builder[T, V]) { b.rehang(builder, home, b.abandon(emptied)) })
	}
	return home
}

// rebuild is Forest.Rebuild for lanes that may have buckets below them.
func (b *buckets[T, V]) rebuild(lanes []block.Addr, added []broadside.Item[T, V], arrange func(*forest.Builder[T, V])) {
	for _, s := range lanes {
		b.forget(s)
	}
	b.f.Rebuild(lanes, added, arrange)
}

// rebuildLayer rebuilds all of a layer, which settles its ledger.
func (b *buckets[T, V]) rebuildLayer(l Layer, added []broadside.Item[T, V], arrange func(*forest.Builder[T, V])) {
	lanes := l.lanes()
	b.ledgers[l] = ledger{}
	b.rebuild(lanes[:], added, arrange)
}

// forget releases the partitions below a lane.
func (b *buckets[T, V]) forget(s block.Addr) {
	r := b.f.At(s)
	switch {
	case len(b.regions) == 0 || r == 0 || b.f.Role(r) < forest.Trunk:
	case b.f.Role(r) == canopy:
		b.releaseAll(b.regionBelow(s))
	default:
		for lane := range block.Lanes {
			b.forget(r.Addr(lane))
		}
	}
}

// build makes a bucket at an empty home, from the items that picks names, or from all if that is nil.
func (b *buckets[T, V]) build(builder *forest.Builder[T, V], home block.Addr, picks []uint32) {
	n := len(picks)
	if picks == nil {
		n = len(builder.Items)
	}
	switch {
	case n == 0:
	case n <= block.Lanes && picks != nil:
		builder.Chunk(home, picks)
	case b.optimizing:
		b.buildOptimized(builder, home, picks)
	case n <= maxChunk:
		builder.Chunk(home, builder.Order(picks, 0).Order)
		b.setHealth(b.f.At(home), builtHealth(n))
	default:
		b.hang(builder, home, b.buildChunks(builder, b.f.Zone(home), picks, n))
	}
}

// buildChunks makes chunks that hang nowhere yet, and returns their partition.
func (b *buckets[T, V]) buildChunks(builder *forest.Builder[T, V], zone int, picks []uint32, n int) regionID {
	size := chunkSize(n)
	plan := builder.Order(picks, size)
	roots := builder.Chunks(zone, plan.Order, size)
	top := b.plant(plan.Cuts, roots, size)
	b.eachChunk(top, func(r *region[T, V]) {
		items := int(b.f.Sizes[r.root.Index()])
		r.blocks = int32(forest.BlocksFor(items))
		b.setHealth(r.root, builtHealth(items))
	})
	return top
}

// chunkSize returns how many of n items to put in each chunk but the last.
func chunkSize(n int) int {
	const (
		subtree = block.Lanes * block.Lanes * block.Lanes
		step    = block.Lanes * block.Lanes
	)
	chunks := func(size int) int { return (n + size - 1) / size }
	levels := func(size int) int { return (bits.Len(uint(chunks(size)-1)) + 2) / 3 }
	size := usualChunk
	// Larger chunks are worth it if they spare queries a level of the canopy.
	for levels(size) > levels(maxChunk) {
		size += subtree
	}
	// A few chunks can share out what is too little for one of its own.
	for chunks(size) <= 2*block.Lanes && size < maxChunk && n%size > 0 && n%size < minChunk {
		size += step
	}
	return size
}

// hang gives a region an empty lane: it hooks its chunk there, or builds a canopy.
func (b *buckets[T, V]) hang(builder *forest.Builder[T, V], s block.Addr, id regionID) {
	r := &b.regions[id]
	if !r.isChunk() {
		above := builder.Trunk(s, canopy)
		b.f.SetNote(above, uint32(id))
		lanes, n := b.lanesOf(id)
		for lane, part := range lanes[:n] {
			b.hang(builder, above.Addr(lane), part)
		}
		return
	}
	builder.Hook(s, r.root)
	if r.anchor == 0 {
		b.centerAt(&r.center, s)
	}
	r.anchor = s
	r.root = 0
	if r.parent == 0 {
		b.release(id)
	}
}

func (b *buckets[T, V]) centerAt(center *V, s block.Addr) {
	var box broadside.Box[T, V]
	b.f.BoxAt(s, &box)
	build.Center(center, &box)
}

// rehang builds a bucket's canopy anew, after a region of it has changed. It touches each chunk's
// root, which comes to under a thousandth of rebuilding the bucket.
func (b *buckets[T, V]) rehang(builder *forest.Builder[T, V], home block.Addr, changed regionID) {
	top := b.rebalance(changed, b.lies)
	b.eachChunk(top, func(r *region[T, V]) {
		if r.root == 0 {
			r.root = b.f.At(r.anchor)
		}
	})
	builder.Unhook(home)
	b.hang(builder, home, top)
}

// lies reports whether the boxes of a region's chunks are all on one side of another's plane.
func (b *buckets[T, V]) lies(id regionID, side int, of *region[T, V]) bool {
	if of.bySide() {
		return false
	}
	all := true
	b.eachChunk(id, func(r *region[T, V]) {
		var box broadside.Box[T, V]
		b.f.BoxAt(r.anchor, &box)
		below := T(box.Max[of.axis]*(2*abi.CenterScale)) <= of.plane
		above := T(box.Min[of.axis]*(2*abi.CenterScale)) >= of.plane
		all = all && r.root == 0 && [2]bool{below, above}[side]
	})
	return all
}
