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
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// follower is the memory of FollowAll.
type follower[T broadside.Float, V broadside.Vec[T]] struct {
	// stored has a copy of each body's box at the body's number, or is empty until FollowAll needs it.
	// In a block, a box lies on several cache lines, and takes a load for each face.
	stored []broadside.Box[T, V]
	kernel *abi.Escape[T, V]

	escaped []int // positions in the caller's lists

	// The bodies that get a new box.
	ids, numbers []int32
	boxes        []broadside.Box[T, V]
}

// servesNothing returns the stored box of a number that has no body.
func servesNothing[T broadside.Float, V broadside.Vec[T]]() (b broadside.Box[T, V]) {
	b.Min[0] = query.Inf[T]()
	return b
}

// set notes the box of a body, if FollowAll is in use.
func (w *follower[T, V]) set(number int32, b *broadside.Box[T, V]) {
	if len(w.stored) == 0 {
		return
	}
	if int(number) >= len(w.stored) {
		w.cover(int(number) + 1)
	}
	w.stored[number] = *b
}

// cover makes stored long enough for the numbers below n.
func (w *follower[T, V]) cover(n int) {
	before := len(w.stored)
	w.stored = slices.Grow(w.stored, n+abi.EscapeSlack-before)[:n]
	none := servesNothing[T, V]()
	for i := before; i < n; i++ {
		w.stored[i] = none
	}
}

func (w *follower[T, V]) copyFrom(src *follower[T, V]) {
	w.stored = w.stored[:0]
	if len(src.stored) > 0 {
		w.stored = append(slices.Grow(w.stored, len(src.stored)+abi.EscapeSlack), src.stored...)
	}
}

func (w *follower[T, V]) bytes() int {
	return reuse.Bytes(w.stored) + reuse.Bytes(w.escaped) + reuse.Bytes(w.ids) + reuse.Bytes(w.numbers) + reuse.Bytes(w.boxes)
}

// Follow keeps a body's stored box around b. It replaces that box only if it no longer holds b, or is
// on some axis over twice as long as a new one would be. A new one is b grown by margin, and stretched
// forward by Stretch times delta. Get, queries and contacts all see the stored box.
func (p *Broadphase[T, V]) Follow(id int32, b *broadside.Box[T, V], delta *V, margin T) (moved bool, err error) {
	f := p.index.edit()
	rule, err := p.followRule(margin)
	if err != nil {
		return false, err
	}
	if err := p.checkFollow(id, b, delta); err != nil {
		return false, err
	}
	var stored, fresh broadside.Box[T, V]
	at := f.Find(id)
	f.BoxAt(at, &stored)
	if fallback.Serves(&stored, b, delta, margin+margin, rule.Stretch) {
		return false, nil
	}
	rule.Fresh(&fresh, b, unlessZero[T](delta))
	if forest.Same(&fresh, &stored) {
		return false, nil // far from the origin, rounding alone can make a box too long
	}
	p.index.layout.Update(at, &fresh)
	p.moved(id, &fresh)
	return true, nil
}

func (p *Broadphase[T, V]) followRule(margin T) (fatten[T, V], error) {
	return fatten[T, V]{Margin: margin, Stretch: p.index.fat.rule.Stretch}, checkAmount[T]("margin", float64(margin), 0)
}

