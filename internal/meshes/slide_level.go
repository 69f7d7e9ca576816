package meshes

import (
	"cmp"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// level is what a capsule slides on: a mesh, or else a scene.
type level[T broadside.Float, V broadside.Vec[T]] struct {
	mesh  *Mesh[T, V]
	scene *Scene[T, V]
	mask  uint32
}

// nearFace is a face near a capsule, in the world.
type nearFace struct {
	facet
	id, face int32
}

// cast is Cast, and also loads the face that it hits.
func (l *level[T, V]) cast(c *broadside.Capsule[T, V], delta *V, hit *Hit[T, V], f *nearFace) bool {
	switch {
	case l.scene == nil && l.mesh.Cast(c, delta, l.mask, 1, hit):
		l.mesh.loadNear(f, hit.Face)
	case l.scene != nil && l.scene.Cast(c, delta, l.mask, hit):
		l.scene.instances[l.scene.positions[hit.ID]].loadNear(f, hit.Face)
	default:
		return false
	}
	return true
}

// findInstances lists the instances near a capsule in s.positions. It returns the largest coordinate of their origins.
func (l *level[T, V]) findInstances(s *scratch[T, V], c *broadside.Capsule[T, V]) (origin float64) {
	var p probe[T, V]
	s.positions = s.positions[:0]
	if l.scene == nil || !p.setCapsule(c, nil, l.mask) {
		return 0
	}
	instances := l.scene.instances
	s.positions = l.scene.tree.AppendIDs(s.positions, *p.query())
	slices.SortFunc(s.positions, func(a, b int32) int { return cmp.Compare(instances[a].id, instances[b].id) })
	for _, position := range s.positions {
		origin = max(origin, geom.Of[T](&instances[position].at.Origin).Wide().Reach())
	}
	return origin
}

// findFaces appends to s.near the faces that a valid capsule may touch, after findInstances.
// They come by ID and Face, so that no tree has a say in a slide.
func (l *level[T, V]) findFaces(s *scratch[T, V], c *broadside.Capsule[T, V]) {
	if l.scene == nil {
		s.faces = s.faces[:0]
		s.listNear(l.mesh, c, l.mask)
		for i, near := 0, s.moreNear(); i < len(near); i++ {
			l.mesh.loadNear(&near[i], s.faces[i])
		}
		return
	}
	for _, position := range s.positions {
		in := &l.scene.instances[position]
		s.faces = s.faces[:0]
		in.listNear(s, c, l.mask)
		for i, near := 0, s.moreNear(); i < len(near); i++ {
			in.loadNear(&near[i], s.faces[i])
		}
	}
}

// moreNear sorts s.faces, and returns room for them at the end of s.near.
func (s *scratch[T, V]) moreNear() []nearFace {
	slices.Sort(s.faces)
	before := len(s.near)
	s.near = slices.Grow(s.near, len(s.faces))[:before+len(s.faces)]
	return s.near[before:]
}

// listNear appends to s.faces those that a valid capsule touches, and some that it nearly does.
func (s *scratch[T, V]) listNear(m *Mesh[T, V], c *broadside.Capsule[T, V], mask uint32) {
	w := &s.walker
	m.startOverlaps(w, c, mask)
	overlapShape(&s.shape, c)
	for m.advance(abi.EachOverlap, w, &s.shape) {
		for faces := &m.leaf(w.Leaf).Faces; w.Lanes != 0; {
			s.faces = append(s.faces, int32(faces[takeLane(w)]))
		}
	}
}

func (in *instance[T, V]) listNear(s *scratch[T, V], c *broadside.Capsule[T, V], mask uint32) {
	var local broadside.Capsule[T, V]
	if in.localCapsule(&local, c) {
		s.listNear(in.mesh, &local, mask)
		return
	}
	var p probe[T, V]
	p.setCapsule(c, nil, mask)
	in.patches(&p.Params, func(patch Mesh[T, V]) bool {
		s.listNear(&patch, c, mask)
		return true
	})
}

func (m *Mesh[T, V]) loadNear(f *nearFace, face int32) {
	addr := m.addrs[face]
	load(&f.facet, m.leaf(addr.Leaf()), addr.Lane())
	f.id, f.face = 0, face
	f.setNormal(query.Wide[T]())
}

// loadNear loads a face as a cast at this instance sees it.
func (in *instance[T, V]) loadNear(f *nearFace, face int32) {
	addr := in.mesh.addrs[face]
	load(&f.facet, in.mesh.leaf(addr.Leaf()), addr.Lane())
	f.id, f.face = in.id, face
	if in.square == 0 {
		in.placeCorners(&f.facet, addr)
	} else {
		x, y, z, origin := columns(&in.at)
		for i := range f.corner {
			p := &f.corner[i]
			*p = x.Scale(p.X).Add(y.Scale(p.Y)).Add(z.Scale(p.Z)).Add(origin)
		}
		if in.mirrored {
			f.corner[0], f.corner[1] = f.corner[1], f.corner[0]
		}
	}
	if f.isSegment() {
		f.corner[2] = f.corner[1]
	}
	f.setNormal(query.Wide[T]())
}

// setNormal takes the normal from the corners, since a leaf's is rounded, which would put steps between the faces
// of a wide floor. A face that has no area in its leaf keeps no normal.
func (f *nearFace) setNormal(wide bool) {
	e := f.edge(0)
	switch {
	case f.normal == vec{}:
	case f.isSegment():
		f.normal, _ = geom.Unit(vec{X: e.Y, Y: -e.X})
	case wide:
		f.normal, _ = normalOf(&Face[float64, [3]float64]{Corners: [3][3]float64{f.corner[0].Array(), f.corner[1].Array(), f.corner[2].Array()}})
	default:
		f.normal = e.Cross(f.corner[2].Sub(f.corner[0]))
	}
}
