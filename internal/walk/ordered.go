package walk

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// bestFirst gives f the items in order of distance and id, until it returns false. It looks no farther
// than the bits of a bound, which f may lower.
func bestFirst[T broadside.Float, V broadside.Vec[T]](
	t *block.Tree[T, V], q *query.Params[T, V], bound uint64, f func(abi.Candidate) (bound uint64, more bool),
) {
	s := borrow()
	o := abi.Ordered{Heap: s.candidates(sizes.heap), Size: 1, Bound: bound, LeastIDs: t.LeastIDs}
	o.Heap[0] = abi.Candidate{}
	o.Heap[1] = abi.Candidate{Dist: 1, Tag: uint64(t.Root)} // anything that sorts after Heap[0]
	for o.Size > 0 {
		if n := len(o.Heap); o.Size+block.Lanes > n {
			o.Heap = s.candidates(2 * n)
		}
		o.Steps = sizes.steps/2 + 1
		dispatch.Ordered(&o, t.Blocks, q)
		if o.Found.IsItem() {
			bound, more := f(o.Found)
			o.Bound = bound
			if !more || o.Size > 0 && o.Heap[1].Dist > bound {
				break
			}
		}
	}
	s.release()
}

// Ordered calls f for each match by distance and then id, until it returns false.
func Ordered[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V], f func(broadside.Hit[T, V]) bool) {
	if !ready(t, q) {
		return
	}
	var h broadside.Hit[T, V]
	endless := query.Bits(query.Inf[T]())
	bestFirst(t, q, endless, func(c abi.Candidate) (uint64, bool) {
		hitOf(&h, t, q.Shape, c)
		return endless, f(h)
	})
}