func (p *Broadphase[T, V]) checkFollow(id int32, b *broadside.Box[T, V], delta *V) error {
	if _, err := p.index.beginMove(id, b); err != nil {
		return err
	}
	if !query.FiniteVec[T](delta) {
		return itemError(id, errBadDelta)
	}
	return nil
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
// From its first call on, the Broadphase keeps a second copy of each box.
func (p *Broadphase[T, V]) FollowAll(ids []int32, boxes []broadside.Box[T, V], deltas []V, margin T) error {
	p.index.edit()
	rule, err := p.followRule(margin)
	if err != nil {
		return err
	}
	if len(boxes) != len(ids) || deltas != nil && len(deltas) != len(ids) {
		return fmt.Errorf("%w: %d ids, %d boxes and %d deltas", broadside.ErrInvalid, len(ids), len(boxes), len(deltas))
	}
	w := &p.follower
	if len(w.stored) == 0 {
		p.copyBoxes()
	}
	numbers := p.bodies.Numbers(ids)
	w.findEscaped(numbers, boxes, deltas, rule)
	if i := p.renewEscaped(ids, numbers, boxes, deltas, rule); i >= 0 {
		p.restoreEscaped(ids, numbers)
		var delta V
		if deltas != nil {
			delta = deltas[i]
		}
		return p.checkFollow(ids[i], &boxes[i], &delta)
	}
	if len(w.ids) == 0 {
		return nil
	}
	p.bodies.MarkAllMoved(w.ids, w.numbers)
	return p.index.UpdateAll(w.ids, w.boxes)
}

// copyBoxes fills stored from the tree.
func (p *Broadphase[T, V]) copyBoxes() {
	w := &p.follower
	w.stored = slices.Grow(w.stored, p.bodies.Room()+abi.EscapeSlack)
	w.cover(p.bodies.Reach())
	p.eachLeaf(func(leaf *block.Block[T, V]) {
		for lane, category := range &leaf.Cats {
			if category != 0 {
				leaf.Box(lane, &w.stored[p.bodies.Number(int32(leaf.Refs[lane]))])
			}
		}
	})
}

// findEscaped lists each position that may need a new box, and each that has an unknown id or an invalid value.
func (w *follower[T, V]) findEscaped(numbers []int32, boxes []broadside.Box[T, V], deltas []V, rule fatten[T, V]) {
	if w.kernel == nil {
		w.kernel = new(abi.Escape[T, V])
	}
	k := w.kernel
	k.Numbers = numbers
	k.Deltas = deltas
	k.Stored = len(w.stored)
	k.Padding = rule.Margin + rule.Margin
	k.Stretch = rule.Stretch
	w.escaped = w.escaped[:0]
	end := len(numbers) - abi.EscapeSlack
	for k.At = 0; k.At < end; {
		k.End = min(k.At+escapesPerCall, end)
		dispatch.Escape(k, boxes, w.stored)
		w.escaped = append(w.escaped, k.Out[:k.N]...)
	}
	for i := k.At; i < len(numbers); i++ {
		w.escaped = append(w.escaped, i) // the kernel would read past the caller's slices
	}
	k.Numbers = nil
	k.Deltas = nil // they are the caller's
}

// renewEscaped gives a new stored box to each escaped body that needs one, and lists it. It stops at the
// first position with an unknown id or an invalid value, and returns that, or else -1.
func (p *Broadphase[T, V]) renewEscaped(ids, numbers []int32, boxes []broadside.Box[T, V], deltas []V, rule fatten[T, V]) int {
	w := &p.follower
	w.ids = reuse.Resize(w.ids, len(w.escaped))
	w.numbers = reuse.Resize(w.numbers, len(w.escaped))
	w.boxes = reuse.Resize(w.boxes, len(w.escaped))
	var still V
	n := 0
	for _, i := range w.escaped {
		number, b, delta := numbers[i], &boxes[i], &still
		if deltas != nil {
			delta = &deltas[i]
		}
		if !p.bodies.Present(number) || !block.Storable(b) || deltas != nil && !query.FiniteVec[T](delta) {
			return i
		}
		// The kernel has marked the boxes that fail. Any other is at the end of the list, or was just renewed.
		stored := &w.stored[number]
		if stored.Min[0] < query.Inf[T]() && fallback.Serves(stored, b, delta, rule.Margin+rule.Margin, rule.Stretch) {
			continue
		}
		if deltas == nil {
			grow(&w.boxes[n], b, rule.Margin)
		} else {
			rule.Fresh(&w.boxes[n], b, unlessZero[T](delta))
		}
		grow(stored, &w.boxes[n], 0) // a plain copy would defeat store forwarding
		w.ids[n] = ids[i]
		w.numbers[n] = number
		n++
	}
	w.ids = w.ids[:n]
	w.numbers = w.numbers[:n]
	w.boxes = w.boxes[:n]
	return -1
}

// grow is Expand without a loop, which Go would not unroll.
func grow[T broadside.Float, V broadside.Vec[T]](to, b *broadside.Box[T, V], margin T) {
	z := len(b.Min) - 1
	to.Min[0], to.Min[1], to.Min[z] = b.Min[0]-margin, b.Min[1]-margin, b.Min[z]-margin
	to.Max[0], to.Max[1], to.Max[z] = b.Max[0]+margin, b.Max[1]+margin, b.Max[z]+margin
}

// restoreEscaped takes the stored boxes of the escaped bodies from the tree again, after a refusal.
func (p *Broadphase[T, V]) restoreEscaped(ids, numbers []int32) {
	f, w := p.index.forest, &p.follower
	for _, i := range w.escaped {
		if at := f.Find(ids[i]); at != 0 {
			f.BoxAt(at, &w.stored[numbers[i]])
		}
	}
}
