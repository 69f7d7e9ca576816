package contacts

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

const (
	// grain is the fewest pairs worth a goroutine.
	grain = 8192
	// Each part reads all pairs to pick out its own, so more than maxParts would gain little.
	maxParts = 16
	// samplesEach is how many pairs are drawn for each part, to make the parts even.
	samplesEach = 64

	// lookupCost is how many contacts a scan gets through in the time of finding those of one body.
	lookupCost = 48

	// A step is restless if at least one dynamic body in touchedShare is touched, and of those at least
	// one in newcomerShare was not for the last step.
	touchedShare  = 4
	newcomerShare = 16
)

// comparison is the memory in which a step finds its events.
type comparison struct {
	found []broadside.Pair
	// If lastTouched is not 0, last is what the last step found for that many bodies, in that order.
	last        []broadside.Pair
	lastTouched int
	// whole says that found has every contact, and lastWhole that last has.
	whole, lastWhole bool

	// The pairs to compare. If scan is set, the old ones are still to be read from the list.
	// If mixed is, some of them have no touched body, and so go on.
	old, fresh  []broadside.Pair
	scan, mixed bool

	leftovers []leftover // old and fresh may be the first
	parts     []part
	samples   []Key
}

// part compares the pairs from one key up to another. It leaves those that ended in old, and those
// that began in fresh.
type part struct {
	low, high         Key
	old, fresh, spare []Key
	table             []uint32
	scanned           int
}

// Buffer returns memory for the pairs that Compare takes.
func (s *Set) Buffer() []broadside.Pair { return s.found[:0] }

// Restless reports whether many bodies are touched, and not those of the last step, as when fat boxes
// are renewed in a busy scene. Lists of all contacts are then quicker to compare than lists of theirs.
func (s *Set) Restless() bool {
	many := touchedShare*s.dynamic >= s.Known()-s.statics && s.Len()/lookupCost < s.dynamic
	return many && newcomerShare*(len(s.touched)-s.repeats) >= len(s.touched)
}

// Compare takes the contacts that the touched bodies have now, or if whole is set all contacts, each
// once and in any order. It works out the events, and returns how many contacts there will be after Commit.
func (s *Set) Compare(found []broadside.Pair, whole bool, workers int) int {
	s.found = found
	s.whole = whole || s.AllTouched()
	s.chooseSources(workers)
	s.divide(par.Parts(min(workers, maxParts), len(s.fresh)+len(s.old), grain))
	if len(s.parts) == 1 {
		s.compare(0)
	} else {
		par.Do(len(s.parts), len(s.parts), s.compare)
	}
	all := &s.parts[0]
	for _, p := range s.parts[1:] {
		all.fresh = append(all.fresh, p.fresh...)
		all.old = append(all.old, p.old...)
		all.scanned += p.scanned
	}
	if s.anyBack {
		s.restart(all)
	}
	s.Began.Keys = all.fresh
	s.Ended.Keys = all.old
	s.Looked += all.scanned
	return s.Len() + len(all.fresh) - len(all.old)
}

// chooseSources takes the cheapest way to the old contacts of the touched bodies: the last step's
// pairs if much the same bodies were touched then, or else a lookup for each, or else a scan of all.
func (s *Set) chooseSources(workers int) {
	newcomers := len(s.touched) - s.repeats // those whose contacts may not be in last
	switch {
	case s.lastWhole:
		newcomers = 0
	case s.whole && !s.AllTouched():
		s.lastTouched = 0 // no lookup finds the contacts of untouched bodies
	}
	again := s.lastTouched > 0 && len(s.last) <= 2*len(s.found) && newcomers <= len(s.found)/lookupCost
	s.scan = !again && (s.whole || s.Len()/lookupCost < len(s.touched))
	s.mixed = !s.whole && (s.scan || again && (s.lastWhole || s.repeats < s.lastTouched))
	s.Looked = 0
	rest := s.leftoversFor(1)
	s.fresh = s.found
	if again {
		rest = s.alignAll(workers)
		s.fresh = rest.fresh
		s.Looked = len(s.last)
	}
	if !s.scan && (!again || newcomers > 0) {
		s.Looked -= len(rest.old)
		rest.old = s.lookUp(rest.old, again)
		s.Looked += len(rest.old)
	}
	s.old = rest.old
}

