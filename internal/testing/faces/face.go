package faces

import "math"

// Face is a triangle, or in 2D a segment.
type Face []Vec

// Hull returns the face's points.
func (f Face) Hull() Hull { return HullOf(f...) }

// Rim returns the edges of a triangle, or the ends of a segment.
func (f Face) Rim() []Hull {
	if len(f) == 2 {
		return []Hull{HullOf(f[0]), HullOf(f[1])}
	}
	return []Hull{HullOf(f[0], f[1]), HullOf(f[1], f[2]), HullOf(f[2], f[0])}
}

// front points out of the face's front. It is zero if the face has no area.
func (f Face) front() vector {
	h := f.Hull()
	if len(f) == 2 {
		return h[1].minus(h[0]).cross(vectorOf(Vec{0, 0, 1}))
	}
	return h[1].minus(h[0]).cross(h[2].minus(h[0]))
}

// Normal returns the unit normal of the face's front, or false if it has no area.
func (f Face) Normal() (Vec, bool) {
	n := f.front()
	square := n.dot(n)
	if square.Sign() == 0 {
		return Vec{}, false
	}
	return n.over(root(square)), true
}

// Height returns how far p is in front of the face's plane, or 0 if it has no area.
func (f Face) Height(p Vec) float64 {
	n := f.front()
	square := n.dot(n)
	if square.Sign() == 0 {
		return 0
	}
	return ratio(n.dot(vectorOf(p).minus(vectorOf(f[0]))), root(square))
}

// Meeting is where a line passes through a face.
type Meeting struct {
	T     float64
	Back  bool // the line comes from behind
	OnRim bool
}

// Meet returns where origin + t*dir meets the face, for any t. It misses a face that it sees edge-on.
func (f Face) Meet(origin, dir Vec) (m Meeting, ok bool) {
	n, o, d := f.front(), vectorOf(origin), vectorOf(dir)
	rate := n.dot(d)
	if rate.Sign() == 0 {
		return m, false
	}
	h := f.Hull()
	for i := range h {
		from := h[i].minus(o)
		var side int // of the line that this part of the rim passes on
		if len(h) == 2 {
			side = from.cross(d)[2].Sign() * (1 - 2*i)
		} else {
			side = from.cross(h[(i+1)%3].minus(o)).dot(d).Sign()
		}
		if side == -rate.Sign() {
			return m, false
		}
		m.OnRim = m.OnRim || side == 0
	}
	m.T, m.Back = ratio(n.dot(h[0].minus(o)), rate), rate.Sign() > 0
	return m, true
}

// Inside reports whether p is in a closed surface, by parity, or on it.
func Inside(surface []Face, p Vec) bool {
	for _, f := range surface {
		if f.MayReach(p, p, 0) && Gap(f.Hull(), HullOf(p)) == 0 {
			return true
		}
	}
	// Try lines until one meets no rim.
lines:
	for tilt := 0x1p-30; ; tilt *= 1.25 {
		dir, inside := Vec{1, tilt, 0}, false
		for _, f := range surface {
			if len(f) == 3 {
				dir[2] = tilt * (0.7 + tilt)
			}
			far := 0.0
			for _, corner := range f {
				far = max(far, corner[0]-p[0])
			}
			if !f.MayReach(p, Vec{p[0] + far, p[1] + far*dir[1], p[2] + far*dir[2]}, 0) {
				continue
			}
			if m, ok := f.Meet(p, dir); ok && m.T > 0 {
				if m.OnRim {
					continue lines
				}
				inside = !inside
			}
		}
		return inside
	}
}

// MayReach is false only if the face is well over radius from the segment between a and b.
// It is in floats, and spares the exact tests most of their work.
func (f Face) MayReach(a, b Vec, radius float64) bool {
	// The face is out of reach if it is so along an axis, or across the segment in a plane of two axes.
	d := Vec{b[0] - a[0], b[1] - a[1], b[2] - a[2]}
	for _, n := range [...]Vec{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {d[1], -d[0], 0}, {0, d[2], -d[1]}, {-d[2], 0, d[0]}} {
		size := 0.0
		span := func(points ...Vec) (lo, hi float64) {
			lo, hi = math.Inf(1), math.Inf(-1)
			for _, p := range points {
				x, y, z := n[0]*p[0], n[1]*p[1], n[2]*p[2]
				lo, hi, size = min(lo, x+y+z), max(hi, x+y+z), max(size, math.Abs(x), math.Abs(y), math.Abs(z))
			}
			return lo, hi
		}
		faceLo, faceHi := span(f...)
		lo, hi := span(a, b)
		if max(faceLo-hi, lo-faceHi) > radius*(math.Abs(n[0])+math.Abs(n[1])+math.Abs(n[2]))*1.001+size*1e-12 {
			return false
		}
	}
	return true
}
