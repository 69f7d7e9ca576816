package meshes

import (
	"math"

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
func (m *Mesh[T, V]) start(w *abi.Walker[T, V], q *query.Params[T, V], first bool) abi.Search {
	m.begin(w, q.Mask, q.Skip)
	each := abi.Search(query.Bit(!first))
	w.Start, w.Best = q.Start(), query.Min(q.Reach(), query.Largest[T]())
	switch q.Kind {
	case query.Box:
		w.From, w.To = q.A, q.B
		return abi.EachBox
	case query.Sphere:
		w.From, w.To = q.A, q.A
		return abi.FirstPoint + each
	}
	aim(w, q)
	if q.IsSweep() {
		return abi.FirstSweep
	}
	shear(w, q)
	return abi.FirstRay + each
}

// aim sets the slab test up.
func aim[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], q *query.Params[T, V]) {
	slack := abi.SlabSlack * abi.Epsilon[T]()
	for k := range len(q.A) {
		w.From[k], w.To[k], w.Dir[k] = q.A[k], q.B[k], q.Dir[k]
		w.InvNear[k], w.InvFar[k] = q.Inv[k]*(1-slack), q.Inv[k]*(1+slack)
		w.Near[k], w.Far[k] = q.Near[k], q.Far[k]
	}
}

// axisOrders puts the longest axis last. Bit 0 says that Y is longer than X, and bit 1 that Z is longer than both.
var axisOrders = [4][3]uint8{{1, 2, 0}, {2, 0, 1}, {0, 1, 2}, {0, 1, 2}}

// shear sets the test of faces up for a ray. A ray with no direction sees every face edge-on.
func shear[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], q *query.Params[T, V]) {
	last := len(q.Dir) - 1
	x, y, z := magnitude(q.Dir[0]), magnitude(q.Dir[1]), magnitude(q.Dir[last])
	if x|y|z == 0 {
		w.Next = abi.Done
	}
	if last == 1 {
		return
	}
	// The longest axis cannot be predicted, so there is no branch on it.
	axes := &axisOrders[query.Bit(y > x)|query.Bit(z > max(x, y))<<1]
	for k := range len(q.Dir) {
		w.Axes[k], w.Eye[k] = axes[k]*3*query.RowStep, q.A[axes[k]]
	}
	w.Shear[0], w.Shear[1] = q.Dir[axes[0]]/q.Dir[axes[2]], q.Dir[axes[1]]/q.Dir[axes[2]]
}

// magnitude returns a number that sorts as |x| does.
func magnitude[T broadside.Float](x T) uint64 {
	if query.Wide[T]() {
		return query.Bits(x) &^ (1 << 63)
	}
	return query.Bits(x) &^ (1 << 31)
}

// offer makes a face the walker's best, if it is nearer, or as near and lower.
func offer[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], leaf *abi.Leaf[T, V], lane int, dist T) {
	if face := leaf.Faces[lane]; dist < w.Best || dist == w.Best && face < w.Face {
		w.Best, w.Face, w.Addr = dist, face, w.Leaf.Addr(lane)
	}
}

// frame sets a capsule's frame up, with Z along a direction of unit length. X is the part of another
// direction that is square to Z, if there is one.
func frame[T broadside.Float, V broadside.Vec[T]](c *abi.Capsule[T, V], z, toward vec) (x vec) {
	if len(c.A) == 2 {
		x = vec{X: z.Y, Y: -z.X}
		if x.Dot(toward) < 0 {
			x = x.Neg()
		}
	} else {
		y, length := geom.Unit(z.Cross(toward))
		if length <= float64(toward.Reach()*0x1p-50) {
			y = squareTo(z)
		}
		// Rounding leaves y askew if the two directions are nearly the same.
		x, _ = geom.Unit(y.Cross(z))
		geom.Put[T](&c.Y, z.Cross(x))
	}
	geom.Put[T](&c.X, x)
	geom.Put[T](&c.Z, z)
	return x
}

// squareTo returns a direction of unit length that is at a right angle to v.
func squareTo(v vec) vec {
	square := vec{X: -v.Y, Y: v.X}
	if math.Abs(v.Z) >= math.Abs(v.X) && v.Z != 0 {
		square = vec{Y: v.Z, Z: -v.Y}
	}
	if square, length := geom.Unit(square); length > 0 {
		return square
	}
	return vec{Y: 1}
}
