package forest

import "math/bits"

// freeSet is the blocks of the slab that are not in use. It gives out the lowest first, so that what
// is built from them lies in order, which keeps neighbours in space close in memory.
type freeSet struct {
	words []uint64 // a bit for each block
	first int      // all words before this one are zero
	n     int
}

func (s *freeSet) add(i uint32) {
	word := int(i / 64)
	for word >= len(s.words) {
		s.words = append(s.words, 0)
	}
	s.words[word] |= 1 << (i % 64)
	s.first = min(s.first, word)
	s.n++
}

func (s *freeSet) has(i uint32) bool {
	return int(i/64) < len(s.words) && s.words[i/64]>>(i%64)&1 != 0
}

func (s *freeSet) remove(i uint32) {
	s.words[i/64] &^= 1 << (i % 64)
	s.n--
}

// take removes and returns the lowest block. The set must not be empty.
func (s *freeSet) take() uint32 {
	for s.words[s.first] == 0 {
		s.first++
	}
	i := uint32(64*s.first + bits.TrailingZeros64(s.words[s.first]))
	s.remove(i)
	return i
}

func (s *freeSet) clear() { *s = freeSet{words: s.words[:0]} }

func (s *freeSet) copyFrom(src *freeSet) {
	*s = freeSet{words: append(s.words[:0], src.words...), first: src.first, n: src.n}
}
