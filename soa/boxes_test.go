package soa_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/soa"
)

// requireHolds checks that both At and a scan see exactly these items, whose ids it renumbers.
func requireHolds[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], boxes *soa.Boxes[T, V], items []broadside.Item[T, V]) {
	t.Helper()
	got := make([]broadside.Item[T, V], boxes.Len())
	for i := range got {
		got[i].ID = int32(i)
		got[i].Box, got[i].Category = boxes.At(i)
	}
	for i := range items {
		items[i].ID = int32(i)
	}
	kit.Equal(t, items, got, "contents")
	s := g.AnyShape(items)
	kit.Equal(t, oracle.IDs(s.Hits(items)), kernels.AppendIDs(nil, boxes, kit.Query(s)), "%v", s)
}

func TestEdits(t *testing.T) { kit.Everywhere(t, edits, edits, edits, edits) }

func edits[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	var boxes soa.Boxes[T, V]
	var items []broadside.Item[T, V]
	for range kit.Scale(2000, 300) {
		requireHolds(t, g, &boxes, items)
		item, last := g.Items(1)[0], len(items)-1
		switch op := g.Intn(200); {
		case op < 100 || last < 0:
			require.NoError(t, boxes.Append(item.Box, item.Category))
			items = append(items, item)
		case op < 140:
			i := g.Intn(len(items))
			require.NoError(t, boxes.Set(i, item.Box, item.Category))
			items[i] = item
		case op < 190:
			i := g.Intn(len(items))
			boxes.SwapRemove(i)
			items[i], items = items[last], items[:last]
		case op < 199:
			boxes.Grow(g.Intn(100))
		default:
			boxes.Reset()
			items = nil
		}
	}
}

func TestRefusals(t *testing.T) { kit.Spaces(t, refusals, refusals, refusals, refusals) }

func refusals[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	var boxes soa.Boxes[T, V]
	items := g.Items(3)
	boxes.Grow(50) // an index past the end must fail even where there is room
	for _, item := range items {
		require.NoError(t, boxes.Append(item.Box, item.Category))
	}
	for _, b := range g.BadBoxes() {
		require.ErrorIs(t, boxes.Append(b, 1), broadside.ErrInvalid, "%v", b)
		require.ErrorIs(t, boxes.Set(1, b, 1), broadside.ErrInvalid, "%v", b)
	}
	require.ErrorIs(t, boxes.Append(g.Box(), 0), broadside.ErrInvalid)
	require.ErrorIs(t, boxes.Set(1, g.Box(), 0), broadside.ErrInvalid)
	for _, i := range []int{-1, 3, 1 << 30} {
		require.ErrorIs(t, boxes.Set(i, g.Box(), 1), broadside.ErrInvalid)
		assert.Panics(t, func() { boxes.At(i) })
		assert.Panics(t, func() { boxes.SwapRemove(i) })
	}
	requireHolds(t, g, &boxes, items)
}

func TestWrap(t *testing.T) { kit.Everywhere(t, wrap, wrap, wrap, wrap) }

func wrap[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	items := g.Items(21)
	c := kit.NewColumns(items)
	var boxes soa.Boxes[T, V]
	require.NoError(t, boxes.Append(g.Box(), 1))
	require.NoError(t, boxes.Wrap(c.Min, c.Max, c.Categories))
	requireHolds(t, g, &boxes, items)

	t.Run("is a view", func(t *testing.T) {
		c.Max[1][20], c.Categories[4] = kit.Inf[T](), 64
		items[20].Box.Max[1], items[4].Category = kit.Inf[T](), 64
		requireHolds(t, g, &boxes, items)
	})
	t.Run("refuses ragged columns", func(t *testing.T) {
		refused := func(lo, hi [][]T, categories []uint32) {
			t.Helper()
			require.ErrorIs(t, boxes.Wrap(lo, hi, categories), broadside.ErrInvalid)
			requireHolds(t, g, &boxes, items)
		}
		other := kit.NewColumns(g.Items(9))
		refused(other.Min[1:], other.Max, nil)
		refused(other.Min, append(other.Max, other.Max[0]), nil)
		refused(other.Min, other.Max, other.Categories[1:])
		refused(other.Min, other.Max, c.Categories)
		for _, side := range [][][]T{other.Min, other.Max} {
			for a, whole := range side {
				side[a] = whole[1:]
				refused(other.Min, other.Max, nil)
				side[a] = whole
			}
		}
	})
	t.Run("nil categories mean All", func(t *testing.T) {
		require.NoError(t, boxes.Wrap(c.Min, c.Max, nil))
		for i := range items {
			items[i].Category = broadside.All
		}
		for range 20 {
			requireHolds(t, g, &boxes, items)
		}
	})
	t.Run("empty", func(t *testing.T) {
		require.NoError(t, boxes.Wrap(make([][]T, g.Dim()), make([][]T, g.Dim()), nil))
		requireHolds(t, g, &boxes, nil)
	})
}

