package trees

import (
	"fmt"
	"iter"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/contacts"
	"github.com/broadside/broadside/internal/layout"
)

// Body is what a [Broadphase] stores.
type Body[T broadside.Float, V broadside.Vec[T]] struct {
	Box      broadside.Box[T, V]
	Category uint32 // must not be 0
	Ignore   uint32 // no contact when all of the other's Category is in here
	Group    int32  // no contact within one nonzero group
	Static   bool   // no contact between two static bodies
}

func (b *Body[T, V]) item(id int32) broadside.Item[T, V] {
	return broadside.Item[T, V]{ID: id, Box: b.Box, Category: b.Category}
}

func (b *Body[T, V]) layer() layout.Layer {
	if b.Static {
		return layout.Static
	}
	return layout.Dynamic
}

// Broadphase is what a physics step calls: add bodies, move them, and Step reports the contacts that
// began and ended. It is a [Searcher] over all its bodies, and its zero value is ready to use.
//
// A contact is a pair of bodies whose boxes, as given, overlap, and that Ignore, Group and Static
// allow. Margins never change contacts. Bodies that did not move keep theirs at next to no cost.
// Edits are checked as an [Index]'s are.
type Broadphase[T broadside.Float, V broadside.Vec[T]] struct {
	searcher[T, V]
	bodies   BVH[T, V]
	filter   filter[T, V]
	contacts contacts.Set

	// Memory to reuse.
	queries []broadside.Query[T, V]
	askers  []int32
	matches []broadside.Match
	pairs   []broadside.Pair
}

// NewBroadphase returns an empty Broadphase.
func NewBroadphase[T broadside.Float, V broadside.Vec[T]](o BVHOptions) (*Broadphase[T, V], error) {
	p := new(Broadphase[T, V])
	if err := p.bodies.configure(o); err != nil {
		return nil, err
	}
	p.edit()
	return p, nil
}

// NewBroadphase2 is [NewBroadphase] in 2D.
func NewBroadphase2[T broadside.Float](o BVHOptions) (*Broadphase2[T], error) {
	return NewBroadphase[T, [2]T](o)
}

// NewBroadphase3 is [NewBroadphase] in 3D.
func NewBroadphase3[T broadside.Float](o BVHOptions) (*Broadphase3[T], error) {
	return NewBroadphase[T, [3]T](o)
}

// edit must come first in every edit.
func (p *Broadphase[T, V]) edit() *BVH[T, V] {
	p.mustBeIdle()
	if p.filter.forest == nil {
		p.filter.forest = p.bodies.edit()
		p.current.Store(&p.filter.forest.Tree)
		p.workers = p.bodies.workers
	}
	return &p.bodies
}

// Add adds a body, whose id must be new.
func (p *Broadphase[T, V]) Add(id int32, b Body[T, V]) error {
	err := p.edit().insert(id, &b.Box, b.Category, b.layer())
	if err == nil {
		p.changed(id, &b)
	}
	return err
}

func (p *Broadphase[T, V]) changed(id int32, b *Body[T, V]) {
	p.filter.set(id, b.Ignore, b.Group)
	p.contacts.Touch(id)
}

// AddAll adds bodies in bulk, or on an error none of them.
func (p *Broadphase[T, V]) AddAll(ids []int32, bodies []Body[T, V]) error {
	t := p.edit()
	if len(ids) != len(bodies) {
		return fmt.Errorf("%w: %d ids and %d bodies", broadside.ErrInvalid, len(ids), len(bodies))
	}
	if err := checkRoom(t.Len(), len(ids)); err != nil {
		return err
	}
	items, static := make([]broadside.Item[T, V], 0, len(ids)), 0
	for _, layer := range []layout.Layer{layout.Static, layout.Dynamic} {
		static = len(items)
		for i := range bodies {
			if bodies[i].layer() == layer {
				items = append(items, bodies[i].item(ids[i]))
			}
		}
	}
	if err := t.checkAll(items, false); err != nil {
		return err
	}
	t.layout.InsertAll(items[:static], layout.Static)
	t.layout.InsertAll(items[static:], layout.Dynamic)
	for i, id := range ids {
		p.changed(id, &bodies[i])
	}
	return nil
}

