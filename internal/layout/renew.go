package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/query"
)

// strayShare is the most of its items that a renewal hands over, each of which costs an insert.
const strayShare = 6

// renewal is a part of a bucket to rebuild.
type renewal[T broadside.Float] struct {
	anchor    block.Addr // of one of its chunks
	region    regionID   // none if that is the whole bucket
	size      int
	maxStrays int
	longest   T // an item with a longer side is a stray too
}

// renewalAt returns the renewal of the chunk at an anchor, together with as many of its neighbours as
// make up to most items, if they need it nearly as much. Items that have only strayed from one of
// those to another then need no inserts.
func (b *buckets[T, V]) renewalAt(anchor block.Addr, most int) renewal[T] {
	r := renewal[T]{anchor: anchor, region: b.regionAt(anchor), size: b.f.SizeAt(anchor), longest: query.Inf[T]()}
	worst := int(b.health(b.f.At(anchor)).rate)
	for r.region != 0 && b.regions[r.region].parent != 0 && r.size < most {
		wider := b.regions[r.region].parent
		size, need := 0, int64(0)
		b.eachChunk(wider, func(c *region[T, V]) {
			size += b.f.SizeAt(c.anchor)
			need += int64(b.f.SizeAt(c.anchor)) * int64(b.health(b.f.At(c.anchor)).rate)
		})
		if size > most || 2*need < int64(size)*int64(worst) {
			break
		}
		r.region = wider
		r.size = size
	}
	r.maxStrays = max(r.size, maxChunk) / strayShare
	return r
}

// renew rebuilds a part of a bucket, which it splits if it is too large, and gives up if it is too
// small. It leaves the strays in b.strays, for the layout to insert, and returns the bucket's home.
func (b *buckets[T, V]) renew(r renewal[T]) (home block.Addr) {
	home = b.home(r.anchor)
	l := &b.ledgers[LayerOf(b.f, home)]
	l.credit = max(l.credit-price(r.size), 0)
	b.anchors = b.anchors[:0]
	if r.region == 0 {
		b.anchors = append(b.anchors, r.anchor)
	} else {
		b.follow(home)
		b.eachChunk(r.region, func(c *region[T, V]) { b.anchors = append(b.anchors, c.anchor) })
	}
	if len(b.anchors) == 1 && b.onlyOutgrown(r.anchor) {
		b.halve(home, r)
		return home
	}
	b.f.Rebuild(b.anchors, nil, func(builder *forest.Builder[T, V]) {
		clean := b.sift(builder, &r)
		b.replant(builder, home, r.region, clean)
	})
	return home
}

// onlyOutgrown reports whether a chunk is too large, and otherwise in fair shape.
func (b *buckets[T, V]) onlyOutgrown(anchor block.Addr) bool {
	return b.f.SizeAt(anchor) > maxChunk && b.health(b.f.At(anchor)).maxSize() == maxChunk && b.survey(anchor) < fairRate
}

// halve splits a chunk between its leaves. The few items that are then on the wrong side wait for
// a full renewal.
func (b *buckets[T, V]) halve(home block.Addr, r renewal[T]) {
	b.f.Regroup(r.anchor, func(builder *forest.Builder[T, V]) {
		const step = block.Lanes * block.Lanes
		leaves := len(builder.Items)
		first := (leaves/2 + step) / step * step
		plan := builder.Order(nil, first)
		halves := b.plant(plan.Cuts, builder.ChunksOfLeaves(b.f.Zone(home), plan.Order, first), first)
		b.eachChunk(halves, func(c *region[T, V]) {
			c.blocks = int32(forest.BlocksFor(min(first, leaves) * block.Lanes))
			leaves -= first
			h := builtHealth(maxChunk)
			h.edits = 1
			b.setHealth(c.root, h)
		})
		if r.region != 0 {
			b.substitute(r.region, halves)
			b.release(r.region)
		}
		b.rehang(builder, home, halves)
	})
}

// sift takes the strays out of a renewal, and reports whether it could take them all.
func (b *buckets[T, V]) sift(builder *forest.Builder[T, V], r *renewal[T]) bool {
	bounds := b.bounds(r.region)
	everyone := r.region != 0 && b.regions[r.region].parent != 0 && r.size < minChunk && r.size <= r.maxStrays
	bySide := b.underSideCut(r.region)
	left := r.maxStrays
	if r.region != 0 && b.regions[r.region].parent == 0 {
		left = min(left, r.size-1) // a whole partition has no neighbour to leave its space to
	}
	for i := len(builder.Items) - 1; i >= 0; i-- {
		box := &builder.Items[i].Box
		inside := (centerIn(box, &bounds) || coreMeets(box, &bounds) || oddCenterIn(box, &bounds)) && (!bySide || b.sidesIn(r.region, box))
		if !everyone && inside && !exceeds(box, r.longest) {
			continue
		}
		if left == 0 {
			return false
		}
		left--
		b.strays = append(b.strays, forest.Stray[T, V]{})
		builder.Leave(i, &b.strays[len(b.strays)-1])
	}
	return true
}

