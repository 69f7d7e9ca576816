package walk

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/kernel"
	"github.com/broadside/broadside/internal/query"
)

// cursor is a walk for one query. Most end within its own arrays, on the stack. It holds no slice
// of them, which would move it to the heap.
type cursor struct {
	entries         [smallLimit + block.Lanes]uint32
	out             [smallWant + block.Lanes]uint32
	count           [1]int
	head, end, tail int
	mode            kernel.Mode
	large           *scratch
	done            bool

	// effort is how much to do in a call. It doubles with each result, so that stopping early costs
	// in proportion to what was used, and not to what matches.
	effort int
}

// next runs the kernel once, and returns its output.
func next[T broadside.Float, V broadside.Vec[T]](c *cursor, t *block.Tree[T, V], q *query.Params[T, V]) []uint32 {
	var w kernel.Walk
	w.Head, w.End, w.Tail, w.Counts = c.head, c.end, c.tail, c.count[:]
	w.Entries, w.Limit = c.entries[:], min(smallLimit, sizes.limit)
	w.Out, w.Want = c.out[:], min(smallWant, sizes.want, c.effort)
	switch {
	case c.large != nil || c.tail >= w.Limit:
		if c.large == nil {
			c.large, c.mode = borrow(), c.mode|kernel.Whole
			c.large.backlog.park(&w.Queue, 1)
		}
		w.Entries, w.Limit = c.large.entries[:], min(max(c.effort, smallLimit/2), limitFor(q.PlaneCount))
		w.Out, w.Want = c.large.out[:], min(sizes.want, c.effort)
		c.large.backlog.resume(&w.Queue, 1)
	case c.tail == 0:
		c.entries[0], w.End, w.Tail = uint32(t.Root), 1, 1
	}
	w.Mode = c.mode
	dispatch.Walk(&w, t.Blocks, q)
	if c.done = w.Head == w.Tail && (c.large == nil || c.large.backlog.len() == 0); !c.done {
		c.head, c.end, c.tail = w.Head, w.End, w.Tail
		if w.N > 0 {
			c.effort = min(2*c.effort, kernel.MaxLimit)
		}
	}
	return w.Out[:w.N]
}

// AppendIDs appends the id of each match.
func AppendIDs[T broadside.Float, V broadside.Vec[T]](dst []int32, t *block.Tree[T, V], q *query.Params[T, V]) []int32 {
	if !ready(t, q) {
		return dst
	}
	var c cursor
	for c.effort = kernel.MaxLimit; !c.done; {
		dst = append(dst, as[int32](next(&c, t, q))...)
	}
	c.large.release()
	return dst
}

// Count returns the number of matches.
func Count[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V]) (n int) {
	if !ready(t, q) {
		return 0
	}
	var c cursor
	for c.mode, c.effort = kernel.Count, kernel.MaxLimit; !c.done; {
		for _, ref := range next(&c, t, q) {
			n += int(t.Sizes[block.Ref(ref).Index()])
		}
	}
	c.large.release()
	return n + c.count[0]
}

// Any reports whether anything matches.
func Any[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V]) (found bool) {
	if !ready(t, q) {
		return false
	}
	var c cursor
	for c.effort = 1; !c.done && !found; {
		found = len(next(&c, t, q)) > 0 || c.count[0] > 0
		c.mode = kernel.Count | kernel.Whole // if the queue filled, a whole subtree may settle it sooner than a leaf
	}
	c.large.release()
	return found
}

// Each calls f for each match until it returns false.
func Each[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V], f func(broadside.Hit[T, V]) bool) {
	if !ready(t, q) {
		return
	}
	var c cursor
	var h broadside.Hit[T, V]
	for c.mode, c.effort = kernel.Slots, 2*block.Lanes; !c.done; {
		for _, slot := range next(&c, t, q) {
			if hitAt(&h, t, q, block.Slot(slot)); !f(h) {
				c.done = true
				break
			}
		}
	}
	c.large.release()
}

// hitAt reads an item that matches q.
func hitAt[T broadside.Float, V broadside.Vec[T]](h *broadside.Hit[T, V], t *block.Tree[T, V], q *query.Params[T, V], s block.Slot) {
	t.Item(s, &h.Item)
	h.Entry, h.DistSq = 0, 0
	if q.Kind == query.Sphere || q.Kind == query.Slab {
		setDistance(h, q.Kind, q.Distance(&h.Box.Min, &h.Box.Max))
	}
}

func setDistance[T broadside.Float, V broadside.Vec[T]](h *broadside.Hit[T, V], kind query.Kind, dist T) {
	switch kind {
	case query.Sphere:
		h.DistSq = dist
	case query.Slab:
		h.Entry = dist
	}
}
