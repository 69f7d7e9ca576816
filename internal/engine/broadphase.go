package engine

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/contacts"
	"github.com/broadside/broadside/internal/layout"
	"github.com/broadside/broadside/internal/query"
)

func (b *Body[T, V]) filter() filter {
	return filter{category: b.Category, ignore: b.Ignore, group: b.Group, static: b.Static}
}

// Broadphase is the engine of trees.Broadphase.
type Broadphase[T broadside.Float, V broadside.Vec[T]] struct {
	searcher[T, V] // a second view of bodies, so that an index's edits are not promoted
	bodies         *BVH[T, V]
	filters        filters
	contacts       contacts.Set
	limit          int
	sorting        sorting
	finder

	// Memory to reuse.
	follower  follower[T, V]
	transfers []int32
	events    events

	queries []query.Params[T, V] // memory for probe
}

// NewBroadphase returns an empty Broadphase.
func NewBroadphase[T broadside.Float, V broadside.Vec[T]](o BVHOptions) (*Broadphase[T, V], error) {
	bodies, err := NewBVH[T, V](o)
	if err != nil {
		return nil, err
	}
	p := broadphaseOver(bodies)
	p.contacts.Reserve(o.Capacity)
	return p, nil
}

func zeroBroadphase[T broadside.Float, V broadside.Vec[T]]() *Broadphase[T, V] {
	return broadphaseOver(zeroBVH[T, V]())
}

func broadphaseOver[T broadside.Float, V broadside.Vec[T]](bodies *BVH[T, V]) *Broadphase[T, V] {
	p := &Broadphase[T, V]{bodies: bodies, limit: noLimitSet}
	p.current.Store(bodies.read())
	p.guard = bodies.guard
	p.workers = bodies.workers
	p.filters.roster = &p.contacts.Roster
	return p
}

// Add adds a body, whose id must be new.
func (p *Broadphase[T, V]) Add(id int32, b Body[T, V]) error {
	if err := p.bodies.insert(id, &b.Box, b.Category, p.sorting.layerFor(b.Static)); err != nil {
		return err
	}
	p.added(id, &b)
	return nil
}

func (p *Broadphase[T, V]) added(id int32, b *Body[T, V]) {
	p.contacts.Add(id)
	p.filters.set(id, b.filter())
}

// touch notes that a body has changed.
func (p *Broadphase[T, V]) touch(id int32) {
	p.contacts.Touch(id)
	p.follower.forget(id)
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
	items = p.appendLayer(items, ids, bodies, layout.Static)
	first := len(items)
	items = p.appendLayer(items, ids, bodies, layout.Dynamic)
	if err := p.bodies.insertAll(items, first); err != nil {
		return err
	}
	p.contacts.Expect(ids)
	for i, id := range ids {
		p.added(id, &bodies[i])
	}
	return nil
}

// appendLayer appends the bodies that start in one layer, as items.
func (p *Broadphase[T, V]) appendLayer(
	items []broadside.Item[T, V], ids []int32, bodies []Body[T, V], layer layout.Layer,
) []broadside.Item[T, V] {
	for i := range bodies {
		if b := &bodies[i]; p.sorting.layerFor(b.Static) == layer {
			items = append(items, broadside.Item[T, V]{ID: ids[i], Box: b.Box, Category: b.Category})
		}
	}
	return items
}

// Get returns a body.
func (p *Broadphase[T, V]) Get(id int32) (Body[T, V], bool) {
	item, ok := p.bodies.Get(id)
	if !ok {
		return Body[T, V]{}, false
	}
	return p.bodyOf(&item), true
}

func (p *Broadphase[T, V]) bodyOf(item *broadside.Item[T, V]) Body[T, V] {
	f := p.filters.get(item.ID, item.Category)
	return Body[T, V]{Box: item.Box, Category: f.category, Ignore: f.ignore, Group: f.group, Static: f.static}
}

// Bodies yields every body, after its id.
func (p *Broadphase[T, V]) Bodies(yield func(int32, Body[T, V]) bool) {
	p.eachItem(func(item broadside.Item[T, V]) bool { return yield(item.ID, p.bodyOf(&item)) })
}

// Set replaces a body's box and filters. Its contacts follow at the next step, and those that still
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
	p.touch(id)
	p.filters.set(id, b.filter())
	t.forest.Outdate(s.Index())
	t.layout.Update(s, b.Box)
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
		p.touch(id)
	}
	return nil
}

// MoveAll gives many bodies new boxes, by the quickest way. An id's last box wins.
func (p *Broadphase[T, V]) MoveAll(ids []int32, boxes []broadside.Box[T, V]) error {
	if err := p.bodies.UpdateAll(ids, boxes); err != nil {
		return err
	}
	p.contacts.TouchAll(ids)
	p.follower.forgetAll(ids)
	return nil
}

// Remove removes a body, and reports whether it was there. Its contacts end at the next step, even
// if the id has been added again by then.
func (p *Broadphase[T, V]) Remove(id int32) bool {
	if !p.bodies.Remove(id) {
		return false
	}
	p.removed(id)
	return true
}

func (p *Broadphase[T, V]) removed(id int32) {
	p.contacts.Remove(id)
	p.filters.rules.Delete(id)
	p.follower.forget(id)
}

// Shift adds delta to every box, as [BVH.Shift] does. Rounding may make boxes touch that did not,
// and the next step reports those.
func (p *Broadphase[T, V]) Shift(delta V) error {
	if err := p.bodies.Shift(delta); err != nil {
		return err
	}
	for item := range p.bodies.Items {
		p.touch(item.ID)
	}
	return nil
}
