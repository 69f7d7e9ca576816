package walk

import (
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// crowdedBin is the most candidates in a bin that are left to an insertion sort.
const crowdedBin = 24

// ranker is the memory of keepNearest.
type ranker struct {
	binned []abi.Candidate
	ends   []uint32
}

// candidates returns room for n, and keeps what was there.
func (s *scratch) candidates(n int) []abi.Candidate {
	if len(s.heap) < n {
		s.heap = append(s.heap, make([]abi.Candidate, n-len(s.heap))...)
	}
	s.needed = max(s.needed, bytesOf(s.heap[:n]))
	return s.heap[:n]
}

// keepNearest moves the k nearest of a pool to its front, and returns them. The farthest comes last,
// and if sorted is set, all are in order. It is a bucket sort: the distances of neighbours are spread
// about evenly, so most bins get one or two.
func keepNearest[T broadside.Float](s *scratch, pool []abi.Candidate, k int, sorted bool) []abi.Candidate {
	k = min(k, len(pool))
	if k == 0 {
		return nil
	}
	binned, ends := distribute[T](&s.ranker, pool)
	start, crowded := 0, false
	for _, end := range ends {
		crowded = crowded || int(end)-start > crowdedBin
		if int(end) >= k {
			sortCandidates(binned[start:end], crowded)
			break
		}
		start = int(end)
	}
	if sorted {
		sortCandidates(binned[:start], crowded)
	}
	return pool[:copy(pool, binned[:k])]
}

// distribute sorts a copy of pool into as many bins of equal width. It also returns where each ends.
func distribute[T broadside.Float](r *ranker, pool []abi.Candidate) (binned []abi.Candidate, ends []uint32) {
	n := len(pool)
	r.binned = slices.Grow(r.binned[:0], n)
	r.ends = slices.Grow(r.ends[:0], n)
	binned, ends = r.binned[:n], r.ends[:n]
	clear(ends)
	least, most := uint64(math.MaxUint64), uint64(0)
	for _, c := range pool {
		least = min(least, c.Dist)
		most = max(most, c.Dist)
	}
	origin := float64(query.FromBits[T](least))
	scale := float64(n-1) / (float64(query.FromBits[T](most)) - origin)
	if scale <= 0 || !query.Finite(scale) { // the distances are all equal, or some are infinite
		copy(binned, pool)
		ends[0] = uint32(n)
		return binned, ends[:1]
	}
	binOf := func(c abi.Candidate) int { return int((float64(query.FromBits[T](c.Dist)) - origin) * scale) }
	for _, c := range pool {
		ends[binOf(c)]++
	}
	start := uint32(0)
	for bin, count := range ends {
		ends[bin] = start
		start += count
	}
	for _, c := range pool {
		end := &ends[binOf(c)]
		binned[*end] = c
		*end++
	}
	return binned, ends
}

// sortCandidates sorts by insertion, unless a candidate may have far to go.
func sortCandidates(list []abi.Candidate, far bool) {
	if far {
		slices.SortFunc(list, compareCandidates)
		return
	}
	for i, c := range list {
		for ; i > 0 && c.Before(list[i-1]) != 0; i-- {
			list[i] = list[i-1]
		}
		list[i] = c
	}
}

func compareCandidates(a, b abi.Candidate) int { return int(b.Before(a)) - int(a.Before(b)) }
