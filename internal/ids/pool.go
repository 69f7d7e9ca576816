package ids

import (
	"math"
	"math/bits"
)

const wordBits = 64

// Pool hands out the lowest numbers that are free. So which comes next depends only on which are
// taken, and not on the order in which others were released. The zero value has all free.
type Pool struct {
	taken []uint64 // a bit for each number
	full  []uint64 // a bit for each word of taken that is all ones
}

// Take fills dst with free numbers.
func (p *Pool) Take(dst []int32) {
	for group := 0; len(dst) > 0; {
		if group < len(p.full) && p.full[group] == math.MaxUint64 {
			group++
			continue
		}
		at := group * wordBits
		if group < len(p.full) {
			at += bits.TrailingZeros64(^p.full[group])
		}
		p.cover(at)
		free := ^p.taken[at]
		for ; free != 0 && len(dst) > 0; free &= free - 1 {
			dst[0] = int32(at*wordBits + bits.TrailingZeros64(free))
			dst = dst[1:]
		}
		p.setWord(at, ^free)
	}
}

// Claim takes a certain number, and reports whether it was free. The pool's memory grows with that number.
func (p *Pool) Claim(n int32) bool {
	at, bit := int(n/wordBits), uint64(1)<<(uint(n)%wordBits)
	p.cover(at)
	free := p.taken[at]&bit == 0
	p.setWord(at, p.taken[at]|bit)
	return free
}

// cover makes room for a word of taken.
func (p *Pool) cover(at int) {
	for len(p.taken) <= at {
		p.taken = append(p.taken, 0)
	}
	for len(p.full) <= at/wordBits {
		p.full = append(p.full, 0)
	}
}

func (p *Pool) setWord(at int, word uint64) {
	p.taken[at] = word
	if word == math.MaxUint64 {
		p.full[at/wordBits] |= 1 << (uint(at) % wordBits)
	}
}

// Release frees some numbers. It passes over those beyond Reach.
func (p *Pool) Release(numbers ...int32) {
	for _, n := range numbers {
		if at := uint(n) / wordBits; at < uint(len(p.taken)) {
			p.taken[at] &^= 1 << (uint(n) % wordBits)
			p.full[at/wordBits] &^= 1 << (at % wordBits)
		}
	}
}

// Len counts the numbers that are taken.
func (p *Pool) Len() (n int) {
	for _, word := range p.taken {
		n += bits.OnesCount64(word)
	}
	return n
}

// Reach returns how many numbers the pool has a bit for.
func (p *Pool) Reach() int { return len(p.taken) * wordBits }

// Reset frees all numbers and the memory, and makes Reach at least n.
func (p *Pool) Reset(n int) {
	words := (n + wordBits - 1) / wordBits
	*p = Pool{taken: make([]uint64, words), full: make([]uint64, (words+wordBits-1)/wordBits)}
}

// CopyFrom makes p a copy of src, in the memory that it has.
func (p *Pool) CopyFrom(src *Pool) {
	p.taken = append(p.taken[:0], src.taken...)
	p.full = append(p.full[:0], src.full...)
}

// Bytes returns the memory held.
func (p *Pool) Bytes() int { return bytesOf(p.taken) + bytesOf(p.full) }

// Has reports whether a number within Reach is taken.
func (p *Pool) Has(n int32) bool { return p.taken[n/wordBits]>>(uint(n)%wordBits)&1 != 0 }
