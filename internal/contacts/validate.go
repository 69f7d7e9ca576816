package contacts

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/diff"
	"github.com/broadside/broadside/internal/ids"
)

// Validate checks the lists and the slots, and that holds accepts each contact whose bodies have not moved.
func (s *Set) Validate(holds func(broadside.Pair) bool) error {
	if !s.byA.sound() {
		return corrupt("the list is out of order")
	}
	chained := s.chainedSlots()
	var claimed ids.Pool
	for keys, slots := range s.Runs {
		for i, k := range keys {
			slot, inChain := chained[k]
			trusted := !s.unchecked && !s.Bodies.HasMoved(k.A()) && !s.Bodies.HasMoved(k.B())
			switch {
			case k.A() >= k.B() || !inChain || slot != slots[i]:
				return corrupt(fmt.Sprint(k.Pair(), " is not in its chain"))
			case int(slot) < s.slots.Reach() && (!s.slots.Has(slot) || !claimed.Claim(slot)):
				return corrupt(fmt.Sprint(k.Pair(), " has a slot that is not its own"))
			case trusted && !holds(k.Pair()):
				return corrupt(fmt.Sprint(k.Pair(), " does not hold"))
			}
		}
	}
	if len(chained) != s.Len() || claimed.Len() != s.slots.Len() {
		return corrupt("a contact that ended has kept its link or its slot")
	}
	return nil
}

// chainedSlots returns the contacts in the chains of all bodies that are B in some contact.
func (s *Set) chainedSlots() map[diff.Key]int32 {
	chained := make(map[diff.Key]int32, s.Len())
	walked := map[int32]bool{}
	for keys := range s.Runs {
		for _, k := range keys {
			if walked[k.B()] {
				continue
			}
			walked[k.B()] = true
			s.EachOf(k.B(), func(other diff.Key, slot int32) {
				if other.B() == k.B() {
					chained[other] = slot
				}
			})
		}
	}
	return chained
}

func corrupt(what string) error {
	return fmt.Errorf("%w: the contacts are corrupt: %s", broadside.ErrInvalid, what)
}
