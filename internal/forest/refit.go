package forest

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/par"
)

const (
	linksPerCall = 1024

	// A zone is slack once the volume of the blocks at some depth has grown by this share per axis,
	// beyond a few that do no harm. Rebuilding then costs moving bodies less than slower queries would.
	maxSlack   = 0.3
	slackFloor = 10

	// A leaf that has swollen this much has burst: an item has left the others. Short of that it
	// keeps its items, since placing them anew splits blocks and does more harm than the swelling.
	burstAt = 3

	surveyDepths = 16
)

// plan lists the blocks of a zone, each after its children. It holds until one is made or freed.
type plan struct {
	valid         bool
	leaves, inner []abi.Link
}

func (f *Forest[T, V]) planFor(zone int) *plan {
	p := &f.plans[zone]
	if p.valid {
		return p
	}
	p.valid, p.leaves, p.inner = true, p.leaves[:0], p.inner[:0]
	enlist := func(s block.Slot, depth uint8) {
		link := abi.Link{Child: f.At(s), Slot: s}
		f.meta[link.Child.Index()].depth = min(depth, surveyDepths-1)
		if link.Child.IsLeaf() {
			p.leaves = append(p.leaves, link)
		} else {
			p.inner = append(p.inner, link)
		}
	}
	if f.At(Top.Slot(zone)) != 0 {
		enlist(Top.Slot(zone), 0)
	}
	for i := 0; i < len(p.inner); i++ {
		r := p.inner[i].Child
		m := f.meta[r.Index()]
		for live := m.live; live != 0; live &= live - 1 {
			enlist(r.Slot(bits.TrailingZeros8(live)), m.depth+1)
		}
	}
	slices.Reverse(p.inner)
	return p
}

// refitAll refits in order. Leaves do not depend on each other, so workers can share them.
func (f *Forest[T, V]) refitAll(links []abi.Link, leaves bool) {
	if parts := par.Parts(f.Workers, len(links), leafGrain); leaves && parts > 1 {
		par.Do(parts, parts, func(i int) {
			from, to := par.Range(len(links), parts, i)
			f.refitSome(links[from:to], true)
		})
		return
	}
	f.refitSome(links, leaves)
}

func (f *Forest[T, V]) refitSome(links []abi.Link, leaves bool) {
	for ; len(links) > 0; links = links[min(len(links), linksPerCall):] {
		dispatch.Refit(&abi.Refit{Links: links[:min(len(links), linksPerCall)]}, f.sources(leaves), f.Blocks)
	}
}

// Refit makes every lane of a zone tight, bottom up.
func (f *Forest[T, V]) Refit(zone int) {
	p := f.planFor(zone)
	if f.journal != nil {
		f.touch(0)
		for _, link := range p.inner {
			f.touch(link.Child.Index())
		}
	}
	f.refitAll(p.leaves, true)
	f.refitAll(p.inner, false)
}

// Survey is how far a zone's blocks have swollen since they were well placed.
type Survey struct {
	// The sums are of integers, so that they do not depend on how workers share them.
	excess [surveyDepths]int64 // of volume per axis, in units of 1/surveyUnit
	blocks [surveyDepths]int64
	Burst  int // leaves
}

const surveyUnit = 256

// Slack reports whether the zone is worth rebuilding.
func (s *Survey) Slack() bool {
	for depth, n := range s.blocks {
		if 100*s.excess[depth] > surveyUnit*100*maxSlack*(n+slackFloor) {
			return true
		}
	}
	return false
}

// Survey measures a zone.
func (f *Forest[T, V]) Survey(zone int) (s Survey) {
	p := f.planFor(zone)
	f.survey(&s, p.inner)
	if parts := par.Parts(f.Workers, len(p.leaves), 4*leafGrain); parts > 1 {
		shares := make([]Survey, parts)
		par.Do(parts, parts, func(i int) {
			from, to := par.Range(len(p.leaves), parts, i)
			f.survey(&shares[i], p.leaves[from:to])
		})
		for _, share := range shares {
			s.Burst += share.Burst
			for depth := range surveyDepths {
				s.excess[depth], s.blocks[depth] = s.excess[depth]+share.excess[depth], s.blocks[depth]+share.blocks[depth]
			}
		}
		return s
	}
	f.survey(&s, p.leaves)
	return s
}

func (f *Forest[T, V]) survey(s *Survey, links []abi.Link) {
	var v V
	for _, link := range links {
		ratio, depth := f.swellingOf(link), f.meta[link.Child.Index()].depth%surveyDepths
		volume := ratio * ratio
		if len(v) == 3 {
			volume *= ratio
		}
		s.excess[depth] += (int64(int32(volume*surveyUnit)) - surveyUnit) / int64(len(v))
		s.blocks[depth]++
		if ratio > burstAt && link.Child.IsLeaf() {
			s.Burst++
		}
	}
}

func (f *Forest[T, V]) swellingOf(link abi.Link) T {
	return swelling(f.spanAt(link.Slot), f.meta[link.Child.Index()].fresh)
}

// Evict removes the items of a zone's burst leaves, and returns them in the scratch batch.
func (f *Forest[T, V]) Evict(zone int) Batch[T, V] {
	b := &f.Scratch().Batch
	for _, link := range f.planFor(zone).leaves {
		if f.swellingOf(link) > burstAt {
			f.appendLeaf(b, link.Child)
		}
	}
	for i := range b.Items {
		f.Remove(f.Find(b.Items[i].ID))
	}
	return *b
}
