package meshes

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/dispatch"
	"github.com/broadside/broadside/internal/meshes/fallback"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// The queries of this file must be valid. A caller that has a hit already can lower a query's Reach.
// A world is nil, unless the query is a ray that has been taken into an instance.

// First finds the nearest face that matches, and of those the lowest. On a miss it leaves hit alone.
func (m *Mesh[T, V]) First(q *query.Params[T, V], world *worldRay[T, V], hit *Hit[T, V]) bool {
	if q.Shape == query.Planes {
		lowest := abi.NoFace
		for face := range m.inFrustum(q) {
			lowest = min(lowest, face)
		}
		if lowest != abi.NoFace {
			*hit = Hit[T, V]{Face: int32(lowest)}
		}
		return lowest != abi.NoFace
	}
	var w abi.Walker[T, V]
	search := m.start(&w, q, world, true)
	dispatch.Seek(search, &w, m.slab, nil)
	return m.finishFirst(search, &w, q, world, hit)
}

// finishFirst takes a walker to its end, and describes the face that it found.
func (m *Mesh[T, V]) finishFirst(search abi.Search, w *abi.Walker[T, V], q *query.Params[T, V], world *worldRay[T, V], hit *Hit[T, V]) bool {
	for !w.Ended() && m.advance(search, w, nil) {
		leaf, lane := m.leaf(w.Leaf), takeLane(w)
		if search == abi.EachBox && leaf.Faces[lane] > w.Face {
			continue
		}
		if dist, ok := settle(w, q, world, leaf, lane); ok {
			offer(w, leaf, lane, dist)
		}
	}
	switch {
	case w.Face == abi.NoFace:
		return false
	case search.IsRay():
		describeRay(hit, w, q, m.leaf(w.Addr.Leaf()), w.Addr.Lane(), w.Best)
	default:
		describe(hit, q, m.leaf(w.Addr.Leaf()), w.Addr.Lane(), w.Best)
	}
	return true
}

// takeLane removes the lowest lane from those that a walker has stopped at.
func takeLane[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V]) int {
	lane := bits.TrailingZeros32(w.Lanes) % abi.Lanes
	w.Lanes &= w.Lanes - 1
	return lane
}

// Any reports whether a face matches.
func (m *Mesh[T, V]) Any(q *query.Params[T, V], world *worldRay[T, V]) bool {
	if q.Shape == query.Planes {
		for range m.inFrustum(q) {
			return true
		}
		return false
	}
	var w abi.Walker[T, V]
	search := m.start(&w, q, world, false)
	dispatch.Seek(search, &w, m.slab, nil)
	if w.Settled() {
		return w.Lanes != 0
	}
	return m.finishAny(search, &w, q, world)
}

// finishAny takes a walker on until a face matches.
func (m *Mesh[T, V]) finishAny(search abi.Search, w *abi.Walker[T, V], q *query.Params[T, V], world *worldRay[T, V]) bool {
	for m.advance(search, w, nil) {
		lane := takeLane(w)
		if w.Dist[lane] != abi.Doubt {
			return true
		}
		if _, ok := settle(w, q, world, m.leaf(w.Leaf), lane); ok {
			return true
		}
	}
	return false
}

// AppendHits appends every face that matches, in the order of First.
func (m *Mesh[T, V]) AppendHits(dst []Hit[T, V], q *query.Params[T, V], world *worldRay[T, V]) []Hit[T, V] {
	before := len(dst)
	if q.Shape == query.Planes {
		for face := range m.inFrustum(q) {
			dst = append(dst, Hit[T, V]{Face: int32(face)})
		}
	} else {
		var w abi.Walker[T, V]
		search := m.start(&w, q, world, false)
		for m.advance(search, &w, nil) {
			leaf, lane := m.leaf(w.Leaf), takeLane(&w)
			dist, ok := settle(&w, q, world, leaf, lane)
			if !ok {
				continue
			}
			dst = append(dst, Hit[T, V]{})
			if search.IsRay() {
				describeRay(&dst[len(dst)-1], &w, q, leaf, lane, dist)
			} else {
				describe(&dst[len(dst)-1], q, leaf, lane, dist)
			}
		}
	}
	slices.SortFunc(dst[before:], CompareHits)
	return dst
}

// settle returns the distance of a face that a walker has stopped at, and whether it matches.
func settle[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], q *query.Params[T, V], world *worldRay[T, V], leaf *abi.Leaf[T, V], lane int) (T, bool) {
	if dist := w.Dist[lane]; dist != abi.Doubt {
		return dist, true
	}
	var f facet
	load(&f, leaf, lane)
	a, b, dir := geom.Of[T](&q.A).Wide(), geom.Of[T](&q.B).Wide(), geom.Of[T](&q.Dir).Wide()
	if q.Shape == query.Box {
		return 0, f.touchesBox(a, b)
	}
	entry, exit := fallback.Span(w, leaf, lane)
	var t T
	var ok bool
	switch {
	case q.IsSweep():
		// No face counts as nearer than its own box, or as farther.
		wide, _, touches := f.sweep(a, b, dir)
		t, ok = query.Min(query.Max(T(wide), entry), exit), touches
	case query.Max(entry, w.Floor) <= query.Min(exit, w.Limit): // which is far quicker to rule a face out
		tolerance := float64(abi.Epsilon[T]() / 16)
		wide, meets := f.meetsRay(a, dir, tolerance)
		if !meets && world != nil {
			wide, meets = world.meets(w.Leaf.Addr(lane), tolerance)
		}
		t, ok = T(wide), meets
	}
	return t + 0, ok && w.Start <= t && t <= w.Best
}

// describe fills in the hit of a face that matches a query that is no ray.
func describe[T broadside.Float, V broadside.Vec[T]](hit *Hit[T, V], q *query.Params[T, V], leaf *abi.Leaf[T, V], lane int, dist T) {
	*hit = Hit[T, V]{Face: int32(leaf.Faces[lane])}
	switch {
	case q.Shape == query.Sphere:
		var f facet
		load(&f, leaf, lane)
		hit.DistSq = dist
		touch := f.pointContact(geom.Of[T](&q.A).Wide())
		setContact(hit, &touch)
	case q.IsSweep():
		var f facet
		load(&f, leaf, lane)
		_, normal, _ := f.sweep(geom.Of[T](&q.A).Wide(), geom.Of[T](&q.B).Wide(), geom.Of[T](&q.Dir).Wide())
		hit.Entry = dist
		geom.Put[T](&hit.Normal, normal)
	}
}
