package bodies

import (
	"slices"

	"github.com/broadside/broadside/internal/diff"
	"github.com/broadside/broadside/internal/query"
)

// state is the last step that a body moved for, and below that some flags. A step need not clear
// any flag for "moved", since the clock leaves the body behind.
type state uint64

const (
	streak  state = 0xff // a bit, from the lowest up, for each step in a row that the body moved for
	static  state = 1 << 8
	removed state = 1 << 9  // since the last step, though it may be back
	gone    state = 1 << 10 // and it is not back

	clockShift       = 16
	oneStep    state = 1 << clockShift
)

// now returns the least state of a moved body. The clock starts high enough for a state of 0 to count as long idle.
func (t *Table) now() state { return (t.clock + maxIdle) << clockShift }

// MarkMoved puts a body in the move buffer, unless it is there.
func (t *Table) MarkMoved(id, number int32) {
	if s := &t.states[number]; *s < t.now() {
		t.repeats += s.move(t.now())
		t.moved = append(t.moved, id)
	}
}

// move notes a body's first move since the last step. It returns 1 if the body had moved for that step too.
func (s *state) move(now state) (repeat int) {
	// Where other bodies move in each step, a branch on this could not be predicted.
	repeat = query.Bit(*s >= now-oneStep)
	*s = now | *s&(static|gone) | *s<<1&streak&-state(repeat) | 1
	return repeat
}

// MarkAllMoved is MarkMoved for each of some bodies.
func (t *Table) MarkAllMoved(list, numbers []int32) {
	t.moved = slices.Grow(t.moved, min(len(list), t.numbers.Len()-len(t.moved)))
	for len(list) > 0 {
		n, repeats := moveRun(t.states, numbers, t.now())
		t.moved = append(t.moved, list[:n]...)
		t.repeats += repeats
		for n < len(list) && t.states[numbers[n]] >= t.now() {
			n++
		}
		list, numbers = list[n:], numbers[n:]
	}
}

// moveRun moves bodies up to the first that has moved already. Inlined, it would run out of registers.
//
//go:noinline
func moveRun(states []state, numbers []int32, now state) (n, repeats int) {
	for i, number := range numbers {
		s := &states[number]
		if *s >= now {
			return i, repeats
		}
		repeats += s.move(now)
	}
	return len(numbers), repeats
}

// Moved returns the move buffer: the id of each body that was added, changed or removed since the last step.
func (t *Table) Moved() []int32 { return t.moved }

// Started returns how many of the moved bodies had not moved for the last step.
func (t *Table) Started() int { return len(t.moved) - t.repeats }

// Removed returns the id of each body that was removed since the last step, even if it is back.
func (t *Table) Removed() []int32 { return t.removed }

func (t *Table) stateOf(id int32) state { return t.states[t.numbers.Get(id)] }

// HasMoved reports whether a body is in Moved.
func (t *Table) HasMoved(id int32) bool { return t.stateOf(id) >= t.now() }

// WasRemoved reports whether a body is in Removed.
func (t *Table) WasRemoved(id int32) bool { return t.stateOf(id)&removed != 0 }

// Moves returns 1 or 0 for whether a body is in Moved, and for whether it had moved for the last step.
// They are numbers because a caller could not predict a branch on them.
func (t *Table) Moves(id int32) (now, before int) {
	s := t.states[t.numbers.Get(id)]
	now = query.Bit(s >= t.now())
	before = now&int(s>>1) | query.Bit(t.idle(s) == 1)
	return now, before
}

// Busy reports whether a moved body has moved for enough steps in a row to count as awake.
func (t *Table) Busy(id int32) bool { return t.stateOf(id)&(1<<(wakeSteps-1)) != 0 }

// Resting reports whether a body has not moved for enough steps to count as asleep.
func (t *Table) Resting(id int32) bool { return t.idle(t.stateOf(id)) >= restSteps }

// idle returns for how many steps a body has not moved.
func (t *Table) idle(s state) state { return t.now()>>clockShift - s>>clockShift }

// KeepMoved keeps the pairs that have a moved body, in place.
func (t *Table) KeepMoved(pairs []diff.Key) []diff.Key {
	n, now, states := 0, t.now(), t.states
	for _, k := range pairs {
		pairs[n] = k
		// The outcome cannot be predicted, so there is no branch on it.
		n += query.Bit(states[t.numbers.Get(k.A())] >= now) | query.Bit(states[t.numbers.Get(k.B())] >= now)
	}
	return pairs[:n]
}

// Advance ends a step. It empties the move buffer, and frees the numbers of the bodies that are gone.
func (t *Table) Advance() {
	if len(t.moved) == 0 {
		return
	}
	for _, id := range t.removed {
		n := t.Number(id)
		t.states[n] &^= removed
		if !t.Present(n) {
			t.numbers.Delete(id)
			t.pool.Release(n)
			t.listedIDs = t.listedIDs[:0]
		}
	}
	t.clock++
	t.moved = t.moved[:0]
	t.removed = t.removed[:0]
	t.repeats = 0
}
