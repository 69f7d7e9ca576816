package trees_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

func TestFatBoxes(t *testing.T) { kit.Spaces(t, fatBoxes, fatBoxes, fatBoxes, fatBoxes) }

func fatBoxes[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	type box = broadside.Box[T, V]
	const id = 1000
	var tree *trees.BVH[T, V]
	start := func(o trees.BVHOptions, b broadside.Box[T, V]) {
		tree = must(trees.NewBVH[T, V](o))
		require.NoError(t, tree.Load(g.Items(50)))
		require.NoError(t, tree.Insert(id, b, 1))
	}
	requireFat := func(want broadside.Box[T, V]) {
		t.Helper()
		got, ok := tree.FatBox(id)
		require.True(t, ok)
		require.Equal(t, want, got)
		require.NoError(t, tree.Validate())
	}

	start(trees.BVHOptions{Margin: 0.5}, g.Cube(0, 1))
	requireFat(g.Cube(-0.5, 1.5))
	require.False(t, must(tree.Update(id, g.Cube(0.5, 1.5))), "touches its fat box from inside")
	requireFat(g.Cube(-0.5, 1.5))
	require.NotContains(t, tree.AppendIDs(nil, broadside.InBox(g.Cube(0, 0.25))), int32(id), "answers come from the exact box")
	require.False(t, must(tree.Move(id, g.Cube(0.25, 1.25), g.At(0.25))))
	requireFat(g.Cube(-0.5, 1.5))
	require.True(t, must(tree.Update(id, g.Cube(0.75, 1.75))))
	requireFat(g.Cube(0.25, 2.25))

	// The default stretch is four deltas, forward only.
	require.True(t, must(tree.Move(id, g.Cube(4, 5), g.At(1, -0.5, 0))))
	requireFat(box{Min: g.At(3.5, 1.5, 3.5), Max: g.At(9.5, 5.5, 5.5)})
	require.False(t, must(tree.Move(id, kit.Shifted(g.Cube(4, 5), g.At(1, -0.5)), g.At(1, -0.5))))
	require.True(t, must(tree.Move(id, g.Cube(4, 5), g.At())), "it has stopped, so its fat box is far too big")
	requireFat(g.Cube(3.5, 5.5))

	start(trees.BVHOptions{Margin: 0.5, Stretch: 2}, g.Cube(0, 10))
	require.False(t, must(tree.Update(id, g.Cube(2, 8))), "exactly a fresh box plus four margins")
	require.True(t, must(tree.Update(id, g.Cube(2.25, 8))))
	requireFat(g.Cube(1.75, 8.5))
	require.True(t, must(tree.Move(id, g.Cube(20, 21), g.At(-3))))
	requireFat(box{Min: g.At(13.5, 19.5, 19.5), Max: g.At(21.5, 21.5, 21.5)})
	require.NoError(t, tree.Shift(g.At(1, 1, 1)))
	fat, _ := tree.FatBox(id)
	require.True(t, fat.Contains(g.Cube(21, 22)))
	require.False(t, must(tree.Move(id, g.Cube(21, 22), g.At(-3))), "the fat box was shifted too")

	start(trees.BVHOptions{}, g.Cube(0, 1))
	requireFat(g.Cube(0, 1))
	require.False(t, must(tree.Update(id, g.Cube(0, 1))))
	require.True(t, must(tree.Update(id, g.Cube(0.25, 1.25))))
	requireFat(g.Cube(0.25, 1.25))
	require.True(t, must(tree.Move(id, g.Cube(2, 3), g.At(1, 1, 1))))
	requireFat(g.Cube(2, 7))

	tree.Remove(id)
	for _, absent := range []int32{id, -1} {
		_, ok := tree.FatBox(absent)
		require.False(t, ok)
	}
}

func TestFatBoxesAlwaysEnclose(t *testing.T) {
	kit.Spaces(t, fatEncloses, fatEncloses, fatEncloses, fatEncloses)
}

func fatEncloses[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	eachOf(t, g, subjectsOf[T, V]("BVH"), 0, func(t *testing.T, sub subject[T, V]) {
		s := newSession(t, g, sub, arena(g))
		for range kit.Scale(60, 20) {
			tree := s.index.(*trees.BVH[T, V]) // an edit may have cloned it
			if len(s.items) > 0 {              // a stretch that overflows must do no harm
				item, huge := s.pick(), kit.Nudge(kit.Inf[T](), 0)
				item.Box = s.box()
				must(tree.Move(item.ID, item.Box, g.At(huge, -huge)))
				s.put(item)
			}
			for _, item := range s.items {
				if fat, ok := tree.FatBox(item.ID); !ok || !fat.Contains(item.Box) {
					require.FailNowf(s.t, "not in its fat box", "%v in %v", item, fat)
				}
			}
			s.structure()
			s.edit()
		}
		s.everyVerb()
	})
}

