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
	f.corner[0] = leaf.Corner(0, lane).Wide()
	f.corner[1] = leaf.Corner(1, lane).Wide()
	f.corner[2] = leaf.Corner(len(v)-1, lane).Wide()
	f.normal = leaf.Normal(lane).Wide()
	f.edges = 2*len(v) - 3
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
	w := f.weights(geom.Of[T](p).Wide())
	geom.Put[T](&weights, vec{X: w[0], Y: w[1], Z: w[2]})
	return weights
}

func (f *facet) weights(p vec) (w [3]float64) {
	if !f.isSegment() {
		for i, j := range next {
			w[next[j]] = f.inward(i, p)
		}
		if sum := w[0] + w[1] + w[2]; sum > 0 {
			return [3]float64{w[0] / sum, w[1] / sum, w[2] / sum}
		}
	}
	i := f.longestEdge()
	var along float64
	if e := f.edge(i); e.Dot(e) > 0 {
		along = p.Sub(f.corner[i]).Dot(e) / e.Dot(e)
	}
	w = [3]float64{}
	w[i], w[next[i]] = 1-along, along
	return w
}

// inward returns how far p lies inside an edge of a triangle, times the lengths of edge and normal.
func (f *facet) inward(edge int, p vec) float64 {
	return f.normal.Dot(f.edge(edge).Cross(p.Sub(f.corner[edge])))
}
