package contacts

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/diff"
	"github.com/broadside/broadside/internal/query"
)

// Compare takes the contacts that a search of some scope found, each once and in any order. It works
// out the events, and returns how many contacts there will be after Commit.
func (s *Set) Compare(found []broadside.Pair, scope Scope) int {
	s.step.found = found
	s.step.scope = scope
	c := &s.step.comparison
	switch moved := len(s.Bodies.Moved()); {
	case s.resemblesLast():
		s.alignWithLast()
	case scope == All || s.Len()/lookupCost < moved:
		c.New = appendKeys(c.New[:0], found)
		s.scan()
	default:
		c.New = appendKeys(c.New[:0], found)
		c.Old = c.Old[:0]
		s.step.looked = 0
		s.lookUp(false)
	}
	c.Resolve()
	s.restart()
	return s.Len() + len(c.New) - len(c.Old)
}

// resemblesLast reports whether the last step searched for much the same contacts.
func (s *Set) resemblesLast() bool {
	st := &s.step
	if st.scope == Moved && st.lastScope == Moved {
		return 2*s.Bodies.Started() <= len(s.Bodies.Moved()) && len(st.last) <= 2*len(st.found)
	}
	return st.scope == All && st.lastScope == All
}

// alignWithLast takes the old contacts from the last step's pairs, and drops those that go on.
func (s *Set) alignWithLast() {
	st := &s.step
	c := &st.comparison
	st.leftovers.Align(st.last, st.found)
	st.looked = len(st.last)
	c.Old = appendKeys(c.Old[:0], st.leftovers.Old)
	c.New = appendKeys(c.New[:0], st.leftovers.New)
	if st.scope == All {
		return
	}
	c.Old = s.Bodies.KeepMoved(c.Old) // the others are of bodies that have stopped, and go on
	if s.Bodies.Started() > 0 {
		s.lookUp(true)
	}
}

// scan takes the old contacts from a pass over all of them.
func (s *Set) scan() {
	old := s.step.comparison.Old[:0]
	for keys := range s.Runs {
		n := len(old)
		old = append(old, keys...)
		if s.step.scope == Moved {
			old = old[:n+len(s.Bodies.KeepMoved(old[n:]))]
		}
	}
	s.step.comparison.Old = old
	s.step.looked = s.Len()
}

// lookUp adds each contact of the moved bodies to the old ones, once. With exceptLast it leaves
// out the contacts that the last step found.
func (s *Set) lookUp(exceptLast bool) {
	c, all := &s.step.comparison, &s.Bodies
	except := query.Bit(exceptLast)
	for _, id := range all.Moved() {
		if exceptLast {
			if _, before := all.Moves(id); before != 0 {
				continue
			}
		}
		s.EachOf(id, func(k diff.Key, _ int32) {
			s.step.looked++
			other := k.A() + k.B() - id
			now, before := all.Moves(other)
			leftToOther := query.Bit(other < id) & now
			foundLast := except & before
			// A branch on those could not be predicted, so the key is appended and then perhaps taken off.
			c.Old = append(c.Old, k)
			c.Old = c.Old[:len(c.Old)-(leftToOther|foundLast)]
		})
	}
}

func appendKeys(dst []diff.Key, pairs []broadside.Pair) []diff.Key {
	dst = slices.Grow(dst, len(pairs))
	added := dst[len(dst):][:len(pairs)]
	for i, pair := range pairs {
		added[i] = diff.KeyOf(pair.A, pair.B)
	}
	return dst[:len(dst)+len(pairs)]
}

// restart makes a contact that goes on both end and begin, if one of its bodies was removed and is back.
func (s *Set) restart() {
	c, all := &s.step.comparison, &s.Bodies
	ended := c.Old
	for _, id := range all.Removed() {
		if !all.Present(all.Number(id)) {
			continue
		}
		s.EachOf(id, func(k diff.Key, _ int32) {
			leftToOther := k.B() == id && all.WasRemoved(k.A())
			if _, known := slices.BinarySearch(ended, k); !known && !leftToOther {
				c.Old = append(c.Old, k)
				c.New = append(c.New, k)
			}
		})
	}
	if len(c.Old) > len(ended) {
		c.Sort()
	}
}
