package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/invariant"
)

// A bucket is the items that a trunk puts together. It hangs from a lane of the trunk, called its home.
// A small bucket is one chunk. A large one is several, each of which owns a region of space, and a
// canopy of trunk blocks joins them.

// canopy is the role of those blocks. The note of each is its region.
const canopy = forest.Trunk + 1

func (l *Layout[T, V]) underCanopy(s block.Addr) bool { return l.f.Role(s.Inner()) == canopy }

// home returns the home of the bucket that an anchor lies in.
func (l *Layout[T, V]) home(anchor block.Addr) block.Addr {
	for l.underCanopy(anchor) {
		anchor = l.f.Parent(anchor.Inner())
	}
	return anchor
}

// regionBelow returns the region of the canopy block in a lane, or none.
func (l *Layout[T, V]) regionBelow(s block.Addr) regionID {
	if r := l.f.At(s); l.f.Role(r) == canopy {
		return regionID(l.f.Note(r))
	}
	return 0
}

// regionAt returns the region of the chunk at an anchor, or none if that is a whole bucket.
func (l *Layout[T, V]) regionAt(anchor block.Addr) regionID {
	if !l.underCanopy(anchor) {
		return 0
	}
	lanes, _ := l.kd.lanesOf(regionID(l.f.Note(anchor.Inner())))
	return lanes[anchor.Lane()]
}

// insert adds an item to a bucket, or starts one.
func (l *Layout[T, V]) insert(home block.Addr, item forest.Entry[T, V]) {
	invariant.Assert(!l.underCanopy(home), "an item is inserted at the home of a bucket")
	anchor := home
	if top := l.regionBelow(home); top != 0 {
		anchor = l.kd.owner(top, item.Box).anchor
	}
	before := l.f.BlockCount()
	l.f.Insert(anchor, item)
	l.charge(anchor, edits{count: 1, blocks: l.f.BlockCount() - before})
}

// remove removes an item, and returns the home of its bucket. If the block of that home was emptied
// too, it returns the nearest lane above that still exists.
func (l *Layout[T, V]) remove(s block.Addr) (home block.Addr) {
	before := l.f.BlockCount()
	anchor := l.f.Remove(s)
	home = l.home(anchor)
	switch {
	case l.f.At(anchor) != 0:
		l.charge(anchor, edits{count: 1, blocks: l.f.BlockCount() - before})
	case anchor != home:
		emptied := l.regionAt(anchor)
		l.f.Rebuild(nil, nil, func(builder *forest.Builder[T, V]) { l.rehang(builder, home, l.kd.abandon(emptied)) })
	}
	return home
}

// rebuildBelow is Forest.Rebuild for lanes that may have buckets below them.
func (l *Layout[T, V]) rebuildBelow(lanes []block.Addr, added []broadside.Item[T, V], arrange func(*forest.Builder[T, V])) {
	for _, s := range lanes {
		l.forget(s)
	}
	l.f.Rebuild(lanes, added, arrange)
}

// forget releases the partitions below a lane.
func (l *Layout[T, V]) forget(s block.Addr) {
	r := l.f.At(s)
	switch {
	case len(l.kd.regions) == 0 || r == 0 || l.f.Role(r) < forest.Trunk:
	case l.f.Role(r) == canopy:
		l.kd.releaseAll(l.regionBelow(s))
	default:
		for lane := range block.Lanes {
			l.forget(r.Addr(lane))
		}
	}
}

// build makes a bucket at an empty home, from the items that picks names, or from all if that is nil.
func (l *Layout[T, V]) build(builder *forest.Builder[T, V], home block.Addr, picks []uint32) {
	n := len(picks)
	if picks == nil {
		n = len(builder.Items)
	}
	switch {
	case n == 0:
	case n <= block.Lanes && picks != nil:
		builder.Chunk(home, picks)
	case l.optimizing:
		l.buildOptimized(builder, home, picks)
	case n <= maxChunk:
		builder.Chunk(home, builder.Order(picks, 0).Order)
		l.markBuilt(l.f.At(home), forest.BlocksFor(n))
	default:
		l.hang(builder, home, l.buildChunks(builder, l.f.Zone(home), picks, chunkSize(n, usualChunk)))
	}
}

// buildChunks makes chunks of a size that hang nowhere yet, and returns their partition.
func (l *Layout[T, V]) buildChunks(builder *forest.Builder[T, V], zone int, picks []uint32, size int) regionID {
	plan := builder.Order(picks, size)
	roots := builder.Chunks(zone, plan.Order, size)
	top := l.kd.plant(plan.Cuts, roots, size)
	l.kd.eachChunk(top, func(r *region[T, V]) {
		l.markBuilt(r.root, forest.BlocksFor(int(l.f.Sizes[r.root.Index()])))
	})
	return top
}

// chunkSize returns how many of n items to put in each chunk but the last. That is the usual size,
// unless the last of a few chunks would be too small. Then the others grow to take its items.
func chunkSize(n, usual int) int {
	size := usual
	for n <= fewChunks*size && size < maxChunk && n%size > 0 && n%size < minChunk {
		size += block.Lanes * block.Lanes
	}
	return size
}

// hang fills an empty lane with a region: with the region's chunk, or with a canopy over its chunks.
func (l *Layout[T, V]) hang(builder *forest.Builder[T, V], s block.Addr, id regionID) {
	invariant.Assert(l.f.At(s) == 0, "a region is hung from an empty lane")
	r := &l.kd.regions[id]
	if !r.isChunk() {
		above := builder.Trunk(s, canopy)
		l.f.SetNote(above, uint32(id))
		lanes, n := l.kd.lanesOf(id)
		for lane, part := range lanes[:n] {
			l.hang(builder, above.Addr(lane), part)
		}
		return
	}
	builder.Hook(s, r.root)
	if r.anchor == 0 {
		l.centerAt(&r.center, s)
	}
	r.anchor = s
	r.root = 0
	if r.parent == 0 {
		l.kd.release(id) // a bucket of one chunk needs no partition
	}
}

func (l *Layout[T, V]) centerAt(center *V, s block.Addr) {
	var box broadside.Box[T, V]
	l.f.BoxAt(s, &box)
	build.Center(center, &box)
}

// rehang builds a bucket's canopy anew, after a region of it has changed. That visits the root of
// each chunk, which is under a thousandth of the work of rebuilding the bucket.
func (l *Layout[T, V]) rehang(builder *forest.Builder[T, V], home block.Addr, changed regionID) {
	top := l.kd.rebalance(changed, l.lies)
	l.kd.eachChunk(top, func(r *region[T, V]) {
		if r.root == 0 {
			r.root = l.f.At(r.anchor)
		}
	})
	builder.Unhook(home)
	l.hang(builder, home, top)
}

// lies reports whether the boxes of a region's chunks are all on one side of another's plane.
func (l *Layout[T, V]) lies(id regionID, side int, of *region[T, V]) bool {
	if of.bySide() {
		return false
	}
	all := true
	l.kd.eachChunk(id, func(r *region[T, V]) {
		var box broadside.Box[T, V]
		l.f.BoxAt(r.anchor, &box)
		below := T(box.Max[of.axis]*(2*abi.CenterScale)) <= of.plane
		above := T(box.Min[of.axis]*(2*abi.CenterScale)) >= of.plane
		all = all && r.root == 0 && [2]bool{below, above}[side]
	})
	return all
}
