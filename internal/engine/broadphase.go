package engine

import (
	"fmt"
	"sync"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/bodies"
	"github.com/broadside/broadside/internal/contacts"
	"github.com/broadside/broadside/internal/layout"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

func (b *Body[T, V]) filter() bodies.Filter {
	return bodies.Filter{Category: b.Category, Ignore: b.Ignore, Group: b.Group, Static: b.Static}
}

// Broadphase is the engine of trees.Broadphase.
type Broadphase[T broadside.Float, V broadside.Vec[T]] struct {
	searcher searcher[T, V] // a second view of bvh, which gives users its queries and not its edits
	bvh      *BVH[T, V]
	index    *index[T, V] // that of bvh
	contacts contacts.Set
	bodies   *bodies.Table // that of contacts
	layers   layers
	limit    int
	visits   int64 // of the last step, for tests

	// summarizing guards the tree's summary between edits, when a query for pairs may bring it up to date.
	summarizing sync.Mutex

	// Memory to reuse.
	follower follower[T, V]
	leaves   []block.Ref // those of the moved bodies
	events   []Contact
	meter    reuse.Meter
}

// NewBroadphase returns an empty Broadphase.
func NewBroadphase[T broadside.Float, V broadside.Vec[T]](o BVHOptions) (*Broadphase[T, V], error) {
	bvh, err := NewBVH[T, V](o)
	if err != nil {
		return nil, err
	}
	p := broadphaseOver(bvh)
	p.bodies.Reserve(o.Capacity)
	return p, nil
}

func zeroBroadphase[T broadside.Float, V broadside.Vec[T]]() *Broadphase[T, V] {
	return broadphaseOver(zeroBVH[T, V]())
}

func broadphaseOver[T broadside.Float, V broadside.Vec[T]](bvh *BVH[T, V]) *Broadphase[T, V] {
	*bvh.index.fat = fatBoxes[T, V]{rule: bvh.index.fat.rule} // no method of a broad phase shows the fat box of a Margin
	p := &Broadphase[T, V]{bvh: bvh, index: &bvh.index, limit: noLimitSet}
	p.bodies = &p.contacts.Bodies
	p.searcher.current.Store(bvh.index.searcher.read())
	p.searcher.guard = bvh.index.searcher.guard
	p.searcher.workers = bvh.index.searcher.workers
	return p
}

// Add adds a body, whose id must be new.
func (p *Broadphase[T, V]) Add(id int32, b Body[T, V]) error {
	if err := p.index.insert(id, &b.Box, b.Category, p.layers.layerFor(b.Static)); err != nil {
		return err
	}
	p.bodies.Add([]int32{id}, b.filter())
	p.follower.set(p.bodies.Number(id), &b.Box)
	return nil
}

// moved notes that the tree has a new box for a body.
func (p *Broadphase[T, V]) moved(id int32, b *broadside.Box[T, V]) {
	number := p.bodies.Number(id)
	p.bodies.MarkMoved(id, number)
	p.follower.set(number, b)
}

// AddAll adds bodies in bulk, or on an error none of them.
func (p *Broadphase[T, V]) AddAll(ids []int32, bodies []Body[T, V]) error {
	p.index.edit()
	if len(ids) != len(bodies) {
		return fmt.Errorf("%w: %d ids and %d bodies", broadside.ErrInvalid, len(ids), len(bodies))
	}
	if err := checkRoom(p.searcher.Len(), len(ids)); err != nil {
		return err
	}
	items := make([]broadside.Item[T, V], 0, len(ids))
	items = p.appendLayer(items, ids, bodies, layout.Static)
	first := len(items)
	items = p.appendLayer(items, ids, bodies, layout.Dynamic)
	if err := p.index.insertAll(items, first); err != nil {
		return err
	}
	p.bodies.Expect(ids)
	start := 0 // of a run of bodies with one filter
	for i := range bodies {
		if f := bodies[i].filter(); i == len(bodies)-1 || bodies[i+1].filter() != f {
			p.bodies.Add(ids[start:i+1], f)
			start = i + 1
		}
	}
	for i, id := range ids {
		p.follower.set(p.bodies.Number(id), &bodies[i].Box)
	}
	return nil
}

// appendLayer appends the bodies that start in one layer, as items.
func (p *Broadphase[T, V]) appendLayer(
	items []broadside.Item[T, V], ids []int32, bodies []Body[T, V], layer layout.Layer,
) []broadside.Item[T, V] {
	for i := range bodies {
		if b := &bodies[i]; p.layers.layerFor(b.Static) == layer {
			items = append(items, broadside.Item[T, V]{ID: ids[i], Box: b.Box, Category: b.Category})
		}
	}
	return items
}

// Get returns a body.
func (p *Broadphase[T, V]) Get(id int32) (Body[T, V], bool) {
	item, ok := p.index.Get(id)
	if !ok {
		return Body[T, V]{}, false
	}
	return p.bodyOf(&item), true
}

func (p *Broadphase[T, V]) bodyOf(item *broadside.Item[T, V]) Body[T, V] {
	f := p.bodies.Filter(item.ID)
	return Body[T, V]{Box: item.Box, Category: f.Category, Ignore: f.Ignore, Group: f.Group, Static: f.Static}
}

// Bodies yields every body, after its id.
func (p *Broadphase[T, V]) Bodies(yield func(int32, Body[T, V]) bool) {
	p.searcher.eachItem(func(item broadside.Item[T, V]) bool { return yield(item.ID, p.bodyOf(&item)) })
}

// Set replaces a body's box and filters. Its contacts follow at the next step, and those that still
// hold go on unbroken.
func (p *Broadphase[T, V]) Set(id int32, b Body[T, V]) error {
	t := p.bvh
	s, err := t.index.beginMove(id, &b.Box)
	if err != nil {
		return err
	}
	if err := t.index.SetCategory(id, b.Category); err != nil {
		return err
	}
	number := p.bodies.Set(id, b.filter())
	p.follower.set(number, &b.Box)
	t.index.forest.Outdate(s.Index())
	t.index.layout.Update(s, &b.Box)
	return nil
}

// Move gives a body a new box. delta must be finite, and is otherwise unused: [Broadphase.Follow] is the
// call that stretches a box.
func (p *Broadphase[T, V]) Move(id int32, b *broadside.Box[T, V], delta *V) error {
	s, err := p.index.beginMove(id, b)
	if err != nil {
		return err
	}
	if !query.FiniteVec[T](delta) {
		return itemError(id, errBadDelta)
	}
	if p.index.layout.Update(s, b) {
		p.moved(id, b)
	}
	return nil
}

// MoveAll gives many bodies new boxes, by the quickest way. An id's last box wins.
func (p *Broadphase[T, V]) MoveAll(ids []int32, boxes []broadside.Box[T, V]) error {
	if err := p.index.UpdateAll(ids, boxes); err != nil {
		return err
	}
	numbers := p.bodies.Numbers(ids)
	p.bodies.MarkAllMoved(ids, numbers)
	if stored := p.follower.stored; len(stored) > 0 {
		for i, number := range numbers {
			stored[number] = boxes[i]
		}
	}
	return nil
}

// Remove removes a body, and reports whether it was there. Its contacts end at the next step, even
// if the id has been added again by then.
func (p *Broadphase[T, V]) Remove(id int32) bool {
	if !p.index.Remove(id) {
		return false
	}
	p.removed(id)
	return true
}

func (p *Broadphase[T, V]) removed(id int32) {
	none := servesNothing[T, V]()
	p.follower.set(p.bodies.Remove(id), &none)
}

// Shift adds delta to every box, as [BVH.Shift] does. Rounding may make boxes touch that did not,
// and the next step reports those.
func (p *Broadphase[T, V]) Shift(delta V) error {
	if err := p.bvh.Shift(delta); err != nil {
		return err
	}
	p.contacts.CheckAll()
	p.follower.stored = p.follower.stored[:0]
	return nil
}