func TestBVHRefusals(t *testing.T) {
	kit.Spaces(t, bvhRefusals, bvhRefusals, bvhRefusals, bvhRefusals)
}

func bvhRefusals[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Style = kit.Smooth
	s := newSession(t, g, subjects[T, V]()[1], arena(g))
	tree, huge := s.index.(*trees.BVH[T, V]), kit.Nudge(kit.Inf[T](), 0)
	s.insert(40)
	require.NoError(t, tree.Insert(presentID, g.Point(huge), 1))
	before := s.state()
	for _, delta := range g.BadVecs() {
		_, err := tree.Move(presentID, g.Cube(0, 1), delta)
		requireRefused(t, err, broadside.ErrInvalid, presentID)
		require.ErrorIs(t, tree.Shift(delta), broadside.ErrInvalid)
	}
	for _, b := range g.BadBoxes() {
		_, err := tree.Move(presentID, b, g.At())
		requireRefused(t, err, broadside.ErrInvalid, presentID)
	}
	_, err := tree.Move(absentID, g.Cube(0, 1), g.At())
	requireRefused(t, err, broadside.ErrNotFound, absentID)
	require.ErrorIs(t, tree.Shift(g.At(huge)), broadside.ErrInvalid, "a Min would become +Inf")
	require.Equal(t, before, s.state())
}

// leafSize sums the edges of the leaves, which is what small queries pay for.
func leafSize(index trees.Index2[float32]) (sum float64) {
	for node := range index.Nodes() {
		if b := node.Box; node.Leaf {
			sum += float64(b.Max[0]-b.Min[0]) + float64(b.Max[1]-b.Min[1])
		}
	}
	return sum
}

// Left alone, a tree whose items have mixed is over ten times worse by this measure.
func TestTreesStayTightUnderMotion(t *testing.T) {
	for _, bulk := range []bool{false, true} {
		g := kit.NewGen[float32, [2]float32](1)
		g.Span = 60
		for _, index := range []trees.Index2[float32]{new(trees.BVH2[float32]), must(trees.NewRTree2[float32](trees.RTreeOptions{}))} {
			w := newSwarm(g, kit.Scale(2000, 500), 1)
			require.NoError(t, index.Load(numbered(w.boxes)))
			for range kit.Scale(150, 60) {
				w.advance()
				w.update(t, index, bulk)
			}
			var fresh trees.BVH2[float32]
			require.NoError(t, fresh.Load(numbered(w.boxes)))
			require.Less(t, leafSize(index), 3*leafSize(&fresh), "%T, bulk %v", index, bulk)
		}
	}
}

// A Load reserves what a Capacity does. Boxes of very different sizes go in different buckets, which must not make the slab grow again.
func TestLoadedBytes(t *testing.T) {
	const n = 20_000
	var flat trees.BVH2[float32]
	require.NoError(t, flat.Load(scene.Items(scene.Mixed[float32, [2]float32](n, 1).Boxes)))
	require.LessOrEqual(t, flat.Stats().Bytes, 70*n)
	var deep trees.BVH3[float32]
	require.NoError(t, deep.Load(scene.Items(scene.Mixed[float32, [3]float32](n, 1).Boxes)))
	require.LessOrEqual(t, deep.Stats().Bytes, 89*n)
}

// Items that jump, or that are replaced, leave overlap high in the tree, which only a rebuild mends.
func TestTreesStayTightUnderJumps(t *testing.T) {
	w := scene.Uniform[float32, [3]float32](8000, 50)
	visits := func(tree *trees.BVH3[float32]) (n int) {
		for node := range tree.Nodes() {
			for _, q := range w.QueryBoxes {
				if q.Overlaps(node.Box) {
					n++
				}
			}
		}
		return n
	}
	var moved, inserted trees.BVH3[float32]
	require.NoError(t, moved.Load(scene.Items(w.Boxes)))
	limit := 5 * visits(&moved) / 2
	for i, b := range w.Boxes {
		require.NoError(t, inserted.Insert(int32(i), b, 1))
		must(moved.Update(int32(i), w.Boxes[(i+1)%len(w.Boxes)]))
		if i%500 == 0 {
			require.LessOrEqual(t, visits(&moved), limit, "after %d jumps", i)
		}
	}
	require.LessOrEqual(t, visits(&inserted), limit, "after inserts")
}
