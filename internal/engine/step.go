package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/contacts"
	"github.com/broadside/broadside/internal/diff"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
	"github.com/broadside/broadside/internal/walk"
)

// Unless a limit is set, it is the greater of leastLimit and limitPerBody for each body.
const (
	leastLimit   = 1 << 24
	limitPerBody = 32
	noLimitSet   = -1
)

// StepContacts returns the contacts that began and ended since the last step. Both are sorted, with
// A < B, and valid until the next step. Handle ended first: a slot that it frees may be in began too,
// and so is a pair if one of its bodies was removed and added again.
//
// If there would be more contacts than [Broadphase.LimitContacts] allows, it returns
// [broadside.ErrLimit], names a body in the pile, and leaves the contacts as they were. The edits
// then wait for the next step.
func (p *Broadphase[T, V]) StepContacts() (began, ended []Contact, err error) {
	p.index.edit()
	limit := p.contactLimit()
	scope := p.contacts.Scope()
	found := p.search(scope, limit)
	defer p.trimBuffers(len(p.bodies.Moved()) + len(found))
	if len(found) > limit || p.contacts.Compare(found, scope) > limit {
		busiest := p.contacts.Abandon(found)
		return nil, nil, itemError(busiest, fmt.Errorf("%w: it is in a pile that makes more than %d contacts", broadside.ErrLimit, limit))
	}
	p.sortLayers()
	first, second := p.contacts.Commit()
	p.events = reuse.Resize(p.events, len(first.Keys)+len(second.Keys))
	return fillContacts(p.events, first), fillContacts(p.events[len(first.Keys):], second), nil
}

func (p *Broadphase[T, V]) contactLimit() int {
	limit := int64(p.limit)
	if p.limit == noLimitSet {
		limit = max(leastLimit, limitPerBody*int64(p.searcher.Len()))
	}
	return int(min(limit, math.MaxInt32))
}

// search returns the contacts in a scope. If they exceed the limit, it returns just one more than that.
func (p *Broadphase[T, V]) search(scope contacts.Scope, limit int) []broadside.Pair {
	found := p.contacts.Buffer()
	p.visits = 0
	if scope == contacts.None {
		return found
	}
	f := p.index.forest
	terms := p.summarize()
	terms.All = scope == contacts.All
	terms.Moved = len(p.bodies.Moved())
	terms.MaxPairs = int64(limit)
	if !terms.All {
		p.leaves = f.Mark(p.leaves, p.bodies.Moved())
		defer f.Unmark(p.leaves)
	}
	found, p.visits = walk.Prune(found, &f.Tree, &terms)
	if len(found) <= limit {
		return found
	}
	if terms.Workers > 1 {
		// How far each worker gets before it stops varies, and the error must name the same body every time.
		terms.Workers = 1
		found, _ = walk.Prune(found[:0], &f.Tree, &terms)
	}
	return found[:limit+1]
}

// trimBuffers notes the size of a step, and lets go of buffers that have long been too large.
func (p *Broadphase[T, V]) trimBuffers(size int) {
	if p.meter.Oversized(size + len(p.events)) {
		p.dropBuffers()
	}
}

func fillContacts(dst []Contact, e contacts.Events) []Contact {
	dst = dst[:len(e.Keys):len(e.Keys)]
	for i, k := range e.Keys {
		dst[i] = contactOf(k, e.Slots[i])
	}
	return dst
}

func contactOf(k diff.Key, slot int32) Contact {
	return Contact{A: k.A(), B: k.B(), Slot: slot}
}

// LimitContacts sets the most contacts that StepContacts allows, and so bounds the memory that a pile
// of bodies can take. Until it is called, that is 2^24, or 32 a body if that is more.
func (p *Broadphase[T, V]) LimitContacts(n int) error {
	p.index.edit()
	if err := checkCount("the limit on contacts", n, math.MaxInt); err != nil {
		return err
	}
	p.limit = n
	return nil
}

// Contacts yields the contacts as of the last step, sorted, with their slots.
func (p *Broadphase[T, V]) Contacts(yield func(Contact) bool) {
	p.searcher.enter()
	defer p.searcher.leave()
	p.contacts.Runs(func(keys []diff.Key, slots []int32) bool {
		for i, k := range keys {
			if !yield(contactOf(k, slots[i])) {
				return false
			}
		}
		return true
	})
}

// AppendContactsOf appends those of Contacts that a body is in. It costs by their number.
func (p *Broadphase[T, V]) AppendContactsOf(dst []Contact, id int32) []Contact {
	p.searcher.guard.read()
	start, asB := len(dst), 0
	p.contacts.EachOf(id, func(k diff.Key, slot int32) {
		dst = append(dst, contactOf(k, slot))
		asB += query.Bit(k.B() == id)
	})
	slices.SortFunc(dst[start:start+asB], func(a, b Contact) int { return cmp.Compare(a.A, b.A) })
	return dst
}
