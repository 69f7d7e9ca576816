package contacts

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/par"
)

const (
	// grain is the fewest pairs worth a goroutine.
	grain = 8192
	// Costs are in units of one contact that a linear scan looks at.

	// searchCost is the cost of finding one body's contacts by binary search. A scan is cheaper if
	//
	//	bodies * searchCost > resting contacts
	searchCost = 128
	// restCost is the cost of putting one contact to rest. All are put to rest once
	//
	//	wasted > restCost * contacts
	restCost = 12
)

// Filter decides which pairs are contacts. Workers call it at once.
type Filter interface{ Allows(broadside.Pair) bool }

// Step takes the pairs that the touched bodies are now in, in any order and perhaps twice, with
// A < B. It returns the contacts that began and ended. A nil filter allows all.
func (s *Set) Step(pairs []broadside.Pair, filter Filter, workers int) (began, ended []broadside.Pair) {
	if len(s.touched) == 0 && !s.touchedAll {
		return s.began[:0], s.ended[:0]
	}
	s.admit(pairs, filter, workers)
	if s.touchedAll {
		s.rest()
		s.replaceAll()
	} else {
		s.replaceTouched()
	}
	s.forgetTouches()
	return s.began, s.ended
}

// replaceTouched replaces the contacts of the touched bodies by those found.
func (s *Set) replaceTouched() {
	s.takeTouched()
	s.spare = sortPairs(s.found, s.spare)
	s.found = slices.Compact(s.found)
	s.diff(s.old, s.found)
	s.active = s.joined(s.active, s.found)
	s.last = s.last[:0]
	// Removed bodies stay in awake until the next rest, so they may call for one too.
	if s.wasted > restCost*(len(s.resting)+len(s.active)) || len(s.awake) > 2*s.states.Len() {
		s.rest()
	}
}

func (s *Set) forgetTouches() {
	for _, id := range s.touched {
		if st := s.states.Get(id); st&gone != 0 {
			s.states.Delete(id)
		} else {
			s.states.Replace(id, st&^(touched|removed))
		}
	}
	s.touched = s.touched[:0]
	s.touchedAll = false
	s.anyBack = false
}

// joined merges b into a, and drops the voids.
func (s *Set) joined(a, b []packed) []packed {
	all := slices.Grow(s.spare[:0], len(a)+len(b))
	merge(a, b, func(p packed) { all = append(all, p) })
	s.spare = all
	return append(a[:0], all...)
}

// rest puts every contact to rest.
func (s *Set) rest() {
	if len(s.active) > 0 || s.voids > 0 {
		s.resting = s.joined(s.resting, s.active)
		s.byB = s.byB[:0]
	}
	for _, id := range s.awake {
		if st := s.states.Get(id); st != 0 {
			s.states.Replace(id, st&^awake)
		}
	}
	s.active = s.active[:0]
	s.awake = s.awake[:0]
	s.voids = 0
	s.wasted = 0
}

// isTouched reports whether either body of a pair is touched.
func (s *Set) isTouched(p packed) bool {
	if dense := s.states.Dense(); int(p.b()) < len(dense) {
		return (dense[p.a()]|dense[p.b()])&touched != 0
	}
	return (s.states.Get(p.a())|s.states.Get(p.b()))&touched != 0
}

// takeTouched moves the contacts of the touched bodies to old, sorted.
func (s *Set) takeTouched() {
	s.old = s.old[:0]
	s.wake()
	woken := len(s.old)
	kept := s.active[:0]
	for _, p := range s.active {
		if s.isTouched(p) {
			s.old = append(s.old, p)
		} else {
			kept = append(kept, p)
		}
	}
	s.active = kept
	s.wasted += len(kept)
	if woken > 0 {
		s.spare = sortPairs(s.old, s.spare)
	}
}

// wake moves the resting contacts of the touched bodies to old.
func (s *Set) wake() {
	first := len(s.awake)
	for _, id := range s.touched {
		if st := s.states.Get(id); st&awake == 0 {
			s.awake = append(s.awake, id)
			s.states.Replace(id, st|awake)
		}
	}
	waking := s.awake[first:]
	if len(waking) == 0 {
		return
	}
	if len(waking) > len(s.resting)/searchCost {
		for i, p := range s.resting {
			if s.isTouched(p) {
				s.take(i)
			}
		}
		return
	}
	if len(s.byB) == 0 {
		for _, p := range s.resting {
			s.byB = append(s.byB, pack(p.b(), p.a()))
		}
		s.spare = sortPairs(s.byB, s.spare)
	}
	for _, id := range waking {
		for i := search(s.resting, pack(id, 0)); i < len(s.resting) && s.resting[i].a() == id; i++ {
			s.take(i)
		}
		for i := search(s.byB, pack(id, 0)); i < len(s.byB) && s.byB[i].a() == id; i++ {
			s.take(search(s.resting, pack(s.byB[i].b(), id)))
		}
	}
}

func search(sorted []packed, p packed) int {
	i, _ := slices.BinarySearch(sorted, p)
	return i
}

// take moves a resting contact to old, and leaves it void.
func (s *Set) take(i int) {
	if p := s.resting[i]; p&void == 0 {
		s.old = append(s.old, p)
		s.resting[i] |= void
		s.voids++
	}
}

// admit sets found to the pairs that the filter allows, in their order.
func (s *Set) admit(pairs []broadside.Pair, filter Filter, workers int) {
	s.found = slices.Grow(s.found[:0], len(pairs))[:len(pairs)]
	if parts := par.Parts(workers, len(pairs), grain); parts > 1 {
		par.Do(parts, parts, func(i int) {
			from, to := par.Range(len(pairs), parts, i)
			packAllowed(s.found[from:to], pairs[from:to], filter)
		})
	} else {
		packAllowed(s.found, pairs, filter)
	}
	if filter != nil {
		s.found = slices.DeleteFunc(s.found, func(p packed) bool { return p == void })
	}
}

// packAllowed packs pairs into list, with a void for each one that the filter forbids.
func packAllowed(list []packed, pairs []broadside.Pair, filter Filter) {
	for i, pair := range pairs {
		list[i] = pack(pair.A, pair.B)
		if filter != nil && !filter.Allows(pair) {
			list[i] = void
		}
	}
}

// diff sets began and ended by how two sorted lists differ.
func (s *Set) diff(old, found []packed) {
	began, ended := s.began[:0], s.ended[:0]
	for _, p := range found {
		for len(old) > 0 && old[0] < p {
			ended = append(ended, old[0].pair())
			old = old[1:]
		}
		// A contact of a body that was removed and is back both ends and begins.
		if len(old) > 0 && old[0] == p && (!s.anyBack || (s.states.Get(p.a())|s.states.Get(p.b()))&removed == 0) {
			old = old[1:]
		} else {
			began = append(began, p.pair())
		}
	}
	for _, p := range old {
		ended = append(ended, p.pair())
	}
	s.began, s.ended = began, ended
}
