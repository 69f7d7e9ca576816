package trees_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

func TestLoose(t *testing.T) { kit.Spaces(t, loose, loose, loose, loose) }

func loose[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for name, test := range map[string]kit.Body[T, V]{
		"defaults": looseDefaults[T, V], "splits and merges": looseSplits[T, V], "depth": looseDepth[T, V],
		"moves": looseMoves[T, V], "admission": looseAdmission[T, V], "Expand": looseExpand[T, V],
	} {
		g.Seed(1)
		t.Run(name, func(t *testing.T) { test(t, g) })
	}
}

func looseDefaults[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	tree := must(newLoose(g.Cube(0, 16), trees.LooseOptions{}))
	assert.Equal(t, trees.LooseOptions{MaxDepth: 8, MaxItems: 16, Looseness: 1.5}, tree.Options())
	assert.Equal(t, g.Cube(0, 16), tree.World())
	assert.Equal(t, g.Cube(-4, 20), tree.LooseWorld())
	assert.Equal(t, g.Cube(-16, 32), must(newLoose(g.Cube(0, 16), trees.LooseOptions{Looseness: 3})).LooseWorld())
}

// child returns the bounds of a child of the cube from 0 to 16: x varies fastest, low side first.
func child[T broadside.Float, V broadside.Vec[T]](g *kit.Gen[T, V], i int) broadside.Box[T, V] {
	return kit.Shifted(g.Cube(0, 8), g.At(T(i&1*8), T(i&2*4), T(i&4*2)))
}

func cells[T broadside.Float, V broadside.Vec[T]](tree *trees.Loose[T, V]) (boxes []broadside.Box[T, V]) {
	for node := range tree.Nodes() {
		boxes = append(boxes, node.Box)
	}
	return boxes
}

func looseSplits[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	world, children := g.Cube(0, 16), 1<<g.Dim()
	want := []broadside.Box[T, V]{world}
	for i := range children {
		want = append(want, child(g, i))
	}
	items := series(children, func(i int) broadside.Box[T, V] { return child(g, children-1-i).Expand(-3) })

	tree := must(newLoose(world, trees.LooseOptions{MaxItems: children - 1}))
	for _, item := range items {
		require.LessOrEqual(t, len(cells(tree)), 1, "split with only %d items", tree.Len())
		require.NoError(t, tree.Insert(item.ID, item.Box, 1))
	}
	require.Equal(t, want, cells(tree))
	require.Equal(t, 2, tree.Stats().Depth)
	for node := range tree.Nodes() {
		require.Equal(t, node.Depth == 1, node.Leaf)
	}
	require.NoError(t, tree.Load(items))
	require.Equal(t, want, cells(tree))

	tree = must(newLoose(world, trees.LooseOptions{MaxItems: 1}))
	require.NoError(t, tree.InsertAll(items[:2]))
	require.Equal(t, []broadside.Box[T, V]{world, want[children-1], want[children]}, cells(tree), "empty children cost nothing")

	g.Style = kit.Smooth
	tree = must(newLoose(arena(g), trees.LooseOptions{}))
	require.NoError(t, tree.InsertAll(g.Items(500)))
	require.Greater(t, tree.Stats().Depth, 2)
	for id := range int32(500) {
		tree.Remove(id)
	}
	require.LessOrEqual(t, len(cells(tree)), 1, "emptied subtrees must merge back")
	require.LessOrEqual(t, tree.Stats().Blocks, 1)
}

func looseDepth[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	items := series(100, func(i int) broadside.Box[T, V] { return g.Point(T(i%2)*1e-30, 1e-30, 1e-30) })
	for _, depth := range []int{1, 2, 5, 64} {
		tree := must(newLoose(g.Cube(0, 16), trees.LooseOptions{MaxDepth: depth, MaxItems: 4}))
		for _, fill := range []func([]broadside.Item[T, V]) error{tree.Load, tree.InsertAll} {
			require.NoError(t, fill(items))
			require.Equal(t, depth, tree.Stats().Depth)
			c := checker[T, V]{t, g, tree, items}
			c.structure()
			c.everyVerb()
			for _, s := range g.Everything() {
				c.query(s)
			}
			tree.Clear()
			require.Equal(t, depth, tree.Options().MaxDepth)
		}
	}
}

func looseMoves[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	tree := must(newLoose(g.Cube(0, 16), trees.LooseOptions{MaxItems: 1, MaxDepth: 2}))
	require.NoError(t, tree.Load(numbered([]broadside.Box[T, V]{g.Cube(3, 4), g.Cube(12, 13)})))
	// Item 0 is in the cell from 0 to 8, whose loose bounds are -2 and 10.
	for _, b := range []broadside.Box[T, V]{g.Cube(1, 2), g.Cube(9, 10), g.Cube(-2, -1), g.Cube(-2, 10)} {
		require.False(t, must(tree.Update(0, b)), "%v", b)
		require.Equal(t, []int32{0}, tree.AppendIDs(nil, broadside.InBox(broadside.Box[T, V]{Min: b.Max, Max: b.Max})))
		require.NoError(t, tree.Validate())
	}
	require.True(t, must(tree.Update(0, g.Cube(9.5, 10.5))))
	require.NoError(t, tree.Validate())
}

