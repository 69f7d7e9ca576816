package engine

import (
	"fmt"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/fallback"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/ids"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// escapesPerCall bounds a call of the kernel, which the collector must wait for.
const escapesPerCall = 8192

// follower is the memory of FollowAll.
type follower[T broadside.Float, V broadside.Vec[T]] struct {
	// stored has a copy of a body's box at its id, or else a box that serves nothing. In a block, a
	// box lies on several cache lines, and takes a load for each face.
	//
	// One that serves nothing has a Min[0] of +Inf. If the kernel has just found it wanting, the rest is intact.
	stored []broadside.Box[T, V]
	kernel *abi.Escape[T, V]

	suspects []int // the positions that stored did not settle
	ids      []int32
	boxes    []broadside.Box[T, V]
	latest   ids.Table[uint32] // for an id beyond stored, its last position in boxes, plus one
}

// forget notes that a body's box has changed.
func (w *follower[T, V]) forget(id int32) {
	if uint(id) < uint(len(w.stored)) {
		w.stored[id].Min[0] = query.Inf[T]()
		w.stored[id].Max[0] = -query.Inf[T]()
	}
}

func (w *follower[T, V]) forgetAll(ids []int32) {
	for i := 0; len(w.stored) > 0 && i < len(ids); i++ {
		w.forget(ids[i])
	}
}

// reach makes stored long enough for the ids below n.
func (w *follower[T, V]) reach(n int) {
	from := len(w.stored)
	if from >= n {
		return
	}
	w.stored = slices.Grow(w.stored, n+abi.EscapeSlack-from)[:n]
	for id := from; id < n; id++ {
		w.forget(int32(id))
	}
}

func (w *follower[T, V]) bytes() int {
	return reuse.Bytes(w.stored) + reuse.Bytes(w.suspects) + reuse.Bytes(w.ids) + reuse.Bytes(w.boxes) + w.latest.Bytes()
}

// Follow keeps a body's stored box around b. It replaces that box only if it no longer holds b, or is
// on some axis over twice as long as a new one would be. A new one is b grown by margin, and stretched
// forward by Stretch times delta. Get, queries and contacts all see the stored box.
func (p *Broadphase[T, V]) Follow(id int32, b *broadside.Box[T, V], delta *V, margin T) (moved bool, err error) {
	f := p.bodies.edit()
	rule, err := p.followRule(margin)
	if err != nil {
		return false, err
	}
	if err := p.checkFollow(id, b, delta); err != nil {
		return false, err
	}
	var box broadside.Box[T, V]
	s := f.Find(id)
	f.BoxAt(s, &box)
	if !renew(&box, b, delta, rule) {
		return false, nil
	}
	p.bodies.tree.Move(s, &box, nil)
	p.touch(id)
	return true, nil
}

func (p *Broadphase[T, V]) followRule(margin T) (forest.Fatten[T, V], error) {
	return forest.Fatten[T, V]{Margin: margin, Stretch: p.bodies.forest.Fatten().Stretch}, checkAmount[T]("margin", float64(margin), 0)
}

func (p *Broadphase[T, V]) checkFollow(id int32, b *broadside.Box[T, V], delta *V) error {
	if _, err := p.bodies.beginMove(id, b); err != nil {
		return err
	}
	if !query.FiniteVec[T](delta) {
		return itemError(id, errBadDelta)
	}
	return nil
}

// renew replaces a stored box unless it serves b, and reports whether that changed it.
func renew[T broadside.Float, V broadside.Vec[T]](stored, b *broadside.Box[T, V], delta *V, rule forest.Fatten[T, V]) bool {
	if fallback.Serves(stored, b, delta, rule.Margin+rule.Margin, rule.Stretch) {
		return false
	}
	var fresh broadside.Box[T, V]
	rule.Fresh(&fresh, b, unlessZero[T](delta))
	if forest.Same(&fresh, stored) {
		return false // far from the origin, rounding alone can make a box too long
	}
	*stored = fresh
	return true
}

// unlessZero returns nil for a delta that stretches nothing.
func unlessZero[T broadside.Float, V broadside.Vec[T]](delta *V) *V {
	var still V
	if *delta == still {
		return nil
	}
	return delta
}

// FollowAll is Follow for each id in turn, but much faster. On an error it changes nothing. deltas may be nil.
// It keeps a second copy of each box, by id.
func (p *Broadphase[T, V]) FollowAll(ids []int32, boxes []broadside.Box[T, V], deltas []V, margin T) error {
	p.bodies.edit()
	rule, err := p.followRule(margin)
	if err != nil {
		return err
	}
	if len(boxes) != len(ids) || deltas != nil && len(deltas) != len(ids) {
		return fmt.Errorf("%w: %d ids, %d boxes and %d deltas", broadside.ErrInvalid, len(ids), len(boxes), len(deltas))
	}
	w := &p.follower
	p.prepareCopies(ids)
	w.findSuspects(ids, boxes, deltas, rule)
	if err := p.listRenewals(ids, boxes, deltas, rule); err != nil {
		w.forgetAll(ids)
		return err
	}
	if len(w.ids) == 0 {
		return nil
	}
	p.contacts.TouchAll(w.ids)
	return p.bodies.UpdateAll(w.ids, w.boxes)
}

// prepareCopies makes room for a copy of each body's box, unless its id is sparse. The first time, it
// fills those of some ids, so that they need not all be examined.
func (p *Broadphase[T, V]) prepareCopies(ids []int32) {
	f, w := p.bodies.forest, &p.follower
	first := len(w.stored) == 0
	w.reach(p.contacts.DenseIDs())
	if !first {
		return
	}
	for _, id := range ids {
		if s := f.Find(id); s != 0 && int(id) < len(w.stored) {
			f.BoxAt(s, &w.stored[id])
		}
	}
}

// listRenewals lists the new boxes that the suspects need, or returns the first fault. The kernel lets none pass.
func (p *Broadphase[T, V]) listRenewals(ids []int32, boxes []broadside.Box[T, V], deltas []V, rule forest.Fatten[T, V]) (err error) {
	w := &p.follower
	w.ids = reuse.Resize(w.ids, len(w.suspects))[:0]
	w.boxes = reuse.Resize(w.boxes, len(w.suspects))[:0]
	var still V
	for rest := w.renewEscaped(w.suspects, ids, boxes, deltas, rule); len(rest) > 0; {
		i, delta := rest[0], &still
		if deltas != nil {
			delta = &deltas[i]
		}
		if err = p.checkFollow(ids[i], &boxes[i], delta); err != nil {
			break
		}
		p.examine(ids[i], &boxes[i], delta, rule)
		rest = w.renewEscaped(rest[1:], ids, boxes, deltas, rule)
	}
	for i := 0; w.latest.Len() > 0; i++ {
		w.latest.Delete(w.ids[i])
	}
	return err
}

// renewEscaped lists new boxes for as long as the suspects are valid and sure to need one, and
// returns the other suspects.
func (w *follower[T, V]) renewEscaped(suspects []int, ids []int32, boxes []broadside.Box[T, V], deltas []V, rule forest.Fatten[T, V]) []int {
	n, inf := len(w.ids), query.Inf[T]()
	copies, listedIDs, listed := w.stored, w.ids[:n+len(suspects)], w.boxes[:n+len(suspects)]
	for ; len(suspects) > 0; suspects = suspects[1:] {
		i := suspects[0]
		id, b := ids[i], &boxes[i]
		if uint(id) >= uint(len(copies)) || !block.Storable(b) || deltas != nil && !query.FiniteVec[T](&deltas[i]) {
			break
		}
		stored, fresh := &copies[id], &listed[n]
		if escaped := stored.Min[0] == inf && stored.Max[0] > -inf; !escaped {
			break
		}
		if deltas == nil {
			grow(fresh, b, rule.Margin)
		} else {
			rule.Fresh(fresh, b, unlessZero[T](&deltas[i]))
		}
		if stored.Max == fresh.Max {
			break // rounding may have made it the same box
		}
		grow(stored, fresh, 0) // a plain copy would defeat store forwarding
		listedIDs[n] = id
		n++
	}
	w.ids = listedIDs[:n]
	w.boxes = listed[:n]
	return suspects
}

// grow is Expand without a loop, which Go would not unroll.
func grow[T broadside.Float, V broadside.Vec[T]](to, b *broadside.Box[T, V], margin T) {
	z := len(b.Min) - 1
	to.Min[0], to.Min[1], to.Min[z] = b.Min[0]-margin, b.Min[1]-margin, b.Min[z]-margin
	to.Max[0], to.Max[1], to.Max[z] = b.Max[0]+margin, b.Max[1]+margin, b.Max[z]+margin
}

// findSuspects lists the positions that are faulty, or need a new box, or whose box is not in stored.
func (w *follower[T, V]) findSuspects(ids []int32, boxes []broadside.Box[T, V], deltas []V, rule forest.Fatten[T, V]) {
	if w.kernel == nil {
		w.kernel = new(abi.Escape[T, V])
	}
	k := w.kernel
	k.IDs = ids
	k.Deltas = deltas
	k.Stored = len(w.stored)
	k.Padding = rule.Margin + rule.Margin
	k.Stretch = rule.Stretch
	w.suspects = w.suspects[:0]
	end := len(ids) - abi.EscapeSlack
	for k.At = 0; k.At < end && k.Stored > 0; {
		k.End = min(k.At+escapesPerCall, end)
		dispatch.Escape(k, boxes, w.stored)
		w.suspects = append(w.suspects, k.Out[:k.N]...)
	}
	for i := k.At; i < len(ids); i++ {
		w.suspects = append(w.suspects, i)
	}
	k.IDs = nil // they are the caller's
	k.Deltas = nil
}

// examine lists a new box for a body if it needs one, after those that are listed already.
func (p *Broadphase[T, V]) examine(id int32, b *broadside.Box[T, V], delta *V, rule forest.Fatten[T, V]) {
	f, w := p.bodies.forest, &p.follower
	copied := int(id) < len(w.stored)
	var spare broadside.Box[T, V]
	box := &spare
	if copied {
		box = &w.stored[id]
	}
	switch {
	case copied && box.Min[0] < query.Inf[T]():
	case !copied && w.latest.Get(id) != 0:
		*box = w.boxes[w.latest.Get(id)-1]
	default:
		f.BoxAt(f.Find(id), box)
	}
	if !renew(box, b, delta, rule) {
		return
	}
	w.ids = append(w.ids, id)
	w.boxes = append(w.boxes, *box)
	if !copied {
		w.latest.Set(id, uint32(len(w.boxes)))
	}
}
