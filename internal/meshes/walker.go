package meshes

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/dispatch"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// begin puts a walker at the root.
func (m *Mesh[T, V]) begin(w *abi.Walker[T, V], mask uint32, skip int32) {
	w.Next, w.Top, w.Refs[0] = m.root, 1, abi.Done
	if m.slab == nil {
		w.Next = abi.Done
	}
	w.Mask, w.Skip = mask, skip
	w.Face, w.Lanes = abi.NoFace, 0
}

// advance takes a walker to its next stop at a leaf, and reports whether there is one. The caller
// clears Lanes as it deals with them.
func (m *Mesh[T, V]) advance(search abi.Search, w *abi.Walker[T, V], c *abi.Capsule[T, V]) bool {
	for w.Lanes == 0 {
		if w.Next == abi.Done {
			return false
		}
		dispatch.Seek(search, w, m.slab, c)
	}
	return true
}

// start sets a walker up for a valid query that is no frustum. It returns the search for the nearest
// face, or else for each face.
//
// This is a tenth of a ray's time. Arrays get a statement each, since Go copies them twice in a joint assignment.
func (m *Mesh[T, V]) start(w *abi.Walker[T, V], q *query.Params[T, V], world *worldRay[T, V], first bool) abi.Search {
	m.begin(w, q.Mask, q.Skip)
	each := abi.Search(query.Bit(!first))
	floor, reach := q.Range[0], min(q.Range[1], query.Largest[T]())
	w.Start, w.Best = floor, reach
	w.From = q.A
	switch q.Shape {
	case query.Box:
		w.To = q.B
		return abi.EachBox
	case query.Sphere:
		w.To = q.A
		return abi.FirstPoint + each
	}

	z, slack := len(q.A)-1, abi.SlabSlack*abi.Epsilon[T]()
	w.To = q.B
	w.Near = q.Near
	w.Far = q.Far
	w.InvFar[0], w.InvFar[1], w.InvFar[z] = q.Inv[0]*(1+2*slack), q.Inv[1]*(1+2*slack), q.Inv[z]*(1+2*slack)
	if q.IsSweep() {
		w.InvNear[0], w.InvNear[1], w.InvNear[z] = q.Inv[0]*(1-slack), q.Inv[1]*(1-slack), q.Inv[z]*(1-slack)
		return abi.FirstSweep
	}

	w.InvNear = q.Inv
	w.Origin = q.A
	w.Dir = q.Dir
	w.Blur = 0
	w.Floor, w.Limit = floor*(1-abi.RayMargin[T]()), reach*(1+abi.RayMargin[T]())
	spread := geom.Abs(q.Dir[0]) + geom.Abs(q.Dir[1])
	if z == 2 {
		spread += geom.Abs(q.Dir[z])
	}
	if w.Per, w.Spread = 1, spread; spread < 0x1p-20 || spread > 0x1p20 {
		rescale(w)
	}
	if world != nil {
		widen(w, q, &world.instance.roundoff)
	}
	return abi.FirstRay + each
}

// rescale gives a ray whose direction is very long or short one that products can bear.
func rescale[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V]) {
	if w.Spread == 0 { // it sees every face edge-on
		w.Next = abi.Done
	}
	w.Per = geom.Shrinker(w.Spread)
	w.Spread *= w.Per
	geom.Put[T](&w.Dir, geom.Of[T](&w.Dir).Scale(w.Per))
}

// offer makes a face the walker's best, if it is nearer, or as near and lower.
func offer[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], leaf *abi.Leaf[T, V], lane int, dist T) {
	if face := leaf.Faces[lane]; dist < w.Best || dist == w.Best && face < w.Face {
		w.Best, w.Face, w.Addr = dist, face, w.Leaf.Addr(lane)
		w.Limit = dist * (1 + abi.RayMargin[T]())
	}
}
