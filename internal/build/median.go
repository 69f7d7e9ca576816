package build

import (
	"math"
	"math/rand/v2"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// search looks for the value at one position in the sorted order of a column. It sifts out all but
// a range that holds the value, again and again. How it picks ranges changes only its speed.
type search[T query.Float, V query.Vec[T]] struct {
	values   []T // those that are left, padded to whole rows
	n        int
	position int
	lo, hi   T      // about the least and the greatest of them
	spare    [2][]T // the first takes what the next sifting keeps
}

// begin starts a search in a cell. Its spare memory is the cell's place in the other set of columns, which is unused.
func (w *worker[T, V]) begin(s *search[T, V], c cell, axis int, bounds *broadside.Box[T, V]) {
	c.side ^= 1
	s.spare[0], s.spare[1] = w.column(c, 0), w.column(c, 1)
	s.lo, s.hi = bounds.Min[axis], bounds.Max[axis]
}

// median returns the coordinate at which a cell's first points end on an axis, and how many of
// those lie right at it.
func (w *worker[T, V]) median(c cell, axis, first int, bounds *broadside.Box[T, V]) (at T, ties int) {
	var s search[T, V]
	w.begin(&s, c, axis, bounds)
	s.values, s.n = w.column(c, axis), c.n
	s.position = first
	from, to := s.interpolate()
	at, ties = w.find(&s, from, to)
	w.uneven = at < from || at >= to
	return at, ties
}

// breakTies decides which of the points at the cut go first: the lowest on the next longest axis.
// In a lattice a whole row ties, and an arbitrary choice would stretch both parts along that row.
func (w *worker[T, V]) breakTies(d *abi.Divide[T, V], c cell, axis int, bounds *broadside.Box[T, V]) {
	if d.Ties <= fewTies {
		d.Tiebreak, d.Quota = d.Cut, d.Ties
		return
	}
	bounds.Max[axis] = -query.Inf[T]()
	next := longestAxis(bounds)
	d.Tiebreak.Column = next * w.stride

	var s search[T, V]
	w.begin(&s, c, next, bounds)
	tied := abi.Sift[T, V]{Compared: d.Cut.Column, Copied: d.Tiebreak.Column, Lo: d.Cut.At, Hi: query.Next(d.Cut.At)}
	w.sift(&tied, w.at(c.side, c.from), padded(c.n), s.spare[0])
	s.keep(tied.Kept)
	s.position = d.Ties
	from, to := s.interpolate()
	d.Tiebreak.At, d.Quota = w.find(&s, from, to)
}

// find returns the value that s looks for, and how many equal ones come before it. The first range
// that it tries is from and to, unless values have lately been uneven.
func (w *worker[T, V]) find(s *search[T, V], from, to T) (value T, ties int) {
	even := !w.uneven
	reach := sampleReach
	for s.n > abi.MaxRanked {
		single := false // the range holds one value
		if !even || from >= to {
			from, to = s.sample(reach)
			single = from == to
			to = query.Next(to)
		}
		sifted := abi.Sift[T, V]{Lo: from, Hi: to}
		w.sift(&sifted, s.values, len(s.values), s.spare[0])
		hit := sifted.Below <= s.position && s.position < sifted.Below+sifted.Kept
		if hit && single {
			return from, s.position - sifted.Below
		}
		if !hit {
			w.siftSide(s, &sifted)
		}
		// If a pass drops few values, there may be outliers, so the next range comes from a sample. If that
		// drops few too, many values are equal, and the next range is a single value.
		slow := sifted.Kept > s.n-s.n/4
		reach = sampleReach
		if slow && !even {
			reach = 0
		}
		even = hit && !slow
		s.narrow(&sifted)
		if even && s.n > abi.MaxRanked {
			from, to = s.interpolate()
		}
	}
	rank := abi.Rank[T, V]{Count: len(s.values), Position: s.position}
	dispatch.Rank(&rank, s.values, &value)
	return value, s.position - rank.Below
}

// siftSide sifts again after a range has missed the value. It keeps all values on that side of the range where the value is.
func (w *worker[T, V]) siftSide(s *search[T, V], sifted *abi.Sift[T, V]) {
	if s.position < sifted.Below {
		*sifted = abi.Sift[T, V]{Lo: -query.Inf[T](), Hi: sifted.Lo}
	} else {
		*sifted = abi.Sift[T, V]{Lo: sifted.Hi, Hi: query.Inf[T]()}
	}
	w.sift(sifted, s.values, len(s.values), s.spare[0])
}

// interpolate returns a range that is likely to hold the value, if the values are spread evenly.
//
// The count of even values below a place has the variance position * (n - position) / n. The range
// reaches 1.6 deviations to each side, and a share of n for values that are not quite even.
func (s *search[T, V]) interpolate() (from, to T) {
	n, position := T(s.n), T(s.position)
	each := 1 / n
	reach := T(1.6*T(math.Sqrt(float64(position*(n-position)*each)))) + T(n/32) + 1
	gap := (s.hi - s.lo) * each
	from, to = s.lo+T((position-reach)*gap), s.lo+T((position+1+reach)*gap)
	if position <= reach {
		from = -query.Inf[T]()
	}
	if position+1+reach >= n {
		to = query.Inf[T]()
	}
	return from, to
}

// sample returns the least and the greatest value of a range that is likely to hold the one sought,
// however the values are spread. The sample is random, so no input is always slow.
func (s *search[T, V]) sample(reach int) (least, greatest T) {
	var picked [abi.MaxRanked]T
	random := rand.Uint32()
	for i := 0; i < len(picked); {
		random = random*1664525 + 1013904223 // a full generator would take longer than the rest
		picked[i] = s.values[uint64(random)*uint64(len(s.values))>>32]
		if query.Finite(picked[i]) {
			i++
		}
	}
	middle := int(float64(s.position) / float64(s.n) * abi.MaxRanked)
	least, greatest = -query.Inf[T](), query.Inf[T]()
	rank := abi.Rank[T, V]{Count: len(picked), Position: middle - reach}
	if rank.Position >= 0 {
		dispatch.Rank(&rank, picked[:], &least)
	}
	rank.Position = middle + reach
	if rank.Position < len(picked) {
		dispatch.Rank(&rank, picked[:], &greatest)
	}
	return least, greatest
}

// sift runs the kernel on count points.
func (w *worker[T, V]) sift(s *abi.Sift[T, V], points []T, count int, kept []T) {
	for done := 0; done < count; done += piece {
		s.Count = min(piece, count-done)
		dispatch.Sift(s, points[done:], kept)
	}
	w.sifted += count
}

// narrow goes on with what a sifting of the values kept.
func (s *search[T, V]) narrow(sifted *abi.Sift[T, V]) {
	s.keep(sifted.Kept)
	s.position -= sifted.Below
	s.lo = query.Max(sifted.Lo, s.lo)
	s.hi = query.Min(sifted.Hi, s.hi)
}

// keep goes on with the n values that the last sifting kept.
func (s *search[T, V]) keep(n int) {
	s.values, s.n = s.spare[0][:padded(n)], n
	for i := n; i < len(s.values); i++ {
		s.values[i] = T(math.NaN())
	}
	s.spare[0], s.spare[1] = s.spare[1], s.spare[0]
}