func looseAdmission[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	inf := kit.Inf[T]()
	alongX := func(lo, hi T) broadside.Box[T, V] {
		return broadside.Box[T, V]{Min: g.At(lo, 1, 1), Max: g.At(hi, 2, 2)}
	}
	// The world is 0 to 16, and its loose bounds -4 to 20.
	for _, c := range []struct {
		box          broadside.Box[T, V]
		usual, tight bool
	}{
		{alongX(17, 20), true, true},
		{alongX(-4, -4), true, true},
		{g.Cube(-4, 20), true, true},
		{alongX(17, 20.5), false, false},
		{alongX(-4.5, -1), false, false},
		{alongX(6, 26), true, false},
		{alongX(6.5, 26), false, false},
		{alongX(-100, 100), true, false},
		{alongX(-inf, inf), true, false},
		{g.Cube(-inf, inf), true, false},
		{alongX(1, inf), false, false},
		{alongX(-inf, 1), false, false},
		{broadside.Box[T, V]{Min: g.At(-inf, 30), Max: g.At(inf, 31)}, false, false},
	} {
		for strict, accepted := range map[bool]bool{false: c.usual, true: c.tight} {
			tree := must(newLoose(g.Cube(0, 16), trees.LooseOptions{Strict: strict, MaxItems: 2}))
			items := series(20, func(i int) broadside.Box[T, V] { return g.Point(T(i%16), T(i/2), 3) })
			require.NoError(t, tree.Load(items))
			_, moveErr := tree.Update(7, c.box)
			for _, err := range []error{moveErr, tree.Insert(20, c.box, 1)} {
				if accepted {
					require.NoError(t, err, "%v, strict %v", c.box, strict)
				} else {
					require.ErrorIs(t, err, broadside.ErrOutside, "%v, strict %v", c.box, strict)
				}
			}
			if accepted {
				items[7].Box = c.box
				items = append(items, broadside.Item[T, V]{ID: 20, Box: c.box, Category: 1})
				overhang := broadside.InBox(broadside.Box[T, V]{Min: g.At(min(c.box.Max[0], 1e30), 1.5, 2), Max: g.At(inf, 1.5, 2)})
				require.ElementsMatch(t, []int32{7, 20}, tree.AppendIDs(nil, overhang))
			}
			check := checker[T, V]{t, g, tree, items}
			check.structure()
			check.everyVerb()
		}
	}
}

func looseExpand[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	tree := must(newLoose(g.Cube(0, 16), trees.LooseOptions{MaxDepth: 61, MaxItems: 2}))
	items := series(30, func(i int) broadside.Box[T, V] { return g.Point(T(i%16), T(i/2), 3) })
	items[0].Box, items[1].Box = g.Cube(-100, 110), g.Cube(-4, -3) // these overhang
	require.NoError(t, tree.Load(items))
	outside := g.Point(30, -12, 30)
	require.ErrorIs(t, tree.Insert(30, outside, 1), broadside.ErrOutside)
	require.ErrorIs(t, tree.Expand(g.At(1, kit.NaN[T]())), broadside.ErrInvalid)

	require.NoError(t, tree.Expand(outside.Min))
	world := broadside.Box[T, V]{Min: g.At(0, -16, 0), Max: g.At(32, 16, 32)}
	require.Equal(t, world, tree.World())
	require.Equal(t, world.Expand(8), tree.LooseWorld())
	require.Equal(t, 62, tree.Options().MaxDepth)
	require.Equal(t, world, cells(tree)[0])
	require.Contains(t, cells(tree), g.Cube(0, 16), "the old root is a child of the new")
	require.NoError(t, tree.Insert(30, outside, 1))
	c := checker[T, V]{t, g, tree, append(items, broadside.Item[T, V]{ID: 30, Box: outside, Category: 1})}
	c.structure()
	c.everyVerb()

	require.NoError(t, tree.Expand(g.At()))
	require.NoError(t, tree.Expand(g.At()))
	world = tree.World()
	require.ErrorIs(t, tree.Expand(g.At()), broadside.ErrLimit)
	c.structure()
	tree.Clear()
	require.Equal(t, world, tree.World())
	require.Equal(t, 64, tree.Options().MaxDepth)

	huge := kit.Nudge(kit.Inf[T](), 0)
	tree = must(newLoose(g.Cube(0, huge/8*5), trees.LooseOptions{}))
	require.Error(t, tree.Expand(g.At(huge, huge, huge)), "the world would be infinite")
	require.Equal(t, g.Cube(0, huge/8*5), tree.World())
}

func TestDepthFor(t *testing.T) {
	for _, c := range []struct {
		world, cell float64
		want        int
	}{
		{1, 1, 1}, {2, 1, 2}, {3, 1, 3}, {1024, 1, 11}, {1025, 1, 12}, {1000, 10, 8}, {1, 0.125, 4}, {1 << 29, 1, 30}, {1, 4, 1},
		{0, 1, -1}, {1, -1, -1}, {math.NaN(), 1, -1}, {math.Inf(1), 1, -1},
	} {
		assert.Equal(t, c.want, trees.DepthFor(c.world, c.cell), "%+v", c)
	}
}

// The root has two items of its own, and one child with one item, which jumps within its cell.
func TestLoneItemJumpsWithinItsCell(t *testing.T) {
	g := kit.NewGen[float32, [3]float32](1)
	tree := must(trees.NewOctree(g.Cube(0, 16), trees.LooseOptions{MaxItems: 2, Looseness: 1}))
	for id, box := range []broadside.Box3[float32]{g.Cube(7, 9), g.Cube(7, 9), g.Cube(0, 1)} {
		require.NoError(t, tree.Insert(int32(id), box, broadside.All))
	}
	before := cells(tree)
	assert.False(t, must(tree.Update(2, g.Cube(5, 6))))
	require.NoError(t, tree.Validate())
	assert.Equal(t, before, cells(tree))
	require.NoError(t, tree.Insert(3, g.Cube(14, 15), broadside.All))
	assert.Equal(t, 4, tree.Count(broadside.InBox(g.Cube(0, 16))))
}
