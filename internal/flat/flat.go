// Package flat runs the scan kernel over columns of any length.
package flat

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// MaxBoxes bounds a call of the kernel, which the collector must wait for.
const MaxBoxes = 2048

// Scan tests the next boxes: from s.To on, which must be a multiple of 64, and as many as s has room
// for. It leaves s.From and s.To around them.
func Scan[T broadside.Float, V broadside.Vec[T]](s *abi.Scan[T], d *columns.Data[T], q *query.Params[T, V]) {
	from := s.To
	n := uint(min(len(d.Rows[0])-from, MaxBoxes>>(q.PlaneCount/8)))
	if s.Distances == nil {
		n = min(n, 64*uint(min(len(s.Bits), MaxBoxes)))
		if n%64 != 0 {
			s.Bits[n/64] = 0 // the kernel writes only the bytes that it has boxes for
		}
	}
	s.From, s.To = from, from+int(n&^(block.Lanes-1))
	s.Masked = d.Hiding || q.Mask != broadside.All && d.Cats != nil
	if q.Mask == 0 || !q.Kind.Settled() && !q.Valid() {
		s.To = from + int(n)
		missAll(s)
		return
	}
	dispatch.Scan(s, d, q)
	if n%block.Lanes != 0 {
		tail(s, d, q, int(n%block.Lanes))
	}
	if skip := uint(int(q.Skip) - from); q.Skip >= 0 && skip < n {
		miss(s, skip)
	}
}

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

// tail tests the last n boxes along with those before them, so that nothing past a column's end is read.
func tail[T broadside.Float, V broadside.Vec[T]](s *abi.Scan[T], d *columns.Data[T], q *query.Params[T, V], n int) {
	var (
		dist [block.Lanes]T
		word [1]uint64
	)
	end, at := s.To+n, uint(s.To-s.From)
	last := abi.Scan[T]{From: end - block.Lanes, To: end, Masked: s.Masked, Bits: word[:]}
	if s.Distances != nil {
		last.Distances = dist[:]
	}
	if last.From >= 0 {
		dispatch.Scan(&last, d, q)
	} else {
		padded(&last, d, q)
	}
	s.To = end
	if s.Distances != nil {
		copy(s.Distances[at:], dist[block.Lanes-n:])
		return
	}
	passed := word[0] >> (block.Lanes - n)
	s.Bits[at/64] |= passed << (at % 64)
	s.Found += bits.OnesCount64(passed)
}

// padded scans columns that are shorter than a row, at the end of a copy that is one row long.
func padded[T broadside.Float, V broadside.Vec[T]](s *abi.Scan[T], d *columns.Data[T], q *query.Params[T, V]) {
	var (
		rows [6][block.Lanes]T
		cats [block.Lanes]uint32
	)
	full, gap := columns.Data[T]{Cats: cats[:]}, -s.From
	for r := range 2 * len(q.A) {
		copy(rows[r][gap:], d.Rows[r])
		full.Rows[r] = rows[r][:]
	}
	copy(cats[gap:], d.Cats)
	s.From, s.To = 0, block.Lanes
	dispatch.Scan(s, &full, q)
}
