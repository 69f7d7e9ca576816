package walk

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// descendTogether walks the top of the tree once for all spheres among the members, with a box around them
// all. It stops when that walk gets wide. It then replaces the root in starts with the blocks that each
// member must go on from, and returns their number.
func descendTogether[T broadside.Float, V broadside.Vec[T]](starts *[maxShared]uint32, t *block.Tree[T, V], members []query.Params[T, V]) int {
	var all query.Params[T, V]
	enclose(&all, members)
	var entries [smallLimit + block.Lanes]uint32
	var out [1 + block.Lanes]uint32
	entries[0] = uint32(t.Root)
	w := abi.Walk{Queue: abi.Queue{Entries: entries[:], End: 1, Tail: 1}, Out: out[:], Want: 1}
	n := 1
	for w.Head < w.Tail && w.Tail-w.Head <= maxShared && w.Tail < smallLimit {
		w.Limit = w.Tail + 1 // one block at a time
		dispatch.Walk(&w, t.Blocks, &all)
		if w.N > 0 {
			break // a leaf is for the members to open
		}
		// A member skips about 3/4 of the blocks opened so far, but must open all that are left.
		// So starting here pays if left <= 1 + opened*3/4.
		if left := w.Tail - w.Head; left <= min(1+w.Head*3/4, maxShared) {
			frontier(starts[:], entries[:], &w.Queue)
			n = left
		}
	}
	return n
}

// enclose sets all to a box query that matches whatever a sphere among members does.
func enclose[T broadside.Float, V broadside.Vec[T]](all *query.Params[T, V], members []query.Params[T, V]) {
	var reach T
	for k := range len(all.A) {
		all.A[k], all.B[k] = query.Inf[T](), -query.Inf[T]()
	}
	for i := range members {
		if m := &members[i]; m.Shape == query.Sphere {
			all.Mask |= m.Mask
			// After a few members these branches are predictable, and quicker than min and max.
			reach = query.Max(m.Reach(), reach)
			for k := range len(all.A) {
				if m.A[k] < all.A[k] {
					all.A[k] = m.A[k]
				}
				if m.A[k] > all.B[k] {
					all.B[k] = m.A[k]
				}
			}
		}
	}
	// The pad covers the sphere rule's rounding, and gaps whose squares underflow. Rounding the
	// corners loses nothing, since the faces they are compared with are numbers of the same type.
	const underflow = 0x1p-60
	radius := T(T(math.Sqrt(float64(reach)))*(1+0x1p-10)) + underflow
	for k := range len(all.A) {
		all.A[k], all.B[k] = all.A[k]-radius, all.B[k]+radius
	}
	all.Shape = query.Box
	all.Skip = -1
}