func TestEditsOfAView(t *testing.T) {
	g := kit.NewGen[float64, [2]float64](1)
	items := g.Items(10)
	c := kit.NewColumns(items)
	boxes := c.Wrap(t)
	items[2].Box = g.Cube(50, 51)
	require.NoError(t, boxes.Set(2, items[2].Box, items[2].Category))
	requireHolds(t, g, c.Wrap(t), items)

	// From here on the caller's columns must be left alone, even where the view has room in them.
	boxes.SwapRemove(9)
	require.NoError(t, boxes.Append(g.Cube(60, 61), 1))
	require.NoError(t, boxes.Set(0, g.Cube(60, 61), 1))
	boxes = c.Wrap(t)
	boxes.Reset()
	require.NoError(t, boxes.Append(g.Cube(60, 61), 1))
	requireHolds(t, g, c.Wrap(t), items)

	require.NoError(t, boxes.Wrap(c.Min, c.Max, nil))
	require.ErrorIs(t, boxes.Set(0, g.Box(), 1), broadside.ErrInvalid, "there is no column for the category")
	require.NoError(t, boxes.Append(g.Cube(60, 61), 4))
	for i := range items {
		items[i].Category = broadside.All
	}
	requireHolds(t, g, boxes, append(items, broadside.Item2[float64]{Box: g.Cube(60, 61), Category: 4}))
}

func TestCopyOfAViewKeepsCategory0Hidden(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	for _, n := range []int{2, 20, 200} {
		items := make([]broadside.Item2[float32], n)
		items[1].Category = 1
		boxes := kit.NewColumns(items).Wrap(t)
		require.NoError(t, boxes.Append(g.Cube(0, 1), 1))
		assert.Equal(t, []int32{1, int32(n)}, kernels.AppendIDs(nil, boxes, broadside.InBox(g.Cube(-1, 1))))
	}
}

func TestWrapLimit(t *testing.T) {
	column := kit.Zeros[float32](t, 1<<27+1)
	var boxes soa.Boxes2[float32]
	require.ErrorIs(t, boxes.Wrap([][]float32{column, column}, [][]float32{column, column}, nil), broadside.ErrLimit)
	require.Zero(t, boxes.Len())
	column = column[1:]
	require.NoError(t, boxes.Wrap([][]float32{column, column}, [][]float32{column, column}, nil))
	require.ErrorIs(t, boxes.Append(broadside.Box2[float32]{}, broadside.All), broadside.ErrLimit)
}

func TestNoAllocation(t *testing.T) {
	g := kit.NewGen[float32, [3]float32](1)
	items := g.Items(100)
	c := kit.NewColumns(items)
	var view, own soa.Boxes3[float32]
	var err error
	kit.NoAllocs(t, "Wrap", func() {
		err = view.Wrap([][]float32{c.Min[0], c.Min[1], c.Min[2]}, [][]float32{c.Max[0], c.Max[1], c.Max[2]}, nil)
	})
	require.NoError(t, err)

	fill := func() {
		for _, item := range items {
			err = cmp.Or(err, own.Append(item.Box, item.Category))
		}
	}
	own.Grow(20 * len(items))
	kit.NoAllocs(t, "Append after Grow", fill)
	assert.Less(t, kit.AllocatedBytes(func() {
		for range 10 {
			fill()
		}
	}), int64(4096), "Grow made too little room")
	kit.NoAllocs(t, "Append after Reset", func() {
		own.Reset()
		fill()
	})
	require.NoError(t, err)
}
