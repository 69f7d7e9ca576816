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

	// These costs are in contacts that a scan gets through in the same time.
	sortCost   = 5  // for a pair
	lookupCost = 64 // for the contacts of a body
)

// comparison is the memory in which a step finds its events.
type comparison struct {
	found []broadside.Pair
	// If the last step had any touched bodies, last is what was found for them, in that order.
	last        []broadside.Pair
	lastTouched int

	// The pairs to compare. If scan is set, the old ones are still to be read from the list.
	old, fresh, unmatched []broadside.Pair
	scan                  bool

	parts   []part
	samples []Key
}

// part compares the pairs from one key up to another.
type part struct {
	low, high         Key
	old, fresh, spare []Key
	began, ended      []Key
	looked            int // old contacts
}

// Buffer returns memory for the pairs that Compare takes.
func (s *Set) Buffer() []broadside.Pair { return s.found[:0] }

// Compare takes the contacts that the touched bodies have now, each once and in any order. It works
// out the events, and returns how many contacts there will be after Commit.
func (s *Set) Compare(found []broadside.Pair, workers int) int {
	s.found = found
	s.chooseSources()
	s.divide(par.Parts(min(workers, maxParts), len(s.fresh)+len(s.old), grain))
	if len(s.parts) == 1 {
		s.compare(0)
	} else {
		par.Do(len(s.parts), len(s.parts), s.compare)
	}
	all := &s.parts[0]
	for _, p := range s.parts[1:] {
		all.began = append(all.began, p.began...)
		all.ended = append(all.ended, p.ended...)
		all.looked += p.looked
	}
	s.Began.Keys = all.began
	s.Ended.Keys = all.ended
	s.Looked = all.looked
	return s.Len() + len(all.began) - len(all.ended)
}

// chooseSources takes the cheapest way to the old contacts of the touched bodies:
//
//	a scan of the list     costs  contacts
//	a lookup for each      costs  lookupCost * touched
//	the last step's pairs  cost   sortCost * (those that do not align, less those that do)
//
// The third serves only if the same bodies were touched then.
func (s *Set) chooseSources() {
	s.old = s.old[:0]
	s.scan = false
	lookups := lookupCost * int64(len(s.touched))
	cost := min(int64(s.Len()), lookups)
	if s.lastTouched > 0 && s.repeats == s.lastTouched && s.repeats == len(s.touched) && !s.anyBack {
		s.unmatched = s.unmatched[:0]
		restOld, restFresh := align(s.last, s.found, &s.old, &s.unmatched)
		missed := len(s.old) + len(restOld)
		if sortCost*int64(2*missed-len(s.last)) <= cost {
			s.old = append(s.old, restOld...)
			s.unmatched = append(s.unmatched, restFresh...)
			s.fresh = s.unmatched
			return
		}
		s.old = s.old[:0]
	}
	s.fresh = s.found
	s.scan = cost < lookups
	if !s.scan {
		for _, id := range s.touched {
			s.eachOf(id, func(k Key) { s.old = append(s.old, k.Pair()) })
		}
	}
}

// divide cuts the range of keys into n parts.
func (s *Set) divide(n int) {
	if n > cap(s.parts) {
		s.parts = append(s.parts[:cap(s.parts)], make([]part, n-cap(s.parts))...)
	}
	s.parts = s.parts[:n]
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

func (s *Set) compare(i int) {
	p := &s.parts[i]
	p.fresh = p.sorted(p.fresh, s.fresh)
	p.began = p.began[:0]
	p.ended = p.ended[:0]
	p.looked = 0
	rest := p.fresh
	if s.scan {
		all := s.AllTouched()
		s.byA.runs(p.low, p.high, func(keys []Key, _ []int32) bool {
			p.looked += len(keys)
			if !all {
				p.old = s.appendTouched(p.old[:0], keys)
				keys = p.old
			}
			rest = p.diff(keys, rest, &s.Roster)
			return true
		})
	} else {
		p.old = slices.Compact(p.sorted(p.old, s.old)) // a contact of two touched bodies was looked up twice
		p.looked = len(p.old)
		rest = p.diff(p.old, rest, &s.Roster)
	}
	p.began = append(p.began, rest...)
}

// sorted returns the keys of the pairs that belong to the part, in the memory of dst.
func (p *part) sorted(dst []Key, pairs []broadside.Pair) []Key {
	low, width := p.low, p.high-p.low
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
	p.spare = sortKeys(dst, p.spare)
	return dst
}

// diff appends the events up to the last of some old keys, and returns the fresh keys after that.
func (p *part) diff(old, fresh []Key, r *Roster) []Key {
	began, ended := p.began, p.ended
	anyBack := r.anyBack
	at := 0
	for _, k := range old {
		for ; at < len(fresh) && fresh[at] < k; at++ {
			began = append(began, fresh[at])
		}
		// A contact of a body that was removed and is back both ends and begins.
		if at < len(fresh) && fresh[at] == k && (!anyBack || !r.wasRemoved(k)) {
			at++
		} else {
			ended = append(ended, k)
		}
	}
	p.began = began
	p.ended = ended
	return fresh[at:]
}

func (c *comparison) bytes() int {
	n := reuse.Bytes(c.found) + reuse.Bytes(c.last) + reuse.Bytes(c.old) + reuse.Bytes(c.unmatched)
	for _, p := range c.parts[:cap(c.parts)] {
		n += reuse.Bytes(p.old) + reuse.Bytes(p.fresh) + reuse.Bytes(p.spare) + reuse.Bytes(p.began) + reuse.Bytes(p.ended)
	}
	return n
}
