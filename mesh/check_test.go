package mesh_test

import (
	"cmp"
	"math"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/faces"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/mesh"
)

// verdict is what the oracle says of a face. Between must and may lies only rounding.
type verdict struct{ must, may bool }

// need fails the test unless ok. It is much quicker than require.True with the same message.
func (w *world[T, V]) need(ok bool, what string, about ...any) {
	if !ok {
		w.t.Helper()
		require.FailNow(w.t, what, "%+v", about)
	}
}

// check compares every verb for queries with the oracle, and returns the number of hits.
func (w *world[T, V]) check(shapes ...*oracle.Shape[T, V]) (count int) {
	qs := kit.Queries(shapes)
	for i, hits := range everywhere(w.t, func() [][]mesh.Hit[T, V] { return w.answers(qs) }) {
		w.checkHits(shapes[i], hits)
		count += len(hits)
	}
	return count
}

// answers returns the hits of each query, and checks the other verbs against them.
func (w *world[T, V]) answers(qs []broadside.Query[T, V]) (all [][]mesh.Hit[T, V]) {
	firsts, found := make([]mesh.Hit[T, V], len(qs)+1), make([]bool, len(qs)+1)
	for i := range firsts {
		firsts[i].Entry, found[i] = 7, true
	}
	require.NoError(w.t, w.FirstBatch(firsts, qs))
	require.NoError(w.t, w.AnyBatch(found, qs))
	w.need(firsts[len(qs)].Entry == 7 && found[len(qs)], "a batch wrote past its queries")
	for i, q := range qs {
		hits := w.AppendHits([]mesh.Hit[T, V]{{Face: 7, Entry: 99, DistSq: 999}}, q)
		w.need(hits[0].Entry == 99, "AppendHits changed what was there")
		hits = hits[1:]
		first, ok := w.First(q)
		w.need(ok == (len(hits) > 0) && ok == w.Any(q) && ok == found[i], "verbs differ on whether there is a hit", q, hits, ok, found[i])
		if ok {
			w.need([2]mesh.Hit[T, V]{first, first} == [2]mesh.Hit[T, V]{hits[0], firsts[i]}, "verbs differ on the first hit", q, hits[0], first, firsts[i])
		} else {
			w.need(firsts[i].Face == -1, "a miss has a face", firsts[i])
		}
		for j := 1; j < len(hits); j++ {
			a, b := hits[j-1], hits[j]
			order := cmp.Or(cmp.Compare(a.Entry, b.Entry), cmp.Compare(a.DistSq, b.DistSq), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Face, b.Face))
			w.need(order < 0, "hits are out of order", a, b)
		}
		all = append(all, hits)
	}
	return all
}

func (w *world[T, V]) checkHits(s *oracle.Shape[T, V], hits []mesh.Hit[T, V]) {
	left := w.byFace(hits)
	for _, f := range w.faces {
		h := left[[2]int32{f.id, f.face}]
		delete(left, [2]int32{f.id, f.face})
		skipped := f.face
		if w.scene != nil {
			skipped = f.id
		}
		var v verdict
		if f.category&^s.Hidden != 0 && f.instance&^s.Hidden != 0 && (!s.HasExcept || s.Except != skipped) {
			v = w.judge(s, f.Face, h)
		}
		w.need(h != nil || !v.must, "a hit is lost", s, f)
		w.need(h == nil || v.may, "a hit is false", s, f, h)
	}
	require.Empty(w.t, left, "hits name no face")
}

func (w *world[T, V]) byFace(hits []mesh.Hit[T, V]) map[[2]int32]*mesh.Hit[T, V] {
	m := map[[2]int32]*mesh.Hit[T, V]{}
	for i, h := range hits {
		m[[2]int32{h.ID, h.Face}] = &hits[i]
	}
	require.Len(w.t, m, len(hits), "a face comes twice")
	return m
}

