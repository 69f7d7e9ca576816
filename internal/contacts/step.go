package contacts

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/par"
)

const (
	// grain is the fewest pairs worth a goroutine.
	grain = 8192
	// searchCost is how many contacts a scan gets through in the time of a body's binary searches.
	searchCost = 128
	// restCost is how many it gets through, per contact, in the time of putting all to rest.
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
	if s.admit(pairs, filter, workers); s.touchedAll {
		s.rest()
		s.replaceAll()
	} else {
		s.takeTouched()
		s.spare = sortKeys(s.found, s.spare)
		s.found = slices.Compact(s.found)
		s.diff(s.old, s.found)
		s.active, s.last = s.joined(s.active, s.found), s.last[:0]
		if s.wasted > restCost*(len(s.resting)+len(s.active)) || len(s.awake) > 2*s.states.Len() {
			s.rest()
		}
	}
	for _, id := range s.touched {
		if st := s.states.Get(id); st&gone != 0 {
			s.states.Delete(id)
		} else {
			s.states.Replace(id, st&^(touched|removed))
		}
	}
	s.touched, s.touchedAll, s.anyBack = s.touched[:0], false, false
	return s.began, s.ended
}

// joined merges b into a, and drops the voids.
func (s *Set) joined(a, b []key) []key {
	all := slices.Grow(s.spare[:0], len(a)+len(b))
	merge(a, b, func(k key) { all = append(all, k) })
	s.spare = all
	return append(a[:0], all...)
}

// rest puts every contact to rest.
func (s *Set) rest() {
	if len(s.active) > 0 || s.voids > 0 {
		s.resting, s.byB = s.joined(s.resting, s.active), s.byB[:0]
	}
	for _, id := range s.awake {
		if st := s.states.Get(id); st != 0 {
			s.states.Replace(id, st&^awake)
		}
	}
	s.active, s.awake, s.voids, s.wasted = s.active[:0], s.awake[:0], 0, 0
}

// isTouched reports whether a body of k is.
func (s *Set) isTouched(k key) bool {
	if dense := s.states.Dense(); int(k.b()) < len(dense) {
		return (dense[k.a()]|dense[k.b()])&touched != 0
	}
	return (s.states.Get(k.a())|s.states.Get(k.b()))&touched != 0
}

// takeTouched moves the contacts of the touched bodies to old, sorted.
func (s *Set) takeTouched() {
	s.old = s.old[:0]
	s.wake()
	woken, kept := len(s.old), s.active[:0]
	for _, k := range s.active {
		if s.isTouched(k) {
			s.old = append(s.old, k)
		} else {
			kept = append(kept, k)
		}
	}
	s.active, s.wasted = kept, s.wasted+len(kept)
	if woken > 0 {
		s.spare = sortKeys(s.old, s.spare)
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
		for i, k := range s.resting {
			if s.isTouched(k) {
				s.take(i)
			}
		}
		return
	}
	if len(s.byB) == 0 {
		for _, k := range s.resting {
			s.byB = append(s.byB, keyOf(k.b(), k.a()))
		}
		s.spare = sortKeys(s.byB, s.spare)
	}
	for _, id := range waking {
		for i := search(s.resting, keyOf(id, 0)); i < len(s.resting) && s.resting[i].a() == id; i++ {
			s.take(i)
		}
		for i := search(s.byB, keyOf(id, 0)); i < len(s.byB) && s.byB[i].a() == id; i++ {
			s.take(search(s.resting, keyOf(s.byB[i].b(), id)))
		}
	}
}

func search(sorted []key, k key) int {
	i, _ := slices.BinarySearch(sorted, k)
	return i
}

func (s *Set) take(i int) {
	if k := s.resting[i]; k&void == 0 {
		s.old, s.resting[i] = append(s.old, k), k|void
		s.voids++
	}
}

// admit sets found to the pairs that the filter allows, in their order.
func (s *Set) admit(pairs []broadside.Pair, filter Filter, workers int) {
	s.found = slices.Grow(s.found[:0], len(pairs))[:len(pairs)]
	if parts := par.Parts(workers, len(pairs), grain); parts > 1 {
		par.Do(parts, parts, func(i int) {
			from, to := par.Range(len(pairs), parts, i)
			keysOf(s.found[from:to], pairs[from:to], filter)
		})
	} else {
		keysOf(s.found, pairs, filter)
	}
	if filter != nil {
		s.found = slices.DeleteFunc(s.found, func(k key) bool { return k == void })
	}
}

func keysOf(keys []key, pairs []broadside.Pair, filter Filter) {
	for i, p := range pairs {
		if keys[i] = keyOf(p.A, p.B); filter != nil && !filter.Allows(p) {
			keys[i] = void
		}
	}
}

// diff sets began and ended by how two sorted lists differ.
func (s *Set) diff(old, found []key) {
	began, ended := s.began[:0], s.ended[:0]
	for _, k := range found {
		for ; len(old) > 0 && old[0] < k; old = old[1:] {
			ended = append(ended, old[0].pair())
		}
		// A contact of a body that was removed and is back both ends and begins.
		if len(old) > 0 && old[0] == k && (!s.anyBack || (s.states.Get(k.a())|s.states.Get(k.b()))&removed == 0) {
			old = old[1:]
		} else {
			began = append(began, k.pair())
		}
	}
	for _, k := range old {
		ended = append(ended, k.pair())
	}
	s.began, s.ended = began, ended
}
