package layout

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/query"
)

const classes = zonesPerLayer

// sizeClasses divides the items of a layer by their longest sides. It has the limit of each class.
type sizeClasses[T broadside.Float] [classes]T

// reset sends all finite boxes to the first class, and endless ones to the last.
func (c *sizeClasses[T]) reset() {
	for class := range c {
		c[class] = query.Largest[T]()
	}
	c[classes-1] = query.Inf[T]()
}

// homeOf returns the home of a class. Large boxes come first: their buckets are shallow, and a walk
// opens a leaf only when it has finished all lanes before that leaf.
func homeOf(l Layer, class int) block.Addr { return l.Anchor(classes - 1 - class) }

func classOf(home block.Addr) int { return classes - 1 - home.Lane()%zonesPerLayer }

func (t *Tree[T, V]) homeFor(box *broadside.Box[T, V], l Layer) block.Addr {
	class := 0
	for exceeds(box, t.classes[l][class]) {
		class++
	}
	return homeOf(l, class)
}

// Arrange implements trunk.
func (t *Tree[T, V]) Arrange(b *forest.Builder[T, V], layer Layer) {
	if !t.layout.optimizing {
		t.sortIntoClasses(b, layer, func(home block.Addr, picks []uint32) { t.layout.build(b, home, picks) })
		return
	}
	// The surface area heuristic keeps large boxes near the root by itself. So all finite boxes share the
	// first class, and a ray has only one tree to descend. The limits are chosen only for later edits.
	t.sortIntoClasses(b, layer, func(block.Addr, []uint32) {})
	groups := b.Group(b.Picks(), func(pick uint32) int { return query.Bit(exceeds(&b.Items[pick].Box, query.Largest[T]())) })
	for endless, class := range [2]int{0, classes - 1} {
		if picks := groups[endless]; len(picks) > 0 {
			t.layout.build(b, homeOf(layer, class), picks)
		}
	}
}

// sortIntoClasses chooses the limits of a layer anew. It gives visit the home and the items of each
// class that has any, with nil for all items.
func (t *Tree[T, V]) sortIntoClasses(b *forest.Builder[T, V], l Layer, visit func(home block.Addr, picks []uint32)) {
	c := &t.classes[l]
	c.reset()
	var picks []uint32
	n := len(b.Items)
	for class := 0; n > 0; class++ {
		if class < classes-1 && len(b.Items) > fewItems {
			c[class] = classLimit(min(n, samples), func(i int) T {
				at := uint32(int64(i) * int64(n) / int64(min(n, samples)))
				if picks != nil {
					at = picks[at]
				}
				return longestSide(&b.Items[at].Box)
			})
		}
		limit := c[class]
		if picks == nil {
			if b.Longest() <= limit {
				visit(homeOf(l, class), nil)
				return
			}
			picks = b.Picks()
		}
		small := b.PartBySize(picks, limit)
		if small > 0 {
			visit(homeOf(l, class), picks[:small])
		}
		picks = picks[small:]
		n = len(picks)
	}
}

// classLimit returns the limit of a class, given the sizes of n samples.
func classLimit[T broadside.Float](n int, size func(i int) T) T {
	var sizes [samples]T
	for i := range n {
		sizes[i] = size(i)
	}
	slices.Sort(sizes[:n])
	return min(classSpread*sizes[3*(n-1)/4], query.Largest[T]())
}

// SideLimit implements trunk. It chooses the limit of the class anew, from a sample. So the classes
// follow the sizes of the items, and the layer never needs a rebuild for that.
func (t *Tree[T, V]) SideLimit(home block.Addr) T {
	f := t.layout.f
	layer := LayerOf(f, home)
	limits, class := &t.classes[layer], classOf(home)
	if class < classes-1 && Size(f, layer) > fewItems {
		limits[class] = classLimit(samples, func(i int) T { return t.sampleSize(home, i) })
	}
	return limits[class]
}

// sampleSize returns the longest side of sample i. The samples are spread evenly over a bucket.
func (t *Tree[T, V]) sampleSize(home block.Addr, i int) T {
	f := t.layout.f
	rank := int(int64(i) * int64(f.SizeAt(home)) / samples)
	leaf, next := leafFrom(f, home, rank)
	live := f.Live(leaf)
	for range rank - (next - bits.OnesCount8(live)) {
		live &= live - 1
	}
	var box broadside.Box[T, V]
	f.BoxAt(leaf.Addr(bits.TrailingZeros8(live)), &box)
	return longestSide(&box)
}

func longestSide[T broadside.Float, V broadside.Vec[T]](b *broadside.Box[T, V]) T {
	z := len(b.Min) - 1
	return max(b.Max[0]-b.Min[0], b.Max[1]-b.Min[1], b.Max[z]-b.Min[z])
}

// exceeds is longestSide(b) > limit, but quicker.
func exceeds[T broadside.Float, V broadside.Vec[T]](b *broadside.Box[T, V], limit T) bool {
	z := len(b.Min) - 1
	return b.Max[0]-b.Min[0] > limit || b.Max[1]-b.Min[1] > limit || b.Max[z]-b.Min[z] > limit
}
