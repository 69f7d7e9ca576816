package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

// table has bit 8i+j set if lane i of one block pairs with lane j of another.
type table uint64

const (
	firstColumn   table = 0x0101010101010101 // j = 0
	diagonal      table = 0x8040201008040201 // j = i
	aboveDiagonal table = 0x0080c0e0f0f8fcfe // j > i
)

// first returns the lanes of the table's first pair.
func (t table) first() (i, j int) {
	at := uint(bits.TrailingZeros64(uint64(t)))
	return int(at / lanes % lanes), int(at % lanes)
}

// column returns the table in which some lanes pair with lane 0. It copies their bits to every row, keeps
// bit i of row i, and carries that to the top of its row.
func column(some uint) table {
	kept := table(some) * firstColumn & diagonal
	return (kept + 0x7f*firstColumn) >> 7 & firstColumn
}

// tableMaker keeps the bounds of the last block, since the next entries of a queue mostly start with the same one.
type tableMaker[T broadside.Float, V broadside.Vec[T]] struct {
	last   *block.Block[T, V]
	bounds broadside.Box[T, V]
}

// of pairs the lanes of a and b that overlap. The ref is that of a, and same says that b is that block too.
func (m *tableMaker[T, V]) of(a, b *block.Block[T, V], ref block.Ref, same bool) table {
	if same {
		return tableWithin(a, !ref.IsLeaf())
	}
	if a != m.last {
		m.last = a
		enclose(&m.bounds, a)
	}
	// Most lanes of b miss even the bounds of a.
	var others boxes[T]
	view(&others, b)
	return columnsOf(a, b, overlap(&others, &m.bounds.Min, &m.bounds.Max))
}

// columnsOf pairs some lanes of b with the lanes of a that overlap them.
func columnsOf[T broadside.Float, V broadside.Vec[T]](a, b *block.Block[T, V], some uint) (t table) {
	for ; some != 0; some &= some - 1 {
		j := bits.TrailingZeros8(uint8(some)) % lanes
		t |= column(overlapLane(a, b, j)) << j
	}
	return t
}

// rowsOf pairs some lanes of a with the lanes of b that overlap them.
func rowsOf[T broadside.Float, V broadside.Vec[T]](a, b *block.Block[T, V], some uint) (t table) {
	for ; some != 0; some &= some - 1 {
		i := bits.TrailingZeros8(uint8(some)) % lanes
		t |= table(overlapLane(b, a, i)) << (lanes * i)
	}
	return t
}

// overlapLane returns the lanes of b that overlap one lane of another block.
func overlapLane[T broadside.Float, V broadside.Vec[T]](b, other *block.Block[T, V], lane int) uint {
	dims := len(*new(V))
	lane &= lanes - 1
	pass := meeting(b.Row(0), b.Row(dims), other.Row(0)[lane], other.Row(dims)[lane])
	pass &= meeting(b.Row(1), b.Row(dims+1), other.Row(1)[lane], other.Row(dims + 1)[lane])
	if dims == 3 {
		pass &= meeting(b.Row(2), b.Row(5), other.Row(2)[lane], other.Row(5)[lane])
	}
	return pass
}

// tableWithin pairs each lane of a block with the later ones that overlap it, and with itself if it holds a block.
func tableWithin[T broadside.Float, V broadside.Vec[T]](b *block.Block[T, V], inner bool) (t table) {
	dims := len(*new(V))
	x0, y0, z0, x1, y1, z1 := b.Row(0), b.Row(1), b.Row(dims-1), b.Row(dims), b.Row(dims+1), b.Row(2*dims-1)
	for i := lanes - 1; i >= 0; i-- {
		var row uint
		first := i + 1 - int(bit(inner))
		for j := lanes - 1; j >= first; j-- {
			meet := bit(x0[j] <= x1[i]) & bit(x1[j] >= x0[i]) & bit(y0[j] <= y1[i]) & bit(y1[j] >= y0[i])
			if dims == 3 {
				meet &= bit(z0[j] <= z1[i]) & bit(z1[j] >= z0[i])
			}
			row = 2*row + meet
		}
		t = t<<lanes | table(row)<<uint(first)
	}
	return t
}
