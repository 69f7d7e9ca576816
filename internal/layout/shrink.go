package layout

import (
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// shrink is Forest.Shrink for a forest with buckets.
func (b *buckets[T, V]) shrink() (moved []uint32) {
	moved = b.f.Shrink()
	old := b.partitions
	*b = buckets[T, V]{f: b.f}
	if len(old.regions) > 0 {
		b.transplantBelow(&old, forest.Top)
	}
	return moved
}

// transplantBelow copies the partitions of the buckets below a trunk block.
func (b *buckets[T, V]) transplantBelow(old *partitions[T, V], r block.Ref) {
	for lane := range block.Lanes {
		s := r.Slot(lane)
		if top := b.regionBelow(s); top != 0 {
			b.rename(s, b.transplant(old, top))
		} else if child := b.f.At(s); child != 0 && b.f.Kind(child) >= forest.Trunk {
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

// rename ties a canopy to a copy of its partition.
func (b *buckets[T, V]) rename(s block.Slot, id regionID) {
	if b.regions[id].isChunk() {
		b.regions[id].anchor = s
		return
	}
	above := b.f.At(s)
	b.f.SetNote(above, uint32(id))
	lanes, n := b.lanesOf(id)
	for lane, part := range lanes[:n] {
		b.rename(above.Slot(lane), part)
	}
}

// eachAnchor visits the anchors in use below a trunk block.
func (b *buckets[T, V]) eachAnchor(r block.Ref, visit func(block.Slot)) {
	for lane := range block.Lanes {
		switch child := b.f.Block(r).Child(lane); {
		case child == 0:
		case b.f.Kind(child) >= forest.Trunk:
			b.eachAnchor(child, visit)
		default:
			visit(r.Slot(lane))
		}
	}
}
