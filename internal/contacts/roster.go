package contacts

import (
	"math/bits"
	"slices"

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

	clockShift       = 16
	oneStep    State = 1 << clockShift
)

// othersRun is how many bodies TouchAll takes the slower way, once it meets one that is unlike the others.
const othersRun = 256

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

// State returns that of a body.
func (r *Roster) State(id int32) State { return r.states.Get(id) }

// Has reports whether an id is that of a body which has not gone.
func (r *Roster) Has(id int32) bool { return r.State(id) != 0 && r.State(id)&gone == 0 }

// Idle returns for how many steps a body has not been touched.
func (r *Roster) Idle(id int32) uint64 { return r.idle(r.State(id)) }

func (r *Roster) idle(s State) uint64 { return uint64(r.clock + 1 - s>>clockShift) }

// DenseIDs returns how many ids are low enough for an array by id to be worth its memory.
func (r *Roster) DenseIDs() int { return len(r.states.Dense()) }

// StaticAmong returns a bit for each of some ids that is of a static body.
func (r *Roster) StaticAmong(ids *[8]uint32) (mask uint8) {
	for i := 0; r.statics > 0 && i < len(ids); i++ {
		mask |= uint8(query.Bit(r.states.Get(int32(ids[i])).Static())) << i
	}
	return mask
}

// Statics returns the number of static bodies.
func (r *Roster) Statics() int { return r.statics }

// Touched returns each touched body once.
func (r *Roster) Touched() []int32 { return r.touched }

// AllTouched reports whether every body that is not static is touched, and so a body of every contact.
func (r *Roster) AllTouched() bool { return r.dynamic == r.states.Len()-r.statics }

// Known returns the number of bodies, with those that have gone since the last step.
func (r *Roster) Known() int { return r.states.Len() }

// touchedLast reports whether a body was touched for the last step.
func (r *Roster) touchedLast(id int32) bool {
	state := r.State(id)
	return state>>clockShift == r.clock || state >= r.now() && state&2 != 0
}

// add notes a new body, and reports whether it was removed since the last step.
func (r *Roster) add(id int32) (back bool) {
	if old := r.states.Get(id); old != 0 {
		r.anyBack = true
		r.states.Replace(id, old&^gone)
		return true
	}
	r.touched = append(r.touched, id)
	r.dynamic++
	r.states.Set(id, r.now()|1)
	return false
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
	r.touched = append(r.touched, id)
	r.repeats += query.Bit(old >= now-oneStep)
	r.dynamic += query.Bit(old&static == 0)
	return old.touchedAt(now)
}

func (s State) touchedAt(now State) State {
	idle := now>>clockShift - s>>clockShift
	return now | s&static | s<<(min(idle, 8)&63)&history | 1
}

// TouchAll is Touch for each of some bodies.
func (r *Roster) TouchAll(some []int32) {
	r.touched = slices.Grow(r.touched, min(len(some), r.Known()-len(r.touched)))
	for len(some) > 0 {
		n, old := touchAlike(r.states.Dense(), some, r.now())
		r.touched = append(r.touched, some[:n]...)
		r.repeats += n * query.Bit(old >= r.now()-oneStep)
		r.dynamic += n * query.Bit(!old.Static())
		others := some[n:min(n+othersRun, len(some))]
		r.touchOthers(others)
		some = some[n+len(others):]
	}
}

// touchOthers is TouchAll for bodies whose States differ.
func (r *Roster) touchOthers(some []int32) {
	n, repeats, statics := touchDense(r.states.Dense(), some, r.now())
	r.touched = append(r.touched, some[:n]...)
	r.repeats += repeats
	r.dynamic += n - statics
	for _, id := range some[n:] {
		r.Touch(id)
	}
}

// touchDense touches bodies for as long as they are dense and untouched, and counts them.
func touchDense(dense []State, some []int32, now State) (n, repeats, statics int) {
	for i, id := range some {
		if uint(id) >= uint(len(dense)) || dense[id] >= now {
			return i, repeats, statics
		}
		old := dense[id]
		dense[id] = old.touchedAt(now)
		repeats += query.Bit(old >= now-oneStep)
		statics += query.Bit(old.Static())
	}
	return len(some), repeats, statics
}

// touchAlike touches bodies for as long as they have the State of the first, which is quick. It
// returns how many, and that State.
func touchAlike(dense []State, some []int32, now State) (n int, old State) {
	if uint(some[0]) >= uint(len(dense)) || dense[some[0]] >= now {
		return 0, 0
	}
	old = dense[some[0]]
	touched := old.touchedAt(now)
	for i, id := range some {
		if uint(id) >= uint(len(dense)) || dense[id] != old {
			return i, old
		}
		dense[id] = touched
	}
	return len(some), old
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

// appendTouched appends the keys that have a touched body. They may lie where it writes.
func (r *Roster) appendTouched(dst, keys []Key) []Key {
	n := len(dst)
	dst = slices.Grow(dst, len(keys))[:n+len(keys)]
	if r.states.AllDense() {
		return dst[:n+keepTouched(dst[n:], keys, r.states.Dense(), r.now())]
	}
	for _, k := range keys {
		dst[n] = k
		n += query.Bit(r.either(k) >= r.now())
	}
	return dst[:n]
}

// keepTouched is the loop of appendTouched. Inlined, it would run out of registers.
//
//go:noinline
func keepTouched(dst, keys []Key, dense []State, now State) (n int) {
	for _, k := range keys {
		dst[n] = k
		n += query.Bit(dense[k>>32] >= now) | query.Bit(dense[uint32(k)] >= now)
	}
	return n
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
