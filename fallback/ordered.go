package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// Ordered finds the next nearest item, best first.
func Ordered[T broadside.Float, V broadside.Vec[T]](s *abi.Ordered, blocks []block.Block[T, V], q *query.Params[T, V]) {
	var found [lanes]abi.Candidate
	for s.Size > 0 && s.Size+lanes <= len(s.Heap) && s.Steps > 0 {
		s.Steps--
		s.Found = pop(s)
		if s.Found.IsItem() {
			return
		}
		ref := block.Ref(s.Found.Tag)
		for _, c := range appendCandidates(found[:0], q, ref, &blocks[ref.Index()], s.Bound) {
			if child := block.Ref(c.Tag); !c.IsItem() {
				c.Tag = abi.BlockTag(s.LeastIDs[child.Index()], child)
			}
			s.Size++
			siftUp(s.Heap, s.Size, c)
		}
	}
	s.Found = abi.Candidate{}
}

// siftUp moves a hole up until c fits in it.
func siftUp(heap []abi.Candidate, hole int, c abi.Candidate) {
	for ; !heap[hole/2].Less(c); hole /= 2 {
		heap[hole] = heap[hole/2]
	}
	heap[hole] = c
}

// pop removes the top: the hole sinks to the bottom, and the last candidate rises from there.
func pop(s *abi.Ordered) abi.Candidate {
	top := s.Heap[1]
	hole := 1
	s.Size--
	for child := 2; child <= s.Size; child = 2 * hole {
		if child < s.Size && !s.Heap[child].Less(s.Heap[child+1]) {
			child++
		}
		s.Heap[hole] = s.Heap[child]
		hole = child
	}
	siftUp(s.Heap, hole, s.Heap[s.Size+1])
	return top
}
