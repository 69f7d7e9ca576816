package trees_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

func TestStepEqualsBruteForce(t *testing.T) { kit.Everywhere(t, steps, steps, steps, steps) }

func steps[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span = 6
	for _, o := range []trees.BVHOptions{{}, {Margin: 0.4, Capacity: 50, Workers: 2}} {
		h := newHistory(t, g, o)
		for g.Style = range kit.Styles {
			h.crowd, h.sparse = [...]int{150, 300, 20, 60}[g.Style], g.Style >= kit.Lattice
			h.run(kit.Scale(60, 12))
		}
	}
}

// A step may choose its method by how many bodies moved.
func TestStepWithFewSomeAndAllMoving(t *testing.T) {
	kit.Everywhere(t, shares, shares, shares, shares)
}

func shares[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style, g.Span = kit.Smooth, 60/(g.Dim()*2-3)
	h := newHistory(t, g, trees.BVHOptions{Margin: 0.1})
	h.addAll(kit.Scale(2500, 500))
	for _, oneIn := range []int{1000, 100, 1, 1, 10, 3, 1000, 2, 1, 30} {
		h.checkStep()
		var ids []int32
		var boxes []broadside.Box[T, V]
		for i := range h.items {
			if item := &h.items[i]; g.OneIn(oneIn) {
				item.Box = h.nearby(item.Box)
				ids, boxes = append(ids, item.ID), append(boxes, item.Box)
			}
		}
		require.NoError(t, h.phase.MoveAll(ids, boxes))
	}
	h.checkStep()
	h.structure()
}

func TestRollback(t *testing.T) { kit.Spaces(t, rollback, rollback, rollback, rollback) }

func rollback[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	h, saved := newHistory(t, g, trees.BVHOptions{Margin: 0.2}), must(trees.NewBroadphase[T, V](trees.BVHOptions{}))
	for round := range kit.Scale(12, 3) {
		h.sparse = round%3 == 2
		for range 3 * (round % 3) { // calls that await their step must be copied too
			h.call()
		}
		saved.CopyFrom(h.phase)
		saved.CopyFrom(saved)
		cloned, rewound := h.fork(h.phase.Clone()), h.fork(h.phase)
		h.run(6)
		cloned.run(6)
		h.phase.CopyFrom(saved)
		rewound.run(6)
		require.Equal(t, g.Log, cloned.g.Log)
		require.Equal(t, g.Log, rewound.g.Log)
	}
}

func TestContactRules(t *testing.T) {
	type body = trees.Body2[float32]
	for name, c := range map[string]struct {
		a, b  body
		touch bool
	}{
		"plain":                 {body{Category: 1}, body{Category: 2}, true},
		"one static":            {body{Category: 1, Static: true}, body{Category: 1}, true},
		"both static":           {body{Category: 1, Static: true}, body{Category: 1, Static: true}, false},
		"one group":             {body{Category: 1, Group: 5}, body{Category: 1, Group: 5}, false},
		"one negative group":    {body{Category: 1, Group: -5}, body{Category: 1, Group: -5}, false},
		"two groups":            {body{Category: 1, Group: 5}, body{Category: 1, Group: -5}, true},
		"wholly ignored":        {body{Category: 1, Ignore: 14}, body{Category: 6}, false},
		"partly ignored":        {body{Category: 1, Ignore: 2}, body{Category: 6}, true},
		"ignores its own kind":  {body{Category: 1, Ignore: 1}, body{Category: 2}, true},
		"within margins, apart": {body{Category: 1}, body{Category: 1, Box: broadside.BoxAt2([2]float32{0.1}, [2]float32{})}, false},
	} {
		for _, bodies := range [][]body{{c.a, c.b}, {c.b, c.a}} {
			p := must(trees.NewBroadphase2[float32](trees.BVHOptions{Margin: 1}))
			require.NoError(t, p.AddAll([]int32{9, 4}, bodies))
			began, _ := mustStep(p)
			var want []broadside.Pair
			if c.touch {
				want = []broadside.Pair{{A: 4, B: 9}}
			}
			kit.Equal(t, want, pairsOf(began), "%s", name)
		}
	}
}

func TestContactEvents(t *testing.T) {
	type body = trees.Body2[float32]
	g := kit.NewGen[float32, [2]float32](1)
	p, here := new(trees.Broadphase2[float32]), body{Box: g.Cube(0, 1), Category: 1}
	pair := []broadside.Pair{{A: 1, B: 2}}
	step := func(after string, wantBegan, wantEnded []broadside.Pair, calls ...error) {
		t.Helper()
		for _, err := range calls {
			require.NoError(t, err, after)
		}
		began, ended := mustStep(p)
		kit.Equal(t, wantBegan, pairsOf(began), "began after %s", after)
		kit.Equal(t, wantEnded, pairsOf(ended), "ended after %s", after)
	}
	remove := func(id int32) error {
		if !p.Remove(id) {
			return broadside.ErrNotFound
		}
		return nil
	}
	step("no call", nil, nil)
	step("adding", pair, nil, p.Add(2, here), p.Add(1, here))
	step("sleeping", nil, nil)
	step("leaving and coming back", nil, nil, p.Move(1, g.Cube(9, 10), g.At()), p.Move(1, g.Cube(1, 2), g.At()))
	step("removing and adding", pair, pair, remove(1), p.Add(1, here))
	step("adding and removing", nil, nil, p.Add(3, here), remove(3))
	step("turning static", nil, nil, p.Set(1, body{Box: here.Box, Category: 1, Static: true}))
	step("a new filter", nil, pair, p.Set(2, body{Box: here.Box, Category: 1, Ignore: 1}))
	step("the old filter", pair, nil, p.Set(2, here))
	step("a static body leaves", nil, pair, p.Move(1, g.Cube(1.001, 2), g.At()))
	step("a shift that rounds the gap away", pair, nil, p.Shift(g.At(1<<20, 1<<20)))
	step("removing", nil, pair, remove(2))

	require.NoError(t, p.Add(2, body{Box: g.Cube(0, 1<<21), Category: 1}))
	began, _ := mustStep(p)
	require.NoError(t, p.Add(0, here))
	p.Remove(1)
	p.AppendPairs(contactPairs(p))
	require.Equal(t, pair, pairsOf(began), "events are valid until the next step")
}

