package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// Cross finds overlapping pairs. The first block of each entry lies in a, and its partner in b.
func Cross[T broadside.Float, V broadside.Vec[T]](s *abi.Cross, a, b []block.Block[T, V]) {
	cross(s, a, b, func(x, y block.Ref) table { return overlapTable(&a[x.Index()], &b[y.Index()]) })
}

// table has, for each lane of one block, a bit for each lane of another.
type table [lanes]uint

// cross is Cross for the pairs of lanes that tableOf gives.
func cross[T broadside.Float, V broadside.Vec[T]](s *abi.Cross, a, b []block.Block[T, V], tableOf func(x, y block.Ref) table) {
	s.N = 0
	for used := 0; used < abi.MaxPending && more(&s.Queue); s.Head++ {
		x, y := block.Ref(s.Entries[s.Head]), block.Ref(s.Entries[abi.Partner+s.Head])
		leaves := x.IsLeaf() && y.IsLeaf()
		switch {
		case leaves && s.Tail == s.End:
			used += int(bit(pairItems(s, tableOf(x, y), &a[x.Index()], &b[y.Index()], x == y && s.Apart == 0)))
		case s.Tail >= s.Limit:
			return
		case leaves:
			push(&s.Queue, x, y) // they wait for the blocks before them
		default:
			descend(s, tableOf(x, y), x, y, &a[x.Index()], &b[y.Index()])
		}
	}
}

// overlapTable returns, for each lane of a, the lanes of b that overlap it.
func overlapTable[T broadside.Float, V broadside.Vec[T]](a, b *block.Block[T, V]) (rows table) {
	var others boxes[T]
	var box broadside.Box[T, V]
	view(&others, b)
	// Most lanes of a miss even the bounds of b.
	var own boxes[T]
	view(&own, a)
	around(&others, &box.Min, &box.Max)
	for near := overlap(&own, &box.Min, &box.Max); near != 0; near &= near - 1 {
		lane := bits.TrailingZeros8(uint8(near)) % lanes
		a.Box(lane, &box)
		rows[lane] = overlap(&others, &box.Min, &box.Max)
	}
	return rows
}

// pairItems outputs the pairs between two leaves, and reports whether there are any.
func pairItems[T broadside.Float, V broadside.Vec[T]](s *abi.Cross, rows table, a, b *block.Block[T, V], same bool) bool {
	before := s.N
	for i, row := range &rows {
		if same {
			row &^= 2<<i - 1 // keeps the lanes after i
		}
		for ; row != 0; row &= row - 1 {
			p := broadside.Pair{A: int32(a.Refs[i]), B: int32(b.Refs[bits.TrailingZeros(row)])}
			if s.Apart == 0 {
				p.A, p.B = min(p.A, p.B), max(p.A, p.B)
			}
			s.Out[s.N] = p
			s.N++
		}
	}
	return s.N > before
}

// descend queues the pairs of children that overlap. A leaf waits while the other side descends.
func descend[T broadside.Float, V broadside.Vec[T]](s *abi.Cross, rows table, x, y block.Ref, a, b *block.Block[T, V]) {
	var touched uint // the lanes of b that overlap any of a
	for i, row := range &rows {
		switch {
		case x.IsLeaf():
			touched |= row
		case y.IsLeaf():
			if row != 0 {
				push(&s.Queue, a.Child(i), y)
			}
		default:
			if x == y && s.Apart == 0 {
				row &^= 1<<i - 1 // keeps i and the lanes after it
			}
			for ; row != 0; row &= row - 1 {
				push(&s.Queue, a.Child(i), b.Child(bits.TrailingZeros(row)))
			}
		}
	}
	for ; touched != 0; touched &= touched - 1 {
		push(&s.Queue, x, b.Child(bits.TrailingZeros(touched)))
	}
}
