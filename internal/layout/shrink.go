package layout

import (
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// Shrink gives back all memory that the contents do not need. It first rebuilds the chunks that have
// been edited, which fills their blocks, and leaves the others as they are.
func (l *Layout[T, V]) Shrink() {
	var roots []block.Ref
	l.eachAnchor(forest.Top, func(anchor block.Addr) { roots = append(roots, l.f.At(anchor)) })
	for _, root := range roots {
		if anchor, found := l.f.AnchorOf(root); found && l.stateOf(l.f.At(anchor)).edits > 0 {
			p := l.partAt(anchor)
			p.sealed = true // a reinsert would split a leaf that is full already
			l.rebuildPart(p)
		}
	}
	l.trunk.Shrunk(l.f.Shrink())
	old := l.kd
	l.kd = partitions[T, V]{}
	l.schedules = [layers]schedule{}
	l.scratch = scratch[T, V]{}
	if len(old.regions) > 0 {
		l.transplantBelow(&old, forest.Top)
	}
}

// transplantBelow copies the partitions of the buckets below a trunk block.
func (l *Layout[T, V]) transplantBelow(old *partitions[T, V], r block.Ref) {
	for lane := range block.Lanes {
		s := r.Addr(lane)
		if top := l.regionBelow(s); top != 0 {
			l.tie(s, l.transplant(old, top))
		} else if child := l.f.At(s); child != 0 && l.f.Role(child) >= forest.Trunk {
			l.transplantBelow(old, child)
		}
	}
}

func (l *Layout[T, V]) transplant(old *partitions[T, V], id regionID) regionID {
	r := old.regions[id]
	copied := l.kd.add(r)
	if !r.isChunk() {
		for side, part := range r.parts {
			l.kd.adopt(copied, side, l.transplant(old, part))
		}
	}
	return copied
}

// tie gives the canopy in a lane a new partition, and reports whether their shapes match.
func (l *Layout[T, V]) tie(s block.Addr, id regionID) bool {
	child := l.f.At(s)
	if l.kd.regions[id].isChunk() {
		l.kd.regions[id].anchor = s
		return l.f.Role(child) < forest.Trunk
	}
	lanes, n := l.kd.lanesOf(id)
	match := l.f.Role(child) == canopy && int(l.f.Live(child)) == 1<<n-1
	l.f.SetNote(child, uint32(id))
	for lane := 0; match && lane < n; lane++ {
		match = l.tie(child.Addr(lane), lanes[lane])
	}
	return match
}

// eachAnchor visits the anchors in use below a trunk block.
func (l *Layout[T, V]) eachAnchor(r block.Ref, visit func(block.Addr)) {
	for lane := range block.Lanes {
		switch child := l.f.Block(r).Child(lane); {
		case child == 0:
		case l.f.Role(child) >= forest.Trunk:
			l.eachAnchor(child, visit)
		default:
			visit(r.Addr(lane))
		}
	}
}
