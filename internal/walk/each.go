package walk

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// readHit fills h from an output in mode Addrs and Distances. It sets only the distance that the shape has.
func readHit[T broadside.Float, V broadside.Vec[T]](h *broadside.Hit[T, V], t *block.Tree[T, V], shape query.Shape, found abi.Neighbor[T]) {
	addr := block.Addr(found.ID)
	lane := t.Blocks[addr.Index()].Lane(addr.Lane())
	dims := len(h.Box.Min)
	h.ID = int32(lane.Ref())
	h.Box.Min[0] = lane.Row(0)
	h.Box.Min[1] = lane.Row(1)
	h.Box.Max[0] = lane.Row(dims)
	h.Box.Max[1] = lane.Row(dims + 1)
	if dims == 3 {
		h.Box.Min[dims-1] = lane.Row(2)
		h.Box.Max[dims-1] = lane.Row(5)
	}
	h.Category = lane.Category()
	if shape == query.Slab {
		h.Entry = found.Dist
	} else {
		h.DistSq = found.Dist
	}
}

// visitHits calls f for some outputs, at least one, and reports whether f wants more.
//
// Go passes a hit by copying it sixteen bytes at a time, which stalls the CPU if the fields were only just
// written. So two variables take turns, and each hit is filled in one call before it is passed. An array
// of two hits would stall too, since Go copies an element twice to pass it.
func visitHits[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], shape query.Shape, found []abi.Neighbor[T], f func(broadside.Hit[T, V]) bool) bool {
	var even, odd broadside.Hit[T, V]
	readHit(&even, t, shape, found[0])
	for i := 1; i < len(found); i += 2 {
		readHit(&odd, t, shape, found[i])
		if !f(even) {
			return false
		}
		readHit(&even, t, shape, found[min(i+1, len(found)-1)])
		if !f(odd) {
			return false
		}
	}
	return len(found)%2 == 0 || f(even)
}

// visitMember is visitHits for a member of a batch. Wrapping f in a closure would copy each hit once more.
func visitMember[T broadside.Float, V broadside.Vec[T]](
	t *block.Tree[T, V], shape query.Shape, found []abi.Neighbor[T], member int, f func(int, broadside.Hit[T, V]) bool,
) bool {
	var even, odd broadside.Hit[T, V]
	readHit(&even, t, shape, found[0])
	for i := 1; i < len(found); i += 2 {
		readHit(&odd, t, shape, found[i])
		if !f(member, even) {
			return false
		}
		readHit(&even, t, shape, found[min(i+1, len(found)-1)])
		if !f(member, odd) {
			return false
		}
	}
	return len(found)%2 == 0 || f(member, even)
}

// Each calls f for each match until it returns false.
func Each[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V], f func(broadside.Hit[T, V]) bool) {
	if !plainlyReady(t, q) && !ready(t, q) {
		return
	}
	var entries [smallLimit + block.Lanes]uint32
	var out [smallWant + block.Lanes]abi.Neighbor[T]
	var w abi.Walk
	w.Entries = entries[:]
	w.Out = abi.Words(out[:])
	c := begin(&w, t.Root, abi.Addrs|abi.Distances, smallWant)
	for more := true; more; more = c.more(&w, q.PlaneCount) {
		dispatch.Walk(&w, t.Blocks, q)
		found := abi.Outputs[abi.Neighbor[T]](w.Out)[:w.N]
		if len(found) > 0 && !visitHits(t, q.Shape, found, f) {
			break
		}
	}
	c.large.release()
}

// EachBatch calls f for each match of each member, until it returns false for that member.
func EachBatch[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], qs []query.Params[T, V], f func(int, broadside.Hit[T, V]) bool) {
	runGrouped(t, qs, abi.Addrs|abi.Distances, nil, func(out []abi.Neighbor[T], first int, counts []int) (retired uint64) {
		for i, count := range counts {
			member := first + i
			if count > 0 && !visitMember(t, qs[member].Shape, out[:count], member, f) {
				retired |= 1 << i
			}
			out = out[count:]
		}
		return retired
	})
}
