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

// Scan tests the next boxes from a multiple of 64 on, and returns how many. It writes to the start
// of distances, or if that is nil, of words.
func Scan[T broadside.Float, V broadside.Vec[T]](d *columns.Data[T], q *query.Params[T, V], from int, words []uint64, distances []T) int {
	n := min(len(d.Rows[0])-from, MaxBoxes>>(q.PlaneCount/8))
	if distances == nil {
		n = min(n, 64*min(len(words), MaxBoxes))
		words[(n-1)/64] = 0 // the kernel writes only the bytes that it has boxes for
	}
	if q.Mask == 0 || !q.Kind.Settled() && !q.Valid() {
		for i := range n {
			miss(i, words, distances)
		}
		return n
	}
	whole := n &^ (block.Lanes - 1)
	var s kernel.Scan[T]
	s.From, s.To, s.Bits, s.Distances = from, from+whole, words, distances
	s.Columns[0], s.Columns[1], s.Columns[2], s.Columns[3] = &d.Rows[0][0], &d.Rows[1][0], &d.Rows[2][0], &d.Rows[3][0]
	if len(q.A) == 3 {
		s.Columns[4], s.Columns[5] = &d.Rows[4][0], &d.Rows[5][0]
	}
	// Only in wrapped columns can a category be 0, and so miss a full mask.
	if d.Cats != nil && (d.Wrapped || q.Mask != broadside.All) {
		s.Cats = &d.Cats[0]
	}
	dispatch.Scan(&s, q)
	if whole < n {
		tail(d, q, from+whole, n-whole, whole, words, distances)
	}
	if skip := int(q.Skip) - from; q.Skip >= 0 && skip >= 0 && skip < n {
		miss(skip, words, distances)
	}
	return n
}

func miss[T broadside.Float](i int, words []uint64, distances []T) {
	if distances != nil {
		distances[i] = -1
	} else {
		words[i/64] &^= 1 << (i % 64)
	}
}

// tail tests the last few boxes in a padded copy, so that nothing past a column's end is read.
func tail[T broadside.Float, V broadside.Vec[T]](d *columns.Data[T], q *query.Params[T, V], from, n, at int, words []uint64, distances []T) {
	var (
		rows [6][block.Lanes]T
		cats [block.Lanes]uint32
		dist [block.Lanes]T
		word [1]uint64
	)
	s := kernel.Scan[T]{Cats: &cats[0], To: block.Lanes, Bits: word[:]}
	for r := range 2 * len(q.A) {
		copy(rows[r][:], d.Rows[r][from:])
		s.Columns[r] = &rows[r][0]
	}
	for i := range n {
		cats[i] = broadside.All
		if d.Cats != nil {
			cats[i] = d.Cats[from+i]
		}
	}
	if distances != nil {
		s.Distances = dist[:]
	}
	dispatch.Scan(&s, q)
	if distances != nil {
		copy(distances[at:], dist[:n])
	} else {
		words[at/64] |= word[0] << (at % 64)
	}
}
