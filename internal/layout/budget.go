package layout

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// Upkeep runs on a budget, counted in items, since a clock would not be deterministic.
//
// Each chunk has a rate, which says how much worse it is than a rebuilt one would be. Each edit of it
// adds that rate to its layer's credit. When the credit covers the worst chunk, that is renewed. So a
// tree in good shape pays nothing, and since chunks share the credit, they take turns even if they
// all age together.
const (
	// rateUnit is a rate of one item rebuilt for each edit.
	rateUnit = 32
	// maxRate bounds what an edit costs. A chunk of the wrong size has it too.
	maxRate = 4 * rateUnit

	// A chunk under fairRate is not worth taking apart just because it must split.
	fairRate = rateUnit / 3
	// removalWeight is how many moves a removal earns as much as. It takes that much longer, and
	// mostly comes with an insert, which splits blocks.
	removalWeight = 8

	// gain weighs the time that a worse tree costs a frame's queries against that of rebuilding.
	gain = 0.55
	// tolerance is the excess that is not worth mending.
	tolerance = 0.04
	// A block that could be spared counts for treeWaste in a tree, and for cellWaste in a cell. There
	// moves keep taking items in and out, which splits leaves faster than it swells them.
	treeWaste = 0.4
	cellWaste = 1.6
	// levelWeight is how many blocks one on the level above them counts for.
	levelWeight = 4
	// heapShare is the least part of a heap's volume that an item fills.
	heapShare = 1.0 / 64

	// A chunk that inserts have grown to maxGrowth times its size has the wrong size. Most of it
	// was placed when little was known of its shape.
	maxGrowth = 8
	limitUnit = 16
)

// health is what is known of a chunk. It is the note of its root.
type health struct {
	edits uint16 // since its last survey, and 0 only if there were none since it was built
	rate  uint8
	limit uint8 // see maxSize
}

func builtHealth(size int) health {
	return health{limit: uint8(min(maxGrowth*size, maxChunk-fewItems) / limitUnit)}
}

func (h health) maxSize() int { return fewItems + limitUnit*int(h.limit) }

// dueForSurvey reports whether, after some more edits, three quarters of a chunk's items have had one.
func (h health) dueForSurvey(size, edits int) bool {
	return 4*(int(h.edits)+edits) >= 3*min(size, maxChunk)+fewItems/2
}

func (b *buckets[T, V]) health(root block.Ref) health {
	note := b.f.Note(root)
	return health{edits: uint16(note), rate: uint8(note >> 16), limit: uint8(note >> 24)}
}

func (h health) note() uint32 { return uint32(h.edits) | uint32(h.rate)<<16 | uint32(h.limit)<<24 }

func (b *buckets[T, V]) setHealth(root block.Ref, h health) { b.f.SetNote(root, h.note()) }

// budget is all that upkeep knows beyond the chunks' health. Assigning it copies it.
type budget struct {
	ledgers [layers]ledger
	sampler sampler
}

// sampleOf is how many inserts one is charged for. Charging each would slow them by a twentieth.
const sampleOf = 8

// sampler picks one insert in sampleOf. It steps by the golden ratio, so that it falls in with no
// period of the caller's.
type sampler uint32

func (s *sampler) picks() bool {
	*s += 0x9e3779b9
	return *s < 1<<32/sampleOf
}

// ledger is the budget of a layer.
type ledger struct {
	credit    int       // in items times rateUnit
	worst     block.Ref // a block of the worst chunk that was edited since the last renewal
	worstRate uint8
	price     int // of renewing it
}

// price is the credit that renewing some items takes. fewItems stands for the fixed cost.
func price(items int) int { return (items + fewItems) * rateUnit }

// charge accounts for some edits of the chunk at an anchor, and returns its rate.
func (b *buckets[T, V]) charge(anchor block.Addr, edits int) uint8 {
	root := b.f.At(anchor)
	size := int(b.f.Sizes[root.Index()])
	small := size < minChunk && b.underCanopy(anchor)
	if root.IsLeaf() && !small {
		return 0
	}
	h := b.health(root)
	if h.dueForSurvey(size, edits) {
		h.edits = 1
		h.rate = b.survey(anchor)
	} else {
		h.edits += uint16(edits)
	}
	if small || size > h.maxSize() {
		h.rate = maxRate
	}
	b.f.SetNote(root, h.note())

	l := &b.ledgers[LayerOf(b.f, anchor)]
	l.credit += min(edits*int(h.rate), price(size))
	if h.rate > l.worstRate || h.rate == maxRate && price(size) > l.price {
		l.worst = root
		l.worstRate = h.rate
		l.price = price(size)
	}
	return h.rate
}

// affords reports whether a layer's credit covers its worst chunk.
func (b *buckets[T, V]) affords(layer Layer) bool {
	l := &b.ledgers[layer]
	return l.worstRate > 0 && l.credit >= l.price
}

