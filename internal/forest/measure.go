package forest

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// These work through pointers, since the hot paths cannot afford to copy boxes.

// Encloses reports whether all of b lies in outer.
func Encloses[T broadside.Float, V broadside.Vec[T]](outer, b *broadside.Box[T, V]) bool {
	z := len(b.Min) - 1
	return outer.Min[0] <= b.Min[0] && b.Max[0] <= outer.Max[0] &&
		outer.Min[1] <= b.Min[1] && b.Max[1] <= outer.Max[1] &&
		(z == 1 || outer.Min[z] <= b.Min[z] && b.Max[z] <= outer.Max[z])
}

// Same reports whether two boxes are equal.
func Same[T broadside.Float, V broadside.Vec[T]](a, b *broadside.Box[T, V]) bool {
	z := len(a.Min) - 1
	return a.Min[0] == b.Min[0] && a.Min[1] == b.Min[1] && a.Min[z] == b.Min[z] &&
		a.Max[0] == b.Max[0] && a.Max[1] == b.Max[1] && a.Max[z] == b.Max[z]
}

// Extend makes b take in o.
func Extend[T broadside.Float, V broadside.Vec[T]](b, o *broadside.Box[T, V]) {
	for k := range len(b.Min) {
		b.Min[k] = min(b.Min[k], o.Min[k])
		b.Max[k] = max(b.Max[k], o.Max[k])
	}
}

// Perimeter is the measure of a box's size. It counts one side for each axis:
//
//	perimeter = the sum of its finite sides, negated if any side is endless
//
// Unlike a volume, it tells flat boxes apart and seldom overflows.
func Perimeter[T broadside.Float, V broadside.Vec[T]](b *broadside.Box[T, V]) T {
	var sum, sign T = 0, 1
	for k := range len(b.Min) {
		if side := b.Max[k] - b.Min[k]; side < query.Inf[T]() {
			sum += side
		} else {
			sign = -1
		}
	}
	return T(sum * sign)
}

// PerimeterAt is the Perimeter of the box in a lane.
func (f *Forest[T, V]) PerimeterAt(s block.Addr) T {
	var box broadside.Box[T, V]
	b, lane, dims := &f.Blocks[s.Index()], s.Lane(), len(box.Min)
	sum := (b.Row(dims)[lane] - b.Row(0)[lane]) + (b.Row(dims + 1)[lane] - b.Row(1)[lane])
	if dims == 3 {
		sum += b.Row(5)[lane] - b.Row(2)[lane]
	}
	if sum < query.Inf[T]() {
		return sum
	}
	b.Box(lane, &box)
	return Perimeter(&box)
}

// Perimeters sets the Perimeter of each lane of an inner block that is in use, and the Baseline of its child.
func (f *Forest[T, V]) Perimeters(r block.Ref, perimeters, baselines *[block.Lanes]T) {
	var v V
	b, dims, metas := f.Block(r), len(v), f.meta
	x0, y0, z0 := b.Row(0), b.Row(1), b.Row(dims-1)
	x1, y1, z1 := b.Row(dims), b.Row(dims+1), b.Row(2*dims-1)
	for lane, ref := range &b.Refs {
		perimeter := (x1[lane] - x0[lane]) + (y1[lane] - y0[lane])
		if dims == 3 {
			perimeter += z1[lane] - z0[lane]
		}
		if perimeter >= query.Inf[T]() {
			perimeter = f.PerimeterAt(r.Addr(lane))
		}
		perimeters[lane] = perimeter
		baselines[lane] = metas[block.Ref(ref).Index()].baseline
	}
}

// takeBaselines makes the present Perimeter of each link's lane the Baseline of its child.
func (f *Forest[T, V]) takeBaselines(links []abi.Link) {
	var v V
	dims, metas, blocks := len(v), f.meta, f.Blocks
	for _, link := range links {
		lane := blocks[link.Addr.Index()].Lane(link.Addr.Lane())
		perimeter := (lane.Row(dims) - lane.Row(0)) + (lane.Row(dims+1) - lane.Row(1))
		if dims == 3 {
			perimeter += lane.Row(5) - lane.Row(2)
		}
		if finite := perimeter < query.Inf[T](); !finite {
			perimeter = f.PerimeterAt(link.Addr)
		}
		metas[link.Child.Index()].baseline = perimeter
	}
}

// FirstGrown returns the position of the first leaf whose Growth is over a limit, or -1.
func (f *Forest[T, V]) FirstGrown(leaves []abi.Link, limit T) int {
	var v V
	dims, metas, blocks := len(v), f.meta, f.Blocks
	for i, link := range leaves {
		lane := blocks[link.Addr.Index()].Lane(link.Addr.Lane())
		perimeter := (lane.Row(dims) - lane.Row(0)) + (lane.Row(dims+1) - lane.Row(1))
		if dims == 3 {
			perimeter += lane.Row(5) - lane.Row(2)
		}
		baseline := metas[link.Child.Index()].baseline
		if perimeter > limit*baseline && Growth(f.PerimeterAt(link.Addr), baseline) > limit {
			return i
		}
	}
	return -1
}

// BoxAt reads the box in a lane.
func (f *Forest[T, V]) BoxAt(s block.Addr, to *broadside.Box[T, V]) {
	f.Blocks[s.Index()].Box(s.Lane(), to)
}

// Baseline returns the Perimeter that a block of a chunk had when it was last built or split,
// or for a leaf, when it last took in an item.
func (f *Forest[T, V]) Baseline(r block.Ref) T { return f.meta[r.Index()].baseline }

// Growth compares two perimeters:
//
//	growth = now / before, at most maxGrowth
//
// A box that has become endless, on some axis or on all, or has ceased to be, gives maxGrowth.
func Growth[T broadside.Float](now, before T) T {
	switch ratio := now / before; {
	case ratio > 0 && ratio < maxGrowth, ratio == 0 && before > 0:
		return ratio
	case now == before:
		return 1
	}
	return maxGrowth
}