// judge says whether a shape matches a face. It checks the hit, unless that is nil.
func (w *world[T, V]) judge(s *oracle.Shape[T, V], f faces.Face, h *mesh.Hit[T, V]) verdict {
	switch s.Type {
	case oracle.Ray:
		return w.judgeRay(s.Ray, f, h)
	case oracle.Sphere:
		return w.judgeSphere(s.Sphere, f, h)
	case oracle.Sweep:
		return w.judgeSweep(s.Sweep, f, h)
	case oracle.Box:
		far := broadside.Box[T, V]{}.Expand(T(2 * max(length(f[0]), length(f[1]), length(f[len(f)-1]), 50)))
		b := s.Box
		for k := range len(b.Min) { // the oracle has no infinities
			b.Min[k], b.Max[k] = max(b.Min[k], far.Min[k]), min(b.Max[k], far.Max[k])
			if b.Min[k] > b.Max[k] {
				return verdict{}
			}
		}
		v := w.judgeSweep(broadside.Sweep[T, V]{Box: b}, f, nil)
		if w.scene == nil && v.may {
			v.must = faces.Gap(boxHull(b, 0), f.Hull()) == 0
			v.may = v.must
		}
		return v
	}
	v := verdict{true, true}
	for _, p := range s.Planes {
		normal := wide[T](p.Normal)
		reach, rounding := max(dot(f[0], normal), dot(f[1], normal), dot(f[len(f)-1], normal))+float64(p.Offset), w.rounding(f)*length(normal)
		v = verdict{v.must && reach >= rounding, v.may && reach >= -rounding}
	}
	return v
}

// hasSides reports whether rounding leaves a face of a Scene much the same normal, and by how much that can differ.
func (w *world[T, V]) hasSides(f faces.Face) (normal vec, slack float64, ok bool) {
	normal, ok = f.Normal()
	slack = 32 * epsilon[T]()
	if w.scene != nil && ok {
		width := distance(f[0], f[1])
		for i := range 3 * (len(f) - 2) {
			width = min(width, faces.Gap(faces.HullOf(f[i]), faces.HullOf(f[(i+1)%3], f[(i+2)%3])))
		}
		slack += w.rounding(f) / width
	}
	return normal, slack, ok && slack < 0.1
}

func (w *world[T, V]) judgeRay(r broadside.Ray[T, V], f faces.Face, h *mesh.Hit[T, V]) (v verdict) {
	origin, dir, from := wide[T](r.Origin), wide[T](r.Dir), float64(r.TMin)
	if length(dir) == 0 {
		return v
	}
	// Past this the ray has left the face behind.
	to := max(from, min(float64(r.TMax), 2*(length(origin)+length(f[0])+length(f[1])+length(f[len(f)-1]))/length(dir)))
	rounding := w.rounding(f, origin)
	if !f.MayReach(along(origin, dir, from), along(origin, dir, to), rounding) {
		return v
	}
	start := faces.HullOf(origin)
	path := start.Swept(dir, from, to)
	m, meets := f.Meet(origin, dir)
	v.may = (meets || w.scene != nil) && faces.Gap(path, f.Hull()) <= rounding
	v.must = meets && m.T >= from && m.T <= to && faces.Gap(path[:1], f.Hull()) > rounding && faces.Gap(path[1:], f.Hull()) > rounding
	if h == nil {
		return v
	}
	w.need(r.TMin <= h.Entry && h.Entry <= r.TMax && h.DistSq == 0 && h.Depth == 0, "the hit is out of range", r, f, h)
	w.need(faces.Gap(start.Moved(dir, float64(h.Entry)), f.Hull()) <= rounding, "Entry is off the face", r, f, h, m)
	w.need(distance(along(origin, dir, float64(h.Entry)), wide[T](h.Point)) <= rounding, "Point is off the ray", r, f, h)
	w.checkPoint(f, h, rounding)
	if normal, slack, ok := w.hasSides(f); ok {
		if h.Back {
			normal = scaled(normal, -1)
		}
		w.need(distance(normal, wide[T](h.Normal)) <= slack, "Normal is not the face's", r, f, h, normal)
		w.need(dot(normal, dir) <= slack*length(dir), "Back is wrong", r, f, h)
	}
	return v
}