// Get returns a body.
func (p *Broadphase[T, V]) Get(id int32) (Body[T, V], bool) {
	item, ok := p.bodies.Get(id)
	ignore, group := p.filter.get(id)
	return Body[T, V]{item.Box, item.Category, ignore, group, p.bodies.isStatic(id)}, ok
}

// Set replaces a body's box and filters. Its contacts follow at the next Step, and those that still
// hold go on unbroken.
func (p *Broadphase[T, V]) Set(id int32, b Body[T, V]) error {
	t := p.edit()
	s, err := t.beginMove(id, &b.Box)
	if err == nil {
		err = t.SetCategory(id, b.Category)
	}
	if err != nil {
		return err
	}
	if t.isStatic(id) == b.Static {
		t.layout.Update(s, b.Box)
	} else {
		t.layout.Remove(s)
		t.tree().Insert(id, &b.Box, b.Category, b.layer())
	}
	p.changed(id, &b)
	return nil
}

// Move gives a body a new box. With a Margin, delta is how far the body is expected to move next, as
// in [BVH.Move]; it changes speed only, and may be zero.
func (p *Broadphase[T, V]) Move(id int32, b broadside.Box[T, V], delta V) error {
	t := p.edit()
	// Without a margin no fat box lasts, and a body that kept its own has not moved.
	moved, err := t.move(id, &b, &delta, false)
	if err == nil && (moved || t.forest.HasFat()) {
		p.contacts.Touch(id)
	}
	return err
}

// MoveAll gives many bodies new boxes, by the quickest way. An id's last box wins.
func (p *Broadphase[T, V]) MoveAll(ids []int32, boxes []broadside.Box[T, V]) error {
	if err := p.edit().UpdateAll(ids, boxes); err != nil {
		return err
	}
	if p.many(len(ids)) {
		p.contacts.TouchAll()
		return nil
	}
	for _, id := range ids {
		p.contacts.Touch(id)
	}
	return nil
}

// Remove removes a body, and reports whether it was there. Its contacts end at the next Step, even
// if the id has been added again by then.
func (p *Broadphase[T, V]) Remove(id int32) bool {
	removed := p.edit().Remove(id)
	if removed {
		p.filter.set(id, 0, 0)
		p.contacts.Remove(id)
	}
	return removed
}

// Shift adds delta to every box, as [BVH.Shift] does. Rounding may make boxes touch that did not,
// and the next Step reports those.
func (p *Broadphase[T, V]) Shift(delta V) error {
	err := p.edit().Shift(delta)
	if err == nil {
		p.contacts.TouchAll()
	}
	return err
}

// Clone returns a copy that gives the same events for the same calls.
func (p *Broadphase[T, V]) Clone() *Broadphase[T, V] {
	c := new(Broadphase[T, V])
	c.CopyFrom(p)
	return c
}

// CopyFrom makes p such a copy of src, options included, in the memory that it has. It serves rollback.
func (p *Broadphase[T, V]) CopyFrom(src *Broadphase[T, V]) {
	if p != src {
		p.edit().CopyFrom(&src.bodies)
		p.workers = p.bodies.workers
		p.filter.rules.CopyFrom(&src.filter.rules)
		p.contacts.CopyFrom(&src.contacts)
	}
}

// Validate checks the invariants of the tree and of the contacts, for tests.
func (p *Broadphase[T, V]) Validate() error {
	if err := p.bodies.Validate(); err != nil {
		return err
	}
	return p.contacts.Validate(func(pair broadside.Pair) bool {
		a, hasA := p.Get(pair.A)
		b, hasB := p.Get(pair.B)
		return hasA && hasB && a.Box.Overlaps(b.Box) && (!a.Static || !b.Static) && p.filter.Allows(pair)
	})
}

// Bounds returns the smallest box around all bodies, or false if there are none.
func (p *Broadphase[T, V]) Bounds() (broadside.Box[T, V], bool) { return p.bounds() }

// Stats measures the tree, by visiting all of it.
func (p *Broadphase[T, V]) Stats() Stats {
	return p.stats(p.bodies.bytes() + p.filter.rules.Bytes() + p.contacts.Bytes() + 8*(cap(p.pairs)+cap(p.matches)))
}

// Nodes yields the tree's structure, each node before its children, for drawing.
func (p *Broadphase[T, V]) Nodes() iter.Seq[Node[T, V]] {
	return func(yield func(Node[T, V]) bool) { p.eachNode(yield) }
}
