package engine

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/contacts"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/ids"
	"github.com/broadside/broadside/internal/layout"
	"github.com/broadside/broadside/internal/walk"
)

// queryShare is the part of the dynamic bodies beyond which finding all pairs beats a query for each.
const queryShare = 8

// many reports whether so many bodies have changed that it pays to find all pairs.
func (p *Broadphase[T, V]) many(changed int) bool {
	return changed*queryShare > layout.Size(p.bodies.forest, layout.Dynamic)
}

// Step returns the contacts that began and ended since the last Step. Both are sorted, with A < B,
// and valid until the next Step. A pair is in both if one of its bodies was removed and added
// again, so handle ended first.
func (p *Broadphase[T, V]) Step() (began, ended []broadside.Pair) {
	p.bodies.edit()
	var filter contacts.Filter
	if p.filter.rules.Len() > 0 {
		filter = &p.filter
	}
	touched, all := p.contacts.Touched()
	if all || p.many(len(touched)) {
		p.contacts.TouchAll()
		p.findAll()
	} else {
		p.findFor(touched)
	}
	return p.contacts.Step(p.pairs, filter, p.workers)
}

// findAll crosses each dynamic zone with itself and with every zone before it.
func (p *Broadphase[T, V]) findAll() {
	f := p.bodies.forest
	p.pairs = p.pairs[:0]
	for zone := layout.Dynamic.Anchor(0).Lane(); zone < block.Lanes; zone++ {
		for other := range zone + 1 {
			x, y := f.At(forest.Top.Slot(zone)), f.At(forest.Top.Slot(other))
			if x != 0 && y != 0 {
				p.pairs = walk.AppendPairsBelow(p.pairs, &f.Tree, x, y, p.workers)
			}
		}
	}
}

// findFor finds the pairs of some bodies. One between two of them comes twice.
func (p *Broadphase[T, V]) findFor(touched []int32) {
	p.queries = p.queries[:0]
	p.askers = p.askers[:0]
	p.pairs = p.pairs[:0]
	for _, id := range touched {
		if item, ok := p.bodies.Get(id); ok {
			p.queries = append(p.queries, broadside.InBox(item.Box).Except(id))
			p.askers = append(p.askers, id)
		}
	}
	p.matches, _ = p.AppendBatch(p.matches[:0], p.queries) // a stored box is a valid query
	for _, m := range p.matches {
		id := p.askers[m.Query]
		if !p.bodies.isStatic(id) || !p.bodies.isStatic(m.ID) {
			p.pairs = append(p.pairs, broadside.Pair{A: min(id, m.ID), B: max(id, m.ID)})
		}
	}
}

// AppendContacts appends, sorted, every contact that a Step has reported as begun and not yet as ended.
func (p *Broadphase[T, V]) AppendContacts(dst []broadside.Pair) []broadside.Pair {
	p.guard.read()
	return p.contacts.Append(dst)
}

// filter applies Ignore and Group. Only the bodies that have either take up room.
type filter[T broadside.Float, V broadside.Vec[T]] struct {
	forest *forest.Forest[T, V]
	rules  ids.Table[uint64] // Ignore in the high half, and Group in the low
}

func (f *filter[T, V]) set(id int32, ignore uint32, group int32) {
	if rule := uint64(ignore)<<32 | uint64(uint32(group)); rule != 0 {
		f.rules.Set(id, rule)
	} else {
		f.rules.Delete(id)
	}
}

func (f *filter[T, V]) get(id int32) (ignore uint32, group int32) {
	rule := f.rules.Get(id)
	return uint32(rule >> 32), int32(rule)
}

func (f *filter[T, V]) ignores(ignore uint32, other int32) bool {
	if ignore == 0 {
		return false
	}
	s := f.forest.Find(other)
	return f.forest.Blocks[s.Index()].Cats[s.Lane()]&^ignore == 0
}

// Allows implements contacts.Filter.
func (f *filter[T, V]) Allows(p broadside.Pair) bool {
	ignoreA, groupA := f.get(p.A)
	ignoreB, groupB := f.get(p.B)
	return (groupA == 0 || groupA != groupB) && !f.ignores(ignoreA, p.B) && !f.ignores(ignoreB, p.A)
}
