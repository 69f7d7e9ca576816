package layout

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/reuse"
)

const (
	// An item that swells its leaf by maxJump in one move, or to maxSwelling times its baseline, has
	// left the others. It is a jumper, and is inserted again at once.
	maxJump     = 1.35
	maxSwelling = 2.2

	// renewalShare is the part of a bulk move's size that it renews in one piece, credit allowing.
	renewalShare = 6
)

// move gives an item a new box in its leaf. Unless it must, it does nothing to a jumper, and returns false.
func (b *buckets[T, V]) move(s block.Addr, box, fat *broadside.Box[T, V], must bool) bool {
	f := b.f
	var bounds broadside.Box[T, V]
	lane := f.Parent(s.Leaf())
	f.BoxAt(lane, &bounds)
	if forest.Encloses(&bounds, fat) {
		f.Write(s, box, fat)
	} else {
		before := forest.Span(&bounds)
		forest.Extend(&bounds, fat)
		after := forest.Span(&bounds)
		jumped := forest.Swelling(after, before) > maxJump || forest.Swelling(after, f.Baseline(s.Leaf())) > maxSwelling
		if jumped && !must {
			return false
		}
		f.Move(s, box, fat)
	}
	anchor := f.Anchor(lane)
	// Single moves leave lanes loose, which would mislead a survey.
	if root := f.At(anchor); b.health(root).dueForSurvey(int(f.Sizes[root.Index()]), 1) {
		f.Refit(anchor)
	}
	b.charge(anchor, 1)
	return true
}

// dueChunk is a chunk that a bulk move has left in need of renewal. The worst has the least value.
type dueChunk uint64

func dueAt(root block.Ref, rate uint8) dueChunk { return dueChunk(^rate)<<32 | dueChunk(root) }

// block returns the chunk's root, unless inserts have given it another.
func (c dueChunk) block() block.Ref { return block.Ref(c) }

// settle ends a bulk move of some items. It charges the chunks that moved, and has renew work
// through them, worst first, for as long as their layers have the credit.
func (b *buckets[T, V]) settle(moved forest.Moved, items int, renew func(renewal[T])) {
	perLeaf := min((items+len(moved.Leaves)/2)/len(moved.Leaves), block.Lanes)
	b.due = reuse.Resize(b.due, len(moved.Chunks))[:0]
	for _, c := range moved.Chunks {
		anchor, found := b.f.AnchorOf(c.Root)
		if !found {
			continue
		}
		if rate := b.charge(anchor, int(c.Leaves)*perLeaf); rate > 0 {
			b.due = append(b.due, dueAt(c.Root, rate))
		}
	}
	for l := range layers {
		if b.affords(l) {
			slices.Sort(b.due)
			b.spend(l, items, renew)
		}
	}
	if b.meter.Oversized(len(moved.Leaves)) {
		b.strays = nil
		b.due = nil
		b.jumpers = nil
	}
}

func (b *buckets[T, V]) spend(layer Layer, moved int, renew func(renewal[T])) {
	l := &b.ledgers[layer]
	owed := 0
	for _, c := range b.due {
		anchor, due := b.stillDue(c.block(), layer)
		if !due {
			continue
		}
		r := b.renewalAt(anchor, max(l.credit/rateUnit-fewItems, moved/renewalShare))
		if price(r.size) > l.credit {
			owed = l.credit
			break
		}
		renew(r)
	}
	// Credit that nothing is waiting for would only pay for a slow call later.
	*l = ledger{credit: owed}
}

// findJumpers lists the items that have left the others in their leaves, and counts them by layer.
// It stops listing those of a layer at its limit.
func (b *buckets[T, V]) findJumpers(leaves []abi.Link, limits [layers]int) (counts [layers]int) {
	b.jumpers = b.jumpers[:0]
	for i := b.f.Swollen(leaves, maxSwelling); i >= 0; i = b.f.Swollen(leaves, maxSwelling) {
		link := leaves[i]
		leaves = leaves[i+1:]
		if l := LayerOf(b.f, link.Addr); counts[l] < limits[l] {
			before := len(b.jumpers)
			b.listJumpers(link.Child)
			counts[l] += len(b.jumpers) - before
		}
	}
	return counts
}

// listJumpers lists the items of a leaf that lie further from its median than the leaf was large.
func (b *buckets[T, V]) listJumpers(leaf block.Ref) {
	var median, box broadside.Box[T, V]
	blk, live := b.f.Block(leaf), b.f.Live(leaf)
	for k := range len(median.Min) {
		median.Min[k] = medianOf(blk.Row(k), live)
	}
	median.Max = median.Min
	for ; live != 0; live &= live - 1 {
		lane := bits.TrailingZeros8(live)
		b.f.Fat(leaf.Addr(lane), &box)
		forest.Extend(&box, &median)
		if forest.Swelling(forest.Span(&box), b.f.Baseline(leaf)) > maxSwelling/2 {
			b.jumpers = append(b.jumpers, int32(blk.Refs[lane]))
		}
	}
}

// medianOf returns the median of some lanes of a row.
func medianOf[T broadside.Float](row *[block.Lanes]T, live uint8) T {
	var values [block.Lanes]T
	n := 0
	for ; live != 0; live &= live - 1 {
		values[n] = row[bits.TrailingZeros8(live)]
		n++
	}
	slices.Sort(values[:n])
	return values[n/2]
}

// evict moves an item to the strays.
func (b *buckets[T, V]) evict(s block.Addr) {
	b.strays = append(b.strays, forest.Stray[T, V]{})
	stray := &b.strays[len(b.strays)-1]
	b.f.Item(s, &stray.Item)
	b.f.Fat(s, &stray.Fat)
	b.remove(s)
}
