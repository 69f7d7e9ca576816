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
	swapped, spare []Key
}

// Commit applies the events that Compare found, and ends the step.
func (s *Set) Commit(workers int) {
	if par.Parts(workers, len(s.Began.Keys)+len(s.Ended.Keys), grain/2) == 1 {
		s.updateByA()
		s.updateByB()
	} else {
		tasks := [...]func(){s.updateByA, s.updateByB}
		par.Do(len(tasks), len(tasks), func(i int) { tasks[i]() })
	}
	need := len(s.touched) + len(s.found) + len(s.Ended.Keys)
	if len(s.touched) > 0 {
		s.last = reuse.Resize(s.last, len(s.found))
		copy(s.last, s.found)
		s.lastTouched = len(s.touched)
		s.advance()
	}
	s.tick(need)
}

// Abandon ends a step that found too many pairs, and leaves the edits for the next.
func (s *Set) Abandon(found []broadside.Pair) {
	s.found = found
	s.tick(len(s.touched) + len(found))
}

func (s *Set) updateByA() {
	s.Ended.Slots = reuse.Resize(s.Ended.Slots, len(s.Ended.Keys))
	s.Began.Slots = reuse.Resize(s.Began.Slots, len(s.Began.Keys))
	s.byA.remove(s.Ended.Keys, s.Ended.Slots)
	s.slots.release(s.Ended.Slots)
	s.slots.take(s.Began.Slots)
	s.byA.insert(s.Began.Keys, s.Began.Slots)
}

func (s *Set) updateByB() {
	s.byB.remove(s.swap(s.Ended.Keys))
	s.byB.insert(s.swap(s.Began.Keys))
}

// swap returns keys as byB has them.
func (s *Set) swap(keys []Key) ([]Key, []struct{}) {
	s.swapped = reuse.Resize(s.swapped, len(keys))
	for i, k := range keys {
		s.swapped[i] = k.swapped()
	}
	s.spare = sortKeys(s.swapped, s.spare)
	return s.swapped, make([]struct{}, len(keys))
}

// tick counts a step that needed buffers of some length, and lets go of what has long been too large.
func (s *Set) tick(need int) {
	s.byA.tick()
	s.byB.tick()
	s.slots.tick()
	if s.meter.Oversized(need) {
		s.buffers = buffers{Began: s.Began.clone(), Ended: s.Ended.clone()}
		s.trim()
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
