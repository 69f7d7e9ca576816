package layout

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// cellRig is a Grid or a Loose over a crowd's cube.
type cellRig[V broadside.Vec[float32]] struct {
	*Layout[float32, V]
	cells *cells[float32, V]
}

type cellMaker[V broadside.Vec[float32]] func(side float32, capacity int) cellRig[V]

func gridOf[V broadside.Vec[float32]](cellSize float64) cellMaker[V] {
	return func(side float32, capacity int) cellRig[V] {
		var origin V
		counts := [3]int{1, 1, 1}
		for k := range len(origin) {
			counts[k] = int(math.Ceil(float64(side+1) / cellSize))
		}
		g := NewGrid(New(forest.New[float32, V](1)), origin, cellSize, counts, capacity)
		return cellRig[V]{g.cells.layout, &g.cells}
	}
}

func looseOf[V broadside.Vec[float32]](maxDepth, maxItems int) cellMaker[V] {
	return func(side float32, capacity int) cellRig[V] {
		var world broadside.Box[float32, V]
		for k := range len(world.Max) {
			world.Max[k] = side + 1
		}
		l := NewLoose(New(forest.New[float32, V](1)), world, maxDepth, maxItems, 1.5, capacity)
		return cellRig[V]{l.cells.layout, &l.cells}
	}
}

// inAllCells runs a test with usual cells, with tiny ones, and with crowded ones.
func inAllCells[V broadside.Vec[float32]](test func(*testing.T, cellMaker[V])) func(*testing.T) {
	return func(t *testing.T) {
		for name, create := range map[string]cellMaker[V]{
			"grid": gridOf[V](4), "fine grid": gridOf[V](0.6), "coarse grid": gridOf[V](1000),
			"loose": looseOf[V](8, 16), "deep loose": looseOf[V](12, 2), "shallow loose": looseOf[V](2, 16),
		} {
			t.Run(name, func(t *testing.T) { test(t, create) })
		}
	}
}

func (create cellMaker[V]) loaded(side float32, boxes []broadside.Box[float32, V]) cellRig[V] {
	r := create(side, 0)
	r.Load(surveyed(boxes))
	return r
}

func (r cellRig[V]) moveAll(ids []int32, boxes []broadside.Box[float32, V]) forest.Work {
	addrs, _ := r.f.Locate(ids, boxes)
	return workOf(r.f, func() { r.UpdateAll(addrs, boxes) })
}

// stays reports whether an item would stay in its bucket with a box.
func (r cellRig[V]) stays(id int32, box *broadside.Box[float32, V]) bool {
	s := r.f.Find(id)
	return r.cells.Judge(s, box) != escaped
}

// belongs is stays, except that a grid may keep a box that has grown too long in the tile of its centre.
func (r cellRig[V]) belongs(id int32, box *broadside.Box[float32, V]) bool {
	var center broadside.Box[float32, V]
	for k := range len(box.Min) {
		center.Min[k] = middle(box.Min[k], box.Max[k])
	}
	center.Max = center.Min
	_, isGrid := r.cells.division.(*Grid[float32, V])
	return r.stays(id, box) || isGrid && r.stays(id, &center)
}

// requireHolds checks that the items have these boxes, and that each belongs where it is.
func (r cellRig[V]) requireHolds(t *testing.T, boxes []broadside.Box[float32, V]) {
	t.Helper()
	require.NoError(t, r.Validate())
	require.Equal(t, len(boxes), r.f.Len)
	var got broadside.Box[float32, V]
	for id := range int32(len(boxes)) {
		r.f.BoxAt(r.f.Find(id), &got)
		if got != boxes[id] || !r.belongs(id, &got) {
			require.FailNowf(t, "wrong box or bucket", "item %d has %v, and should have %v", id, got, boxes[id])
		}
	}
	r.requireSettled(t, forest.Top)
}

// requireSettled checks that no cell below a block is due to split or to merge.
func (r cellRig[V]) requireSettled(t *testing.T, above block.Ref) {
	c := r.cells
	for lane := range block.Lanes {
		s := above.Addr(lane)
		size := r.f.SizeAt(s)
		split := c.dividesCell(r.f.At(s))
		if split {
			r.requireSettled(t, r.f.At(s))
		}
		switch {
		case size == 0 || c.holdsPart(s):
		case split && size <= (c.maxItems+1)/2, !split && size > c.maxItems && c.division.Divisible(s):
			require.FailNowf(t, "a cell is not settled", "it has %d items, and split is %v", size, split)
		}
	}
}