// renewWorst has renew take a layer's worst chunk, unless that has been rebuilt since it was noted.
func (b *buckets[T, V]) renewWorst(layer Layer, renew func(renewal[T])) {
	l := &b.ledgers[layer]
	worst := l.worst
	*l = ledger{credit: min(l.credit, l.price)}
	if anchor, found := b.stillDue(worst, layer); found {
		renew(b.renewalAt(anchor, 0))
	}
}

// stillDue returns the anchor of the chunk that a block is now in, if that is in a layer and has a rate.
func (b *buckets[T, V]) stillDue(r block.Ref, layer Layer) (anchor block.Addr, due bool) {
	anchor, found := b.f.AnchorOf(r)
	return anchor, found && LayerOf(b.f, anchor) == layer && b.health(b.f.At(anchor)).rate > 0
}

// survey returns the rate of the chunk at an anchor:
//
//	rate   = gain * (swell + wasteWeight*waste - tolerance), from 0 to maxRate
//	swell  = the mean of swelling^dimensions over its blocks, less 1; in a heap, 0
//	waste  = its blocks / those that a build would need, less 1
//
// A query opens a block about as often as the block's volume says, so swell is about how much
// slower queries have become.
func (b *buckets[T, V]) survey(anchor block.Addr) uint8 {
	var sum tally[T]
	root := b.f.At(anchor)
	span, baseline := b.f.SpanAt(anchor), b.f.Baseline(root)
	weight := T(1)
	if !root.IsLeaf() {
		weight = b.surveyBelow(&sum, root, span, baseline)
	}
	sum.volume += T(weight * volume[T, V](forest.Swelling(span, baseline)))
	sum.weight += weight
	sum.blocks++
	swell := T(sum.volume/sum.weight) - 1
	if swell > tolerance && b.isHeap(anchor) {
		swell = 0
	}
	waste := T(T(sum.blocks)/T(forest.BlocksFor(b.f.SizeAt(anchor)))) - 1
	rate := T(gain * rateUnit * (swell + T(b.wasteWeight*waste) - tolerance))
	return uint8(min(max(rate+0.5, 0), maxRate))
}

// isHeap reports whether each of a few items fills much of its chunk. A query then has a hit in
// every few leaves however they are mixed, so a rebuild would spare it little.
func (b *buckets[T, V]) isHeap(anchor block.Addr) bool {
	root := b.f.At(anchor)
	if b.f.SizeAt(anchor) < minChunk {
		return false
	}
	var chunk, item broadside.Box[T, V]
	b.f.BoxAt(anchor, &chunk)
	for live := b.f.Live(root); live != 0; live &= live - 1 {
		s := root.Addr(bits.TrailingZeros8(live))
		for r := root; !r.IsLeaf(); {
			r = b.f.At(s)
			s = r.Addr(bits.TrailingZeros8(b.f.Live(r)))
		}
		b.f.BoxAt(s, &item)
		share := T(1)
		for k := range len(item.Min) {
			share *= (item.Max[k] - item.Min[k]) / (chunk.Max[k] - chunk.Min[k])
		}
		if fills := share >= heapShare; !fills {
			return false
		}
	}
	return true
}

// tally is the sums of a survey.
type tally[T broadside.Float] struct {
	volume, weight T
	blocks         int
}

// surveyBelow adds the blocks below r to sum, given r's span and baseline. It returns r's weight.
//
// A block's swelling is its span over the one that it should have: its baseline, times the share
// of its own that the block above has shrunk to. Without that, items could mix unseen in a scene
// that contracts.
func (b *buckets[T, V]) surveyBelow(sum *tally[T], r block.Ref, span, baseline T) T {
	var spans, baselines [block.Lanes]T
	b.f.Spans(r, &spans, &baselines)
	shrunk := min(forest.Swelling(span, baseline), 1)
	refs, live := &b.f.Block(r).Refs, b.f.Live(r)
	sum.blocks += bits.OnesCount8(live)
	var volumes, weights, weight T
	for ; live != 0; live &= live - 1 {
		lane := bits.TrailingZeros8(live) % block.Lanes
		weight = 1
		if child := block.Ref(refs[lane]); !child.IsLeaf() {
			weight = b.surveyBelow(sum, child, spans[lane], baselines[lane])
		}
		volumes += T(weight * volume[T, V](forest.Swelling(spans[lane], T(baselines[lane]*shrunk))))
		weights += weight
	}
	sum.volume += volumes
	sum.weight += weights
	return weight * levelWeight
}

// volume raises a length to the number of dimensions.
func volume[T broadside.Float, V broadside.Vec[T]](length T) T {
	var v V
	if len(v) == 3 {
		return length * length * length
	}
	return length * length
}
