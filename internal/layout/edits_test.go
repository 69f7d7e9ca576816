package layout

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/testing/kit"
)

// requireBoundedEdits runs some single edits, and checks that none does the work of more than about two chunks.
func requireBoundedEdits[V broadside.Vec[float32]](t *testing.T, tree treeRig[V], n int, edit func(i int)) {
	t.Helper()
	for i := range n {
		before := tree.f.Work
		edit(i)
		built, inserted := tree.f.Work.Built-before.Built, tree.f.Work.Inserted-before.Inserted
		if built > 2*maxChunk || inserted > maxChunk/4 {
			require.FailNowf(t, "too much work", "edit %d rebuilt %d items and inserted %d", i, built, inserted)
		}
	}
}

func insertEach[V broadside.Vec[float32]](t *testing.T, tree treeRig[V], boxes []broadside.Box[float32, V], first int) {
	t.Helper()
	requireBoundedEdits(t, tree, len(boxes)-first, func(i int) { tree.Insert(int32(first+i), &boxes[first+i], 1, Dynamic) })
}

func (p *partitions[T, V]) depth(id regionID) int {
	if r := &p.regions[id]; !r.isChunk() {
		return 1 + max(p.depth(r.parts[0]), p.depth(r.parts[1]))
	}
	return 0
}

func TestInsertsInAnyOrder(t *testing.T) {
	kit.Long(t)
	type box = broadside.Box[float32, vec2]
	const n = 4 * many
	c := newCrowd[vec2](n, 0)
	at := func(x, y int) box { return broadside.BoxAt2(vec2{float32(x), float32(y)}, vec2{1, 1}) }
	for name, place := range map[string]func(i int) box{
		"at random":      func(i int) box { return c.boxes[i] },
		"row by row":     func(i int) box { return at(2*(i%300), 2*(i/300)) },
		"along a line":   func(i int) box { return at(-2*i, 0) },
		"on a diagonal":  func(i int) box { return at(2*i+i%3, -2*i+i%5) },
		"all in a place": func(int) box { return at(3, 4) },
	} {
		t.Run(name, func(t *testing.T) {
			boxes := make([]box, n)
			for i := range boxes {
				boxes[i] = place(i)
			}
			tree := emptyTree[vec2](n)
			slab := cap(tree.f.Blocks)
			insertEach(t, tree, boxes, 0)
			require.Equal(t, slab, cap(tree.f.Blocks), "the slab grew within its capacity")
			require.Less(t, tree.f.Work.Built, int64(5*n))
			top := tree.regionBelow(homeOf(Dynamic, 0))
			require.LessOrEqual(t, tree.kd.depth(top), 2*bits.Len32(uint32(tree.kd.regions[top].chunks)))
			requireTight(t, tree, boxes, 1.6)
		})
	}
}

func TestALoadLeavesRoom(t *testing.T) {
	kit.Long(t)
	inBothDimensions(t, loadLeavesRoom[vec2], loadLeavesRoom[vec3])
}

func loadLeavesRoom[V broadside.Vec[float32]](t *testing.T) {
	c := newCrowd[V](many+many/4, 0)
	tree := loadedTree(c.boxes[:many])
	slab := cap(tree.f.Blocks)
	requireBoundedEdits(t, tree, many, func(int) {
		id := c.random.IntN(many)
		tree.Remove(tree.f.Find(int32(id)))
		c.boxes[id] = c.anywhere()
		tree.Insert(int32(id), &c.boxes[id], 1, Dynamic)
	})
	insertEach(t, tree, c.boxes, many)
	require.Equal(t, slab, cap(tree.f.Blocks))
	requireTight(t, tree, c.boxes, 1.3)
}

func TestRemovalsMergeChunks(t *testing.T) {
	kit.Long(t)
	c := newCrowd[vec2](2*many, 0)
	for name, order := range map[string]func(a, b broadside.Box[float32, vec2]) int{
		"at random":     func(_, _ broadside.Box[float32, vec2]) int { return 0 },
		"from one side": func(a, b broadside.Box[float32, vec2]) int { return int(a.Min[0]) - int(b.Min[0]) },
	} {
		t.Run(name, func(t *testing.T) {
			const left = many / 20
			boxes := slices.Clone(c.boxes)
			slices.SortStableFunc(boxes, order)
			tree := loadedTree(boxes)
			requireBoundedEdits(t, tree, len(boxes)-left, func(i int) { tree.Remove(tree.f.Find(int32(len(boxes) - 1 - i))) })
			requireTight(t, tree, boxes[:left], 1.6)
			require.Less(t, tree.f.BlockCount(), 3*forest.BlocksFor(left))

			tree.Shrink()
			requireTight(t, tree, boxes[:left], 1.3)
			fresh := loadedTree(boxes[:left])
			require.Less(t, tree.f.Bytes()+tree.Bytes(), fresh.f.Bytes()+fresh.Bytes())
			insertEach(t, tree, boxes, left)
			requireTight(t, tree, boxes, 1.6)
		})
	}
}

