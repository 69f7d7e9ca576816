package layout

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/query"
)

// Optimize rebuilds a layout, with each bucket by the surface area heuristic.
//
// Its chunks are in good health, and only edits earn upkeep. So each stays as it is until it is edited.
func Optimize[T broadside.Float, V broadside.Vec[T]](l Layout[T, V]) {
	b := l.AllBuckets()
	spare, promised := b.f.Spare()
	b.optimizing = true
	l.Rebuild()
	b.optimizing = false
	if promised {
		b.f.Reserve(forest.Room{Blocks: b.f.BlockCount() + min(spare, b.f.BlockCount()/8+2*leastSpare)})
	}
}

// AllBuckets implements Layout.
func (b *buckets[T, V]) AllBuckets() *buckets[T, V] { return b }

// arrangeAsOne puts all finite boxes in the first class. The heuristic keeps large ones near the root by
// itself, and a ray then has one tree to descend. They leave as strays if their chunks are ever renewed.
func (t *Tree[T, V]) arrangeAsOne(b *forest.Builder[T, V], l Layer) {
	t.sortIntoClasses(b, l, func(block.Addr, []uint32) {}) // draws the limits, for later edits
	groups := b.Group(b.Picks(), func(pick uint32) int { return query.Bit(exceeds(&b.Items[pick].Box, query.Largest[T]())) })
	for endless, class := range [2]int{0, classes - 1} {
		if picks := groups[endless]; len(picks) > 0 {
			t.build(b, homeOf(l, class), picks)
		}
	}
}

// optimizer builds one bucket. The largest blocks that fit are the roots of its chunks, and the cuts
// above those are its partition.
type optimizer[T broadside.Float, V broadside.Vec[T]] struct {
	*buckets[T, V]
	builder   *forest.Builder[T, V]
	hierarchy *build.Hierarchy[T, V]
	zone      int
}

func (b *buckets[T, V]) buildOptimized(builder *forest.Builder[T, V], home block.Addr, picks []uint32) {
	o := optimizer[T, V]{b, builder, build.NewHierarchy(builder.Items, picks), b.f.Zone(home)}
	if o.fits(build.Root) {
		builder.Hook(home, o.chunk(build.Root))
	} else {
		b.hang(builder, home, o.regionOf(build.Root))
	}
}

// fits leaves a chunk room for inserts, since one that outgrows maxChunk is rebuilt.
func (o *optimizer[T, V]) fits(node build.NodeID) bool {
	return len(o.hierarchy.Order(node)) <= maxChunk-minChunk
}

func (o *optimizer[T, V]) chunk(node build.NodeID) block.Ref {
	root := o.builder.ShapedChunk(o.zone, o.hierarchy, node)
	o.setHealth(root, builtHealth(len(o.hierarchy.Order(node))))
	return root
}

// regionOf builds the chunks of a node that has a block of its own, and returns their partition.
func (o *optimizer[T, V]) regionOf(node build.NodeID) regionID {
	if o.fits(node) {
		// What a chunk's own shape leaves empty is no waste, so pack must not see it.
		packed := forest.BlocksFor(len(o.hierarchy.Order(node)))
		return o.add(region[T, V]{chunks: 1, root: o.chunk(node), blocks: int32(packed)})
	}
	var lanes [block.Lanes]build.NodeID
	return o.divide(node, o.hierarchy.AppendLanes(lanes[:0], node))
}

// divide follows the cuts from a node down to the lanes of its block.
func (o *optimizer[T, V]) divide(node build.NodeID, lanes []build.NodeID) regionID {
	if slices.Contains(lanes, node) {
		return o.regionOf(node)
	}
	axis, plane := o.hierarchy.Cut(node)
	id := o.add(region[T, V]{axis: int32(axis), plane: plane})
	for side, part := range o.hierarchy.Parts(node) {
		o.adopt(id, side, o.divide(part, lanes))
	}
	o.recount(id)
	return id
}

// bySide reports whether a region's plane divides boxes by the length of a side, and not by their centres.
func (r *region[T, V]) bySide() bool { return int(r.axis) >= len(r.center) }

// sidesIn reports whether the lengths of a box's sides suit a region.
func (p *partitions[T, V]) sidesIn(id regionID, box *broadside.Box[T, V]) bool {
	for ; p.regions[id].parent != 0; id = p.regions[id].parent {
		above := &p.regions[p.regions[id].parent]
		if above.bySide() && (build.Measure(box, int(above.axis)) > above.plane) != (p.sideOf(id) == 1) {
			return false
		}
	}
	return true
}

// underSideCut reports whether some plane above a region divides boxes by a side.
func (p *partitions[T, V]) underSideCut(id regionID) bool {
	for ; id != 0 && p.regions[id].parent != 0; id = p.regions[id].parent {
		if p.regions[p.regions[id].parent].bySide() {
			return true
		}
	}
	return false
}
