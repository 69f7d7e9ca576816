// This file replaces the one of the same name in a copy of ByteArena/box2d, whose stack allocates at each push.

package box2d

// B2GrowableStack holds the nodes that a walk has yet to visit: at most one a level of a balanced tree.
// Its methods are inlined, so neither it nor what Pop returns reaches the heap.
type B2GrowableStack struct {
	nodes [64]int32
	count int
}

func NewB2GrowableStack() *B2GrowableStack { return new(B2GrowableStack) }

func (s *B2GrowableStack) GetCount() int { return s.count }

func (s *B2GrowableStack) Push(node int) {
	s.nodes[s.count] = int32(node)
	s.count++
}

func (s *B2GrowableStack) Pop() any {
	s.count--
	return int(s.nodes[s.count])
}
