package contacts

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/saved"
)

// The bytes of each element of the saved lists.
const (
	editSize    = 5  // an id, and whether it was removed
	contactSize = 12 // two ids and a slot
	historySize = 2  // a body's idle steps, and its history
)

// maxIdle is the most idle steps that a file tells apart. An opened roster's clock starts there.
const maxIdle = 255

// SavedSize returns the most bytes that Save and SaveHistory write, but for a few counts.
func (s *Set) SavedSize() int {
	return s.Known()/8 + historySize*s.Known() + editSize*len(s.touched) + contactSize*s.Len()
}

// Save writes which of the bodies are static, the edits since the last step, and the contacts.
func (s *Set) Save(w *saved.Writer) {
	s.saveStatics(w)
	w.Uint32(uint32(len(s.touched)))
	for _, id := range s.touched {
		w.Uint32(uint32(id))
		w.Bool(s.State(id)&removed != 0)
	}
	w.Uint32(uint32(s.Len()))
	for _, e := range s.byA.directory {
		for i, k := range e.keys[:e.n] {
			w.Uint32(uint32(k.a()))
			w.Uint32(uint32(k.b()))
			w.Uint32(uint32(e.slots[i]))
		}
	}
}

// saveStatics writes a bit for each body, in order of id.
func (r *Roster) saveStatics(w *saved.Writer) {
	var flags, n uint8
	for _, state := range r.states.Ascending {
		if state&gone != 0 {
			continue
		}
		flags |= uint8(query.Bit(state.Static())) << n
		n++
		if n == 8 {
			w.Byte(flags)
			flags, n = 0, 0
		}
	}
	if n > 0 {
		w.Byte(flags)
	}
}

// Open undoes Save in an empty set. The ids of the bodies must be sorted, distinct, and not negative.
// It checks all but whether the contacts are true, which is left to Audit.
func (s *Set) Open(in *saved.Reader, bodies []int32) {
	statics := in.Bytes((len(bodies) + 7) / 8)
	if in.Failed() {
		return
	}
	s.clock = maxIdle
	s.Expect(bodies)
	for i, id := range bodies {
		isStatic := statics[i/8] >> (i % 8) & 1
		s.statics += int(isStatic)
		s.enroll(id, static*State(isStatic))
	}
	s.openEdits(in)
	s.openContacts(in)
	s.unchecked = true
}

// enroll adds a body that has long been idle.
func (s *Set) enroll(id int32, flags State) {
	if !s.states.Claim(id, oneStep|flags) {
		s.states.Set(id, oneStep|flags)
	}
	if !s.byB.heads.Claim(id, end) {
		s.byB.heads.Set(id, end)
	}
}

func (s *Set) openEdits(in *saved.Reader) {
	n := in.Count(editSize)
	s.touched = make([]int32, 0, n)
	for range n {
		id, wasRemoved := int32(in.Uint32()), in.Bool()
		isBody := s.State(id) != 0
		if !in.Require(id >= 0 && s.State(id) < s.now() && (isBody || wasRemoved), "an edit is repeated, or of no body") {
			return
		}
		if !isBody {
			s.enroll(id, 0)
			s.Remove(id)
			continue
		}
		s.Touch(id)
		if wasRemoved {
			s.removed = append(s.removed, id)
			s.states.Replace(id, s.State(id)|removed)
			s.anyBack = true
		}
	}
}

func (s *Set) openContacts(in *saved.Reader) {
	n := in.Count(contactSize)
	keys, slots := make([]Key, n), make([]int32, n)
	least := Key(0)
	for i := range keys {
		pair := broadside.Pair{A: int32(in.Uint32()), B: int32(in.Uint32())}
		keys[i] = keyOf(pair)
		slots[i] = int32(in.Uint32())
		if !in.Require(pair.A < pair.B && keys[i] >= least && slots[i] >= 0, "a contact is out of order, or has a negative slot") {
			return
		}
		least = keys[i] + 1
	}
	// Bodies lie anywhere in the table, so this is a loop of its own, which keeps many loads in flight.
	for _, k := range keys {
		if s.byB.heads.Get(k.a()) == 0 || s.byB.heads.Get(k.b()) == 0 {
			in.Fail("a contact is of no body")
			return
		}
	}
	s.byA.insert(keys, slots, 1)
	s.reindex(2 * n)
	distinct := len(slices.Compact(slices.Clone(s.byB.far)))
	for _, word := range s.slots.used {
		distinct += bits.OnesCount64(word)
	}
	in.Require(distinct == n, "two contacts have one slot")
}

// SaveHistory writes when each body was touched, which steers only the layer that it is kept in.
func (r *Roster) SaveHistory(w *saved.Writer) {
	out := w.Extend(historySize * r.Known())
	for _, state := range r.states.Ascending {
		out[0] = uint8(min(r.idle(state), maxIdle))
		out[1] = uint8(state & history)
		out = out[historySize:]
	}
}

// OpenHistory undoes SaveHistory, after Open.
func (r *Roster) OpenHistory(in *saved.Reader) {
	rest, now := in.Bytes(historySize*r.Known()), r.now()
	if in.Failed() {
		return
	}
	for id, state := range r.states.Ascending {
		idle, past := State(rest[0]), State(rest[1])
		rest = rest[historySize:]
		in.Require((idle == 0) == (state >= now), "a body's history does not match the edits")
		r.states.Replace(id, (now-idle*oneStep)|state&(static|removed|gone)|past)
	}
	for _, id := range r.touched {
		r.repeats += query.Bit(r.touchedLast(id))
	}
}
