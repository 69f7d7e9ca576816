package fallback

import (
	"math"
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// rank returns the candidates of a block that are no farther than bound.
func rank[T broadside.Float, V broadside.Vec[T]](
	found []abi.Candidate, q *query.Params[T, V], ref block.Ref, b *block.Block[T, V], bound uint64,
) []abi.Candidate {
	var dist [lanes]T
	for pass := passing(q, b, &dist); pass != 0; pass &= pass - 1 {
		lane := bits.TrailingZeros(pass) % lanes
		c := abi.Candidate{Dist: query.Bits(dist[lane]), Tag: uint64(b.Refs[lane])}
		if c.Dist > bound || b.Cats[lane]&q.Mask == 0 || ref.IsLeaf() && int32(c.Tag) == q.Skip {
			continue
		}
		if ref.IsLeaf() {
			c.Tag = (c.Tag+1)<<32 | uint64(ref.Slot(lane))
		}
		found = append(found, c)
	}
	return found
}

// Nearest finds the nearest items.
func Nearest[T broadside.Float, V broadside.Vec[T]](s *abi.Nearest, blocks []block.Block[T, V], q *query.Params[T, V]) {
	var found [lanes]abi.Candidate
	for ; s.Steps > 0 && !s.Done; s.Steps-- {
		b := &blocks[s.Next.Index()]
		switch {
		case s.Next.IsLeaf():
			for _, c := range rank(found[:0], q, s.Next, b, s.Best[s.K].Dist) {
				insertSorted(s, c)
			}
		case s.Depth == len(s.Stack):
			return
		default:
			var dist [lanes]T
			frame, pass := &s.Stack[s.Depth], passing(q, b, &dist)&sharing(&b.Cats, q.Mask)
			frame.Ref = s.Next
			for lane, d := range dist {
				frame.SortKeys[lane] = key(top(d), lane) | uint32(pass>>lane&1-1)
			}
			frame.Least = slices.Min(frame.SortKeys[:])
			s.Depth++
		}
		s.Done = !choose(s, blocks)
	}
}

func insertSorted(s *abi.Nearest, c abi.Candidate) {
	i := s.Found
	for ; !s.Best[i].Less(c); i-- {
		s.Best[i+1] = s.Best[i]
	}
	s.Best[i+1] = c
	s.Found = min(s.Found+1, s.K)
}

// choose sets Next to the nearest lane left in the deepest frame that has one worth opening.
func choose[T broadside.Float, V broadside.Vec[T]](s *abi.Nearest, blocks []block.Block[T, V]) bool {
	cut := key(top(query.FromBits[T](s.Best[s.K].Dist)), lanes-1)
	for ; s.Depth > 0; s.Depth-- {
		frame := &s.Stack[s.Depth-1]
		if least := frame.Least; least <= cut {
			frame.SortKeys[least%lanes] = math.MaxUint32
			frame.Least = slices.Min(frame.SortKeys[:])
			s.Next = blocks[frame.Ref.Index()].Child(int(least % lanes))
			return true
		}
	}
	return false
}

// Ordered finds the next nearest item.
func Ordered[T broadside.Float, V broadside.Vec[T]](s *abi.Ordered, blocks []block.Block[T, V], q *query.Params[T, V]) {
	var found [lanes]abi.Candidate
	for s.Size > 0 && s.Size+lanes <= len(s.Heap) && s.Steps > 0 {
		s.Steps--
		if s.Found = pop(s); s.Found.IsItem() {
			return
		}
		ref := block.Ref(s.Found.Tag)
		for _, c := range rank(found[:0], q, ref, &blocks[ref.Index()], s.Bound) {
			s.Size++
			rise(s.Heap, s.Size, c)
		}
	}
	s.Found = abi.Candidate{}
}

// rise moves a hole up until c fits in it.
func rise(heap []abi.Candidate, hole int, c abi.Candidate) {
	for ; !heap[hole/2].Less(c); hole /= 2 {
		heap[hole] = heap[hole/2]
	}
	heap[hole] = c
}

// pop removes the top: the hole sinks to the bottom, and the last candidate rises from there.
func pop(s *abi.Ordered) abi.Candidate {
	top, hole := s.Heap[1], 1
	s.Size--
	for child := 2; child <= s.Size; hole, child = child, 2*child {
		if child < s.Size && !s.Heap[child].Less(s.Heap[child+1]) {
			child++
		}
		s.Heap[hole] = s.Heap[child]
	}
	rise(s.Heap, hole, s.Heap[s.Size+1])
	return top
}
