package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/query"
)

// region is a node of a k-d partition of space. Either a plane divides it in two, or it is owned by
// one chunk. Items belong where their centres lie, as build.Center measures them.
//
// A partition only steers items. Lanes hold the true bounds, so no fault in it can lose a hit.
type region[T broadside.Float, V broadside.Vec[T]] struct {
	parts  [2]regionID // below and above the plane; none if a chunk owns it
	axis   int32       // as build.Measure counts them; only Optimize cuts by sides
	plane  T
	parent regionID // of an unused region, the next unused one
	chunks int32    // in it

	anchor block.Addr // where its chunk hangs
	root   block.Ref  // of its chunk, while that hangs nowhere
	center V          // of its chunk's bounds, when the planes last followed them
}

// regionID is a position in a list of regions. 0 is none.
type regionID int32

func (r *region[T, V]) isChunk() bool { return r.parts[0] == 0 }

// partitions holds the regions of all of an index's buckets.
type partitions[T broadside.Float, V broadside.Vec[T]] struct {
	regions []region[T, V]
	unused  regionID
}

func (p *partitions[T, V]) copyFrom(src *partitions[T, V]) {
	p.regions = append(p.regions[:0], src.regions...)
	p.unused = src.unused
}

func (p *partitions[T, V]) clear() { *p = partitions[T, V]{regions: p.regions[:0]} }

// isTop reports whether a region is all of its bucket's space.
func (p *partitions[T, V]) isTop(id regionID) bool { return p.regions[id].parent == 0 }

// add returns the id of a new region. It may move the others in memory.
func (p *partitions[T, V]) add(r region[T, V]) regionID {
	if id := p.unused; id != 0 {
		p.unused = p.regions[id].parent
		p.regions[id] = r
		return id
	}
	if len(p.regions) == 0 {
		p.regions = append(p.regions, region[T, V]{})
	}
	p.regions = append(p.regions, r)
	return regionID(len(p.regions) - 1)
}

func (p *partitions[T, V]) release(id regionID) {
	invariant.Assert(id != 0 && p.regions[id].chunks > 0, "a region is released once")
	p.regions[id] = region[T, V]{parent: p.unused}
	p.unused = id
}

func (p *partitions[T, V]) releaseAll(id regionID) {
	if r := p.regions[id]; !r.isChunk() {
		p.releaseAll(r.parts[0])
		p.releaseAll(r.parts[1])
	}
	p.release(id)
}

// eachChunk visits, in order, the region of each chunk within a region.
func (p *partitions[T, V]) eachChunk(id regionID, visit func(*region[T, V])) {
	for r := &p.regions[id]; ; r = &p.regions[r.parts[1]] {
		if r.isChunk() {
			visit(r)
			return
		}
		p.eachChunk(r.parts[0], visit)
	}
}

// owner returns the chunk's region that a box belongs in.
func (p *partitions[T, V]) owner(top regionID, box *broadside.Box[T, V]) *region[T, V] {
	var center V
	build.Center(&center, box)
	regions := p.regions
	r := &regions[top]
	for !r.isChunk() {
		var at T
		if axis := uint(r.axis); axis < uint(len(center)) {
			at = center[axis]
		} else {
			at = build.Measure(box, int(axis))
		}
		// Which part comes next cannot be predicted, so there is no branch on it.
		below, above := r.parts[0], r.parts[1]
		r = &regions[below^(below^above)&-regionID(query.Bit(at > r.plane))]
	}
	return r
}

// sideOf returns which part of its parent a region is.
func (p *partitions[T, V]) sideOf(id regionID) int {
	return query.Bit(p.regions[p.regions[id].parent].parts[1] == id)
}

// bounds returns the box in which the centres of a region lie. For no region, it returns all of space.
func (p *partitions[T, V]) bounds(id regionID) broadside.Box[T, V] {
	box := broadside.Box[T, V]{}.Expand(query.Inf[T]())
	for ; id != 0 && !p.isTop(id); id = p.regions[id].parent {
		above := &p.regions[p.regions[id].parent]
		if above.bySide() {
			continue
		}
		if k := above.axis; p.sideOf(id) == 0 {
			box.Max[k] = min(box.Max[k], above.plane)
		} else {
			box.Min[k] = max(box.Min[k], above.plane)
		}
	}
	return box
}

