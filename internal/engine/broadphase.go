package engine

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/contacts"
	"github.com/broadside/broadside/internal/layout"
)

func (b *Body[T, V]) layer() layout.Layer {
	if b.Static {
		return layout.Static
	}
	return layout.Dynamic
}

// Broadphase is the engine of trees.Broadphase.
type Broadphase[T broadside.Float, V broadside.Vec[T]] struct {
	searcher[T, V] // a second view of bodies, so that an index's edits are not promoted
	bodies         *BVH[T, V]
	filter         filter[T, V]
	contacts       contacts.Set

	// Memory to reuse.
	queries []broadside.Query[T, V]
	askers  []int32
	matches []broadside.Match
	pairs   []broadside.Pair
}

// NewBroadphase returns an empty Broadphase.
func NewBroadphase[T broadside.Float, V broadside.Vec[T]](o BVHOptions) (*Broadphase[T, V], error) {
	bodies, err := NewBVH[T, V](o)
	if err != nil {
		return nil, err
	}
	return broadphaseOver(bodies), nil
}

func zeroBroadphase[T broadside.Float, V broadside.Vec[T]]() *Broadphase[T, V] {
	return broadphaseOver(zeroBVH[T, V]())
}

func broadphaseOver[T broadside.Float, V broadside.Vec[T]](bodies *BVH[T, V]) *Broadphase[T, V] {
	p := &Broadphase[T, V]{bodies: bodies}
	p.current.Store(bodies.read())
	p.guard = bodies.guard
	p.workers = bodies.workers
	p.filter.forest = bodies.forest
	return p
}

// Add adds a body, whose id must be new.
func (p *Broadphase[T, V]) Add(id int32, b Body[T, V]) error {
	if err := p.bodies.insert(id, &b.Box, b.Category, b.layer()); err != nil {
		return err
	}
	p.changed(id, &b)
	return nil
}

func (p *Broadphase[T, V]) changed(id int32, b *Body[T, V]) {
	p.filter.set(id, b.Ignore, b.Group)
	p.contacts.Touch(id)
}

// AddAll adds bodies in bulk, or on an error none of them.
func (p *Broadphase[T, V]) AddAll(ids []int32, bodies []Body[T, V]) error {
	p.bodies.edit()
	if len(ids) != len(bodies) {
		return fmt.Errorf("%w: %d ids and %d bodies", broadside.ErrInvalid, len(ids), len(bodies))
	}
	if err := checkRoom(p.Len(), len(ids)); err != nil {
		return err
	}
	items := make([]broadside.Item[T, V], 0, len(ids))
	items = appendLayer(items, ids, bodies, layout.Static)
	static := len(items)
	items = appendLayer(items, ids, bodies, layout.Dynamic)
	if err := p.bodies.insertAll(items, static); err != nil {
		return err
	}
	for i, id := range ids {
		p.changed(id, &bodies[i])
	}
	return nil
}

// appendLayer appends the bodies of one layer, as items.
func appendLayer[T broadside.Float, V broadside.Vec[T]](
	items []broadside.Item[T, V], ids []int32, bodies []Body[T, V], layer layout.Layer,
) []broadside.Item[T, V] {
	for i := range bodies {
		if b := &bodies[i]; b.layer() == layer {
			items = append(items, broadside.Item[T, V]{ID: ids[i], Box: b.Box, Category: b.Category})
		}
	}
	return items
}

// Get returns a body.
func (p *Broadphase[T, V]) Get(id int32) (Body[T, V], bool) {
	item, ok := p.bodies.Get(id)
	ignore, group := p.filter.get(id)
	return Body[T, V]{Box: item.Box, Category: item.Category, Ignore: ignore, Group: group, Static: p.bodies.isStatic(id)}, ok
}

// Set replaces a body's box and filters. Its contacts follow at the next Step, and those that still
// hold go on unbroken.
func (p *Broadphase[T, V]) Set(id int32, b Body[T, V]) error {
	t := p.bodies
	s, err := t.beginMove(id, &b.Box)
	if err != nil {
		return err
	}
	if err := t.SetCategory(id, b.Category); err != nil {
		return err
	}
	if t.isStatic(id) == b.Static {
		t.layout.Update(s, b.Box)
	} else {
		t.Remove(id)
		t.place(id, &b.Box, b.Category, b.layer())
	}
	p.changed(id, &b)
	return nil
}

// Move gives a body a new box. With a Margin, delta is how far the body is expected to move next, as
// in [BVH.Move]; it changes speed only, and may be zero.
func (p *Broadphase[T, V]) Move(id int32, b *broadside.Box[T, V], delta *V) error {
	fat := p.bodies.hasMargin()
	moved, err := p.bodies.move(id, b, delta, fat)
	if err != nil {
		return err
	}
	// Contacts follow the exact box, which may have changed inside a fat box that stayed.
	if moved || fat {
		p.contacts.Touch(id)
	}
	return nil
}

// MoveAll gives many bodies new boxes, by the quickest way. An id's last box wins.
func (p *Broadphase[T, V]) MoveAll(ids []int32, boxes []broadside.Box[T, V]) error {
	if err := p.bodies.UpdateAll(ids, boxes); err != nil {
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
	if !p.bodies.Remove(id) {
		return false
	}
	p.filter.set(id, 0, 0)
	p.contacts.Remove(id)
	return true
}

// Shift adds delta to every box, as [BVH.Shift] does. Rounding may make boxes touch that did not,
// and the next Step reports those.
func (p *Broadphase[T, V]) Shift(delta V) error {
	if err := p.bodies.Shift(delta); err != nil {
		return err
	}
	p.contacts.TouchAll()
	return nil
}

// Clone returns a copy that gives the same events for the same calls.
func (p *Broadphase[T, V]) Clone() *Broadphase[T, V] {
	c := zeroBroadphase[T, V]()
	c.CopyFrom(p)
	return c
}

// CopyFrom makes p a copy of src as Clone does, options included, in the memory that it has. It serves rollback.
func (p *Broadphase[T, V]) CopyFrom(src *Broadphase[T, V]) {
	if p == src {
		return
	}
	p.bodies.CopyFrom(src.bodies)
	p.workers = src.workers
	p.filter.rules.CopyFrom(&src.filter.rules)
	p.contacts.CopyFrom(&src.contacts)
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
	stats := p.bodies.Stats()
	stats.Bytes += p.filter.rules.Bytes() + p.contacts.Bytes() + 8*(cap(p.pairs)+cap(p.matches))
	return stats
}

// Nodes yields the tree's structure, each node before its children, for drawing.
func (p *Broadphase[T, V]) Nodes(yield func(Node[T, V]) bool) { p.eachNode(yield) }