// centerIn is oddCenterIn for a box whose centre is finite, and short enough to inline.
func centerIn[T broadside.Float, V broadside.Vec[T]](b, bounds *broadside.Box[T, V]) bool {
	for k := range len(b.Min) {
		center := T((b.Min[k] + b.Max[k]) * abi.CenterScale)
		if inside := center >= bounds.Min[k] && center <= bounds.Max[k]; !inside {
			return false
		}
	}
	return true
}

// coreMeets reports whether the middle half of a finite box meets bounds. In a heap, regions are far
// smaller than the boxes, and to hand those over would gain nothing.
func coreMeets[T broadside.Float, V broadside.Vec[T]](b, bounds *broadside.Box[T, V]) bool {
	for k := range len(b.Min) {
		center := T((b.Min[k] + b.Max[k]) * abi.CenterScale)
		reach := T((b.Max[k] - b.Min[k]) * (abi.CenterScale / 2))
		if meets := center+reach >= bounds.Min[k] && center-reach <= bounds.Max[k]; !meets {
			return false
		}
	}
	return true
}

// oddCenterIn reports whether the centre of any box, even an endless one, lies in bounds.
func oddCenterIn[T broadside.Float, V broadside.Vec[T]](b, bounds *broadside.Box[T, V]) bool {
	var point broadside.Box[T, V]
	build.Center(&point.Min, b)
	point.Max = point.Min
	return forest.Encloses(bounds, &point)
}

// replant builds the items of a region in its place. Unless they are clean of strays, they stay due.
func (b *buckets[T, V]) replant(builder *forest.Builder[T, V], home block.Addr, id regionID, clean bool) {
	n := len(builder.Items)
	switch {
	case id == 0:
		b.build(builder, home, nil)
		if !clean && b.regionBelow(home) == 0 {
			b.condemn(b.f.At(home))
		}
		return
	case n == 0:
		b.rehang(builder, home, b.abandon(id))
		return
	case n <= maxChunk && b.regions[id].isChunk():
		b.build(builder, b.regions[id].anchor, nil)
		b.regions[id].blocks = int32(forest.BlocksFor(n))
		b.centerAt(&b.regions[id].center, b.regions[id].anchor)
	default:
		fresh := b.buildChunks(builder, b.f.Zone(home), nil, n)
		b.substitute(id, fresh)
		b.releaseAll(id)
		if !clean {
			b.eachChunk(fresh, func(c *region[T, V]) { b.condemn(c.root) })
		}
		b.rehang(builder, home, fresh)
		return
	}
	if !clean {
		b.condemn(b.f.At(b.regions[id].anchor))
	}
}

// condemn makes a chunk as due as can be, until it is rebuilt.
func (b *buckets[T, V]) condemn(root block.Ref) { b.setHealth(root, health{rate: maxRate}) }

// nextStray takes the last stray. It is valid until the next renewal.
func (b *buckets[T, V]) nextStray() forest.Entry[T, V] {
	last := len(b.strays) - 1
	s := &b.strays[last]
	b.strays = b.strays[:last]
	return forest.Entry[T, V]{ID: s.ID, Category: s.Category, Box: &s.Box, Fat: &s.Fat}
}

// follow moves the planes of a bucket along with its chunks. Otherwise a scene that drifts,
// contracts or expands would turn all its items into strays.
func (b *buckets[T, V]) follow(home block.Addr) {
	if top := b.regionBelow(home); top != 0 {
		b.drift(top)
	}
}

// drift returns how far the chunks of a region have moved since the last call, and moves its planes.
func (b *buckets[T, V]) drift(id regionID) (moved V) {
	r := &b.regions[id]
	if r.isChunk() {
		before := r.center
		b.centerAt(&r.center, r.anchor)
		for k := range len(moved) {
			moved[k] = r.center[k] - before[k]
		}
		return moved
	}
	below, above := b.drift(r.parts[0]), b.drift(r.parts[1])
	for k := range len(moved) {
		moved[k] = common(below[k], above[k])
	}
	if r.bySide() {
		return moved
	}
	if plane := r.plane + moved[r.axis]; query.Finite(plane) {
		r.plane = plane
	}
	return moved
}

// common returns the motion that two neighbours share:
//
//	0, if they move in opposite directions
//	otherwise their mean, but at most twice the lesser
//
// This is the monotonized central limiter. One runaway item cannot drag a plane along.
func common[T broadside.Float](a, b T) T {
	mean := T(a/2) + T(b/2)
	switch {
	case a > 0 && b > 0:
		return min(mean, 2*min(a, b))
	case a < 0 && b < 0:
		return max(mean, 2*max(a, b))
	}
	return 0
}
