package layout

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/testing/kit"
)

func TestCellsPlaceAgainWhatLeft(t *testing.T) {
	kit.Long(t)
	inBothDimensions(t, inAllCells(cellsBounce[vec2]), inAllCells(cellsBounce[vec3]))
}

func cellsBounce[V broadside.Vec[float32]](t *testing.T, create cellMaker[V]) {
	const n = 6000
	c := newCrowd[V](n, 0.1)
	r := create.loaded(c.side, c.boxes)
	require.Zero(t, r.moveAll(c.ids, c.boxes), "nothing has moved")
	for frame := range 50 {
		c.bounce()
		left := 0
		for _, id := range c.ids {
			left += query.Bit(!r.stays(id, &c.boxes[id]))
		}
		work := r.moveAll(c.ids, c.boxes)
		require.LessOrEqual(t, int(work.Inserted), left+n/10, "frame %d", frame)
		require.LessOrEqual(t, int(work.Built), max(n/2, maxChunk), "frame %d", frame)
	}
	r.requireHolds(t, c.boxes)
	require.Less(t, visits(r.f, c.boxes), 2*visits(create.loaded(c.side, c.boxes).f, c.boxes))
}

func TestCellsPayForFewMovers(t *testing.T) { inAllCells(cellsFewMovers)(t) }

func cellsFewMovers(t *testing.T, create cellMaker[vec2]) {
	const movers, frames = 20, 50
	c := newCrowd[vec2](6000, 0)
	r := create.loaded(c.side, c.boxes)
	total := int64(0)
	for range frames {
		for i := range movers {
			c.boxes[i] = c.anywhere()
		}
		work := r.moveAll(c.ids[:movers], c.boxes[:movers])
		total += work.Built + work.Inserted
	}
	r.requireHolds(t, c.boxes)
	require.Less(t, total, int64(16*movers*frames))
}

func TestMassJumpRebuildsOnlyTheDynamicLayer(t *testing.T) {
	const n, static = 4000, 1000
	c := newCrowd[vec2](n, 0)
	r := gridOf[vec2](4)(c.side, 0)
	items := numbered(c.boxes)
	r.InsertAll(items, static)
	var before []block.Addr
	for _, id := range c.ids[:static] {
		before = append(before, r.f.Find(id))
	}
	// One static item moves, a hundred dynamic ones do not, and one is given twice.
	ids := append(slices.Clone(c.ids[static-1:n-100]), static)
	var boxes []broadside.Box[float32, vec2]
	for _, id := range ids {
		c.boxes[id] = c.anywhere()
		boxes = append(boxes, c.boxes[id])
	}
	work := r.moveAll(ids, boxes)
	require.EqualValues(t, n-static, work.Built)
	require.LessOrEqual(t, work.Inserted, int64(1))
	r.requireHolds(t, c.boxes)
	require.Equal(t, static, Size(r.f, Static))
	shifted := 0
	for id, s := range before {
		shifted += query.Bit(r.f.Find(int32(id)) != s)
	}
	require.LessOrEqual(t, shifted, block.Lanes, "only the leaf that the static item came to may split")
}

func TestFastParticlesAreSortedAnew(t *testing.T) {
	const n = 4000
	c := newCrowd[vec3](n, 2)
	r := gridOf[vec3](4).loaded(c.side, c.boxes)
	for range 5 {
		c.bounce()
		work := r.moveAll(c.ids, c.boxes)
		require.EqualValues(t, n, work.Built)
		require.Zero(t, work.Inserted)
	}
	r.requireHolds(t, c.boxes)
}

func TestCellEditsAreBounded(t *testing.T) {
	kit.Long(t)
	inBothDimensions(t, inAllCells(cellEdits[vec2]), inAllCells(cellEdits[vec3]))
}

