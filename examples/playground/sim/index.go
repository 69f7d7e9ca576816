package sim

import (
	"fmt"
	"iter"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// Indexes are the values of Settings.Index.
var Indexes = []string{"Broadphase", "BVH", "Quadtree", "Grid", "RTree"}

type searcher interface {
	trees.Searcher2[float32]
	Nodes() iter.Seq[trees.Node2[float32]]
}

// index is what a Broadphase and a trees.Index have in common.
type index struct {
	searcher
	update         func(ids []int32, boxes []box) error
	appendContacts func(dst []broadside.Pair) ([]broadside.Pair, error)
}

func newIndex(name string, bodies []box) (index, error) {
	world := box{Max: vec{Width, Height}}
	var plain trees.Index2[float32]
	var err error
	switch name {
	case "Broadphase":
		return newBroadphase(bodies)
	case "BVH":
		plain, err = trees.NewBVH2[float32](trees.BVHOptions{})
	case "Quadtree":
		plain, err = trees.NewQuadtree(world, trees.LooseOptions{})
	case "Grid":
		plain, err = trees.NewGrid(world, trees.GridOptions{CellSize: 8 * float64(typicalSide(len(bodies)))})
	case "RTree":
		plain, err = trees.NewRTree2[float32](trees.RTreeOptions{})
	default:
		err = fmt.Errorf("unknown index %q, want one of %v", name, Indexes)
	}
	if err != nil {
		return index{}, err
	}
	items := make([]broadside.Item2[float32], len(bodies))
	for id, b := range bodies {
		items[id] = broadside.Item2[float32]{ID: int32(id), Box: b, Category: broadside.All}
	}
	pairs := func(dst []broadside.Pair) ([]broadside.Pair, error) { return plain.AppendPairs(dst), nil }
	return index{plain, plain.UpdateAll, pairs}, plain.Load(items)
}

func newBroadphase(boxes []box) (index, error) {
	broad := new(trees.Broadphase2[float32])
	ids := make([]int32, len(boxes))
	bodies := make([]trees.Body2[float32], len(boxes))
	for id, b := range boxes {
		ids[id] = int32(id)
		bodies[id] = trees.Body2[float32]{Box: b, Category: broadside.All}
	}
	step := func(dst []broadside.Pair) ([]broadside.Pair, error) {
		_, _, err := broad.StepContacts()
		for c := range broad.Contacts() {
			dst = append(dst, broadside.Pair{A: c.A, B: c.B})
		}
		return dst, err
	}
	return index{broad, broad.MoveAll, step}, broad.AddAll(ids, bodies)
}
