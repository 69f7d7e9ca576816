package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// Cross finds overlapping pairs. The first block of each entry lies in a, and its partner in b.
func Cross[T broadside.Float, V broadside.Vec[T]](s *abi.Cross, a, b []block.Block[T, V]) {
	var m tableMaker[T, V]
	cross(s, a, b, func(x, y block.Ref) table { return m.of(&a[x.Index()], &b[y.Index()], x, x == y && s.Apart == 0) })
}

// cross is Cross for the pairs of lanes that tableOf gives.
func cross[T broadside.Float, V broadside.Vec[T]](s *abi.Cross, as, bs []block.Block[T, V], tableOf func(x, y block.Ref) table) {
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
		t := tableOf(x, y)
		if leaves {
			used += int(bit(t != 0))
			pairItems(s, t, &a.Refs, &b.Refs)
		} else {
			descend(&s.Queue, t, x, y, &a.Refs, &b.Refs)
		}
	}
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