// plant returns the partition of new chunks, given the cuts between them and their common size.
func (p *partitions[T, V]) plant(cuts []build.Cut[T], roots []block.Ref, size int) regionID {
	if len(roots) == 1 {
		return p.add(region[T, V]{chunks: 1, root: roots[0]})
	}
	first := cuts[0].First / size
	below := p.plant(cuts[1:first], roots[:first], size)
	above := p.plant(cuts[first:], roots[first:], size)
	id := p.add(region[T, V]{axis: int32(cuts[0].Axis), plane: cuts[0].At})
	p.adopt(id, 0, below)
	p.adopt(id, 1, above)
	p.recount(id)
	return id
}

func (p *partitions[T, V]) adopt(parent regionID, side int, part regionID) {
	p.regions[part].parent = parent
	if parent != 0 {
		p.regions[parent].parts[side] = part
	}
}

func (p *partitions[T, V]) recount(id regionID) {
	r := &p.regions[id]
	r.chunks = p.regions[r.parts[0]].chunks + p.regions[r.parts[1]].chunks
}

// substitute puts one region in the place of another.
func (p *partitions[T, V]) substitute(old, fresh regionID) {
	p.adopt(p.regions[old].parent, p.sideOf(old), fresh)
}

// abandon releases a region that is not the top, and gives its space to its sibling, which it returns.
func (p *partitions[T, V]) abandon(id regionID) regionID {
	invariant.Assert(!p.isTop(id), "an abandoned region has a sibling")
	parent := p.regions[id].parent
	sibling := p.regions[parent].parts[1-p.sideOf(id)]
	p.substitute(parent, sibling)
	p.release(parent)
	p.releaseAll(id)
	return sibling
}

// rebalance recounts the regions above one that has changed, and returns the top. Items that come in
// order would make a partition as deep as a list, so it also rotates, as a balanced binary tree does.
// Without that, a million inserts in order take 8 times as long.
// lies reports whether all centres in a region are on one side of another's plane.
func (p *partitions[T, V]) rebalance(id regionID, lies func(id regionID, side int, of *region[T, V]) bool) regionID {
	for !p.isTop(id) {
		id = p.regions[id].parent
		p.recount(id)
		id = p.rotate(id, lies)
	}
	return id
}

// rotate turns a(light, b(middle, heavy)) into b(a(light, middle), heavy), if that is worth it and
// leaves every item in its region. It returns whichever is then on top.
func (p *partitions[T, V]) rotate(a regionID, lies func(regionID, int, *region[T, V]) bool) regionID {
	toB := p.heavierSide(a)
	light, b := p.regions[a].parts[1-toB], p.regions[a].parts[toB]
	if p.regions[b].isChunk() {
		return a
	}
	toHeavy := p.heavierSide(b)
	middle, heavy := p.regions[b].parts[1-toHeavy], p.regions[b].parts[toHeavy]
	if p.regions[heavy].chunks <= 2*p.regions[light].chunks {
		return a
	}
	parallel := p.regions[a].axis == p.regions[b].axis && toB == toHeavy
	if !parallel && !lies(light, 1-toHeavy, &p.regions[b]) {
		return a
	}
	p.substitute(a, b)
	p.adopt(a, toB, middle)
	p.adopt(b, 1-toHeavy, a)
	p.recount(a)
	p.recount(b)
	return b
}

func (p *partitions[T, V]) heavierSide(id regionID) int {
	parts := p.regions[id].parts
	return query.Bit(p.regions[parts[1]].chunks > p.regions[parts[0]].chunks)
}

// lanesOf divides a region into up to eight, in order, by halving the one with the most chunks.
func (p *partitions[T, V]) lanesOf(id regionID) (lanes [block.Lanes]regionID, n int) {
	lanes[0] = id
	for n = 1; n < block.Lanes; n++ {
		most := 0
		for lane := range n {
			if p.regions[lanes[lane]].chunks > p.regions[lanes[most]].chunks {
				most = lane
			}
		}
		halved := &p.regions[lanes[most]]
		if halved.isChunk() {
			break
		}
		copy(lanes[most+2:], lanes[most+1:n])
		copy(lanes[most:], halved.parts[:])
	}
	return lanes, n
}
