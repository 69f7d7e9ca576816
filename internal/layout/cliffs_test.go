package layout

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/testing/kit"
)

// workOf returns what some edits of a forest took.
func workOf[V broadside.Vec[float32]](f *forest.Forest[float32, V], edit func()) forest.Work {
	before := f.Work
	edit()
	return forest.Work{Built: f.Work.Built - before.Built, Inserted: f.Work.Inserted - before.Inserted}
}

// cost returns some work in items built. An insert takes about as long as eight of those.
func cost(w forest.Work) float64 { return float64(w.Built + 8*w.Inserted) }

func TestSmallBatchesCostAsSingleInserts(t *testing.T) {
	kit.Long(t)
	const batch, batches = 20, 50
	for _, stride := range []int32{1, 2} {
		items := numbered(newCrowd[vec2](many+batch*batches, 0).boxes)
		for i := range items {
			items[i].ID *= stride
		}
		for _, static := range []int{0, many} {
			batched, single := emptyTree[vec2](0), emptyTree[vec2](0)
			batched.InsertAll(items[:many], static)
			single.InsertAll(items[:many], static)
			slab := cap(batched.f.Blocks)
			for from := many; from < len(items); from += batch {
				batched.InsertAll(items[from:from+batch], 0)
				for _, item := range items[from : from+batch] {
					single.Insert(item.ID, &item.Box, 1, Dynamic)
				}
			}
			require.Equal(t, slab, cap(batched.f.Blocks))
			require.Equal(t, single.f.Reserved(), batched.f.Reserved(), "a new reservation would copy the table of ids")
			require.LessOrEqual(t, cost(batched.f.Work), cost(single.f.Work))
			require.Less(t, batched.f.Bytes(), single.f.Bytes()+single.f.Bytes()/20)
		}
	}
}

func TestCapacityHoldsWhileKeptFull(t *testing.T) {
	kit.Long(t)
	const n = many / 2
	c := newCrowd[vec2](n, 0)
	for name, place := range map[string]func(i int) broadside.Box2[float32]{
		"at random": func(int) broadside.Box2[float32] { return c.anywhere() },
		// One item in eight lands in a fixed strip, so all leaves there are left nearly empty as the others move on.
		"moving on": func(i int) broadside.Box2[float32] {
			b := c.anywhere()
			if i%8 != 0 {
				b = broadside.BoxAt2(vec2{float32(i / 50), b.Min[1]}, vec2{1, 1})
			}
			return b
		},
		"of many sizes": func(i int) broadside.Box2[float32] { return c.anywhere().Expand(float32(int(1) << (i % 4 * (i % 5)))) },
	} {
		tree := emptyTree[vec2](n)
		slab := cap(tree.f.Blocks)
		requireBoundedEdits(t, tree, 2*4*n, func(edit int) {
			if id := edit / 2; edit%2 == 1 {
				box := place(id)
				tree.Insert(int32(id), &box, 1, Dynamic)
			} else if id >= n {
				tree.Remove(tree.f.Find(int32(id - n)))
			}
		})
		require.NoError(t, tree.Validate(), name)
		require.Equal(t, slab, cap(tree.f.Blocks), name)
	}
}

// Taking all but one item from each leaf frees no block, and new items then need blocks of their own.
func TestCapacityHoldsAfterThinning(t *testing.T) {
	c := newCrowd[vec2](many, 0)
	tree := emptyTree[vec2](many)
	tree.Load(surveyed(c.boxes))
	slab := cap(tree.f.Blocks)
	for i, id := range shape(tree.f, forest.Top, nil) {
		if i%8 != 0 {
			tree.Remove(tree.f.Find(int32(id)))
			box := broadside.BoxAt2(vec2{-c.boxes[id].Max[0], c.boxes[id].Min[1]}, vec2{1, 1})
			tree.Insert(int32(id), &box, 1, Dynamic)
		}
	}
	require.Equal(t, slab, cap(tree.f.Blocks))
}

// jump moves one box in some to a random place.
func (c *crowd[V]) jump(oneIn int) []broadside.Box[float32, V] {
	for range len(c.boxes) / oneIn {
		c.boxes[c.random.IntN(len(c.boxes))] = c.anywhere()
	}
	return c.boxes
}

func TestCapacityHoldsUnderBulkJumps(t *testing.T) {
	kit.Long(t)
	c := newCrowd[vec2](many/2, 0)
	tree := emptyTree[vec2](many / 2)
	slab := cap(tree.f.Blocks)
	insertEach(t, tree, c.boxes, 0)
	play(tree, c.ids, 100, func(int) []broadside.Box2[float32] { return c.jump(25) })
	require.Equal(t, slab, cap(tree.f.Blocks))
	requireTight(t, tree, c.boxes, 1.5)
}

func TestNearlyFullRoomCostsNoUpkeep(t *testing.T) {
	kit.Long(t)
	const n = many * 124 / 100
	costWith := func(capacity int) float64 {
		c := newCrowd[vec2](n, 0)
		tree := emptyTree[vec2](capacity)
		tree.Load(surveyed(c.boxes[:many]))
		insertEach(t, tree, c.boxes, many)
		return cost(workOf(tree.f, func() {
			play(tree, c.ids, 30, func(int) []broadside.Box2[float32] { return c.jump(100) })
		}))
	}
	require.LessOrEqual(t, costWith(0), 1.5*costWith(2*n))
}

func TestFewSurvivorsCostAsAFreshTree(t *testing.T) {
	const left = 500
	c := newCrowd[vec2](2*many, 1)
	cut, fresh := loadedTree(c.boxes), loadedTree(c.boxes[:left])
	for _, id := range c.ids[left:] {
		cut.Remove(cut.f.Find(id))
	}
	require.Less(t, cut.f.BlockCount(), 2*fresh.f.BlockCount())
	c.boxes = c.boxes[:left]
	var cutCost, freshCost float64
	for range 100 {
		c.bounce()
		cutCost += cost(workOf(cut.f, func() { moveAll(cut, c.ids[:left], c.boxes) }))
		freshCost += cost(workOf(fresh.f, func() { moveAll(fresh, c.ids[:left], c.boxes) }))
	}
	require.Less(t, cutCost, 2*freshCost)
	requireTight(t, cut, c.boxes, 1.5)
}

// The median of a leaf of two may be the corner of the item that jumped.
func TestJumpFromALeafOfTwo(t *testing.T) {
	c := newCrowd[vec2](1024, 0)
	tree := loadedTree(c.boxes)
	leaf := shape(tree.f, forest.Top, nil)[:8]
	for _, id := range leaf[2:] {
		tree.Remove(tree.f.Find(int32(id)))
	}
	far := broadside.BoxAt2(vec2{c.side, c.side}, vec2{1, 1})
	work := workOf(tree.f, func() { moveAll(tree, []int32{int32(leaf[0])}, []broadside.Box2[float32]{far}) })
	require.EqualValues(t, 2, work.Inserted)
}
