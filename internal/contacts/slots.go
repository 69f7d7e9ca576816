package contacts

import (
	"math"
	"math/bits"
	"slices"

	"github.com/broadside/broadside/internal/reuse"
)

const wordBits = 64

// slots hands out the lowest slot that is free. So which one comes next follows from the contacts alone.
type slots struct {
	used []uint64 // a bit for each slot that is not far
	full []uint64 // a bit for each word of used that is all ones
}

// take fills taken with free slots.
func (s *slots) take(taken []int32) {
	for group := 0; len(taken) > 0; {
		if group == len(s.full) {
			s.full = append(s.full, 0)
		}
		if s.full[group] == math.MaxUint64 {
			group++
			continue
		}
		at := group*wordBits + bits.TrailingZeros64(^s.full[group])
		if at == len(s.used) {
			s.used = append(s.used, 0)
		}
		free := ^s.used[at]
		for ; free != 0 && len(taken) > 0; free &= free - 1 {
			taken[0] = int32(at*wordBits + bits.TrailingZeros64(free))
			taken = taken[1:]
		}
		s.used[at] = ^free
		if free == 0 {
			s.full[group] |= 1 << (at % wordBits)
		}
	}
}

// release frees some slots.
func (s *slots) release(freed []int32) {
	for _, slot := range freed {
		if at := uint(slot) / wordBits; at < uint(len(s.used)) {
			s.used[at] &^= 1 << (uint(slot) % wordBits)
			s.full[at/wordBits] &^= 1 << (at % wordBits)
		}
	}
}

// reach returns how many slots used has a bit for.
func (s *slots) reach() int { return len(s.used) * wordBits }

// reset frees all slots, and makes room for at least n.
func (s *slots) reset(n int) {
	words := (n + wordBits - 1) / wordBits
	*s = slots{used: make([]uint64, words), full: make([]uint64, (words+wordBits-1)/wordBits)}
}

// claim takes a slot that is within reach.
func (s *slots) claim(slot int32) {
	at := uint(slot) / wordBits
	s.used[at] |= 1 << (uint(slot) % wordBits)
	if s.used[at] == math.MaxUint64 {
		s.full[at/wordBits] |= 1 << (at % wordBits)
	}
}

// exact returns a copy of s that does not keep the memory of s alive, as an empty slices.Clone would.
func exact[E any](s []E) []E { return slices.Concat(s) }

func (s *slots) copyFrom(src *slots) {
	s.used = append(s.used[:0], src.used...)
	s.full = append(s.full[:0], src.full...)
}

func (s *slots) bytes() int { return reuse.Bytes(s.used) + reuse.Bytes(s.full) }
