package kit

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/soa"
)

// Columns is a caller's own storage, to be wrapped.
type Columns[T broadside.Float, V broadside.Vec[T]] struct {
	Min, Max   [][]T
	Categories []uint32
}

// NewColumns copies items, valid or not, into columns on the heap.
func NewColumns[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V]) *Columns[T, V] {
	return PlaceColumns(items, func() []T { return make([]T, len(items)) }, make([]uint32, len(items)))
}

// PlaceColumns copies items into the given memory.
func PlaceColumns[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V], column func() []T, categories []uint32) *Columns[T, V] {
	c := &Columns[T, V]{Categories: categories}
	for a := range len(*new(V)) {
		c.Min, c.Max = append(c.Min, column()), append(c.Max, column())
		for i, item := range items {
			c.Min[a][i], c.Max[a][i], categories[i] = item.Box.Min[a], item.Box.Max[a], item.Category
		}
	}
	return c
}

// Wrap returns a view of the columns.
func (c *Columns[T, V]) Wrap(tb testing.TB) *soa.Boxes[T, V] {
	tb.Helper()
	var boxes soa.Boxes[T, V]
	require.NoError(tb, boxes.Wrap(c.Min, c.Max, c.Categories))
	return &boxes
}
