package forest

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// These work through pointers, since the hot paths cannot afford to copy boxes.

func encloses[T broadside.Float, V broadside.Vec[T]](outer, b *broadside.Box[T, V]) bool {
	z := len(b.Min) - 1
	return outer.Min[0] <= b.Min[0] && b.Max[0] <= outer.Max[0] && outer.Min[1] <= b.Min[1] && b.Max[1] <= outer.Max[1] &&
		(z == 1 || outer.Min[z] <= b.Min[z] && b.Max[z] <= outer.Max[z])
}

func extend[T broadside.Float, V broadside.Vec[T]](b, o *broadside.Box[T, V]) {
	for k := range len(b.Min) {
		b.Min[k], b.Max[k] = min(b.Min[k], o.Min[k]), max(b.Max[k], o.Max[k])
	}
}

// span is the cost of a box: the sum of its sides. Unlike a volume, it tells flat boxes apart and
// seldom overflows. Endless sides are left out, and make it negative.
func span[T broadside.Float, V broadside.Vec[T]](b *broadside.Box[T, V]) T {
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

// spanAt is the span of the box in a lane.
func (f *Forest[T, V]) spanAt(s block.Slot) T {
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
	return span(&box)
}

// maxSwelling stands for any worse.
const maxSwelling = 4

// swelling is how many times its fresh span a box now has.
func swelling[T broadside.Float](now, fresh T) T {
	switch ratio := now / fresh; {
	case ratio >= 0 && ratio < maxSwelling:
		return ratio
	case now == fresh:
		return 1
	}
	return maxSwelling
}

// locateCenter sets at to the centre of a box, scaled down so that differences stay finite.
func locateCenter[T broadside.Float, V broadside.Vec[T]](at *V, b *broadside.Box[T, V]) {
	z := len(b.Min) - 1
	x, y, last := (b.Min[0]+b.Max[0])*shrink, (b.Min[1]+b.Max[1])*shrink, (b.Min[z]+b.Max[z])*shrink
	if (*at)[0], (*at)[1], (*at)[z] = x, y, last; !query.Finite(T(x) + T(y) + T(last)) {
		for k := range len(b.Min) {
			(*at)[k] = T(finitePart(b.Min[k])*shrink) + T(finitePart(b.Max[k])*shrink)
		}
	}
}

const shrink = 1.0 / 16

// finitePart makes a side with no end stand at its one face, or at 0.
func finitePart[T broadside.Float](x T) T {
	if query.Finite(x) {
		return x
	}
	return 0
}

// Same reports whether two boxes are equal.
func Same[T broadside.Float, V broadside.Vec[T]](a, b *broadside.Box[T, V]) bool {
	z := len(a.Min) - 1
	return a.Min[0] == b.Min[0] && a.Min[1] == b.Min[1] && a.Min[z] == b.Min[z] &&
		a.Max[0] == b.Max[0] && a.Max[1] == b.Max[1] && a.Max[z] == b.Max[z]
}
