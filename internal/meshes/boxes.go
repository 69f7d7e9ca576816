package meshes

import (
	"iter"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/exact"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// touchesBox decides exactly whether the face touches a box, by looking for a plane between them.
func (f *facet) touchesBox(boxMin, boxMax vec) bool {
	corners := [3][3]float64{f.corner[0].Array(), f.corner[1].Array(), f.corner[2].Array()}
	a, b, c := &corners[0], &corners[1], &corners[2]
	lo, hi := boxMin.Array(), boxMax.Array()
	within := [3]bool{true, true, true}
	for k := range lo {
		for i := range corners {
			within[i] = within[i] && lo[k] <= corners[i][k] && corners[i][k] <= hi[k]
		}
		// Only the part of the box within the face's own matters, and that is finite.
		lo[k], hi[k] = max(lo[k], min(a[k], b[k], c[k])), min(hi[k], max(a[k], b[k], c[k]))
		if lo[k] > hi[k] {
			return false
		}
	}
	if within[0] || within[1] || within[2] {
		return true
	}
	if f.isSegment() {
		return !beyond(a, b, &lo, &hi, 0, 1) && !beyond(b, a, &lo, &hi, 0, 1)
	}

	var front, back [3]float64 // the corners of the box that are farthest along the normal, and against it
	for k, x := range next {
		y := next[x]
		turn := exact.Sign2(a[x], a[y], b[x], b[y], c[x], c[y]) // as seen along axis k
		for i, j := range next {
			if turn >= 0 && beyond(&corners[i], &corners[j], &lo, &hi, x, y) || turn <= 0 && beyond(&corners[j], &corners[i], &lo, &hi, x, y) {
				return false
			}
		}
		front[k], back[k] = hi[k], lo[k]
		if turn < 0 {
			front[k], back[k] = lo[k], hi[k]
		}
	}
	return f.side(vec{X: front[0], Y: front[1], Z: front[2]}) >= 0 && f.side(vec{X: back[0], Y: back[1], Z: back[2]}) <= 0
}

// beyond reports whether a box lies wholly to the right of the way from a to b, in the plane of two axes.
func beyond(a, b, lo, hi *[3]float64, x, y int) bool {
	leftmostX, leftmostY := hi[x], lo[y]
	if b[y] > a[y] {
		leftmostX = lo[x]
	}
	if b[x] > a[x] {
		leftmostY = hi[y]
	}
	return exact.Sign2(a[x], a[y], b[x], b[y], leftmostX, leftmostY) < 0
}

// sweep returns when the box between two corners, moved by t*delta, first touches the face, and the normal there.
// They touch while they overlap along every direction that could part them.
func (f *facet) sweep(a, b, delta vec) (entry float64, normal vec, ok bool) {
	a, b = a.Sub(f.corner[0]), b.Sub(f.corner[0])
	noise := float64(max(a.Reach(), b.Reach(), f.edge(0).Reach(), f.edge(2).Reach()) * 0x1p-48)
	entry = math.Inf(-1)
	first, last := 0.0, 1.0 // with the benefit of any doubt
	along := func(u vec) {
		speed := u.Dot(delta)
		if speed < 0 {
			u, speed = u.Neg(), -speed
		}
		x0, x1, y0, y1, z0, z1 := u.X*a.X, u.X*b.X, u.Y*a.Y, u.Y*b.Y, u.Z*a.Z, u.Z*b.Z
		least, most := f.extent(u)
		toEnter := least - (max(x0, x1) + max(y0, y1) + max(z0, z1))
		toLeave := most - (min(x0, x1) + min(y0, y1) + min(z0, z1))
		doubt := float64(noise * u.Reach())
		if speed > 0 {
			first, last = max(first, (toEnter-doubt)/speed), min(last, (toLeave+doubt)/speed)
			if t := toEnter / speed; t > entry {
				entry, normal = t, u.Neg()
			}
		} else if toEnter > doubt || toLeave < -doubt {
			last = -1
		}
	}
	along(f.normal)
	along(vec{X: 1})
	along(vec{Y: 1})
	if !f.isSegment() {
		along(vec{Z: 1})
		for i := 0; i < 3 && first <= last; i++ {
			e := f.edge(i)
			along(vec{Y: e.Z, Z: -e.Y})
			along(vec{X: -e.Z, Z: e.X})
			along(vec{X: e.Y, Y: -e.X})
		}
	}
	if entry < 0 { // it starts on the face
		normal = f.front()
		if normal.Dot(a.Add(b)) < 0 {
			normal = normal.Neg()
		}
	}
	normal, _ = geom.Unit(normal)
	return geom.Clamp(entry, 1), normal, first <= last
}

// inFrustum yields the faces whose corners are wholly outside none of a query's planes.
func (m *Mesh[T, V]) inFrustum(q *query.Params[T, V]) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		if m.slab != nil {
			m.cull(m.root, q, 1<<q.PlaneCount-1, yield)
		}
	}
}

// cull is inFrustum below a ref. A bit of cutting stands for each plane that may still rule a face out.
func (m *Mesh[T, V]) cull(ref abi.Ref, q *query.Params[T, V], cutting uint64, yield func(uint32) bool) bool {
	planes := q.PlaneSlice()
	if ref&abi.IsLeaf != 0 {
		leaf := m.leaf(ref)
		for lane, face := range leaf.Faces {
			if leaf.Cats[lane]&q.Mask != 0 && face != uint32(q.Skip) && !culled(leaf, lane, planes, cutting) && !yield(face) {
				return false
			}
		}
		return true
	}
	node := abi.NodeAt[T, V](m.slab, ref)
	for lane, child := range node.Refs {
		if node.Cats[lane]&q.Mask == 0 {
			continue
		}
		var box broadside.Box[T, V]
		node.Box(lane, &box)
		if still, outside := cutBy(&box, planes, cutting); !outside && !m.cull(abi.Ref(child), q, still, yield) {
			return false
		}
	}
	return true
}

// cutBy returns those of some planes that cut a box, unless it is wholly outside one.
func cutBy[T broadside.Float, V broadside.Vec[T]](box *broadside.Box[T, V], planes []query.Plane[T, V], cutting uint64) (still uint64, outside bool) {
	for i := range planes {
		if cutting>>i&1 == 0 {
			continue
		}
		var least, most T
		for k := range len(box.Min) {
			low, high := T(planes[i].Normal[k]*box.Min[k]), T(planes[i].Normal[k]*box.Max[k])
			least, most = least+min(low, high), most+max(low, high)
		}
		if most+planes[i].Offset < 0 {
			return 0, true
		}
		still |= uint64(1-query.Bit(least+planes[i].Offset >= 0)) << i
	}
	return still, false
}

// culled reports whether all corners of a face are outside one of some planes.
func culled[T broadside.Float, V broadside.Vec[T]](leaf *abi.Leaf[T, V], lane int, planes []query.Plane[T, V], cutting uint64) bool {
	for i := range planes {
		outside := cutting>>i&1 != 0
		for corner := 0; outside && corner < len(planes[i].Normal); corner++ {
			outside = geom.Of[T](&planes[i].Normal).Dot(leaf.Corner(corner, lane))+planes[i].Offset < 0
		}
		if outside {
			return true
		}
	}
	return false
}
