package kernels

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// maxBoxes bounds a call of the kernel, which the collector must wait for. Each eight planes of a
// frustum halve it.
const maxBoxes = 2048

// scanRange scans the next boxes: from s.To on, which must be a multiple of 64, and as many as s has
// room for. It leaves s.From and s.To around them.
func scanRange[T broadside.Float, V broadside.Vec[T]](s *abi.Scan[T], d *columns.Data[T], q *query.Params[T, V]) {
	from := s.To
	n := uint(min(len(d.Rows[0])-from, maxBoxes>>(q.PlaneCount/8)))
	if s.Distances == nil {
		n = min(n, 64*uint(min(len(s.Bits), maxBoxes)))
		if n%64 != 0 {
			s.Bits[n/64] = 0 // the kernel writes only the bytes that it has boxes for
		}
	}
	s.From = from
	s.To = from + int(n&^(block.Lanes-1))
	s.Masked = d.Hiding || q.Mask != broadside.All && d.Cats != nil
	if q.Mask == 0 || !q.Shape.Settled() && !q.Valid() {
		s.To = from + int(n)
		missAll(s)
		return
	}
	if d.Sketch != nil && !d.Sketch.Covers(s.To) {
		plain := *d
		plain.Sketch = nil
		dispatch.Scan(s, &plain, q)
	} else {
		dispatch.Scan(s, d, q)
	}
	if n%block.Lanes != 0 {
		scanTail(s, d, q, int(n%block.Lanes))
	}
	if raceEnabled {
		declareAccesses(s, d, len(q.A))
	}
	if skip := uint(int(q.Skip) - from); q.Skip >= 0 && skip < n {
		miss(s, skip)
	}
}

// miss takes output i out of the matches.
func miss[T broadside.Float](s *abi.Scan[T], i uint) {
	if s.Distances != nil {
		s.Distances[i] = -1
		return
	}
	s.Found -= int(s.Bits[i/64] >> (i % 64) & 1)
	s.Bits[i/64] &^= 1 << (i % 64)
}

func missAll[T broadside.Float](s *abi.Scan[T]) {
	if s.Distances == nil {
		clear(s.Bits[:(s.To-s.From+63)/64])
		return
	}
	for i := range s.To - s.From {
		s.Distances[i] = -1
	}
}

// scanTail scans the last n boxes along with those before them, so that nothing past a column's end is read.
func scanTail[T broadside.Float, V broadside.Vec[T]](s *abi.Scan[T], d *columns.Data[T], q *query.Params[T, V], n int) {
	var (
		dist [block.Lanes]T
		word [1]uint64
	)
	at := uint(s.To - s.From)
	s.To += n
	last := abi.Scan[T]{From: s.To - block.Lanes, To: s.To, Masked: s.Masked, Bits: word[:]}
	if s.Distances != nil {
		last.Distances = dist[:]
	}
	if last.From >= 0 {
		dispatch.Scan(&last, d, q)
	} else {
		scanPadded(&last, d, q)
	}
	if s.Distances != nil {
		copy(s.Distances[at:], dist[block.Lanes-n:])
		return
	}
	passed := word[0] >> (block.Lanes - n)
	s.Bits[at/64] |= passed << (at % 64)
	s.Found += bits.OnesCount64(passed)
}

// scanPadded scans columns that are shorter than a row, at the end of a copy that is one row long.
func scanPadded[T broadside.Float, V broadside.Vec[T]](s *abi.Scan[T], d *columns.Data[T], q *query.Params[T, V]) {
	var (
		rows [6][block.Lanes]T
		cats [block.Lanes]uint32
	)
	full := columns.Data[T]{Cats: cats[:]}
	gap := -s.From
	for r := range 2 * len(q.A) {
		copy(rows[r][gap:], d.Rows[r])
		full.Rows[r] = rows[r][:]
	}
	copy(cats[gap:], d.Cats)
	s.From, s.To = 0, block.Lanes
	dispatch.Scan(s, &full, q)
}
