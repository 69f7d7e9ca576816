// Package flat runs the scan kernel over columns of any length.
package flat

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/kernel"
	"github.com/broadside/broadside/internal/query"
)

// MaxBoxes bounds a call of the kernel, which the collector must wait for.
const MaxBoxes = 2048

// Scan tests the next boxes: from s.To on, which must be a multiple of 64, and as many as s has room
// for. It leaves s.From and s.To around them.
func Scan[T broadside.Float, V broadside.Vec[T]](s *kernel.Scan[T], d *columns.Data[T], q *query.Params[T, V]) {
	from := s.To
	n := uint(min(len(d.Rows[0])-from, MaxBoxes>>(q.PlaneCount/8)))
	if s.Distances == nil {
		n = min(n, 64*uint(min(len(s.Bits), MaxBoxes)))
		s.Bits[(n-1)/64] = 0 // the kernel writes only the bytes that it has boxes for
	}
	s.From, s.To = from, from+int(n&^(block.Lanes-1))
	// Only in wrapped columns can a category be 0, and so miss a full mask.
	s.Masked = (d.Wrapped || q.Mask != broadside.All) && d.Cats != nil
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

func miss[T broadside.Float](s *kernel.Scan[T], i uint) {
	if s.Distances != nil {
		s.Distances[i] = -1
		return
	}
	s.Found -= int(s.Bits[i/64] >> (i % 64) & 1)
	s.Bits[i/64] &^= 1 << (i % 64)
}

func missAll[T broadside.Float](s *kernel.Scan[T]) {
	if s.Distances == nil {
		clear(s.Bits[:(s.To-s.From+63)/64])
		return
	}
	for i := range s.To - s.From {
		s.Distances[i] = -1
	}
}

// tail tests the last n boxes in a padded copy, so that nothing past a column's end is read.
func tail[T broadside.Float, V broadside.Vec[T]](s *kernel.Scan[T], d *columns.Data[T], q *query.Params[T, V], n int) {
	var (
		rows   [6][block.Lanes]T
		cats   [block.Lanes]uint32
		dist   [block.Lanes]T
		word   [1]uint64
		padded columns.Data[T]
	)
	for r := range 2 * len(q.A) {
		copy(rows[r][:], d.Rows[r][s.To:])
		padded.Rows[r] = rows[r][:]
	}
	for i := range n {
		cats[i] = broadside.All
		if d.Cats != nil {
			cats[i] = d.Cats[s.To+i]
		}
	}
	padded.Cats = cats[:]
	last, at := kernel.Scan[T]{To: block.Lanes, Masked: true, Bits: word[:]}, s.To-s.From
	if s.Distances != nil {
		last.Distances = dist[:]
	}
	dispatch.Scan(&last, &padded, q)
	if s.Distances != nil {
		copy(s.Distances[at:], dist[:n])
	} else {
		s.Bits[at/64] |= word[0] << (at % 64)
	}
	s.To, s.Found = s.To+n, s.Found+last.Found
}
