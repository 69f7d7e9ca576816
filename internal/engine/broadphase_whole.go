package engine

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/reuse"
)

// eachLeaf visits the blocks that hold bodies.
func (p *Broadphase[T, V]) eachLeaf(visit func(leaf *block.Block[T, V])) {
	p.searcher.eachBlock(func(t *block.Tree[T, V], r block.Ref, _ int) bool {
		if r.IsLeaf() {
			visit(t.Block(r))
		}
		return true
	})
}

// Rebuild lays the bodies out anew, which changes no contact. A Broadphase does so by itself, a
// piece at a time, when it needs to.
func (p *Broadphase[T, V]) Rebuild() {
	p.index.Rebuild()
	p.summarize()
}

// Optimize arranges the bodies for the fastest queries, as [BVH.Optimize] does. It changes no contact.
// Static bodies keep that arrangement while others move.
func (p *Broadphase[T, V]) Optimize() {
	p.index.Optimize()
	p.summarize()
}

// Clear removes every body, and keeps the options and the memory. The contacts end at the next step.
func (p *Broadphase[T, V]) Clear() {
	p.index.edit()
	for item := range p.searcher.eachItem {
		p.removed(item.ID)
	}
	p.index.Clear()
	p.layers = layers{}
}

// Shrink gives back all memory that the bodies and contacts do not need, and the room that Capacity
// or AddAll made for more. It takes about as long as adding them all.
func (p *Broadphase[T, V]) Shrink() {
	p.index.Shrink()
	p.contacts.Shrink()
	p.follower.stored = nil // the bodies have new numbers
	p.dropBuffers()
	p.summarize()
}

func (p *Broadphase[T, V]) dropBuffers() {
	p.contacts.DropBuffers()
	p.events = nil
	p.leaves = nil
	p.follower = follower[T, V]{stored: p.follower.stored}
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
	src.summarizing.Lock()
	defer src.summarizing.Unlock()
	p.bvh.CopyFrom(src.bvh)
	p.searcher.workers = src.searcher.workers
	p.limit = src.limit
	p.layers = src.layers
	p.follower.copyFrom(&src.follower)
	p.contacts.CopyFrom(&src.contacts)
}

// Validate checks the invariants of the tree and of the contacts, for tests.
func (p *Broadphase[T, V]) Validate() error {
	p.summarizing.Lock()
	defer p.summarizing.Unlock()
	if err := p.index.Validate(); err != nil {
		return err
	}
	if err := p.index.forest.ValidateSummary(p.bodies); err != nil {
		return err
	}
	return p.contacts.Validate(func(pair broadside.Pair) bool {
		a, hasA := p.Get(pair.A)
		b, hasB := p.Get(pair.B)
		return hasA && hasB && a.Box.Overlaps(b.Box) && a.filter().Allows(b.filter())
	})
}

// Bounds returns the smallest box around all bodies, or false if there are none.
func (p *Broadphase[T, V]) Bounds() (broadside.Box[T, V], bool) { return p.searcher.bounds() }

// Stats measures the tree, by visiting all of it.
func (p *Broadphase[T, V]) Stats() Stats {
	p.summarizing.Lock()
	defer p.summarizing.Unlock()
	stats := p.index.Stats()
	stats.Bytes += p.contacts.Bytes() + p.follower.bytes() + reuse.Bytes(p.events) + reuse.Bytes(p.leaves)
	return stats
}

// Nodes yields the tree's structure, each node before its children, for drawing.
func (p *Broadphase[T, V]) Nodes(yield func(Node[T, V]) bool) { p.searcher.eachNode(yield) }
