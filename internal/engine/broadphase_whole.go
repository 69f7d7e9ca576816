package engine

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/reuse"
)

// Rebuild lays the bodies out anew, which changes no contact. A Broadphase does so by itself, a
// piece at a time, when it needs to.
func (p *Broadphase[T, V]) Rebuild() {
	p.bodies.Rebuild()
	p.summarize()
}

// Optimize arranges the bodies for the fastest queries, as [BVH.Optimize] does. It changes no contact.
// Static bodies keep that arrangement while others move.
func (p *Broadphase[T, V]) Optimize() {
	p.bodies.Optimize()
	p.summarize()
}

// Clear removes every body, and keeps the options and the memory. The contacts end at the next step.
func (p *Broadphase[T, V]) Clear() {
	p.bodies.edit()
	for item := range p.bodies.Items {
		p.removed(item.ID)
	}
	p.bodies.Clear()
	p.sorting = sorting{}
}

// Shrink gives back all memory that the bodies and contacts do not need, and the room that Capacity
// or AddAll made for more. It takes about as long as adding them all.
func (p *Broadphase[T, V]) Shrink() {
	p.bodies.Shrink()
	all := p.bodies.forest.SortedIDs()
	p.filters.shrink(all)
	p.contacts.Shrink(all)
	p.dropBuffers()
	p.follower = follower[T, V]{}
	p.summarize()
}

func (p *Broadphase[T, V]) dropBuffers() {
	p.events = events{}
	p.leaves = nil
	p.queries = nil
	p.pruning.Release()
	p.transfers = nil
	p.follower = follower[T, V]{stored: p.follower.stored, kernel: p.follower.kernel}
}

// Clone returns a copy that gives the same events and slots for the same calls.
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
	p.limit = src.limit
	p.sorting = src.sorting
	p.tolerated = src.tolerated
	p.follower.stored = p.follower.stored[:0]
	p.filters.kinds = src.filters.kinds
	p.filters.rules.CopyFrom(&src.filters.rules)
	p.contacts.CopyFrom(&src.contacts)
}

// Validate checks the invariants of the tree and of the contacts, for tests.
func (p *Broadphase[T, V]) Validate() error {
	if err := p.bodies.Validate(); err != nil {
		return err
	}
	if err := p.bodies.forest.ValidateSieve(&p.filters, p.filters.ruled()); err != nil {
		return err
	}
	return p.contacts.Validate(func(pair broadside.Pair) bool {
		a, hasA := p.Get(pair.A)
		b, hasB := p.Get(pair.B)
		return hasA && hasB && a.Box.Overlaps(b.Box) && a.filter().allows(b.filter())
	})
}

// Bounds returns the smallest box around all bodies, or false if there are none.
func (p *Broadphase[T, V]) Bounds() (broadside.Box[T, V], bool) { return p.bounds() }

// Stats measures the tree, by visiting all of it.
func (p *Broadphase[T, V]) Stats() Stats {
	stats := p.bodies.Stats()
	stats.Bytes += p.filters.rules.Bytes() + p.contacts.Bytes() + p.follower.bytes() + reuse.Bytes(p.queries)
	stats.Bytes += reuse.Bytes(p.events.contacts) + reuse.Bytes(p.leaves) + reuse.Bytes(p.transfers)
	return stats
}

// Nodes yields the tree's structure, each node before its children, for drawing.
func (p *Broadphase[T, V]) Nodes(yield func(Node[T, V]) bool) { p.eachNode(yield) }
