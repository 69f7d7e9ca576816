package layout

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/query"
)

const (
	classes = zonesPerLayer
	// A class takes sizes up to classSpread times its upper quartile.
	classSpread = 8
	// Up to fewItems stay in one class, since each class costs a query a block or more.
	fewItems = 32
	// samples is how many items a quartile is estimated from.
	samples = 31
)

// sizeClasses divides the items of a layer by their longest sides.
type sizeClasses[T broadside.Float] struct {
	limits  [classes]T   // the longest side in each class
	renewed [classes]int // the items renewed since that was drawn
}

// reset sends all finite boxes to the first class, and endless ones to the last.
func (c *sizeClasses[T]) reset() {
	*c = sizeClasses[T]{}
	for class := range c.limits {
		c.limits[class] = query.Largest[T]()
	}
	c.limits[classes-1] = query.Inf[T]()
}

// homeOf puts the shallow buckets of large boxes first, so that a walk need not hold their leaves back.
func homeOf(l Layer, class int) block.Addr { return l.Anchor(classes - 1 - class) }

func classOf(home block.Addr) int { return classes - 1 - home.Lane()%zonesPerLayer }

func (t *Tree[T, V]) homeFor(box *broadside.Box[T, V], l Layer) block.Addr {
	class := 0
	for exceeds(box, t.classes[l].limits[class]) {
		class++
	}
	return homeOf(l, class)
}

// sortIntoClasses draws the classes of a layer anew. It gives visit the home and the items of each
// class that has any, with nil for all items.
func (t *Tree[T, V]) sortIntoClasses(b *forest.Builder[T, V], l Layer, visit func(home block.Addr, picks []uint32)) {
	c := &t.classes[l]
	c.reset()
	var picks []uint32
	n := len(b.Items)
	for class := 0; n > 0; class++ {
		if class < classes-1 && len(b.Items) > fewItems {
			c.limits[class] = classLimit(min(n, samples), func(i int) T {
				at := uint32(int64(i) * int64(n) / int64(min(n, samples)))
				if picks != nil {
					at = picks[at]
				}
				return longestSide(&b.Items[at].Box)
			})
		}
		limit := c.limits[class]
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

// limitFor returns the limit of a class of which some items are about to be renewed. Each time that
// all have been, it is drawn anew, so the classes follow the items without a rebuild of the layer.
func (t *Tree[T, V]) limitFor(home block.Addr, renewing int) T {
	c, class := &t.classes[LayerOf(t.f, home)], classOf(home)
	c.renewed[class] += renewing
	if class < classes-1 && 2*c.renewed[class] >= t.f.SizeAt(home) {
		c.renewed[class] = 0
		limit := classLimit(samples, func(i int) T { return t.sampleSize(home, i) })
		if top := t.regionBelow(home); top != 0 && limit < c.limits[class]/2 {
			t.eachChunk(top, func(r *region[T, V]) { t.condemn(t.f.At(r.anchor)) })
		}
		c.limits[class] = limit
	}
	return c.limits[class]
}

// sampleSize returns the size of the i-th of the items that are sampled evenly from a bucket.
func (t *Tree[T, V]) sampleSize(home block.Addr, i int) T {
	rank := int(int64(i) * int64(t.f.SizeAt(home)) / samples)
	r := t.f.At(home)
	for !r.IsLeaf() {
		lane := 0
		for rank >= t.f.SizeAt(r.Addr(lane)) {
			rank -= t.f.SizeAt(r.Addr(lane))
			lane++
		}
		r = t.f.At(r.Addr(lane))
	}
	live := t.f.Live(r)
	for range rank {
		live &= live - 1
	}
	var box broadside.Box[T, V]
	t.f.BoxAt(r.Addr(bits.TrailingZeros8(live)), &box)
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
