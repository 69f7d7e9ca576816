package walk

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// room is the memory of a walk for one query. Most end within it, on the stack.
type room struct {
	entries [smallLimit + block.Lanes]uint32
	out     [smallWant + block.Lanes]uint32
}

// cursor steers a walk for one query. It is kept apart from the kernel's state. The field large points
// to the heap, and in one struct with it, escape analysis would move the room there too.
type cursor struct {
	large *scratch
	// effort is how much to do in a call. It doubles with each result, so that stopping early costs
	// in proportion to what was used, and not to what matches.
	effort int
}

// begin readies a walk that has its room.
func begin(w *abi.Walk, root block.Ref, mode abi.Mode, effort int) cursor {
	w.Entries[0] = uint32(root)
	w.End, w.Tail = 1, 1
	w.Mode = mode
	w.Limit = min(smallLimit, sizes.limit)
	w.Want = min(smallWant, sizes.want, effort)
	return cursor{effort: effort}
}

// more readies w for another call of the kernel, and reports whether there is work left.
func (c *cursor) more(w *abi.Walk, planes uint8) bool {
	return (w.Head != w.Tail || c.large != nil) && c.resume(w, planes)
}

func (c *cursor) resume(w *abi.Walk, planes uint8) bool {
	if w.N > 0 {
		w.N = 0
		c.effort = min(2*c.effort, abi.MaxLimit)
	}
	if c.large == nil && w.Tail < w.Limit {
		w.Want = min(smallWant, sizes.want, c.effort)
		return true
	}
	if c.large == nil {
		c.large = borrow()
		widen(w)
		c.large.backlog.park(&w.Queue, 1)
		w.Entries, w.Out = c.large.entries[:], c.large.out[:]
	}
	w.Limit = min(max(c.effort, smallLimit/2), limitFor(planes))
	w.Want = min(sizes.want, c.effort)
	return c.large.backlog.resume(&w.Queue, 1)
}

// widen makes a walk that has filled its queue look for subtrees that match whole, if its mode allows.
func widen(w *abi.Walk) {
	if w.Mode&abi.Distances == 0 {
		w.Mode |= abi.Whole
	}
}

// AppendIDs appends the id of each match.
func AppendIDs[T broadside.Float, V broadside.Vec[T]](dst []int32, t *block.Tree[T, V], q *query.Params[T, V]) []int32 {
	if !plainlyReady(t, q) && !ready(t, q) {
		return dst
	}
	var r room
	var w abi.Walk
	w.Entries, w.Out = r.entries[:], r.out[:]
	c := begin(&w, t.Root, 0, abi.MaxLimit)
	for more := true; more; more = c.more(&w, q.PlaneCount) {
		dispatch.Walk(&w, t.Blocks, q)
		dst = append(dst, as[int32](w.Out[:w.N])...)
	}
	c.large.release()
	return dst
}

// Count returns the number of matches.
func Count[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V]) int {
	if !ready(t, q) {
		return 0
	}
	var r room
	var w abi.Walk
	var count [1]int
	w.Entries = r.entries[:]
	w.Out = r.out[:]
	w.Counts = count[:]
	c := begin(&w, t.Root, abi.Count, abi.MaxLimit)
	for more := true; more; more = c.more(&w, q.PlaneCount) {
		dispatch.Walk(&w, t.Blocks, q)
		for _, ref := range w.Out[:w.N] {
			count[0] += int(t.Sizes[block.Ref(ref).Index()])
		}
	}
	c.large.release()
	return count[0]
}

// Any reports whether anything matches.
func Any[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V]) (found bool) {
	if !ready(t, q) {
		return false
	}
	var r room
	var w abi.Walk
	var count [1]int
	w.Entries = r.entries[:]
	w.Out = r.out[:]
	w.Counts = count[:]
	c := begin(&w, t.Root, 0, 1)
	for more := true; more; more = !found && c.more(&w, q.PlaneCount) {
		dispatch.Walk(&w, t.Blocks, q)
		found = w.N > 0 || count[0] > 0
		w.Mode = abi.Count | abi.Whole // once the queue fills, a subtree that matches whole may answer sooner than a leaf
	}
	c.large.release()
	return found
}

func setDistance[T broadside.Float, V broadside.Vec[T]](h *broadside.Hit[T, V], shape query.Shape, dist T) {
	switch shape {
	case query.Sphere:
		h.DistSq = dist
	case query.Slab:
		h.Entry = dist
	}
}
