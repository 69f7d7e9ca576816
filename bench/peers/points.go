package main

import (
	"math"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"github.com/paulmach/orb/quadtree"
	"gonum.org/v1/gonum/spatial/kdtree"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
)

// orbPeer is a quadtree of points. It has no bulk load.
func orbPeer[T broadside.Float, V broadside.Vec[T]](f *fixture[T, V]) goPeer[T, V] {
	point := func(v V) orb.Point { return orb.Point{float64(v[0]), float64(v[1])} }
	fill := func(boxes []broadside.Box[T, V]) func() index[T, V] {
		points := make([]orb.Pointer, len(boxes))
		for i, b := range boxes {
			points[i] = point(b.Min)
		}
		return func() (x index[T, V]) {
			tree := quadtree.New(orb.Bound{Min: point(f.World.Min), Max: point(f.World.Max)})
			for _, p := range points {
				if tree.Add(p) == nil {
					x.size++
				}
			}
			var found []orb.Pointer
			x.nearest = func(p V) work.Tally {
				found = tree.KNearest(found, point(p), work.Neighbours)
				return neighbours(len(found), planar.DistanceSquared(found[len(found)-1].Point(), point(p)))
			}
			return x
		}
	}
	return goPeer[T, V]{name: "orb", verbs: []work.Verb{work.Nearest, work.Load}, load: fill}
}

// gonumPeer is a k-d tree of points.
func gonumPeer[T broadside.Float, V broadside.Vec[T]]() goPeer[T, V] {
	fill := func(boxes []broadside.Box[T, V]) func() index[T, V] {
		points := make(kdtree.Points, len(boxes))
		for i, b := range boxes {
			points[i] = widen[T](make([]float64, 0, len(b.Min)), b.Min)
		}
		return func() index[T, V] {
			tree := kdtree.New(points, false)
			keeper := kdtree.NewNKeeper(work.Neighbours)
			var query kdtree.Point
			return index[T, V]{size: tree.Len(), nearest: func(p V) work.Tally {
				query = widen[T](query[:0], p)
				keeper.Heap = append(keeper.Heap[:0], kdtree.ComparableDist{Dist: math.Inf(1)})
				tree.NearestSet(keeper, query)
				return neighbours(keeper.Len(), keeper.Heap[keeper.Len()-1].Dist)
			}}
		}
	}
	return goPeer[T, V]{name: "gonum", verbs: []work.Verb{work.Nearest, work.Load}, load: fill}
}
