package meshes

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// patches calls f, until it returns false, for each leaf that q may match, as a mesh of its faces in the world.
// It goes to the nearest leaves first, and f may lower the Reach of q.
func (in *instance[T, V]) patches(q *query.Params[T, V], f func(Mesh[T, V]) bool) {
	if in.mesh.slab != nil {
		loan := borrow[T, V]() // a leaf on the stack would escape through f
		in.patchesBelow(in.mesh.root, q, f, &loan.leaf)
		loan.giveBack()
	}
}

func (in *instance[T, V]) patchesBelow(ref abi.Ref, q *query.Params[T, V], f func(Mesh[T, V]) bool, room *Leaf) bool {
	if ref&abi.IsLeaf != 0 {
		var faces [abi.Lanes]Face[T, V]
		n := 0
		for lane, category := range &in.mesh.leaf(ref).Cats {
			if category&q.Mask != 0 {
				n += query.Bit(in.worldFace(&faces[n], ref.Addr(lane)).mayMatch(q))
			}
		}
		return n == 0 || f(Patch(room, faces[:n]))
	}

	node := abi.NodeAt[T, V](in.mesh.slab, ref)
	var children [abi.Lanes]abi.Ref
	var dists [abi.Lanes]T
	n := 0
	for lane, category := range &node.Cats {
		if category&q.Mask == 0 {
			continue
		}
		var local, box broadside.Box[T, V]
		node.Box(lane, &local)
		in.worldBox(&box, &local)
		if dist, ok := reaches(q, &box); ok {
			i := n
			for ; i > 0 && dists[i-1] > dist; i-- {
				children[i], dists[i] = children[i-1], dists[i-1]
			}
			children[i], dists[i] = abi.Ref(node.Refs[lane]), dist
			n++
		}
	}
	for i, child := range children[:n] {
		if dists[i] <= q.Reach() && !in.patchesBelow(child, q, f, room) {
			return false
		}
	}
	return true
}

// worldFace sets f to a face in the world, and returns f.
func (in *instance[T, V]) worldFace(f *Face[T, V], addr abi.Addr) *Face[T, V] {
	leaf, lane := in.mesh.leaf(addr.Leaf()), addr.Lane()
	f.ID, f.Category = int32(leaf.Faces[lane]), leaf.Cats[lane]
	last := len(f.Corners[0]) - 1
	for i := range last + 1 {
		geom.Put[T](&f.Corners[i], leaf.Corner(i, lane))
		f.Corners[i] = in.at.Apply(f.Corners[i])
	}
	if in.mirrored {
		f.Corners[0], f.Corners[last] = f.Corners[last], f.Corners[0]
	}
	return f
}

// placeCorners gives f the corners of a face in the world.
func (in *instance[T, V]) placeCorners(f *facet, addr abi.Addr) {
	var rounded Face[T, V]
	in.worldFace(&rounded, addr)
	last := len(rounded.Corners[0]) - 1
	for i := range f.corner {
		f.corner[i] = geom.Of[T](&rounded.Corners[min(i, last)]).Wide()
	}
}

// mayMatch reports whether q matches the face's box.
func (f *Face[T, V]) mayMatch(q *query.Params[T, V]) bool {
	var box broadside.Box[T, V]
	a, b, c := &f.Corners[0], &f.Corners[1], &f.Corners[len(box.Min)-1]
	for k := range len(box.Min) {
		box.Min[k], box.Max[k] = min((*a)[k], (*b)[k], (*c)[k]), max((*a)[k], (*b)[k], (*c)[k])
	}
	_, ok := reaches(q, &box)
	return ok
}

// worldBox sets to around all that Apply makes of the points of a box. It adds in the order of Apply,
// and rounding keeps order, so it needs no margin.
func (p *placement[T, V]) worldBox(to, b *broadside.Box[T, V]) {
	z := len(b.Min) - 1
	for k := range len(b.Min) {
		x0, x1 := T(b.Min[0]*p.at.X[k]), T(b.Max[0]*p.at.X[k])
		y0, y1 := T(b.Min[1]*p.at.Y[k]), T(b.Max[1]*p.at.Y[k])
		lo, hi := query.Min(x0, x1)+query.Min(y0, y1), query.Max(x0, x1)+query.Max(y0, y1)
		if z == 2 {
			z0, z1 := T(b.Min[z]*p.at.Z[k]), T(b.Max[z]*p.at.Z[k])
			lo, hi = lo+query.Min(z0, z1), hi+query.Max(z0, z1)
		}
		to.Min[k], to.Max[k] = lo+p.at.Origin[k], hi+p.at.Origin[k]
	}
}

// reaches returns the Entry or DistSq of a box, and whether q matches it.
func reaches[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *broadside.Box[T, V]) (dist T, ok bool) {
	switch q.Shape {
	case query.Box:
		return 0, b.Overlaps(broadside.Box[T, V]{Min: q.A, Max: q.B})
	case query.Sphere:
		dist = q.Distance(&b.Min, &b.Max)
		return dist, dist <= q.Reach()
	case query.Slab:
		entry, exit, _ := q.Span(&b.Min, &b.Max)
		return query.Min(entry, q.Reach()), query.Meets(entry, exit)
	}
	for _, plane := range q.PlaneSlice() {
		var sum T
		for k := range len(b.Min) {
			sum += query.Max(plane.Normal[k]*b.Min[k], plane.Normal[k]*b.Max[k])
		}
		if sum+plane.Offset < 0 {
			return 0, false
		}
	}
	return 0, true
}