func TestBroadphaseRefusals(t *testing.T) {
	kit.Spaces(t, phaseRefusals, phaseRefusals, phaseRefusals, phaseRefusals)
}

func phaseRefusals[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	type body = trees.Body[T, V]
	g.Style = kit.Smooth
	h, huge := newHistory(t, g, trees.BVHOptions{}), kit.Nudge(kit.Inf[T](), 0)
	p, good := h.phase, body{Box: g.Cube(-9, 9), Category: 1}
	h.addAll(50)
	require.NoError(t, p.Add(presentID, h.body(presentID, g.Point(huge))))
	h.checkStep()
	before, wall := fingerprint(*g, p), body{Box: good.Box, Category: 1, Static: true}

	refuseAdd := func(id int32, b trees.Body[T, V], want error) {
		for _, b.Static = range []bool{false, true} {
			requireRefused(t, p.Add(id, b), want, id)
			requireRefused(t, p.AddAll([]int32{1000, 1001, id}, []body{good, wall, b}), want, id)
		}
	}
	refuseMove := func(id int32, b broadside.Box[T, V], want error) {
		requireRefused(t, p.Move(id, b, g.At()), want, id)
		requireRefused(t, p.Set(id, body{Box: b, Category: 1, Static: !h.filters[id].Static}), want, id)
		var ids []int32
		for _, item := range h.items[:50] {
			ids = append(ids, item.ID)
		}
		requireRefused(t, p.MoveAll(append(ids, id), append(slices.Repeat([]broadside.Box[T, V]{good.Box}, 50), b)), want, id)
	}
	for _, b := range g.BadBoxes() {
		refuseAdd(absentID, body{Box: b, Category: 1}, broadside.ErrInvalid)
		refuseMove(presentID, b, broadside.ErrInvalid)
	}
	refuseAdd(absentID, body{Box: good.Box}, broadside.ErrInvalid)
	refuseAdd(-absentID, good, broadside.ErrInvalid)
	refuseAdd(presentID, good, broadside.ErrExists)
	refuseMove(absentID, good.Box, broadside.ErrNotFound)
	requireRefused(t, p.AddAll([]int32{absentID, absentID}, []body{good, wall}), broadside.ErrExists, absentID)
	requireRefused(t, p.Set(presentID, body{Box: good.Box}), broadside.ErrInvalid, presentID)
	require.ErrorIs(t, p.AddAll([]int32{1000}, nil), broadside.ErrInvalid)
	require.ErrorIs(t, p.MoveAll([]int32{presentID}, nil), broadside.ErrInvalid)
	for _, delta := range g.BadVecs() {
		require.ErrorIs(t, p.Move(presentID, good.Box, delta), broadside.ErrInvalid)
		require.ErrorIs(t, p.Shift(delta), broadside.ErrInvalid)
	}
	require.ErrorIs(t, p.Shift(g.At(huge)), broadside.ErrInvalid, "a Min would become +Inf")
	for _, id := range []int32{absentID, -1} {
		_, found := p.Get(id)
		require.False(t, found || p.Remove(id))
	}
	require.Equal(t, before, fingerprint(*g, p))

	for name, edit := range map[string]func(){
		"Add":          func() { _ = p.Add(absentID, wall) },
		"AddAll":       func() { _ = p.AddAll([]int32{absentID}, []body{good}) },
		"Move":         func() { _ = p.Move(presentID, good.Box, g.At()) },
		"MoveAll":      func() { _ = p.MoveAll([]int32{presentID}, []broadside.Box[T, V]{good.Box}) },
		"Set":          func() { _ = p.Set(presentID, good) },
		"Follow":       func() { _, _ = p.Follow(presentID, good.Box, g.At(), 0) },
		"FollowAll":    func() { _ = p.FollowAll(nil, nil, nil, 0) },
		"StepContacts": func() { _, _, _ = p.StepContacts() },
		"Rebuild":      p.Rebuild,
		"Clear":        p.Clear,
		"Shrink":       p.Shrink,
		"Remove":       func() { p.Remove(presentID) },
		"Shift":        func() { _ = p.Shift(g.At(1)) },
		"CopyFrom":     func() { p.CopyFrom(must(trees.NewBroadphase[T, V](trees.BVHOptions{}))) },
	} {
		for verb, visit := range callbackVerbs(p, broadside.InBox(good.Box)) {
			require.Contains(t, panicText(func() { visit(func(int32) { edit() }) }), "callback", "%s in %s", name, verb)
		}
	}
	h.checkStep()
	h.run(5)
}