func cellEdits[V broadside.Vec[float32]](t *testing.T, create cellMaker[V]) {
	// At these sizes, many cells of a default quadtree or octree have only just split.
	var v V
	n := map[int]int{2: 20_000, 3: 10_500}[len(v)]
	c := newCrowd[V](n, 0)
	each := func(r cellRig[V], ids []int32, edit func(id int32)) {
		room := cap(r.f.Blocks)
		for _, id := range ids {
			if work := workOf(r.f, func() { edit(id) }); work.Built > 2*maxChunk || work.Inserted > maxChunk/4 {
				require.FailNowf(t, "too much work", "the edit of %d took %+v", id, work)
			}
		}
		require.Equal(t, room, cap(r.f.Blocks), "the slab grew")
	}
	grown := create.loaded(c.side, c.boxes[:n*4/5])
	each(grown, c.ids[n*4/5:], func(id int32) { grown.Insert(id, &c.boxes[id], 1, Dynamic) })

	r := create(c.side, n)
	each(r, c.ids, func(id int32) { r.Insert(id, &c.boxes[id], 1, Dynamic) })
	each(r, c.ids, func(id int32) {
		c.boxes[id] = c.anywhere()
		r.Update(r.f.Find(id), &c.boxes[id])
	})
	r.requireHolds(t, c.boxes)
	each(r, c.ids[n/50:], func(id int32) { r.Remove(r.f.Find(id)) })
	r.Shrink()
	r.requireHolds(t, c.boxes[:n/50])
}

func TestCellsSurviveAnyMoves(t *testing.T) {
	kit.Long(t)
	inBothDimensions(t, inAllCells(cellsAnyMoves[vec2]), inAllCells(cellsAnyMoves[vec3]))
}

// cellsAnyMoves has parts of a crowd, in both layers, gather, scatter, and change their sizes.
func cellsAnyMoves[V broadside.Vec[float32]](t *testing.T, create cellMaker[V]) {
	const n = 4000
	c := newCrowd[V](n, 0)
	r := create(c.side, 0)
	items := numbered(c.boxes)
	for i := range items {
		items[i].Category = 1 << c.random.IntN(12)
	}
	r.InsertAll(items, n/4)
	for range 30 {
		scale := []float32{1, 0.3, 0.01}[c.random.IntN(3)]
		ids := make([]int32, []int{3, 200, n / 2, 2 * n}[c.random.IntN(4)])
		boxes := make([]broadside.Box[float32, V], len(ids))
		for i := range ids {
			box := c.anywhere()
			for k := range len(box.Min) {
				box.Min[k] *= scale
				box.Max[k] = box.Min[k] + 0.5
			}
			if c.random.IntN(20) == 0 {
				box = box.Expand([]float32{3, 20, query.Inf[float32]()}[c.random.IntN(3)])
			}
			ids[i] = c.random.Int32N(n)
			boxes[i] = box
			c.boxes[ids[i]] = box
		}
		r.moveAll(ids, boxes)
		r.requireHolds(t, c.boxes)
		require.Equal(t, n/4, Size(r.f, Static))
	}
}

func TestLinesInsertedInCells(t *testing.T) {
	c := newCrowd[vec2](5000, 0)
	queries := slices.Clone(c.boxes)
	for i := range c.boxes {
		c.boxes[i].Min[i%2] = -query.Inf[float32]()
		c.boxes[i].Max[i%2] = query.Inf[float32]()
	}
	for _, create := range []cellMaker[vec2]{gridOf[vec2](4), looseOf[vec2](8, 16)} {
		r := create(c.side, 0)
		for _, id := range c.ids {
			r.Insert(id, &c.boxes[id], 1, Dynamic)
		}
		r.requireHolds(t, c.boxes)
		require.Less(t, visits(r.f, queries), 2*visits(create.loaded(c.side, c.boxes).f, queries))
	}
}

func TestGridCodesInterleave(t *testing.T) {
	shape := newGridShape([3]float64{}, 1, [3]int{5000, 3, 1})
	code := func(x, y float32) uint32 {
		return codeOf(shape, &broadside.Box[float32, vec2]{Min: vec2{x, y}, Max: vec2{x, y}})
	}
	require.Equal(t, 13+2, shape.width)
	require.EqualValues(t, 0b0111, code(3, 1))
	require.EqualValues(t, 0b100_0000_0001_1001, code(4096+4+1, 2))
	require.Equal(t, code(4999, 2), code(5000, 3), "the far faces belong to the last cells")
	require.Equal(t, shape.noCell, code(-0.5, 0))
	for x := range 5000 {
		require.Equal(t, x, shape.axes[0].coordinate(code(float32(x), 1)))
	}
}
