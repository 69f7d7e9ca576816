package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/contacts"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// Unless a limit is set, it is the greater of leastLimit and limitPerBody for each body.
const (
	leastLimit   = 1 << 24
	limitPerBody = 32
	noLimitSet   = -1
)

// events is the memory of what a step returns.
type events struct {
	contacts []Contact
	meter    reuse.Meter
}

// StepContacts returns the contacts that began and ended since the last step. Both are sorted, with
// A < B, and valid until the next step. Handle ended first: a slot that it frees may be in began too,
// and so is a pair if one of its bodies was removed and added again.
//
// If there would be more contacts than [Broadphase.LimitContacts] allows, it returns
// [broadside.ErrLimit], names a body in the pile, and leaves the contacts as they were. The edits
// then wait for the next step.
func (p *Broadphase[T, V]) StepContacts() (began, ended []Contact, err error) {
	limit := int64(p.limit)
	if p.limit == noLimitSet {
		limit = max(leastLimit, limitPerBody*int64(p.Len()))
	}
	if err := p.step(min(limit, math.MaxInt32)); err != nil {
		return nil, nil, err
	}
	first, second := p.contacts.Began, p.contacts.Ended
	all := reuse.Resize(p.events.contacts, len(first.Keys)+len(second.Keys))
	p.events.contacts = all
	return fillContacts(all, first), fillContacts(all[len(first.Keys):], second), nil
}

func fillContacts(dst []Contact, e contacts.Events) []Contact {
	dst = dst[:len(e.Keys):len(e.Keys)]
	for i, k := range e.Keys {
		dst[i] = contactOf(k, e.Slots[i])
	}
	return dst
}

func contactOf(k contacts.Key, slot int32) Contact {
	pair := k.Pair()
	return Contact{A: pair.A, B: pair.B, Slot: slot}
}

// LimitContacts sets the most contacts that StepContacts allows, and so bounds the memory that a pile
// of bodies can take. Until it is called, that is 2^24, or 32 a body if that is more.
func (p *Broadphase[T, V]) LimitContacts(n int) error {
	p.bodies.edit()
	if err := checkCount("the limit on contacts", n, math.MaxInt); err != nil {
		return err
	}
	p.limit = n
	return nil
}

func (p *Broadphase[T, V]) step(limit int64) error {
	f := p.bodies.edit()
	if p.contacts.Unchecked() {
		p.audit(limit)
	}
	found := p.find(limit)
	if int64(len(found)) > limit || int64(p.contacts.Compare(found, p.pruning.All, p.workers)) > limit {
		f.Unmark(p.leaves)
		busiest := p.contacts.Busiest(found)
		p.contacts.Abandon(found)
		return itemError(busiest, fmt.Errorf("%w: it is in a pile that makes more than %d contacts", broadside.ErrLimit, limit))
	}
	p.planTransfers()
	f.Unmark(p.leaves)
	p.transfer()
	touched := len(p.contacts.Touched())
	p.contacts.Commit(p.workers)
	if p.events.meter.Oversized(touched + len(p.contacts.Began.Keys) + len(p.contacts.Ended.Keys)) {
		p.dropBuffers()
	}
	return nil
}

// Contacts yields the contacts as of the last step, sorted, with their slots.
func (p *Broadphase[T, V]) Contacts(yield func(Contact) bool) {
	p.enter()
	defer p.leave()
	p.contacts.Runs(func(keys []contacts.Key, slots []int32) bool {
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
	p.guard.read()
	start, asB := len(dst), 0
	p.contacts.EachOf(id, func(k contacts.Key, slot int32) {
		dst = append(dst, contactOf(k, slot))
		asB += query.Bit(k.Pair().B == id)
	})
	slices.SortFunc(dst[start:start+asB], func(a, b Contact) int { return cmp.Compare(a.A, b.A) })
	return dst
}
