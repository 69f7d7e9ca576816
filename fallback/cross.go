package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// Cross finds overlapping pairs. The first block of each entry lies in a, and its partner in b.
func Cross[T broadside.Float, V broadside.Vec[T]](s *abi.Cross, a, b []block.Block[T, V]) {
	cross(s, a, b, func(_, _ block.Ref, t table) table { return t })
}

// table has bit 8i+j set if lane i of one block pairs with lane j of another.
type table uint64

// first returns the lanes of the table's first pair.
func (t table) first() (i, j int) {
	at := uint(bits.TrailingZeros64(uint64(t)))
	return int(at / lanes % lanes), int(at % lanes)
}

// cross is Cross for the pairs of lanes that keep leaves in each table.
func cross[T broadside.Float, V broadside.Vec[T]](s *abi.Cross, as, bs []block.Block[T, V], keep func(x, y block.Ref, t table) table) {
	s.N = 0
	for used := 0; used < abi.MaxPending && more(&s.Queue); s.Head++ {
		x, y := block.Ref(s.Entries[s.Head]), block.Ref(s.Entries[abi.Partner+s.Head])
		leaves := x.IsLeaf() && y.IsLeaf()
		open := leaves && s.Tail == s.End
		if !open && s.Tail >= s.Limit {
			return
		}
		if !open && leaves {
			push(&s.Queue, x, y) // they wait for the blocks before them
			continue
		}
		a, b := &as[x.Index()], &bs[y.Index()]
		var t table
		if x == y && s.Apart == 0 {
			t = tableWithin(a, !leaves)
		} else {
			t = tableBetween(a, b)
		}
		t = keep(x, y, t)
		if leaves {
			used += int(bit(t != 0))
			pairItems(s, t, &a.Refs, &b.Refs)
		} else {
			descend(&s.Queue, t, x, y, &a.Refs, &b.Refs)
		}
	}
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

// tableBetween pairs the lanes of two blocks that overlap.
func tableBetween[T broadside.Float, V broadside.Vec[T]](a, b *block.Block[T, V]) (t table) {
	var own, others boxes[T]
	var box broadside.Box[T, V]
	view(&own, a)
	view(&others, b)
	// Most lanes of a miss even the bounds of b.
	enclose(&box, b)
	for near := overlap(&own, &box.Min, &box.Max); near != 0; near &= near - 1 {
		lane := bits.TrailingZeros8(uint8(near)) % lanes
		a.Box(lane, &box)
		t |= table(overlap(&others, &box.Min, &box.Max)) << (lanes * lane)
	}
	return t
}

// pairItems outputs the pairs between the ids of two leaves.
func pairItems(s *abi.Cross, t table, a, b *[lanes]uint32) {
	for ; t != 0; t &= t - 1 {
		i, j := t.first()
		p := broadside.Pair{A: int32(a[i]), B: int32(b[j])}
		if s.Apart == 0 {
			p.A, p.B = min(p.A, p.B), max(p.A, p.B)
		}
		s.Out[s.N] = p
		s.N++
	}
}

// descend queues the pairs of children that overlap. A leaf waits while the other side descends.
func descend(q *abi.Queue, t table, x, y block.Ref, a, b *[lanes]uint32) {
	var ofA, ofB uint // the lanes that overlap a leaf
	for ; t != 0; t &= t - 1 {
		switch i, j := t.first(); {
		case x.IsLeaf():
			ofB |= 1 << j
		case y.IsLeaf():
			ofA |= 1 << i
		default:
			push(q, block.Ref(a[i]), block.Ref(b[j]))
		}
	}
	for ; ofA != 0; ofA &= ofA - 1 {
		push(q, block.Ref(a[bits.TrailingZeros(ofA)]), y)
	}
	for ; ofB != 0; ofB &= ofB - 1 {
		push(q, x, block.Ref(b[bits.TrailingZeros(ofB)]))
	}
}
