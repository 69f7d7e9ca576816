package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// enterBoxes returns the lanes of a node that pass the slab test, and their entries.
func enterBoxes[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], node *block.Block[T, V], floor, limit T, entries *[abi.Lanes]T) (passed uint8) {
	z := len(w.From) - 1
	row := func(steps uint8) *[abi.Lanes]T { return node.Row(int(steps / query.RowStep)) }
	nearX, nearY, nearZ := row(w.Near[0]), row(w.Near[1]), row(w.Near[z])
	farX, farY, farZ := row(w.Far[0]), row(w.Far[1]), row(w.Far[z])
	for lane := range abi.Lanes {
		x0, y0, z0 := (nearX[lane]-w.From[0])*w.InvNear[0], (nearY[lane]-w.From[1])*w.InvNear[1], (nearZ[lane]-w.From[z])*w.InvNear[z]
		x1, y1, z1 := (farX[lane]-w.To[0])*w.InvFar[0], (farY[lane]-w.To[1])*w.InvFar[1], (farZ[lane]-w.To[z])*w.InvFar[z]
		// The built-in min has no branch. Unlike query.Min it keeps a NaN, which must set no limit.
		entry, exit := 0-min(-x0, -y0, -z0, -floor), min(x1, y1, z1, limit)
		if entry != entry || exit != exit { //nolint:gocritic // a test for NaN
			entry = query.Max(z0, query.Max(y0, query.Max(x0, floor)))
			exit = query.Min(z1, query.Min(y1, query.Min(x1, limit)))
		}
		entries[lane] = entry
		passed |= uint8(query.Bit(entry <= exit)&query.Bit(node.Cats[lane]&w.Mask != 0)) << lane
	}
	return passed
}

// nearBoxes returns the lanes of a node that are near enough, and their squared distances.
func nearBoxes[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], node *block.Block[T, V], sums *[abi.Lanes]T) (passed uint8) {
	dims := len(w.From)
	for k := range dims {
		lows, highs, from, to := node.Row(k), node.Row(dims+k), w.From[k], w.To[k]
		for lane := range abi.Lanes {
			d := min(to-lows[lane], highs[lane]-from, 0)
			sums[lane] += T(d * d)
		}
	}
	for lane := range abi.Lanes {
		passed |= uint8(query.Bit(sums[lane] <= w.Best)&query.Bit(node.Cats[lane]&w.Mask != 0)) << lane
	}
	return passed
}

// touchBoxes returns the lanes of a node that overlap the walker's box.
func touchBoxes[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], node *block.Block[T, V]) (passed uint8) {
	dims := len(w.From)
	for lane := range abi.Lanes {
		pass := query.Bit(node.Cats[lane]&w.Mask != 0)
		for k := range dims {
			pass &= query.Bit(node.Row(k)[lane] <= w.To[k]) & query.Bit(w.From[k] <= node.Row(dims + k)[lane])
		}
		passed |= uint8(pass) << lane
	}
	return passed
}

// face is one lane of a leaf. A segment's third corner repeats its second.
type face[T broadside.Float] struct {
	corner    [3]geom.Vec[T]
	normal    geom.Vec[T]
	low, high [3]T
	edges     int // 3 or 1
}

func load[T broadside.Float, V broadside.Vec[T]](f *face[T], leaf *abi.Leaf[T, V], lane int) {
	var v V
	a, b, c := leaf.Corner(0, lane), leaf.Corner(1, lane), leaf.Corner(len(v)-1, lane)
	f.corner[0], f.corner[1], f.corner[2] = a, b, c
	f.normal = leaf.Normal(lane)
	f.low[0], f.high[0] = min(a.X, b.X, c.X), -min(-a.X, -b.X, -c.X)
	f.low[1], f.high[1] = min(a.Y, b.Y, c.Y), -min(-a.Y, -b.Y, -c.Y)
	f.low[2], f.high[2] = min(a.Z, b.Z, c.Z), -min(-a.Z, -b.Z, -c.Z)
	f.edges = 2*len(v) - 3
}

// Span returns where a walker's ray or sweep enters and leaves the box of a face.
func Span[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], leaf *abi.Leaf[T, V], lane int) (entry, exit T) {
	var f face[T]
	load(&f, leaf, lane)
	return span(w, &f, -query.Inf[T](), query.Inf[T]())
}

// span narrows a span to the box of a face.
func span[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], f *face[T], entry, exit T) (T, T) {
	for k := range len(w.From) {
		near, far := f.low[k], f.high[k]
		if w.Near[k] > w.Far[k] {
			near, far = far, near
		}
		entry = query.Max((near-w.From[k])*w.InvNear[k], entry)
		exit = query.Min((far-w.To[k])*w.InvFar[k], exit)
	}
	return entry, exit
}

// touches reports whether the box of a face overlaps the walker's.
func touches[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], f *face[T]) bool {
	for k := range len(w.From) {
		if w.To[k] < f.low[k] || f.high[k] < w.From[k] {
			return false
		}
	}
	return true
}

// gap returns the squared distance to the box of a face.
func gap[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], f *face[T]) (sum T) {
	for k := range len(w.From) {
		d := min(w.To[k]-f.low[k], f.high[k]-w.From[k], 0)
		sum += T(d * d)
	}
	return sum
}
