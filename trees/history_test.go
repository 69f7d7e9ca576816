package trees_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

// history makes random calls to a Broadphase, and works out each step's events by brute force.
type history[T broadside.Float, V broadside.Vec[T]] struct {
	model[T, V]
	phase    *trees.Broadphase[T, V]
	filters  map[int32]trees.Body[T, V] // their boxes are stale: see items
	removed  map[int32]bool             // since the last step
	contacts []broadside.Pair           // as of the last step
	slots    map[broadside.Pair]int32   // of those contacts; never changed in place
	most     int                        // contacts that there have been at once
	crowd    int
}

func newHistory[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], o trees.BVHOptions) *history[T, V] {
	h := &history[T, V]{filters: map[int32]trees.Body[T, V]{}, removed: map[int32]bool{}, crowd: 150}
	h.t, h.g, h.phase = t, g, must(trees.NewBroadphase[T, V](o))
	h.searcher = h.phase
	return h
}

// fork returns a history that will make the same calls from here on, to a copy of the Broadphase.
func (h *history[T, V]) fork(copied *trees.Broadphase[T, V]) *history[T, V] {
	twin, g := *h, *h.g
	twin.g, twin.phase, twin.searcher = &g, copied, copied
	twin.items, twin.filters, twin.removed = slices.Clone(h.items), maps.Clone(h.filters), maps.Clone(h.removed)
	return &twin
}

// body draws a body with this box, and notes it in the model.
func (h *history[T, V]) body(id int32, box broadside.Box[T, V]) trees.Body[T, V] {
	b := trees.Body[T, V]{Box: box, Category: h.g.Category(), Static: h.g.OneIn(4)}
	if h.g.OneIn(4) {
		b.Ignore = h.g.Category()
	}
	if h.g.OneIn(3) {
		b.Group = int32(h.g.Intn(3) - 1)
	}
	h.filters[id] = b
	h.put(broadside.Item[T, V]{ID: id, Box: box, Category: b.Category})
	return b
}

func (h *history[T, V]) addAll(n int) {
	ids, bodies := make([]int32, n), make([]trees.Body[T, V], n)
	for i := range ids {
		ids[i] = h.freeID()
		bodies[i] = h.body(ids[i], h.g.Box())
	}
	require.NoError(h.t, h.phase.AddAll(ids, bodies))
}

func (h *history[T, V]) remove(id int32) {
	require.True(h.t, h.phase.Remove(id))
	require.False(h.t, h.phase.Remove(id))
	h.drop(id)
	h.removed[id] = true
}

func (h *history[T, V]) nearby(b broadside.Box[T, V]) broadside.Box[T, V] {
	if h.g.OneIn(30) {
		return h.g.Box()
	}
	return kit.Shifted(b, h.step())
}

// call makes one call, or a run of calls of one kind.
func (h *history[T, V]) call() {
	t, g, p, room := h.t, h.g, h.phase, max(0, h.crowd-len(h.items))
	switch op := g.Intn(20); {
	case op < 2 || len(h.items) == 0:
		for range 1 + h.few(room) {
			id := h.freeID()
			require.NoError(t, p.Add(id, h.body(id, g.Box())))
		}
	case op < 5:
		ids, boxes := h.motion(h.nearby)
		for i, id := range ids {
			require.NoError(t, p.Move(id, boxes[i], h.step()))
		}
	case op < 9:
		require.NoError(t, p.MoveAll(h.motion(h.nearby)))
	case op < 11:
		for range max(1, h.few(len(h.items))) {
			h.remove(h.pick().ID)
		}
	case op < 13:
		for range 1 + h.few(len(h.items)) {
			item := h.pick()
			if g.OneIn(3) {
				item.Box = h.nearby(item.Box)
			}
			require.NoError(t, p.Set(item.ID, h.body(item.ID, item.Box)))
		}
	case op == 13:
		item := h.pick()
		h.remove(item.ID)
		require.NoError(t, p.Add(item.ID, h.body(item.ID, item.Box)))
	case op == 14:
		h.addAll(h.few(room))
	case op == 15:
		h.shift(p)
	case op < 19:
		h.follow()
	default:
		[]func(){p.Rebuild, p.Optimize, p.Shrink, p.Shrink, h.clear}[g.Intn(5)]()
	}
}

func (h *history[T, V]) clear() {
	h.phase.Clear()
	for len(h.items) > 0 {
		h.removed[h.items[0].ID] = true
		h.drop(h.items[0].ID)
	}
}

func (h *history[T, V]) filteredOut(pair broadside.Pair) bool {
	return forbids(h.filters[pair.A], h.filters[pair.B])
}

// run makes steps, with up to three calls before each.
func (h *history[T, V]) run(steps int) {
	for i := range steps {
		for range h.g.Intn(4) {
			h.call()
		}
		h.query(h.g.AnyShape(h.items)) // queries need no step first
		if i%4 == 1 {
			h.pairs()
		}
		h.checkStep()
		h.structure()
		if len(h.items) > 0 {
			item := h.pick()
			want := h.filters[item.ID]
			want.Box = item.Box
			got, ok := h.phase.Get(item.ID)
			require.True(h.t, ok)
			require.Equal(h.t, want, got)
		}
		if i%16 == 15 {
			h.checkBodies()
			h.everyVerb()
		}
	}
}

func (h *history[T, V]) checkBodies() {
	want := map[int32]trees.Body[T, V]{}
	for _, item := range h.items {
		b := h.filters[item.ID]
		b.Box = item.Box
		want[item.ID] = b
	}
	for id, b := range h.phase.Bodies() {
		require.Equal(h.t, want[id], b)
		delete(want, id)
	}
	require.Empty(h.t, want)
}
