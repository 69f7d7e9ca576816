package trees_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/trees"
)

// Bodies change layers, and the layers their roles, only if the same ones move for many steps.
func TestLongSpellsOfMotion(t *testing.T) { kit.Spaces(t, spells, spells, spells, spells) }

func spells[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style, g.Span = kit.Smooth, 24/(g.Dim()*2-3)
	h := newHistory(t, g, trees.BVHOptions{Margin: float64(g.Dim()-2) / 4})
	h.addAll(kit.Scale(300, 120))
	for _, tenths := range []int{2, 6, 10} {
		var twin *history[T, V]
		for step := range 45 {
			if step == 30 {
				twin = h.fork(h.phase.Clone())
			}
			h.moveShare(tenths)
			if twin != nil {
				twin.moveShare(tenths)
			}
		}
		h.structure()
		twin.structure()
		require.Equal(t, fingerprint(*g, h.phase), fingerprint(*twin.g, twin.phase))
	}
}

func (h *history[T, V]) moveShare(tenths int) {
	var ids []int32
	var boxes []broadside.Box[T, V]
	for i := range h.items {
		if item := &h.items[i]; i%10 < tenths {
			item.Box = kit.Shifted(item.Box, h.g.Vec(0.1))
			ids = append(ids, item.ID)
			boxes = append(boxes, item.Box)
		}
	}
	require.NoError(h.t, h.phase.MoveAll(ids, boxes))
	h.checkStep()
}

// The old contacts of a few bodies come from lookups, and not from a scan.
func TestStepWithScatteredMovers(t *testing.T) {
	kit.AllBackends(func(t *testing.T, g *kit.Gen[float32, [2]float32]) {
		g.Style = kit.Smooth
		for _, g.Span = range []int{30, 8, 2} {
			h := newHistory(t, g, trees.BVHOptions{})
			h.addAll(kit.Scale(800, 400))
			h.checkStep()
			for first := range 8 {
				for i := first; i < len(h.items); i += 20 {
					item := &h.items[i]
					item.Box = h.nearby(item.Box)
					require.NoError(t, h.phase.MoveAll([]int32{item.ID}, []broadside.Box2[float32]{item.Box}))
				}
				h.checkStep()
			}
		}
	})(t, kit.NewGen[float32, [2]float32](1))
}

// The common filters of a heap get kinds, and the rare ones do not. Neither may lose a contact.
func TestHeapOfMixedFilters(t *testing.T) {
	kit.AllBackends(func(t *testing.T, g *kit.Gen[float32, [2]float32]) {
		h := newHistory(t, g, trees.BVHOptions{})
		kinds := []trees.Body2[float32]{{Category: 1, Ignore: 7}, {Category: 2, Group: 5, Ignore: 4}, {Category: 4, Static: true}}
		for id := range int32(1500) {
			b := kinds[id%3]
			if g.OneIn(100) {
				b = trees.Body2[float32]{Category: 1 << g.Intn(4), Ignore: uint32(g.Intn(8)), Group: 5 * int32(g.Intn(2))}
			}
			b.Box = kit.Shifted(g.Cube(0, 1), g.Vec(0.6))
			if b.Category == 8 {
				b.Box = kit.Shifted(b.Box, g.At(1.5))
			}
			h.filters[id] = b
			h.items = append(h.items, broadside.Item2[float32]{ID: id, Box: b.Box, Category: b.Category})
			require.NoError(t, h.phase.Add(id, b))
		}
		for range 2 {
			h.moveShare(7)
			h.structure()
		}
	})(t, kit.NewGen[float32, [2]float32](1))
}

func TestLimitNamesThePile(t *testing.T) {
	const calm, pile = 20_000, 400
	var texts []string
	for _, workers := range []int{1, 3} {
		p := must(trees.NewBroadphase2[float32](trees.BVHOptions{Workers: workers}))
		require.ErrorIs(t, p.LimitContacts(-1), broadside.ErrInvalid)
		var ids []int32
		var bodies []trees.Body2[float32]
		var boxes []broadside.Box2[float32]
		for _, item := range lattice(calm+pile, 1.5) {
			ids = append(ids, item.ID)
			bodies = append(bodies, trees.Body2[float32]{Box: item.Box, Category: 1})
			boxes = append(boxes, item.Box)
		}
		require.NoError(t, p.AddAll(ids, bodies))
		mustStep(p)
		before := slices.Collect(p.Contacts())
		require.NoError(t, p.LimitContacts(len(before)+5000))
		for i := calm; i < len(boxes); i++ {
			boxes[i] = broadside.BoxAt2([2]float32{-50, 0}, [2]float32{1, 1})
		}
		require.NoError(t, p.MoveAll(ids, boxes))

		_, _, err := p.StepContacts()
		require.ErrorIs(t, err, broadside.ErrLimit)
		var id int
		must(fmt.Sscanf(err.Error(), "item %d:", &id))
		require.GreaterOrEqual(t, id, calm)
		kit.Equal(t, before, slices.Collect(p.Contacts()), "contacts")
		texts = append(texts, err.Error())

		require.NoError(t, p.LimitContacts(len(before)+pile*pile))
		began, _ := mustStep(p)
		require.Len(t, began, pile*(pile-1)/2, "the edits wait")
	}
	require.Equal(t, texts[0], texts[1])
}

