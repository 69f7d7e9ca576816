package meshes

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// AppendContaining appends the ids of the instances that contain a point, in rising order.
func (s *Scene[T, V]) AppendContaining(dst []int32, point *V) []int32 {
	before := len(dst)
	s.tree.Each(broadside.InBox(broadside.Box[T, V]{Min: *point, Max: *point}), func(h broadside.Hit[T, V]) bool {
		if in := &s.instances[h.ID]; in.contains(point) {
			dst = append(dst, in.id)
		}
		return true
	})
	slices.Sort(dst[before:])
	return dst
}

// contains asks in the mesh's space. It asks again in the world if rounding could have put the point outside.
func (in *instance[T, V]) contains(point *V) bool {
	if !in.steady {
		return in.containsInWorld(point)
	}
	var local V
	in.localPoint(&local, point)
	return in.mesh.Contains(&local) || in.isNearFace(&local) && in.containsInWorld(point)
}

// isNearFace reports whether a face lies within the roundoff of a point in the mesh's space.
func (in *instance[T, V]) isNearFace(local *V) bool {
	center := geom.Of[T](local)
	roundoff := in.roundoff.at(center)
	var around query.Corners[T, V]
	geom.Put[T](&around.Min, center.Sub(roundoff))
	geom.Put[T](&around.Max, center.Add(roundoff))
	var q query.Params[T, V]
	q.SetBox(&around)
	return q.Valid() && in.mesh.Any(&q, nil)
}

func (in *instance[T, V]) containsInWorld(point *V) (inside bool) {
	// Count the faces on the way out along +X, as Mesh.Contains does.
	way := query.Corners[T, V]{Min: *point, Max: *point}
	way.Max[0] = query.Inf[T]()
	var q query.Params[T, V]
	q.SetBox(&way)
	at := geom.Of[T](point).Wide()
	in.patches(&q, func(patch Mesh[T, V]) bool {
		leaf := patch.leaf(patch.root)
		for lane := 0; lane < abi.Lanes && leaf.Cats[lane] != 0; lane++ {
			var f facet
			load(&f, leaf, lane)
			if f.touchesBox(at, at) {
				inside = true
				return false
			}
			inside = inside != f.crosses(at)
		}
		return true
	})
	return inside
}
