package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/invariant"
)

// part is what one partial rebuild takes: a chunk, or a few that are neighbours.
type part struct {
	anchor block.Addr // of one of its chunks
	region regionID   // none if it is a bucket of one chunk
	size   int
	sealed bool // it evicts no item
}

// partAt returns the chunk at an anchor as a part.
func (l *Layout[T, V]) partAt(anchor block.Addr) part {
	return part{anchor: anchor, region: l.regionAt(anchor), size: l.f.SizeAt(anchor)}
}

// widen adds neighbours to a part, up to most items, while their mean rate is at least half of its own.
// An item that has only crossed from one of these chunks to another then needs no reinsert.
func (l *Layout[T, V]) widen(p *part, most int) {
	worst := int64(l.stateOf(l.f.At(p.anchor)).rate)
	for p.region != 0 && !l.kd.isTop(p.region) && p.size < most {
		wider := l.kd.regions[p.region].parent
		size, rates := 0, int64(0)
		l.kd.eachChunk(wider, func(c *region[T, V]) {
			size += l.f.SizeAt(c.anchor)
			rates += int64(l.f.SizeAt(c.anchor)) * int64(l.stateOf(l.f.At(c.anchor)).rate)
		})
		if size > most || 2*rates < int64(size)*worst {
			return
		}
		p.region = wider
		p.size = size
	}
}

// rebuildPart rebuilds a part of a bucket, and reinserts the items that belong elsewhere. A chunk that
// is too large splits, and one that is too small gives its items and its region to its neighbours.
func (l *Layout[T, V]) rebuildPart(p part) {
	invariant.Assert(len(l.scratch.evicted) == 0, "no item is out of the forest when a partial rebuild starts")
	home := l.home(p.anchor)
	layer := LayerOf(l.f, home)
	sideLimit := l.trunk.SideLimit(home)
	anchors := l.scratch.anchors
	if p.region == 0 {
		anchors = append(anchors, p.anchor)
	} else {
		l.follow(home)
		l.kd.eachChunk(p.region, func(c *region[T, V]) { anchors = append(anchors, c.anchor) })
	}
	l.f.Rebuild(anchors, nil, func(builder *forest.Builder[T, V]) {
		invariant.Assert(len(builder.Items) == p.size, "a part has the size that was paid for")
		all := l.evictMisplaced(builder, p, sideLimit)
		l.buildPart(builder, home, p.region, !all)
	})
	l.scratch.anchors = anchors[:0]
	l.reinsertEvicted(layer)
}

// evictMisplaced evicts the items of a part that lie outside its region, or have a side over a limit.
// Each costs an insert, so their number is bounded. It reports whether it has evicted all of them.
func (l *Layout[T, V]) evictMisplaced(builder *forest.Builder[T, V], p part, sideLimit T) bool {
	left := max(p.size, maxChunk) / evictShare
	if p.sealed {
		left = 0
	}
	hasNeighbour := p.region != 0 && !l.kd.isTop(p.region)
	if !hasNeighbour {
		left = min(left, p.size-1) // the bucket must keep an item, or its home would be freed
	}
	dissolve := hasNeighbour && p.size < minChunk && p.size <= left
	bounds := l.kd.bounds(p.region)
	bySide := l.kd.underSideCut(p.region)
	for i := len(builder.Items) - 1; i >= 0; i-- {
		box := &builder.Items[i].Box
		inside := centerIn(box, &bounds) || anyCenterIn(box, &bounds)
		if inside && !dissolve && !exceeds(box, sideLimit) && (!bySide || l.kd.sidesIn(p.region, box)) {
			continue
		}
		if left == 0 {
			return false
		}
		left--
		l.scratch.evicted = append(l.scratch.evicted, builder.Items[i])
		builder.Evict(i)
	}
	return true
}

// centerIn is anyCenterIn for a box whose centre is finite, and short enough to inline.
func centerIn[T broadside.Float, V broadside.Vec[T]](b, bounds *broadside.Box[T, V]) bool {
	for k := range len(b.Min) {
		center := T((b.Min[k] + b.Max[k]) * abi.CenterScale)
		if inside := center >= bounds.Min[k] && center <= bounds.Max[k]; !inside {
			return false
		}
	}
	return true
}

// anyCenterIn reports whether the centre of any box, even an endless one, lies in bounds.
func anyCenterIn[T broadside.Float, V broadside.Vec[T]](b, bounds *broadside.Box[T, V]) bool {
	var point broadside.Box[T, V]
	build.Center(&point.Min, b)
	point.Max = point.Min
	return forest.Encloses(bounds, &point)
}

// buildPart builds the items that a region has kept. If some of them are misplaced, the new chunks are due again.
func (l *Layout[T, V]) buildPart(builder *forest.Builder[T, V], home block.Addr, id regionID, misplaced bool) {
	n := len(builder.Items)
	oneChunk := id == 0 || l.kd.regions[id].isChunk()
	switch {
	case n == 0:
		l.rehang(builder, home, l.kd.abandon(id))
	case n <= maxChunk && oneChunk:
		anchor := home
		if id != 0 {
			anchor = l.kd.regions[id].anchor
		}
		l.build(builder, anchor, nil)
		if id != 0 {
			l.centerAt(&l.kd.regions[id].center, anchor)
		}
		if misplaced {
			l.markDue(l.f.At(anchor))
		}
	default:
		size := usualChunk
		if oneChunk {
			size = splitChunk
		}
		fresh := l.buildChunks(builder, l.f.Zone(home), nil, chunkSize(n, size))
		if misplaced {
			l.kd.eachChunk(fresh, func(c *region[T, V]) { l.markDue(c.root) })
		}
		if id != 0 {
			l.kd.substitute(id, fresh)
			l.kd.releaseAll(id)
		}
		l.rehang(builder, home, fresh)
	}
}
