package contacts

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/reuse"
)

// Events is contacts that began or ended, sorted.
type Events struct {
	Keys  []Key
	Slots []int32
}

// buffers is the memory that steps reuse.
type buffers struct {
	// Began and Ended are valid from a Commit to the next Compare.
	Began, Ended Events
	// Looked is how many old contacts the last Compare read, for tests.
	Looked int

	comparison
}

// Commit applies the events that Compare found, and ends the step.
func (s *Set) Commit(workers int) {
	s.apply(workers)
	need := len(s.touched) + len(s.found) + len(s.Ended.Keys)
	if len(s.touched) > 0 {
		s.last, s.found = s.found, reuse.Resize(s.last, len(s.found))
		s.lastTouched = len(s.touched)
		s.lastWhole = s.whole
		for _, id := range s.removed {
			if s.State(id)&gone != 0 {
				s.byB.heads.Delete(id)
			}
		}
		s.advance()
	}
	s.tick(need)
}

// Abandon ends a step that found too many pairs, and leaves the edits for the next.
func (s *Set) Abandon(found []broadside.Pair) {
	s.found = found
	s.tick(len(s.touched) + len(found))
}

// apply edits the list, the slots and the chains.
func (s *Set) apply(workers int) {
	began, ended := &s.Began, &s.Ended
	ended.Slots = reuse.Resize(ended.Slots, len(ended.Keys))
	s.byA.remove(ended.Keys, ended.Slots, workers)
	s.slots.release(ended.Slots)
	chained := *ended
	if n := s.Len() + len(began.Keys); len(s.byB.far) > 0 && n > s.slots.reach() {
		s.byB.remove(ended.Keys, ended.Slots)
		chained = Events{}
		s.reindex(2 * n)
	}
	began.Slots = reuse.Resize(began.Slots, len(began.Keys))
	s.slots.take(began.Slots)
	s.byB.cover(s.slots.reach())
	if par.Parts(workers, len(began.Keys), editGrain) == 1 {
		s.byA.insert(began.Keys, began.Slots, 1)
		s.byB.replace(chained, *began)
		return
	}
	s.applyInParallel(chained, workers)
}

func (s *Set) applyInParallel(chained Events, workers int) {
	tasks := [...]func(){
		func() { s.byA.insert(s.Began.Keys, s.Began.Slots, workers-1) },
		func() { s.byB.replace(chained, s.Began) },
	}
	par.Do(len(tasks), len(tasks), func(i int) { tasks[i]() })
}

// reindex makes the chains and the free slots anew from byA, with room for up to n contacts.
// The slots beyond that room become far.
func (s *Set) reindex(n int) {
	greatest := -1
	for keys, slots := range s.Runs {
		for i, k := range keys {
			s.byB.heads.Replace(k.b(), end)
			greatest = max(greatest, int(slots[i]))
		}
	}
	if greatest < n {
		n = greatest + 1
	}
	s.slots.reset(n)
	s.byB.far = nil
	for _, slots := range s.Runs {
		for _, slot := range slots {
			if int(slot) < s.slots.reach() {
				s.slots.claim(slot)
			} else {
				s.byB.far = append(s.byB.far, slot)
			}
		}
	}
	slices.Sort(s.byB.far)
	s.byB.links = nil
	s.byB.cover(s.slots.reach())
	for keys, slots := range s.Runs {
		s.byB.add(keys, slots)
	}
}

// tick counts a step that needed buffers of some length, and lets go of what has long been too large.
func (s *Set) tick(need int) {
	s.tickLists()
	if s.meter.Oversized(need) {
		s.buffers = buffers{Began: s.Began.clone(), Ended: s.Ended.clone()}
		s.trim()
	}
}

func (s *Set) tickLists() {
	if s.listMeter.Oversized(s.Len()) {
		s.byA.trim()
		s.reindex(2 * s.Len())
	}
}

func (e Events) clone() Events { return Events{exact(e.Keys), exact(e.Slots)} }

// Busiest returns the body that is in the most new contacts, by a sample of those that were found.
// If none of these is new, it takes the contacts that there are.
func (s *Set) Busiest(found []broadside.Pair) int32 {
	const samples = 1 << 14
	var ids []int32
	sample := func(pairs []broadside.Pair, old bool) {
		for i := 0; i < len(pairs); i += 1 + len(pairs)/samples {
			if old || !s.byA.has(keyOf(pairs[i])) {
				ids = append(ids, pairs[i].A, pairs[i].B)
			}
		}
	}
	sample(found, false)
	if len(ids) == 0 {
		sample(s.Append(nil), true)
	}
	slices.Sort(ids)
	busiest, most := ids[0], 0
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && ids[n] == ids[0] {
			n++
		}
		if n > most {
			busiest = ids[0]
			most = n
		}
		ids = ids[n:]
	}
	return busiest
}
