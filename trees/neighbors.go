package trees

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/walk"
)

// Neighbor is a hit without its box and category.
type Neighbor[T broadside.Float] struct {
	ID   int32
	Dist T // the hit's DistSq or Entry; 0 for a box or a frustum
}

// The kernels write an abi.Neighbor. This compiles only if both have the same fields.
var _ = abi.Neighbor[float32](Neighbor[float32]{})

// Neighbors holds the hits of a batch, query by query. [Searcher.FindNeighbors] fills it, and reuses
// its memory. Its zero value is ready to use.
type Neighbors[T broadside.Float] struct {
	groups walk.Groups[Neighbor[T]]
}

// Of returns the hits of the query at a position in the batch. They are valid until the next fill.
func (n *Neighbors[T]) Of(member int) []Neighbor[T] { return n.groups.Of(member) }
