package contacts

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/diff"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/reuse"
)

// Scope says whose contacts a step searches for.
type Scope uint8

// The scopes.
const (
	None  Scope = iota // nothing has changed
	Moved              // the moved bodies
	All
)

// Events is contacts that began or ended, sorted.
type Events struct {
	Keys  []diff.Key
	Slots []int32
}

// step is the memory that steps reuse.
type step struct {
	found, last      []broadside.Pair // by this step's search and by the last, in the order of the tree
	scope, lastScope Scope

	leftovers  diff.Leftovers[broadside.Pair]
	comparison diff.Comparison
	looked     int

	beganSlots, endedSlots []int32
}

func (s *step) bytes() int {
	n := reuse.Bytes(s.found) + reuse.Bytes(s.last) + s.leftovers.Bytes() + s.comparison.Bytes()
	return n + reuse.Bytes(s.beganSlots) + reuse.Bytes(s.endedSlots)
}

// Scope returns what the next step should search for: all contacts, if over half of the dynamic bodies
// have moved. Such lists resemble each other from step to step, whichever bodies move. A body that
// has just started to move counts twice, since its old contacts would need a lookup.
//
// If those bodies have only a small share of the contacts, as beside a large trigger, it keeps to theirs.
func (s *Set) Scope() Scope {
	moved := len(s.Bodies.Moved())
	switch {
	case s.unchecked:
		return All
	case moved == 0:
		return None
	case moved+s.Bodies.Started() > s.Bodies.Dynamic()/2 && s.Len()/lookupCost < moved:
		return All
	}
	return Moved
}

// Buffer returns memory for the pairs that Compare takes.
func (s *Set) Buffer() []broadside.Pair { return s.step.found[:0] }

// Looked returns how many old contacts the last Compare read, for tests.
func (s *Set) Looked() int { return s.step.looked }

// Commit applies the events that Compare found, and ends the step. They are valid until the next Compare.
func (s *Set) Commit() (began, ended Events) {
	st := &s.step
	st.beganSlots = reuse.Resize(st.beganSlots, len(st.comparison.New))
	st.endedSlots = reuse.Resize(st.endedSlots, len(st.comparison.Old))
	began = Events{st.comparison.New, st.beganSlots}
	ended = Events{st.comparison.Old, st.endedSlots}
	if invariant.Enabled {
		invariant.Assert(slices.IsSorted(began.Keys) && slices.IsSorted(ended.Keys), "events are sorted")
		invariant.Assert(s.allHold(ended.Keys), "a contact that ends had begun")
	}
	s.remove(ended)
	s.insert(began)
	if st.scope != None {
		st.last, st.found = st.found, reuse.Resize(st.last, len(st.found))
		st.lastScope = st.scope
	}
	s.unchecked = false
	s.Bodies.Advance()
	s.trimLists()
	return began, ended
}

func (s *Set) allHold(keys []diff.Key) bool {
	return !slices.ContainsFunc(keys, func(k diff.Key) bool { return !s.byA.has(k) })
}

// remove takes out some contacts, and fills in their slots.
func (s *Set) remove(e Events) {
	s.byA.remove(e.Keys, e.Slots)
	s.byB.remove(&s.Bodies, e.Keys, e.Slots)
	s.slots.Release(e.Slots...)
}

// insert adds some contacts, and gives them slots.
func (s *Set) insert(e Events) {
	if n := s.Len() + len(e.Keys); len(s.byB.far) > 0 && n > s.slots.Reach() {
		s.reindex(2 * n) // or the pool could hand out a far slot again
	}
	s.slots.Take(e.Slots)
	s.byA.insert(e.Keys, e.Slots)
	s.byB.cover(&s.Bodies, s.slots.Reach())
	s.byB.add(&s.Bodies, e.Keys, e.Slots)
}

// Abandon ends a step that found too many pairs, and leaves the edits for the next. It returns the body
// that is in the most new contacts, by a sample. If none is new, it samples the contacts that there are.
func (s *Set) Abandon(found []broadside.Pair) (busiest int32) {
	s.step.found = found
	var sample []int32
	for i := 0; i < len(found); i += 1 + len(found)/pileSamples {
		if pair := found[i]; !s.byA.has(diff.KeyOf(pair.A, pair.B)) {
			sample = append(sample, pair.A, pair.B)
		}
	}
	if len(sample) > 0 {
		return commonest(sample)
	}
	for keys := range s.Runs {
		for i := 0; i < len(keys); i += 1 + s.Len()/pileSamples {
			sample = append(sample, keys[i].A(), keys[i].B())
		}
	}
	return commonest(sample)
}

// commonest returns the id that occurs most often, and the lowest of those.
func commonest(ids []int32) int32 {
	slices.Sort(ids)
	best, most := ids[0], 0
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && ids[n] == ids[0] {
			n++
		}
		if n > most {
			best = ids[0]
			most = n
		}
		ids = ids[n:]
	}
	return best
}
