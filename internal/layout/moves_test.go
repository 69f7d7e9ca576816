package layout

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
)

// many is enough items for about ten chunks.
const many = 20_000

// play runs frames of bulk moves, and returns the most items that one of them rebuilt.
func play[V broadside.Vec[float32]](tree treeRig[V], ids []int32, frames int, next func(frame int) []broadside.Box[float32, V]) (most int64) {
	for frame := range frames {
		before := tree.f.Work.Built
		moveAll(tree, ids, next(frame))
		most = max(most, tree.f.Work.Built-before)
	}
	return most
}

func (c *crowd[V]) next(int) []broadside.Box[float32, V] {
	c.bounce()
	return c.boxes
}

func TestBouncingIsMendedInPieces(t *testing.T) { inBothDimensions(t, bouncing[vec2], bouncing[vec3]) }

func bouncing[V broadside.Vec[float32]](t *testing.T) {
	c := newCrowd[V](many, 0.25)
	tree := loadedTree(c.boxes)
	require.LessOrEqual(t, play(tree, c.ids, 60, c.next), int64(many/2))
	require.Less(t, tree.f.Work.Inserted, int64(60*many/50), "few items leave their regions")
	requireTight(t, tree, c.boxes, 1.3)
}

func TestJitterCostsNoUpkeep(t *testing.T) {
	c := newCrowd[vec2](many, 0)
	tree := loadedTree(c.boxes)
	shaken := [2][]broadside.Box[float32, vec2]{c.boxes, c.mapped(func(x float32) float32 { return x + c.random.Float32()/50 })}
	require.Zero(t, play(tree, c.ids, 20, func(frame int) []broadside.Box[float32, vec2] { return shaken[frame%2] }))
	require.Zero(t, tree.f.Work.Inserted)
}

// A tree is smaller after these than it was when built, and yet far worse.
func TestContractionIsSeen(t *testing.T) { inBothDimensions(t, contraction[vec2], contraction[vec3]) }

func contraction[V broadside.Vec[float32]](t *testing.T) {
	c := newCrowd[V](many, 0.5)
	tree := loadedTree(c.mapped(func(float32) float32 { return 1000 * c.side * c.random.Float32() }))
	moveAll(tree, c.ids, c.boxes)
	requireTight(t, tree, c.boxes, 1.3)

	closing := func(frame int) []broadside.Box[float32, V] {
		c.bounce()
		scale := max(10-float32(frame)/3, 1)
		return c.mapped(func(x float32) float32 { return x * scale })
	}
	tree = loadedTree(closing(0))
	play(tree, c.ids, 50, closing)
	requireTight(t, tree, c.boxes, 1.5)
}

func TestPlanesFollowADrift(t *testing.T) {
	c := newCrowd[vec2](many, 0.1)
	tree := loadedTree(c.boxes)
	var boxes []broadside.Box[float32, vec2]
	play(tree, c.ids, 60, func(frame int) []broadside.Box[float32, vec2] {
		c.bounce()
		boxes = c.mapped(func(x float32) float32 { return x + 5*float32(frame) })
		return boxes
	})
	require.Greater(t, tree.f.Work.Built, int64(2*many))
	require.Less(t, tree.f.Work.Inserted, int64(many/4))
	requireTight(t, tree, boxes, 1.3)
}

func TestOnlyJumpedItemsAreReinserted(t *testing.T) { inBothDimensions(t, jumps[vec2], jumps[vec3]) }

func jumps[V broadside.Vec[float32]](t *testing.T) {
	const frames, jumping = 30, many / 100
	c := newCrowd[V](many, 0)
	tree := loadedTree(c.boxes)
	play(tree, c.ids, frames, func(int) []broadside.Box[float32, V] { return c.jump(many / jumping) })
	require.InDelta(t, frames*jumping, tree.f.Work.Inserted, frames*jumping/4)
	require.Less(t, tree.f.Work.Built-many, int64(frames*many/6))
	requireTight(t, tree, c.boxes, 1.5)
}

func TestFewMoversCostLittle(t *testing.T) {
	const movers = 100
	c := newCrowd[vec2](many, 0.25)
	tree := loadedTree(c.boxes)
	still := c.boxes[movers:]
	c.boxes = c.boxes[:movers]
	most := play(tree, c.ids[:movers], 600, c.next)
	require.LessOrEqual(t, most, int64(maxChunk))
	require.Less(t, tree.f.Work.Built-many, int64(2*600*movers))
	requireTight(t, tree, append(c.boxes, still...), 1.5)
}

func TestSingleMovesAreMendedToo(t *testing.T) {
	kit.Long(t)
	c := newCrowd[vec2](many/2, 0.25)
	tree := loadedTree(c.boxes)
	for range 40 {
		c.bounce()
		requireBoundedEdits(t, tree, len(c.ids), func(i int) { tree.Update(tree.f.Find(c.ids[i]), &c.boxes[i]) })
	}
	requireTight(t, tree, c.boxes, 1.3)
}

func TestLayersPayForThemselves(t *testing.T) {
	c := newCrowd[vec2](2*many, 0.25)
	tree := emptyTree[vec2](0)
	tree.InsertAll(numbered(c.boxes)[many:], many)
	tree.InsertAll(numbered(c.boxes)[:many], 0)
	c.boxes = c.boxes[:many]
	addrs := func() (all []uint32) {
		for id := int32(many); id < 2*many; id++ {
			all = append(all, uint32(tree.f.Find(id)))
		}
		return all
	}
	before := addrs()
	require.Positive(t, play(tree, c.ids[:many], 20, c.next))
	require.Equal(t, before, addrs())
}