func TestShrinkLeavesUneditedChunksAlone(t *testing.T) {
	c := newCrowd[vec2](many, 0)
	tree := loadedTree(c.boxes)
	tree.Remove(tree.f.Find(many - 1))
	before := tree.f.Work.Built
	tree.Shrink()
	require.LessOrEqual(t, tree.f.Work.Built-before, int64(maxChunk))
	require.Equal(t, tree.f.BlockCount(), cap(tree.f.Blocks))
	requireTight(t, tree, c.boxes[:many-1], 1.05)
}

// The classes are first chosen when all boxes are large, or all points.
func TestClassesFollowTheItems(t *testing.T) {
	kit.Long(t)
	for _, size := range []float32{0, 100} {
		c := newCrowd[vec2](3*many, 0)
		for i := range c.boxes {
			if i < 4000 {
				c.boxes[i] = broadside.BoxAt2(c.boxes[i].Min, vec2{size, size})
			} else if i%500 == 0 {
				c.boxes[i] = c.boxes[i].Expand(50)
			}
		}
		tree := emptyTree[vec2](0)
		insertEach(t, tree, c.boxes, 0)
		requireTight(t, tree, c.boxes, 1.5)
	}
}

func TestEndlessLines(t *testing.T) {
	c := newCrowd[vec2](many, 0)
	for i := range c.boxes {
		c.boxes[i].Min[i%2] = float32(math.Inf(-1))
		c.boxes[i].Max[i%2] = float32(math.Inf(1))
	}
	tree := emptyTree[vec2](0)
	insertEach(t, tree, c.boxes, 0)
	require.NoError(t, tree.Validate())
	probes := newCrowd[vec2](many, 0).boxes
	require.Less(t, visits(tree.f, probes), 2*visits(loadedTree(c.boxes).f, probes))
}

// shape lists the ids of a tree in the order that queries find them in.
func shape[V broadside.Vec[float32]](f *forest.Forest[float32, V], r block.Ref, ids []uint32) []uint32 {
	for lane, ref := range f.Block(r).Refs {
		switch {
		case f.Live(r)>>lane&1 == 0:
		case r.IsLeaf():
			ids = append(ids, ref)
		default:
			ids = shape(f, block.Ref(ref), ids)
		}
	}
	return ids
}

func TestCopiesAndRollbacksGoOnAlike(t *testing.T) {
	c := newCrowd[vec2](many/2, 0.5)
	original := loadedTree(c.boxes)
	play(original, c.ids, 7, c.next)

	copied := emptyTree[vec2](10 * many)
	copied.f.CopyFrom(original.f)
	copied.tree.CopyFrom(original.tree)

	rolledBack := emptyTree[vec2](0)
	rolledBack.f.CopyFrom(original.f)
	rolledBack.tree.CopyFrom(original.tree)
	rolledBack.f.Publish()
	rolledBack.tree.Transact(func() bool {
		other := newCrowd[vec2](many, 1)
		insertEach(t, rolledBack, other.boxes, many/2)
		play(rolledBack, other.ids, 3, other.next)
		for id := range int32(many - 100) {
			rolledBack.Remove(rolledBack.f.Find(id))
		}
		rolledBack.Shrink()
		return false
	})

	for frame := range 15 {
		c.bounce()
		for i := frame; i < len(c.boxes); i += 20 {
			c.boxes[i] = c.anywhere()
		}
		for _, tree := range []treeRig[vec2]{original, copied, rolledBack} {
			moveAll(tree, c.ids, c.boxes)
			require.NoError(t, tree.Validate())
			require.True(t, slices.Equal(shape(original.f, forest.Top, nil), shape(tree.f, forest.Top, nil)), "frame %d", frame)
		}
	}
}
