package main

import (
	"math"
	"sync"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
)

// index is a Go peer's tree. An id is a position in the boxes that it was built from.
type index[T broadside.Float, V broadside.Vec[T]] struct {
	size    int
	search  func(dst []int32, q broadside.Box[T, V]) []int32
	within  func(dst []int32, s broadside.Sphere[T, V]) []int32 // if nil, search and a test stand in
	closest func(r *broadside.Ray[T, V]) work.Tally
	nearest func(p V) work.Tally
}

// maker turns boxes into a peer's own types, and returns the function that builds, to be timed.
type maker[T broadside.Float, V broadside.Vec[T]] func(boxes []broadside.Box[T, V]) func() index[T, V]

// goPeer is how a Go library is driven.
type goPeer[T broadside.Float, V broadside.Vec[T]] struct {
	name         string
	verbs        []verb
	load, insert maker[T, V]
	frames       func() (pass, error) // if nil, a frame loads anew
}

func goPeers[T broadside.Float, V broadside.Vec[T]](s *stage[T, V], points bool) (libraries []library) {
	flat := s.space().dims == 2
	var peers []goPeer[T, V]
	switch {
	case points && flat:
		peers = []goPeer[T, V]{orbPeer(s), gonumPeer[T, V]()}
	case points:
		peers = []goPeer[T, V]{gonumPeer[T, V]()}
	case flat:
		peers = []goPeer[T, V]{tidwallPeer[T, V](), simplefeaturesPeer[T, V](), box2dPeer(s), rtreegoPeer[T, V]()}
	default:
		peers = []goPeer[T, V]{rtreegoPeer[T, V]()}
	}
	for _, p := range peers {
		libraries = append(libraries, p.bind(s))
	}
	return append(libraries, plainLoop(s))
}

func (p goPeer[T, V]) bind(s *stage[T, V]) library {
	loaded := sync.OnceValue(func() index[T, V] { return p.load(s.Boxes)() })
	var ids []int32
	asking := func(ask func(x *index[T, V], i int) work.Tally) ability {
		return ability{start: func() (pass, error) {
			x := loaded()
			return timed(func(n int) (sum work.Tally) {
				for i := range n {
					t := ask(&x, i)
					sum = work.Tally{Hits: sum.Hits + t.Hits, Distance: sum.Distance + t.Distance}
				}
				return sum
			}), nil
		}}
	}
	all := map[verb]ability{
		box: asking(func(x *index[T, V], i int) work.Tally {
			ids = x.search(ids[:0], s.QueryBoxes[i])
			return work.Tally{Hits: len(ids)}
		}),
		sphere: asking(func(x *index[T, V], i int) work.Tally {
			ids = x.inSphere(ids[:0], s.Spheres[i], s.Boxes)
			return work.Tally{Hits: len(ids)}
		}),
		ray:     asking(func(x *index[T, V], i int) work.Tally { return x.closest(&s.Rays[i]) }),
		nearest: asking(func(x *index[T, V], i int) work.Tally { return x.nearest(s.Points[i]) }),
		pairs: {start: func() (pass, error) {
			x, boxes, finder := loaded(), s.inOrder(s.Boxes, len(s.Boxes)), new(pairFinder[T, V])
			return timed(func(n int) work.Tally { return finder.find(x, boxes[:n], s.order) }), nil
		}},
		frame:  {start: p.frames, whole: true},
		load:   building(s, p.load),
		insert: building(s, p.insert),
	}
	if p.frames == nil {
		all[frame] = ready(reloading(s, p.load))
	}
	l := library{name: p.name, abilities: map[verb]ability{}}
	for _, v := range p.verbs {
		l.abilities[v] = all[v]
	}
	return l
}

func building[T broadside.Float, V broadside.Vec[T]](s *stage[T, V], prepare maker[T, V]) ability {
	return ready(func(r request) (outcome, error) {
		build := prepare(s.Boxes[:r.units])
		return clock(func() work.Tally { return work.Tally{Hits: build().size} }), nil
	})
}

