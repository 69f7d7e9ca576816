package walk

import (
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// ranker is a histogram of a growing pool of candidates. It bounds the distance of the k nearest, and sorts
// them as a bucket sort does: the distances of neighbours are spread about evenly, so few share a bin.
type ranker struct {
	places []place  // of the candidates that have been counted
	counts []uint32 // by bin, as far as the bin of the kth nearest
	within int      // the sum of counts
	binned []abi.Candidate

	least, most uint64  // the bits of the distances that the bins span
	scale       float64 // bins to a unit of distance; 0 if there is one bin
}

// place is a candidate's bin, and how many candidates were in that bin before it.
type place struct{ bin, nth uint32 }

// candidates returns room for n, and keeps what was there.
func (s *scratch) candidates(n int) []abi.Candidate {
	if len(s.heap) < n {
		s.heap = append(s.heap, make([]abi.Candidate, n-len(s.heap))...)
	}
	s.needed = max(s.needed, bytesOf(s.heap[:n]))
	return s.heap[:n]
}

// reset readies r for a new pool.
func (r *ranker) reset() { r.places = r.places[:0] }

// drawBins spreads empty bins of equal width over a pool.
func drawBins[T broadside.Float](r *ranker, pool []abi.Candidate) {
	least, most := uint64(math.MaxUint64), uint64(0)
	for _, c := range pool {
		least = min(least, c.Dist)
		most = max(most, c.Dist)
	}
	n := binsEach * len(pool)
	r.least = least
	r.most = most
	r.scale = float64(n-1) / (float64(query.FromBits[T](most)) - float64(query.FromBits[T](least)))
	if r.scale <= 0 || !query.Finite(r.scale) { // the distances are all equal, or some are infinite
		r.scale = 0
		n = 1
	}
	r.counts = slices.Grow(r.counts[:0], n)[:n]
	clear(r.counts)
	r.within = 0
}

// tally counts the candidates that are new to a pool, none of which is beyond the last bound. It returns
// the bits of a distance that the k nearest do not exceed.
func tally[T broadside.Float](r *ranker, pool []abi.Candidate, k int) (bound uint64) {
	counted := len(r.places)
	if counted == 0 {
		drawBins[T](r, pool)
	}
	r.places = slices.Grow(r.places, len(pool)-counted)[:len(pool)]
	if r.scale == 0 {
		for i := counted; i < len(pool); i++ {
			r.places[i] = place{nth: uint32(i)}
		}
		r.counts[0] = uint32(len(pool))
		return r.most
	}
	countIn[T](r, pool[counted:], r.places[counted:])
	counts, last, within := r.counts, len(r.counts)-1, r.within+len(pool)-counted
	for ; within-int(counts[last]) >= k; last-- {
		within -= int(counts[last])
	}
	r.within = within
	r.counts = counts[:last+1]
	const roundingSlack = 0.01
	return min(r.most, query.Bits(T(float64(query.FromBits[T](r.least))+(float64(last+1)+roundingSlack)/r.scale)))
}

// countIn finds the places of some candidates. A candidate just past the last bin goes in the last bin.
func countIn[T broadside.Float](r *ranker, pool []abi.Candidate, places []place) {
	counts, scale := r.counts, r.scale
	least, origin := r.least, float64(query.FromBits[T](r.least))
	for i := range places[:len(pool)] {
		bin := min(int((float64(query.FromBits[T](max(pool[i].Dist, least)))-origin)*scale), len(counts)-1)
		places[i] = place{uint32(bin), counts[bin]}
		counts[bin]++
	}
}

// keepNearest sorts the k nearest of a pool, and resets r. The result lies in r.
func keepNearest[T broadside.Float](r *ranker, pool []abi.Candidate, k int) []abi.Candidate {
	if len(pool) == 0 {
		return nil
	}
	tally[T](r, pool, k)
	r.counts = append(r.counts, 0) // a bin for all that are too far
	n, fullest := accumulate(r.counts)
	r.binned = slices.Grow(r.binned[:0], int(n)+1)[:n+1]
	scatter(r.binned, pool, r.places, r.counts)
	sortCandidates(r.binned[:n], fullest > crowdedBin)
	r.reset()
	return r.binned[:min(k, len(pool))]
}

// accumulate turns counts into the positions where their bins start.
//
//go:noinline
func accumulate(counts []uint32) (sum, most uint32) {
	for bin, count := range counts {
		counts[bin] = sum
		sum += count
		most = max(most, count)
	}
	return sum, most
}

// scatter copies each candidate to its place. Those that are too far all go last.
// Inlined, this and accumulate would run out of registers.
//
//go:noinline
func scatter(binned, pool []abi.Candidate, places []place, starts []uint32) {
	for i, p := range places[:len(pool)] {
		at := int(starts[min(int(p.bin), len(starts)-1)] + p.nth)
		binned[min(at, len(binned)-1)] = pool[i]
	}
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