// divide cuts the range of keys into n parts.
func (s *Set) divide(n int) {
	s.parts = lengthen(s.parts, n)
	s.parts[0].low = 0
	s.parts[n-1].high = endKey
	if n == 1 {
		return
	}
	larger := s.fresh
	if len(s.old) > len(larger) {
		larger = s.old
	}
	s.samples = reuse.Resize(s.samples, n*samplesEach)
	for i := range s.samples {
		at, _ := par.Range(len(larger), len(s.samples), i)
		s.samples[i] = keyOf(larger[at])
	}
	slices.Sort(s.samples)
	for i := 1; i < n; i++ {
		s.parts[i-1].high = s.samples[i*samplesEach]
		s.parts[i].low = s.samples[i*samplesEach]
	}
}

// lengthen returns s with n elements, and keeps those that it has ever had.
func lengthen[E any](s []E, n int) []E { return slices.Grow(s[:0], n)[:n] }

func (s *Set) compare(i int) {
	p := &s.parts[i]
	p.fresh = p.own(p.fresh, s.fresh)
	p.old = p.own(p.old, s.old)
	if s.mixed {
		p.old = s.appendTouched(p.old[:0], p.old)
	}
	p.scanned = 0
	if s.scan {
		s.byA.runs(p.low, p.high, func(keys []Key, _ []int32) bool {
			p.scanned += len(keys)
			if s.mixed {
				p.old = s.appendTouched(p.old, keys)
			} else {
				p.old = append(p.old, keys...)
			}
			return true
		})
	}
	p.cancel()
	p.spare = sortKeys(p.fresh, p.spare)
	if !s.scan {
		p.spare = sortKeys(p.old, p.spare)
	}
	p.old, p.fresh = differ(p.old, p.fresh)
}

// own returns the keys of the pairs that belong to the part, in the memory of dst.
func (p *part) own(dst []Key, pairs []broadside.Pair) []Key {
	low, width := p.low, p.high-p.low
	if width == endKey {
		dst = reuse.Resize(dst, len(pairs))
		for i, pair := range pairs {
			dst[i] = keyOf(pair)
		}
		return dst
	}
	dst = dst[:0]
	for len(pairs) > 0 {
		some := pairs[:min(len(pairs), grain)]
		pairs = pairs[len(some):]
		n := len(dst)
		dst = slices.Grow(dst, len(some))[:n+len(some)]
		for _, pair := range some {
			dst[n] = keyOf(pair)
			n += query.Bit(keyOf(pair)-low < width)
		}
		dst = dst[:n]
	}
	return dst
}

// restart makes the contacts that go on both end and begin, if a body of theirs was removed and is back.
func (s *Set) restart(events *part) {
	ended := events.old
	note := func(k Key, _ int32) {
		if _, known := slices.BinarySearch(ended, k); !known {
			events.old = append(events.old, k)
			events.fresh = append(events.fresh, k)
		}
	}
	for _, id := range s.removed {
		s.eachAsA(id, note)
		s.byB.each(id, func(k Key, slot int32) {
			if s.State(k.a())&removed == 0 {
				note(k, slot)
			}
		})
	}
	if len(events.old) > len(ended) {
		events.spare = sortKeys(events.old, events.spare)
		events.spare = sortKeys(events.fresh, events.spare)
	}
}

func (c *comparison) bytes() int {
	n := reuse.Bytes(c.found) + reuse.Bytes(c.last)
	for _, l := range c.leftovers[:cap(c.leftovers)] {
		n += reuse.Bytes(l.old) + reuse.Bytes(l.fresh)
	}
	for _, p := range c.parts[:cap(c.parts)] {
		n += reuse.Bytes(p.old) + reuse.Bytes(p.fresh) + reuse.Bytes(p.spare) + reuse.Bytes(p.table)
	}
	return n
}
