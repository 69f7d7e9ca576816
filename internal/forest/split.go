package forest

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

const overfull = block.Lanes + 1

// split shares the lanes of a full block, and one more, with a new sibling. As in a B-tree, a bucket
// grows only at its root, so it stays balanced whatever the order of inserts.
func (f *Forest[T, V]) split(r block.Ref, extra *broadside.Item[T, V], extraFat *broadside.Box[T, V]) {
	var lanes [overfull]broadside.Item[T, V]
	var fat [overfull]broadside.Box[T, V]
	source := &f.sources(r.IsLeaf())[r.Index()]
	for lane := range block.Lanes {
		f.Block(r).Item(lane, &lanes[lane])
		source.Box(lane, &fat[lane])
	}
	lanes[block.Lanes], fat[block.Lanes] = *extra, *extraFat
	order, cut := divide(&fat)

	if above := f.Parent(r); f.Kind(above.Inner()) >= Frame {
		root := &f.meta[f.Wrap(above, inner, 0).Index()]
		old := &f.meta[r.Index()]
		root.fresh, root.wear, old.wear = old.fresh, old.wear, 0
	}
	sibling := f.alloc(f.Kind(r), f.meta[r.Index()].zone)
	var summaries [2]broadside.Item[T, V]
	for side, chosen := range [2][]uint8{order[:cut], order[cut:]} {
		half, summary := [2]block.Ref{r, sibling}[side], &summaries[side]
		f.wipe(half)
		f.meta[half.Index()].live = 0
		summary.ID, summary.Box = int32(half), fat[chosen[0]]
		for lane, i := range chosen {
			f.put(half, lane, &lanes[i], &fat[i])
			extend(&summary.Box, &fat[i])
			summary.Category |= lanes[i].Category
		}
		f.meta[half.Index()].fresh, f.Sizes[half.Index()] = span(&summary.Box), int32(len(chosen))
		if !half.IsLeaf() {
			f.recount(half)
		}
	}
	above := f.Parent(r)
	f.put(above.Inner(), above.Lane(), &summaries[0], nil)
	f.add(above.Inner(), &summaries[1], &summaries[1].Box)
}

// divide sorts boxes along the axis on which their centres spread most, and cuts at the widest gap
// that leaves at least three on each side.
func divide[T broadside.Float, V broadside.Vec[T]](boxes *[overfull]broadside.Box[T, V]) (order [overfull]uint8, cut int) {
	var centers, sorted [overfull]T
	widest := T(-1)
	for k := range len(boxes[0].Min) {
		var c [overfull]T
		for i := range c {
			c[i] = center(boxes[i].Min[k], boxes[i].Max[k])
		}
		lo, hi := c[0], c[0]
		for _, x := range c {
			lo, hi = min(lo, x), max(hi, x)
		}
		if hi-lo > widest {
			widest, centers = hi-lo, c
		}
	}
	// Counting ranks has no branch to mispredict.
	var ranks [overfull]uint8
	for i, x := range centers {
		for j, y := range centers[:i] {
			var before uint8
			if y <= x {
				before = 1
			}
			ranks[i], ranks[j] = ranks[i]+before, ranks[j]+1-before
		}
	}
	for i, rank := range ranks {
		order[rank], sorted[rank] = uint8(i), centers[i]
	}
	cut = 4
	for _, at := range [...]int{5, 3, 6} {
		if sorted[at]-sorted[at-1] > sorted[cut]-sorted[cut-1] {
			cut = at
		}
	}
	return order, cut
}
