package layout

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/testing/kit"
)

// wires returns boxes 300 long in a square of 1,000, which lie along x and y in turn, and points among them.
func wires(n int) (boxes, probes []broadside.Box2[float32]) {
	random := newCrowd[vec2](0, 0).random
	for i := range n {
		at := vec2{1000 * random.Float32(), 1000 * random.Float32()}
		var half vec2
		half[i%2] = 150
		boxes = append(boxes, broadside.BoxAt2(at, half))
		probes = append(probes, broadside.BoxAt2(vec2{at[1], at[0]}, vec2{0.5, 0.5}))
	}
	return boxes, probes
}

func TestOptimizePartsLongBoxesByDirection(t *testing.T) {
	kit.Long(t)
	boxes, probes := wires(40_000)
	var apart [2][]broadside.Box2[float32]
	for i, b := range boxes {
		apart[i%2] = append(apart[i%2], b)
	}
	separate := visits(loadedTree(apart[0]).f, probes) + visits(loadedTree(apart[1]).f, probes)
	tree := loadedTree(boxes)
	require.Greater(t, visits(tree.f, probes), 4*separate)
	tree.Optimize()
	require.NoError(t, tree.Validate())
	require.Less(t, visits(tree.f, probes), separate)

	// Inserts and partial rebuilds follow the cuts by side, so every item is in its own region.
	bySide := 0
	for id := range boxes {
		anchor := tree.f.Anchor(tree.f.Find(int32(id)))
		require.Equal(t, anchor, tree.kd.owner(tree.regionBelow(tree.home(anchor)), &boxes[id]).anchor)
		require.True(t, tree.kd.sidesIn(tree.regionAt(anchor), &boxes[id]))
		bySide += query.Bit(tree.kd.underSideCut(tree.regionAt(anchor)))
	}
	require.Greater(t, bySide, len(boxes)/4)
	for id := range int32(len(boxes) / 2) {
		tree.Remove(tree.f.Find(id))
		tree.Insert(id, &boxes[id], 1, Dynamic)
	}
	require.NoError(t, tree.Validate())
}

func TestOptimizeKeepsHugeAndFarBoxesFromTheOthers(t *testing.T) {
	c := newCrowd[vec2](20_000, 0)
	alone := loadedTree(c.boxes)
	alone.Optimize()
	usual := visits(alone.f, c.boxes)
	for name, odd := range map[string]broadside.Box2[float32]{
		"ground": broadside.BoxAt2(vec2{c.side / 2, c.side / 2}, vec2{c.side, c.side}),
		"vast":   broadside.BoxAt2(vec2{}, vec2{1e30, 1e30}),
		"far":    broadside.BoxAt2(vec2{1e30, 0}, vec2{1, 1}),
	} {
		tree := loadedTree(append(slices.Clone(c.boxes), odd))
		tree.Optimize()
		require.NoError(t, tree.Validate(), name)
		require.Less(t, visits(tree.f, c.boxes), usual*3/2, name)
	}
}

func TestUpkeepLeavesOptimizedChunksAlone(t *testing.T) {
	c := newCrowd[vec2](30_000, 0.25)
	tree := loadedTree(c.boxes)
	tree.Optimize()
	leaves := func() map[int32][block.Lanes]uint32 {
		far := map[int32][block.Lanes]uint32{}
		for id, b := range c.boxes {
			if b.Min[0] > c.side*0.75 {
				far[int32(id)] = tree.f.Block(tree.f.Find(int32(id)).Leaf()).Refs
			}
		}
		return far
	}
	before := leaves()
	built := tree.f.Work.Built
	for range 6 {
		for id, b := range c.boxes {
			if b.Min[0] < c.side/8 {
				b.Min[1] = c.side * c.random.Float32()
				b.Max[1] = b.Min[1] + 1
				tree.Update(tree.f.Find(int32(id)), &b)
			}
		}
	}
	require.Greater(t, tree.f.Work.Built, built, "the edited side is rebuilt")
	tree.Shrink()
	require.NoError(t, tree.Validate())
	require.Equal(t, before, leaves())
}

func TestOptimizeCopesWithDegenerateBoxes(t *testing.T) {
	type box = broadside.Box3[float32]
	inf := float32(math.Inf(1))
	at := func(x, y float64) box { return broadside.BoxAt3(vec3{float32(x), float32(y), 0}, vec3{}) }
	for name, shape := range map[string]func(i int) box{
		"identical": func(int) box { return at(1, 1) },
		"on a line": func(i int) box { return at(float64(i), 0) },
		"flat":      func(i int) box { return at(float64(i%80), float64(i/80)) },
		"nested":    func(i int) box { return box{}.Expand(float32(i)) },
		"doubling":  func(i int) box { return at(math.Ldexp(1, i%270-145), -math.Ldexp(1, i/30-100)) },
		"boundless": func(int) box { return box{}.Expand(inf) },
		"vast":      func(i int) box { return at(float64(i%3-1)*math.MaxFloat32, float64(i)) },
		"endless lines": func(i int) box {
			b := at(float64(i), float64(i))
			b.Min[i%3], b.Max[i%3] = -inf, inf
			return b
		},
	} {
		boxes := make([]box, 6000)
		for i := range boxes {
			boxes[i] = shape(i)
		}
		tree := loadedTree(boxes)
		loaded := visits(tree.f, boxes)
		tree.Optimize()
		require.NoError(t, tree.Validate(), name)
		require.Less(t, tree.f.BlockCount(), len(boxes)/2, name)
		// Tiny boxes among huge ones lie deep, since few rays would meet them.
		require.Less(t, visits(tree.f, boxes), 2*loaded+300*bits.Len(uint(len(boxes))), name)
		for id := range int32(len(boxes) / 2) {
			tree.Update(tree.f.Find(id), &boxes[len(boxes)-1-int(id)])
		}
		require.NoError(t, tree.Validate(), name)
	}
}
