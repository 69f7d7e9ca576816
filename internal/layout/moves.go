package layout

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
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
func (b *buckets[T, V]) move(s block.Slot, box, fat *broadside.Box[T, V], must bool) bool {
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

// stirredChunk is a chunk that a bulk move has changed.
type stirredChunk struct {
	block  block.Ref // its root, unless inserts have given it another
	leaves int32
	rate   uint8
}

// stir lists the chunks that some leaves lie in, for settle. A chunk may come more than once.
func (b *buckets[T, V]) stir(leaves []abi.Link) {
	if b.meter.Oversized(len(leaves)) {
		b.strays = nil
		b.stirred = nil
		b.jumpers = nil
	}
	b.stirred = b.stirred[:0]
	parent, root := forest.Top, forest.Top
	for _, link := range leaves {
		if link.Slot.Inner() != parent || b.f.Kind(parent) >= forest.Trunk {
			parent = link.Slot.Inner()
			root = b.f.At(b.f.Anchor(link.Slot))
		}
		if last := len(b.stirred) - 1; last >= 0 && b.stirred[last].block == root {
			b.stirred[last].leaves++
		} else {
			b.stirred = append(b.stirred, stirredChunk{block: root, leaves: 1})
		}
	}
}

// settle charges the stirred chunks for a bulk move of some items in some leaves. Then it has renew
// work through them, worst first, for as long as their layers have the credit.
func (b *buckets[T, V]) settle(moved, leaves int, renew func(renewal[T])) {
	perLeaf := min((moved+leaves/2)/leaves, block.Lanes)
	due := b.stirred[:0]
	for _, c := range b.stirred {
		anchor, found := b.f.AnchorOf(c.block)
		if !found {
			continue
		}
		c.rate = b.charge(anchor, int(c.leaves)*perLeaf)
		if c.rate > 0 {
			due = append(due, c)
		}
	}
	for l := range layers {
		if b.affords(l) {
			slices.SortFunc(due, worstFirst)
			b.spend(l, due, moved, renew)
		}
	}
}

func worstFirst(a, b stirredChunk) int {
	return cmp.Or(cmp.Compare(b.rate, a.rate), cmp.Compare(a.block, b.block))
}

func (b *buckets[T, V]) spend(layer Layer, due []stirredChunk, moved int, renew func(renewal[T])) {
	l := &b.ledgers[layer]
	most := max(l.credit/rateUnit-fewItems, moved/renewalShare)
	owed := 0
	for _, c := range due {
		anchor, found := b.f.AnchorOf(c.block)
		if !found || LayerOf(b.f, anchor) != layer || b.health(b.f.At(anchor)).rate == 0 {
			continue
		}
		r := b.renewalAt(anchor, most)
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
	for _, link := range leaves {
		span, baseline := b.f.SpanAt(link.Slot), b.f.Baseline(link.Child)
		if span >= 0 && span <= maxSwelling*baseline || forest.Swelling(span, baseline) <= maxSwelling {
			continue
		}
		if l := LayerOf(b.f, link.Slot); counts[l] < limits[l] {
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
		b.f.Fat(leaf.Slot(lane), &box)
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
func (b *buckets[T, V]) evict(s block.Slot) {
	b.strays = append(b.strays, forest.Stray[T, V]{})
	stray := &b.strays[len(b.strays)-1]
	b.f.Item(s, &stray.Item)
	b.f.Fat(s, &stray.Fat)
	b.remove(s)
}