func (w *world[T, V]) checkPoint(f faces.Face, h *mesh.Hit[T, V], rounding float64) {
	w.need(faces.Gap(faces.HullOf(wide[T](h.Point)), f.Hull()) <= rounding, "Point is off the face", f, h)
	_, _, hasSides := w.hasSides(f)
	size := length(wide[T](h.Normal))
	w.need(math.Abs(size-1) <= 32*epsilon[T]() || size == 0 && !hasSides, "Normal is not of unit length", f, h)
}

// checkBack checks which side of a face a point is said to be on.
func (w *world[T, V]) checkBack(f faces.Face, h *mesh.Hit[T, V], p vec, rounding float64) {
	if _, slack, ok := w.hasSides(f); ok {
		height := f.Height(p)
		w.need(h.Back == (height < 0) || math.Abs(height) <= rounding+slack*distance(p, f[0]), "Back is wrong", p, f, h)
	}
}

func (w *world[T, V]) judgeSphere(s broadside.Sphere[T, V], f faces.Face, h *mesh.Hit[T, V]) (v verdict) {
	center, radius := wide[T](s.Center), float64(s.Radius)
	rounding := w.rounding(f, center)
	if !f.MayReach(center, center, radius+rounding) {
		return v
	}
	gap := faces.Gap(faces.HullOf(center), f.Hull())
	if h != nil {
		w.need(h.DistSq <= s.Radius*s.Radius && h.Entry == 0 && h.Depth == 0, "the hit is out of range", s, f, h)
		w.need(math.Abs(math.Sqrt(float64(h.DistSq))-gap) <= rounding, "DistSq is wrong", s, f, h, gap)
		w.checkPoint(f, h, rounding)
		w.need(distance(along(wide[T](h.Point), wide[T](h.Normal), gap), center) <= 2*rounding, "Normal does not lead from Point to the centre", s, f, h)
		w.checkBack(f, h, center, rounding)
	}
	return verdict{gap <= radius-rounding, gap <= radius+rounding}
}

// boxHull returns a box with its faces moved inward, or nil if nothing is left.
func boxHull[T broadside.Float, V broadside.Vec[T]](b broadside.Box[T, V], inward float64) faces.Hull {
	corners := []vec{{}}
	for k := range len(b.Min) {
		lo, hi := float64(b.Min[k])+inward, float64(b.Max[k])-inward
		if lo > hi {
			return nil
		}
		for i, p := range corners {
			corners[i][k], p[k] = lo, hi
			corners = append(corners, p)
		}
	}
	return faces.HullOf(corners...)
}

func (w *world[T, V]) judgeSweep(s broadside.Sweep[T, V], f faces.Face, h *mesh.Hit[T, V]) (v verdict) {
	lo, hi, delta := wide[T](s.Box.Min), wide[T](s.Box.Max), wide[T](s.Delta)
	center, rounding := scaled(along(lo, hi, 1), 0.5), w.rounding(f, lo, hi)
	if !f.MayReach(center, along(center, delta, 1), distance(lo, hi)/2+rounding) {
		return v
	}
	box, core := boxHull(s.Box, 0), boxHull(s.Box, rounding)
	v.may = faces.Gap(box.Swept(delta, 0, 1), f.Hull()) <= rounding
	v.must = v.may && h == nil && core != nil && faces.Gap(core.Swept(delta, 0, 1), f.Hull()) == 0
	if h == nil {
		return v
	}
	there := box.Moved(delta, float64(h.Entry))
	w.need(h.Entry >= 0 && h.Entry <= 1 && faces.Gap(there, f.Hull()) <= rounding, "Entry is too early", s, f, h)
	if h.Entry > 0 {
		w.need(core == nil || faces.Gap(core.Swept(delta, 0, float64(h.Entry)), f.Hull()) > 0, "Entry is too late", s, f, h)
		normal := wide[T](h.Normal)
		w.need(math.Abs(length(normal)-1) <= 32*epsilon[T](), "Normal is not of unit length", s, f, h)
		w.need(f.Hull().Reach(normal)+there.Reach(scaled(normal, -1)) <= 2*rounding, "Normal does not part the box from the face", s, f, h)
	}
	return v
}
