package walk

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// hitRoom holds hits between their gathering and their visit. To pass a hit copies it sixteen bytes
// at a time, and store forwarding fails if its fields were only just stored. So some are gathered first.
type hitRoom[T broadside.Float, V broadside.Vec[T]] [2 * block.Lanes]broadside.Hit[T, V]

// visit calls f for the items that a query of the given kind found in mode Slots and Distances,
// and reports whether f wants more.
func (r *hitRoom[T, V]) visit(t *block.Tree[T, V], kind query.Kind, found []abi.Neighbor[T], f func(broadside.Hit[T, V]) bool) bool {
	for len(found) > 0 {
		hits := r.gather(t, kind, found)
		for i := range hits {
			if !f(hits[i]) {
				return false
			}
		}
		found = found[len(hits):]
	}
	return true
}

// gather returns the hits of as many of found as fit. It sets only the distance that the kind has,
// so r must be cleared before it serves another kind.
func (r *hitRoom[T, V]) gather(t *block.Tree[T, V], kind query.Kind, found []abi.Neighbor[T]) []broadside.Hit[T, V] {
	hits := r[:min(len(r), len(found))]
	found = found[:len(hits)]
	blocks := t.Blocks
	for i := range hits {
		h := &hits[i]
		slot, dist := block.Slot(found[i].ID), found[i].Dist
		lane := blocks[slot.Index()].Lane(slot.Lane())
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
		if kind == query.Slab {
			h.Entry = dist
		} else {
			h.DistSq = dist
		}
	}
	return hits
}

// Each calls f for each match until it returns false.
func Each[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V], f func(broadside.Hit[T, V]) bool) {
	if !plainlyReady(t, q) && !ready(t, q) {
		return
	}
	var entries [smallLimit + block.Lanes]uint32
	var out [smallWant + block.Lanes]abi.Neighbor[T]
	var hits hitRoom[T, V]
	var w abi.Walk
	w.Entries = entries[:]
	w.Out = abi.Words(out[:])
	c := begin(&w, t.Root, abi.Slots|abi.Distances, smallWant)
	for more := true; more; {
		dispatch.Walk(&w, t.Blocks, q)
		found := abi.Outputs[abi.Neighbor[T]](w.Out)[:w.N]
		more = hits.visit(t, q.Kind, found, f) && c.more(&w, q.PlaneCount)
	}
	c.large.release()
}

// EachBatch calls f for each match of each member, until it returns false for that member.
func EachBatch[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], qs []query.Params[T, V], f func(int, broadside.Hit[T, V]) bool) {
	var room hitRoom[T, V]
	var kind query.Kind
	runGrouped(t, qs, abi.Slots|abi.Distances, nil, func(out []abi.Neighbor[T], first int, counts []int) (retired uint64) {
		for i, count := range counts {
			member := first + i
			if count > 0 && qs[member].Kind != kind {
				kind = qs[member].Kind
				clear(room[:])
			}
			for found := out[:count]; len(found) > 0; {
				hits := room.gather(t, kind, found)
				found = found[len(hits):]
				for j := range hits {
					if !f(member, hits[j]) {
						retired |= 1 << i
						found = nil
						break
					}
				}
			}
			out = out[count:]
		}
		return retired
	})
}