func TestFollowRefusals(t *testing.T) {
	kit.Everywhere(t, followRefusals, followRefusals, followRefusals, followRefusals)
}

func followRefusals[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	const n, bad = 20, 7
	p, ids := new(trees.Broadphase[T, V]), firstIDs(n)
	everywhere := broadside.Box[T, V]{}.Expand(kit.Inf[T]())
	require.NoError(t, p.AddAll(ids, slices.Repeat([]trees.Body[T, V]{{Box: everywhere, Category: 1}}, n)))
	refuse := func(id int32, b broadside.Box[T, V], delta V, want error) {
		boxes, deltas := slices.Repeat([]broadside.Box[T, V]{everywhere}, n), make([]V, n)
		require.NoError(t, p.FollowAll(ids, boxes, deltas, 1))
		before, flawed := fingerprint(*g, p), slices.Clone(ids)
		boxes[0] = g.Cube(0, 1) // it would get a new box
		flawed[bad], boxes[bad], deltas[bad] = id, b, delta
		requireRefused(t, p.FollowAll(flawed, boxes, deltas, 1), want, id)
		_, err := p.Follow(id, b, delta, 1)
		requireRefused(t, err, want, id)
		require.Equal(t, before, fingerprint(*g, p))
	}
	for _, b := range g.BadBoxes() {
		refuse(bad, b, g.At(), broadside.ErrInvalid)
	}
	for _, delta := range g.BadVecs() {
		refuse(bad, everywhere, delta, broadside.ErrInvalid)
	}
	refuse(n, everywhere, g.At(), broadside.ErrNotFound)
	refuse(-1, everywhere, g.At(), broadside.ErrNotFound)
	require.True(t, p.Remove(bad))
	require.ErrorIs(t, p.FollowAll(ids, slices.Repeat([]broadside.Box[T, V]{everywhere}, n), nil, 1), broadside.ErrNotFound)

	one := []broadside.Box[T, V]{everywhere}
	for _, margin := range []T{-1, kit.NaN[T](), kit.Inf[T]()} {
		_, err := p.Follow(0, everywhere, g.At(), margin)
		require.ErrorIs(t, err, broadside.ErrInvalid)
		require.ErrorIs(t, p.FollowAll(ids[:1], one, nil, margin), broadside.ErrInvalid)
	}
	require.ErrorIs(t, p.FollowAll(ids[:2], one, nil, 0), broadside.ErrInvalid)
	require.ErrorIs(t, p.FollowAll(ids[:1], one, make([]V, 2), 0), broadside.ErrInvalid)
}

func TestTraces(t *testing.T) {
	for name, contacts := range map[string]int{
		"pyramid2d": 14950, "pyramid3d": 14950, "rain2d": 48000, "smash2d": 38074, "tumbler2d": 6996, "washer3d": 24099,
	} {
		t.Run(name, func(t *testing.T) {
			trace := must(scene.ReadTrace(dataPath(t, "traces/"+name+".trace")))
			for workers := range 2 {
				if trace.Dims == 2 {
					replay[[2]float32](t, trace, 1+2*workers, contacts)
				} else {
					replay[[3]float32](t, trace, 1+2*workers, contacts)
				}
			}
		})
	}
}

// replay keeps the contacts by their events, as an engine would.
func replay[V broadside.Vec[float32]](t *testing.T, trace *scene.Trace, workers, want int) {
	first, frames := scene.Replay[float32, V](trace)
	p := must(trees.NewBroadphase[float32, V](trees.BVHOptions{Workers: workers}))
	bodies := make([]trees.Body[float32, V], len(first))
	for i, b := range first {
		bodies[i] = trees.Body[float32, V]{Box: b, Category: 1, Static: i < trace.Static}
	}
	require.NoError(t, p.AddAll(firstIDs(len(first)), bodies))
	bySlot := make([]broadside.Pair, 2*want)
	for _, frame := range frames {
		require.NoError(t, p.MoveAll(frame.IDs, frame.Boxes))
		began, ended, err := p.StepContacts()
		require.NoError(t, err)
		for _, c := range ended {
			bySlot[c.Slot] = broadside.Pair{}
		}
		for _, c := range began {
			bySlot[c.Slot] = broadside.Pair{A: c.A, B: c.B}
		}
	}
	kept := slices.DeleteFunc(bySlot, func(p broadside.Pair) bool { return p.B == 0 })
	slices.SortFunc(kept, oracle.ComparePairs)
	require.Len(t, kept, want)
	kit.Equal(t, kept, contactPairs(p), "contacts")
	require.NoError(t, p.Validate())
}

func TestPileIsGivenBack(t *testing.T) {
	items := lattice(1000, 1.5)
	p, ids := new(trees.Broadphase2[float32]), firstIDs(len(items))
	var spread []broadside.Box2[float32]
	for _, item := range items {
		require.NoError(t, p.Add(item.ID, trees.Body2[float32]{Box: item.Box, Category: 1}))
		spread = append(spread, item.Box)
	}
	step := func(boxes []broadside.Box2[float32]) {
		require.NoError(t, p.MoveAll(ids, boxes))
		_, _, err := p.StepContacts()
		require.NoError(t, err)
	}
	requireGivenBack(t, func() { step(slices.Repeat(spread[:1], len(ids))) }, func() { step(spread) })
}
