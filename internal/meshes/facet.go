package meshes

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
)

type vec = geom.Vec[float64]

// facet is a face in float64, in which Go does its share of the geometry for every space.
type facet struct {
	corner [3]vec // a segment's third repeats its second
	normal vec    // as in the leaf
	edges  int    // 3, or 1 in 2D
}

// next is the corner at which each edge ends.
var next = [3]int{1, 2, 0}

func load[T broadside.Float, V broadside.Vec[T]](f *facet, leaf *abi.Leaf[T, V], lane int) {
	var v V
	i := lane & (abi.Lanes - 1)
	a, b, c, n := &f.corner[0], &f.corner[1], &f.corner[2], &f.normal
	if len(v) == 2 {
		a.X, b.X, c.X = float64(leaf.Row(0)[i]), float64(leaf.Row(1)[i]), float64(leaf.Row(1)[i])
		a.Y, b.Y, c.Y = float64(leaf.Row(2)[i]), float64(leaf.Row(3)[i]), float64(leaf.Row(3)[i])
		a.Z, b.Z, c.Z = 0, 0, 0
		n.X, n.Y, n.Z, f.edges = float64(leaf.Row(4)[i]), float64(leaf.Row(5)[i]), 0, 1
		return
	}
	a.X, b.X, c.X = float64(leaf.Row(0)[i]), float64(leaf.Row(1)[i]), float64(leaf.Row(2)[i])
	a.Y, b.Y, c.Y = float64(leaf.Row(3)[i]), float64(leaf.Row(4)[i]), float64(leaf.Row(5)[i])
	a.Z, b.Z, c.Z = float64(leaf.Row(6)[i]), float64(leaf.Row(7)[i]), float64(leaf.Row(8)[i])
	n.X, n.Y, n.Z, f.edges = float64(leaf.Row(9)[i]), float64(leaf.Row(10)[i]), float64(leaf.Row(11)[i]), 3
}

func (f *facet) isSegment() bool { return f.edges == 1 }

func (f *facet) edge(i int) vec { return f.corner[next[i]].Sub(f.corner[i]) }

// height returns how far p lies in front of the face's plane, times the length of the normal.
func (f *facet) height(p vec) float64 { return f.normal.Dot(p.Sub(f.corner[0])) }

// front returns the front's normal, of unit length. For a face with no area it is square to the longest edge.
func (f *facet) front() vec {
	if normal, length := geom.Unit(f.normal); length > 0 {
		return normal
	}
	return squareTo(f.edge(f.longestEdge()))
}

func (f *facet) longestEdge() (longest int) {
	for i := range f.edges {
		if f.edge(i).Reach() > f.edge(longest).Reach() {
			longest = i
		}
	}
	return longest
}

// extent returns the least and the greatest of the corners along a direction, measured from the first.
func (f *facet) extent(along vec) (least, most float64) {
	b, c := along.Dot(f.corner[1].Sub(f.corner[0])), along.Dot(f.corner[2].Sub(f.corner[0]))
	return min(0, b, c), max(0, b, c)
}

// Weights returns the weight of each corner of a face at the point of its plane that is nearest to p.
// They are all zero if there is no such face.
func (m *Mesh[T, V]) Weights(face int32, p *V) (weights V) {
	if face < 0 || int(face) >= len(m.addrs) {
		return weights
	}
	var f facet
	load(&f, m.leaf(m.addrs[face].Leaf()), m.addrs[face].Lane())
	w := f.weights(geom.Of[T](p).Wide(), float64(abi.Epsilon[T]()))
	geom.Put[T](&weights, vec{X: w[0], Y: w[1], Z: w[2]})
	return weights
}

// weights measures across the longest edge and then along it, so that even in a sliver they give p back.
// A face that is no wider than the rounding of its corners counts as that edge.
func (f *facet) weights(p vec, epsilon float64) (w [3]float64) {
	from := f.longestEdge()
	to := next[from]
	apex := next[to]
	way, length := geom.Unit(f.edge(from))
	if length == 0 {
		w[from] = 1
		return w
	}
	p = p.Sub(f.corner[from])
	if !f.isSegment() {
		toApex := f.corner[apex].Sub(f.corner[from])
		across, _ := geom.Unit(f.normal.Cross(way))
		rounding := float64(epsilon * max(f.corner[from].Reach(), f.corner[to].Reach()))
		if width := toApex.Dot(across); width > rounding {
			w[apex] = p.Dot(across) / width
			p = p.Sub(toApex.Scale(w[apex]))
		}
	}
	w[to] = p.Dot(way) / length
	w[from] = 1 - w[to] - w[apex]
	return w
}
