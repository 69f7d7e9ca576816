package mesh_test

import (
	"cmp"
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/faces"
	"github.com/broadside/broadside/mesh"
)

func (f placed) passes(mask uint32) bool { return f.category&mask != 0 && f.instance&mask != 0 }

func axisOf[T broadside.Float, V broadside.Vec[T]](c broadside.Capsule[T, V]) faces.Hull {
	return faces.HullOf(wide[T](c.A), wide[T](c.B))
}

// checkOverlaps compares AppendOverlaps with the oracle, and returns the hits.
func (w *world[T, V]) checkOverlaps(c broadside.Capsule[T, V], mask uint32) []mesh.Hit[T, V] {
	hits := everywhere(w.t, func() []mesh.Hit[T, V] { return w.AppendOverlaps([]mesh.Hit[T, V]{{Depth: -1}}, c, mask) })
	w.need(hits[0].Depth == -1, "AppendOverlaps changed what was there")
	hits = hits[1:]
	w.need(slices.IsSortedFunc(hits, func(a, b mesh.Hit[T, V]) int {
		return cmp.Or(cmp.Compare(b.Depth, a.Depth), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Face, b.Face))
	}), "overlaps are out of order", hits)
	left, a, b, radius := w.byFace(hits), wide[T](c.A), wide[T](c.B), float64(c.Radius)
	for _, f := range w.faces {
		rounding := w.rounding(f.Face, a, b, vec{radius})
		if !f.passes(mask) || !f.MayReach(a, b, radius+rounding) {
			continue
		}
		h, gap := left[[2]int32{f.id, f.face}], faces.Gap(axisOf(c), f.Hull())
		if h == nil {
			w.need(gap >= radius-rounding, "an overlap is lost", c, f)
			continue
		}
		delete(left, [2]int32{f.id, f.face})
		depth := float64(h.Depth)
		w.need(depth >= 0 && (math.Abs(radius-gap-depth) <= rounding || gap <= rounding && depth >= radius-rounding), "Depth is wrong", c, f, h, gap)
		w.checkPoint(f.Face, h, rounding)
		if length(wide[T](h.Normal)) > 0 {
			after := faces.Gap(axisOf(c).Moved(wide[T](h.Normal), depth), f.Hull())
			w.need(math.Abs(after-radius) <= 2*rounding, "moving by Depth along Normal does not just end the overlap", c, f, h, after)
		}
	}
	w.need(len(left) == 0, "an overlap is false", c, hits)
	return hits
}

// checkCast compares Cast with the oracle.
func (w *world[T, V]) checkCast(c broadside.Capsule[T, V], by V, mask uint32) (mesh.Hit[T, V], bool) {
	type result struct {
		mesh.Hit[T, V]
		ok bool
	}
	got := everywhere(w.t, func() (r result) {
		r.Hit, r.ok = w.Cast(c, by, mask)
		return r
	})
	h, until := &got.Hit, 1.0
	a, b, delta, radius := wide[T](c.A), wide[T](c.B), wide[T](by), float64(c.Radius)
	if got.ok {
		until = float64(h.Entry)
		w.need(until >= 0 && until <= 1 && w.find(*h).passes(mask), "the hit is out of range", c, by, h)
	}
	const slant = 0.01 // a move that is nearer than this to a tangent may go deeper or not
	for _, f := range w.faces {
		rounding, named := w.rounding(f.Face, a, b, vec{radius}), got.ok && f.id == h.ID && f.face == h.Face
		if !named && (!f.passes(mask) || !f.MayReach(a, along(a, delta, until), distance(a, b)+radius+rounding)) {
			continue
		}
		gap, way := faces.Apart(axisOf(c), f.Hull())
		rate := dot(way, delta) / (gap * length(delta))
		if delta == (vec{}) {
			rate = 0
		}
		switch {
		case gap > radius+rounding:
			w.need(faces.Gap(axisOf(c).Swept(delta, 0, until), f.Hull()) >= radius-rounding, "the capsule goes into a face", c, by, f, got)
		case gap > rounding/slant && gap < radius-rounding:
			w.need(rate > -slant || got.ok && until == 0, "the capsule goes deeper into a face", c, by, f, got)
			w.need(rate < slant || !named, "a face stops a capsule that leaves it", c, by, f, got)
		}
		if !named {
			continue
		}
		there := axisOf(c).Moved(delta, until)
		gap = faces.Gap(there, f.Hull())
		w.need(gap <= radius+2*rounding, "the capsule stops short", c, by, f, *h, gap)
		w.checkPoint(f.Face, h, rounding)
		if gap > rounding {
			center := along(wide[T](h.Point), wide[T](h.Normal), gap)
			w.need(faces.Gap(faces.HullOf(center), there) <= 2*rounding, "Normal does not lead from Point to the axis", c, by, f, h)
			w.checkBack(f.Face, h, center, 2*rounding)
		}
	}
	return got.Hit, got.ok
}
