package main

import (
	"math"

	"github.com/dhconnelly/rtreego"
	simplefeatures "github.com/peterstace/simplefeatures/rtree"
	tidwall "github.com/tidwall/rtree"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
)

const tidwallName = "tidwall/rtree"

// tidwallPeer has no bulk load, so it loads by inserting.
func tidwallPeer[T broadside.Float, V broadside.Vec[T]]() goPeer[T, V] {
	fill := func(boxes []broadside.Box[T, V]) func() index[T, V] {
		return func() index[T, V] {
			t := new(tidwallTree[T, V])
			for i := range boxes {
				t.Insert(xy[T](boxes[i].Min), xy[T](boxes[i].Max), int32(i))
			}
			return index[T, V]{t.Len(), t.search, t.within, t.closest, t.nearest}
		}
	}
	return goPeer[T, V]{
		name: tidwallName, load: fill, insert: fill,
		verbs: []work.Verb{work.Box, work.Sphere, work.Ray, work.Nearest, work.Pairs, work.Frame, work.Load, work.Insert},
	}
}

type tidwallTree[T broadside.Float, V broadside.Vec[T]] struct{ tidwall.RTreeGN[T, int32] }

func (t *tidwallTree[T, V]) search(dst []int32, q broadside.Box[T, V]) []int32 {
	t.Search(xy[T](q.Min), xy[T](q.Max), func(_, _ [2]T, id int32) bool {
		dst = append(dst, id)
		return true
	})
	return dst
}

func (t *tidwallTree[T, V]) within(dst []int32, s broadside.Sphere[T, V]) []int32 {
	q := around(s)
	centre := xy[T](s.Center)
	t.Search(xy[T](q.Min), xy[T](q.Max), func(low, high [2]T, id int32) bool {
		if distSq(&broadside.Box2[T]{Min: low, Max: high}, centre) <= s.Radius*s.Radius {
			dst = append(dst, id)
		}
		return true
	})
	return dst
}

func (t *tidwallTree[T, V]) closest(r *broadside.Ray[T, V]) (hit work.Tally) {
	s := newSlab(r)
	t.Nearby(func(low, high [2]T, _ int32, _ bool) float64 {
		if entry, ok := s.entry(low, high); ok {
			return float64(entry)
		}
		return math.Inf(1)
	}, func(_, _ [2]T, _ int32, entry float64) bool {
		if !math.IsInf(entry, 1) {
			hit = work.Tally{Hits: 1, Distance: entry}
		}
		return false
	})
	return hit
}

func (t *tidwallTree[T, V]) nearest(p V) work.Tally {
	centre := xy[T](p)
	count := 0
	farthest := 0.0
	t.Nearby(func(low, high [2]T, _ int32, _ bool) float64 {
		return float64(distSq(&broadside.Box2[T]{Min: low, Max: high}, centre))
	}, func(_, _ [2]T, _ int32, d float64) bool {
		count++
		farthest = d
		return count < work.Neighbours
	})
	return neighbours(count, farthest)
}

// simplefeaturesPeer can only load in bulk.
func simplefeaturesPeer[T broadside.Float, V broadside.Vec[T]]() goPeer[T, V] {
	convert := func(b broadside.Box[T, V]) simplefeatures.Box {
		return simplefeatures.Box{MinX: float64(b.Min[0]), MinY: float64(b.Min[1]), MaxX: float64(b.Max[0]), MaxY: float64(b.Max[1])}
	}
	fill := func(boxes []broadside.Box[T, V]) func() index[T, V] {
		items := make([]simplefeatures.BulkItem, len(boxes))
		for i, b := range boxes {
			items[i] = simplefeatures.BulkItem{Box: convert(b), RecordID: i}
		}
		return func() index[T, V] {
			tree := simplefeatures.BulkLoad(items)
			x := index[T, V]{size: tree.Count()}
			// Its searches fail only when their callbacks do.
			x.search = func(dst []int32, q broadside.Box[T, V]) []int32 {
				_ = tree.RangeSearch(convert(q), func(id int) error {
					dst = append(dst, int32(id))
					return nil
				})
				return dst
			}
			x.nearest = func(p V) work.Tally {
				var count, last int
				_ = tree.PrioritySearch(convert(broadside.Box[T, V]{Min: p, Max: p}), func(id int) error {
					count++
					last = id
					if count == work.Neighbours {
						return simplefeatures.Stop
					}
					return nil
				})
				return neighbours(count, distSq(&boxes[last], p))
			}
			return x
		}
	}
	return goPeer[T, V]{name: "simplefeatures", verbs: []work.Verb{work.Box, work.Sphere, work.Nearest, work.Pairs, work.Frame, work.Load}, load: fill}
}

type rtreegoItem struct {
	rect rtreego.Rect
	id   int32
}

func (i *rtreegoItem) Bounds() rtreego.Rect { return i.rect }

func rtreegoPeer[T broadside.Float, V broadside.Vec[T]]() goPeer[T, V] {
	const fewest, most = 4, 8 // children of a node
	filling := func(bulk bool) maker[T, V] {
		return func(boxes []broadside.Box[T, V]) func() index[T, V] {
			items := make([]rtreego.Spatial, len(boxes))
			dims := len(boxes[0].Min)
			for i, b := range boxes {
				corners := widen[T](make([]float64, 0, 2*dims), b.Min)
				corners = widen[T](corners, b.Max)
				items[i] = &rtreegoItem{rtreegoRect(corners), int32(i)}
			}
			return func() index[T, V] {
				if bulk {
					return rtreegoIndex(rtreego.NewTree(dims, fewest, most, items...), boxes)
				}
				tree := rtreego.NewTree(dims, fewest, most)
				for _, item := range items {
					tree.Insert(item)
				}
				return rtreegoIndex(tree, boxes)
			}
		}
	}
	return goPeer[T, V]{
		name: "rtreego", load: filling(true), insert: filling(false),
		verbs: []work.Verb{work.Box, work.Sphere, work.Nearest, work.Pairs, work.Frame, work.Load, work.Insert},
	}
}

func rtreegoRect(corners []float64) rtreego.Rect {
	// This fails only for corners of unequal length.
	rect, _ := rtreego.NewRectFromPoints(corners[:len(corners)/2], corners[len(corners)/2:])
	return rect
}

func rtreegoIndex[T broadside.Float, V broadside.Vec[T]](tree *rtreego.Rtree, boxes []broadside.Box[T, V]) index[T, V] {
	var scratch []float64
	x := index[T, V]{size: tree.Size()}
	x.search = func(dst []int32, q broadside.Box[T, V]) []int32 {
		// It leaves out boxes that only touch, so the query grows by the least step.
		scratch = widen[T](widen[T](scratch[:0], q.Min), q.Max)
		for k, c := range scratch {
			scratch[k] = math.Nextafter(c, math.Inf(k-len(q.Min)))
		}
		for _, item := range tree.SearchIntersect(rtreegoRect(scratch)) {
			dst = append(dst, item.(*rtreegoItem).id)
		}
		return dst
	}
	x.nearest = func(p V) work.Tally {
		scratch = widen[T](scratch[:0], p)
		found := tree.NearestNeighbors(work.Neighbours, scratch)
		return neighbours(len(found), distSq(&boxes[found[len(found)-1].(*rtreegoItem).id], p))
	}
	return x
}