// reloading does a frame by building a new tree, which for R-trees beats moving every item.
func reloading[T broadside.Float, V broadside.Vec[T]](s *stage[T, V], prepare maker[T, V]) pass {
	var finder pairFinder[T, V]
	var ids []int32
	return func(r request) (outcome, error) {
		for len(ids) < r.units {
			ids = append(ids, int32(len(ids)))
		}
		boxes := s.inOrder(s.at(r.frame), r.units)
		build := prepare(boxes)
		return clock(func() work.Tally { return finder.find(build(), boxes, ids) }), nil
	}
}

// pairFinder lists pairs with one query for each item, as no Go peer can cross a tree with itself.
type pairFinder[T broadside.Float, V broadside.Vec[T]] struct {
	near  []int32
	pairs []broadside.Pair
}

func (f *pairFinder[T, V]) find(x index[T, V], boxes []broadside.Box[T, V], ids []int32) work.Tally {
	f.pairs = f.pairs[:0]
	for i, b := range boxes {
		f.near = x.search(f.near[:0], b)
		for _, other := range f.near {
			if ids[i] < other {
				f.pairs = append(f.pairs, broadside.Pair{A: ids[i], B: other})
			}
		}
	}
	return work.Tally{Hits: len(f.pairs)}
}

func (x *index[T, V]) inSphere(dst []int32, s broadside.Sphere[T, V], boxes []broadside.Box[T, V]) []int32 {
	if x.within != nil {
		return x.within(dst, s)
	}
	for _, id := range x.search(dst, around(s)) {
		if distSq(&boxes[id], s.Center) <= s.Radius*s.Radius {
			dst = append(dst, id)
		}
	}
	return dst
}

// around returns a box that holds all that touches s, however the distance rounds.
func around[T broadside.Float, V broadside.Vec[T]](s broadside.Sphere[T, V]) (b broadside.Box[T, V]) {
	for k := range len(s.Center) {
		reach := s.Radius + (s.Radius+T(math.Abs(float64(s.Center[k]))))*5e-7
		b.Min[k], b.Max[k] = s.Center[k]-reach, s.Center[k]+reach
	}
	return b
}

func distSq[T broadside.Float, V broadside.Vec[T]](b *broadside.Box[T, V], p V) (sum T) {
	for k := range len(p) {
		d := max(b.Min[k]-p[k], p[k]-b.Max[k], 0)
		sum += T(d * d) // not fused, as in Broadside
	}
	return sum
}

// neighbours is the tally of a nearest-neighbour query.
func neighbours[T broadside.Float](count int, farthestSq T) work.Tally {
	return work.Tally{Hits: count, Distance: math.Sqrt(float64(farthestSq))}
}

// slab is a 2D ray, ready to be tested against boxes.
type slab[T broadside.Float] struct {
	x, y, inverseX, inverseY, tMin, tMax T
}

func newSlab[T broadside.Float, V broadside.Vec[T]](r *broadside.Ray[T, V]) slab[T] {
	return slab[T]{r.Origin[0], r.Origin[1], 1 / r.Dir[0], 1 / r.Dir[1], r.TMin, r.TMax}
}

func (s *slab[T]) entry(low, high [2]T) (T, bool) {
	x0, x1 := (low[0]-s.x)*s.inverseX, (high[0]-s.x)*s.inverseX
	y0, y1 := (low[1]-s.y)*s.inverseY, (high[1]-s.y)*s.inverseY
	entry := max(s.tMin, min(x0, x1), min(y0, y1))
	return entry, entry <= min(s.tMax, max(x0, x1), max(y0, y1))
}

func xy[T broadside.Float, V broadside.Vec[T]](v V) [2]T { return [2]T{v[0], v[1]} }

// widen appends the coordinates of v.
func widen[T broadside.Float, V broadside.Vec[T]](dst []float64, v V) []float64 {
	for k := range len(v) {
		dst = append(dst, float64(v[k]))
	}
	return dst
}
