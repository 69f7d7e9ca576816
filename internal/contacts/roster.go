package contacts

import (
	"math/bits"

	"github.com/broadside/broadside/internal/ids"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// State is what is known of a body: the last step that it was touched for, and below that some flags.
type State uint64

const (
	history State = 0xff // bit i says that it was touched i steps before that one
	static  State = 1 << 8
	removed State = 1 << 9  // since the last step, though it may be back
	gone    State = 1 << 10 // and it is not back

	clockShift = 16
)

// Static reports whether the body is.
func (s State) Static() bool { return s&static != 0 }

// Activity returns how often the body was touched, in the eight steps up to the last time.
func (s State) Activity() int { return bits.OnesCount8(uint8(s & history)) }

// Roster knows which bodies have been touched: added, changed or removed. The zero value is empty.
//
// Its clock counts only the steps in which some body was. A step need not clear any mark, since
// the clock leaves them behind.
type Roster struct {
	states  ids.Table[State]
	clock   State
	statics int

	// Since the last step.
	touched []int32
	removed []int32
	dynamic int  // the touched bodies that are not static
	repeats int  // the touched bodies that were touched for the last step too
	anyBack bool // a body was removed and added again
}

// now returns the least State of a touched body.
func (r *Roster) now() State { return (r.clock + 1) << clockShift }

// Reserve makes room for n bodies.
func (r *Roster) Reserve(n int) { r.states.Reserve(n) }

// Expect sizes an empty roster for the bodies that are about to be added.
func (r *Roster) Expect(all []int32) {
	if r.states.Len() == 0 {
		r.states.ResetFor(all)
	}
}

// State returns that of a body.
func (r *Roster) State(id int32) State { return r.states.Get(id) }

// Idle returns for how many steps a body has not been touched.
func (r *Roster) Idle(id int32) uint64 { return uint64(r.clock + 1 - r.State(id)>>clockShift) }

// IsDense reports whether an id is low enough for an array by id to be worth its memory.
func (r *Roster) IsDense(id int32) bool { return int(id) < len(r.states.Dense()) }

// Statics returns the number of static bodies.
func (r *Roster) Statics() int { return r.statics }

// Touched returns each touched body once.
func (r *Roster) Touched() []int32 { return r.touched }

// AllTouched reports whether every body that is not static is touched, and so a body of every contact.
func (r *Roster) AllTouched() bool { return r.dynamic == r.states.Len()-r.statics }

// Known returns the number of bodies, with those that have gone since the last step.
func (r *Roster) Known() int { return r.states.Len() }

// Add notes a new body, which is not static.
func (r *Roster) Add(id int32) {
	old := r.states.Get(id)
	if old&gone != 0 {
		r.anyBack = true
	} else {
		r.touched = append(r.touched, id)
		r.dynamic++
	}
	r.states.Set(id, r.now()|old&removed|1)
}

// SetStatic says whether a touched body is static.
func (r *Roster) SetStatic(id int32, is bool) {
	if old := r.states.Get(id); old.Static() != is {
		r.states.Replace(id, old^static)
		r.statics += 2*query.Bit(is) - 1
		r.dynamic -= 2*query.Bit(is) - 1
	}
}

// Touch notes that a body has changed.
func (r *Roster) Touch(id int32) {
	old := r.states.Get(id)
	if now := r.now(); old < now {
		r.states.Replace(id, r.note(id, old, now))
	}
}

// note lists a body as touched, and returns its new State.
func (r *Roster) note(id int32, old, now State) State {
	idle := now>>clockShift - old>>clockShift
	r.touched = append(r.touched, id)
	r.repeats += query.Bit(idle == 1)
	r.dynamic += query.Bit(old&static == 0)
	return now | old&static | old<<idle&history | 1
}

// TouchAll is Touch for each of some bodies.
func (r *Roster) TouchAll(some []int32) {
	for len(some) > 0 {
		n := touchBusy(r.states.Dense(), some, r.now())
		r.touched = append(r.touched, some[:n]...)
		r.repeats += n
		r.dynamic += n
		some = some[n:]
		some = some[r.touchOthers(some):]
	}
}

// busy returns the State of a body that is not static, and has been touched for all of the last eight steps.
func busy(now State) State { return now - 1<<clockShift | history }

// touchOthers touches bodies up to the first that touchBusy takes, and returns how many.
func (r *Roster) touchOthers(some []int32) int {
	dense, now := r.states.Dense(), r.now()
	for i, id := range some {
		if uint(id) >= uint(len(dense)) {
			r.Touch(id)
		} else if old := dense[id]; old == busy(now) {
			return i
		} else if old < now {
			dense[id] = r.note(id, old, now)
		}
	}
	return len(some)
}

// touchBusy touches bodies for as long as they are busy, which is quick, and returns how many.
func touchBusy(dense []State, some []int32, now State) int {
	before := busy(now)
	for i, id := range some {
		if uint(id) >= uint(len(dense)) || dense[id] != before {
			return i
		}
		dense[id] = now | history
	}
	return len(some)
}

// Remove notes that a body has been removed.
func (r *Roster) Remove(id int32) {
	r.Touch(id)
	r.SetStatic(id, false)
	old := r.states.Get(id)
	if old&removed == 0 {
		r.removed = append(r.removed, id)
	}
	r.states.Replace(id, old|removed|gone)
}

// either returns the later State of a pair's bodies.
func (r *Roster) either(k Key) State { return max(r.states.Get(k.a()), r.states.Get(k.b())) }

// appendTouched appends the keys that have a touched body.
func (r *Roster) appendTouched(dst, keys []Key) []Key {
	n := len(dst)
	dst = append(dst, keys...)
	dense, now := r.states.Dense(), r.now()
	for _, k := range keys {
		dst[n] = k
		if int(k.b()) < len(dense) {
			n += query.Bit(max(dense[k.a()], dense[k.b()]) >= now)
		} else {
			n += query.Bit(r.either(k) >= now)
		}
	}
	return dst[:n]
}

// wasRemoved reports whether a body of a pair has been since the last step.
func (r *Roster) wasRemoved(k Key) bool {
	return (r.states.Get(k.a())|r.states.Get(k.b()))&removed != 0
}

// advance ends a step in which some body was touched.
func (r *Roster) advance() {
	for _, id := range r.removed {
		if state := r.states.Get(id); state&gone != 0 {
			r.states.Delete(id)
		} else {
			r.states.Replace(id, state&^removed)
		}
	}
	r.clock++
	r.touched = r.touched[:0]
	r.removed = r.removed[:0]
	r.dynamic = 0
	r.repeats = 0
	r.anyBack = false
}

func (r *Roster) trim() {
	r.touched = exact(r.touched)
	r.removed = exact(r.removed)
}

// shrink takes the bodies that are there.
func (r *Roster) shrink(all []int32) {
	for _, id := range r.removed {
		if r.states.Get(id)&gone != 0 {
			all = append(all, id)
		}
	}
	old := r.states
	r.states = ids.Table[State]{}
	r.states.ResetFor(all)
	for _, id := range all {
		r.states.Set(id, old.Get(id))
	}
	r.trim()
}

func (r *Roster) copyFrom(src *Roster) {
	r.states.CopyFrom(&src.states)
	r.clock = src.clock
	r.statics = src.statics
	r.touched = append(r.touched[:0], src.touched...)
	r.removed = append(r.removed[:0], src.removed...)
	r.dynamic = src.dynamic
	r.repeats = src.repeats
	r.anyBack = src.anyBack
}

func (r *Roster) bytes() int {
	return r.states.Bytes() + reuse.Bytes(r.touched) + reuse.Bytes(r.removed)
}
