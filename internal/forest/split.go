package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/kernel"
	"github.com/broadside/broadside/internal/query"
)

const overfull = block.Lanes + 1

// split shares the lanes of a full block, and one more, with a new sibling. As in a B-tree, a bucket
// grows only at its root, so it stays balanced whatever the order of inserts.
func (f *Forest[T, V]) split(r block.Ref, extra *broadside.Item[T, V], extraFat *broadside.Box[T, V]) {
	if above := f.Parent(r); f.Kind(above.Inner()) >= Frame {
		root := &f.meta[f.Wrap(above, inner, 0).Index()]
		old := &f.meta[r.Index()]
		root.fresh, root.wear, old.wear = old.fresh, old.wear, 0
	}
	sibling := f.alloc(f.Kind(r), f.meta[r.Index()].zone)
	f.wipe(sibling)
	// The lanes on the new one's side leave, so that the rest need not be touched.
	leaving := divide(&f.sources(r.IsLeaf())[r.Index()], extraFat)
	f.hand(sibling, r, leaving)
	f.put(sibling, bits.OnesCount8(leaving), extra, extraFat)
	for _, half := range [2]block.Ref{r, sibling} {
		if half.IsLeaf() {
			f.Sizes[half.Index()] = int32(bits.OnesCount8(f.meta[half.Index()].live))
		} else {
			f.recount(half)
		}
	}

	var item broadside.Item[T, V]
	var box broadside.Box[T, V]
	// The lane that holds r lends itself to measure each half.
	above := f.Parent(r)
	parent, swollen := &f.Blocks[above.Index()], T(1)
	if !r.IsLeaf() {
		swollen = max(f.swellingOf(kernel.Link{Child: r, Slot: above}), 1) // splitting mends no overlap below
	}
	measure := func(half block.Ref, box *broadside.Box[T, V]) {
		links := [1]kernel.Link{{Child: half, Slot: above}}
		dispatch.Refit(&kernel.Refit{Links: links[:]}, f.sources(half.IsLeaf()), f.Blocks)
		parent.Box(above.Lane(), box)
		f.meta[half.Index()].fresh = span(box) / swollen
	}
	measure(sibling, &item.Box)
	measure(r, &box)
	item.ID, item.Category = int32(sibling), f.Block(sibling).Categories()
	f.recategorize(r)
	f.add(above.Inner(), &item, &item.Box)
}

// hand moves some lanes of a block to the first ones of an empty block. Both have been touched.
func (f *Forest[T, V]) hand(to, from block.Ref, lanes uint8) {
	b, n := f.Block(to), bits.OnesCount8(lanes)
	b.Take(f.Block(from), lanes, &f.blank)
	if to.IsLeaf() && f.fat != nil {
		f.fat[to.Index()].Take(&f.fat[from.Index()], lanes, &f.blank)
	}
	f.meta[from.Index()].live &^= lanes
	f.meta[to.Index()].live = 1<<n - 1
	for lane, ref := range b.Refs[:n] {
		if to.IsLeaf() {
			f.slots.Replace(int32(ref), to.Slot(lane))
		} else {
			f.link(to.Slot(lane), block.Ref(ref))
		}
	}
}

// divide sorts a full block's boxes and one more along the axis on which their centres spread most,
// and cuts at the widest gap that leaves at least three on each side. It returns a bit for each lane
// on the side of the extra box.
func divide[T broadside.Float, V broadside.Vec[T]](b *block.Block[T, V], extra *broadside.Box[T, V]) uint8 {
	var offsets [3][overfull]T // from the extra box's centre, doubled
	var spreads [3]T
	dims := len(extra.Min)
	for k := range dims {
		var sum, squares T
		lo, hi, origin := b.Row(k), b.Row(dims+k), finitePart(extra.Min[k]+extra.Max[k])
		for lane := range block.Lanes {
			x := lo[lane] + hi[lane] - origin
			offsets[k][lane], sum, squares = x, sum+x, squares+T(x*x)
		}
		if !query.Finite(sum) { // the bits of a NaN differ between CPUs
			sum, squares = 0, 0
			for lane, x := range offsets[k] {
				x = finitePart(x)
				offsets[k][lane], sum, squares = x, sum+x, squares+T(x*x)
			}
		}
		spreads[k] = T(overfull*squares) - T(sum*sum)
	}
	axis := query.Bit(spreads[1] > spreads[0])
	axis += (2 - axis) * query.Bit(dims == 3 && spreads[2] > spreads[axis])

	var keys [overfull]int64
	at := &offsets[axis]
	for lane, x := range at {
		// Flipping a negative number's other bits makes floats sort as integers do.
		key := int64(query.Bits(x))
		if !query.Wide[T]() {
			key <<= 32
		}
		keys[lane] = (key^int64(uint64(key>>63)>>1))&^15 | int64(lane)
	}
	sortNine(&keys)
	var lower uint
	var sides [overfull]uint
	for rank, key := range keys[:6] {
		lower |= 1 << (key & 15)
		sides[rank+1] = lower
	}
	cut, gap := 4, func(cut int) T { return at[keys[cut]&15] - at[keys[cut-1]&15] }
	for _, other := range [...]int{5, 3, 6} {
		cut += (other - cut) * query.Bit(gap(other) > gap(cut))
	}
	return uint8(sides[cut] ^ (sides[cut]>>block.Lanes - 1))
}

// sortNine is a sorting network: it sorts the rows and the columns of a square of three, and then
// merges along the diagonals.
func sortNine(keys *[overfull]int64) {
	a, b, c := sortThree(keys[0], keys[1], keys[2])
	d, e, f := sortThree(keys[3], keys[4], keys[5])
	g, h, i := sortThree(keys[6], keys[7], keys[8])
	a, d, g = sortThree(a, d, g)
	b, e, h = sortThree(b, e, h)
	c, f, i = sortThree(c, f, i)
	b, d = min(b, d), max(b, d)
	f, h = min(f, h), max(f, h)
	c, e, g = sortThree(c, e, g)
	*keys = [overfull]int64{a, b, min(c, d), max(c, d), e, min(f, g), max(f, g), h, i}
}

func sortThree(a, b, c int64) (low, middle, high int64) {
	a, b = min(a, b), max(a, b)
	return min(a, c), max(a, min(b, c)), max(b, c)
}
