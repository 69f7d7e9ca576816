package layout

import (
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// shrink is Forest.Shrink for a forest with buckets.
func (b *buckets[T, V]) shrink() (moved []uint32) {
	moved = b.f.Shrink()
	old := b.partitions
	*b = buckets[T, V]{f: b.f, wasteWeight: b.wasteWeight}
	if len(old.regions) > 0 {
		b.transplantBelow(&old, forest.Top)
	}
	return moved
}

// transplantBelow copies the partitions of the buckets below a trunk block.
func (b *buckets[T, V]) transplantBelow(old *partitions[T, V], r block.Ref) {
	for lane := range block.Lanes {
		s := r.Addr(lane)
		if top := b.regionBelow(s); top != 0 {
			b.tie(s, b.transplant(old, top))
		} else if child := b.f.At(s); child != 0 && b.f.Role(child) >= forest.Trunk {
			b.transplantBelow(old, child)
		}
	}
}

func (b *buckets[T, V]) transplant(old *partitions[T, V], id regionID) regionID {
	r := old.regions[id]
	copied := b.add(r)
	if !r.isChunk() {
		for side, part := range r.parts {
			b.adopt(copied, side, b.transplant(old, part))
		}
	}
	return copied
}

// tie gives the canopy in a lane a new partition, and reports whether their shapes match.
func (b *buckets[T, V]) tie(s block.Addr, id regionID) bool {
	child := b.f.At(s)
	if b.regions[id].isChunk() {
		b.regions[id].anchor = s
		return b.f.Role(child) < forest.Trunk
	}
	lanes, n := b.lanesOf(id)
	match := b.f.Role(child) == canopy && int(b.f.Live(child)) == 1<<n-1
	b.f.SetNote(child, uint32(id))
	for lane := 0; match && lane < n; lane++ {
		match = b.tie(child.Addr(lane), lanes[lane])
	}
	return match
}

// eachAnchor visits the anchors in use below a trunk block.
func (b *buckets[T, V]) eachAnchor(r block.Ref, visit func(block.Addr)) {
	for lane := range block.Lanes {
		switch child := b.f.Block(r).Child(lane); {
		case child == 0:
		case b.f.Role(child) >= forest.Trunk:
			b.eachAnchor(child, visit)
		default:
			visit(r.Addr(lane))
		}
	}
}
