package work

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// Structure is what holds the boxes.
type Structure string

// Those with capitals are types of the library.
const (
	None       Structure = "none" // a plain slice
	Flat       Structure = "flat" // columns for the flat kernels
	Mesh       Structure = "Mesh"
	BVH        Structure = "BVH"
	Loose      Structure = "Loose"
	Grid       Structure = "Grid"
	RTree      Structure = "RTree"
	Broadphase Structure = "Broadphase"
)

// Config is a structure, and those of its options that are not the default.
type Config struct {
	Structure Structure
	Capacity  int
	CellSize  float64 // of a Grid
	Workers   int     // of a BVH or a Broadphase
}

func (c Config) bvhOptions() trees.BVHOptions {
	return trees.BVHOptions{Capacity: c.Capacity, Workers: c.Workers}
}

// NewIndex returns an empty index.
func NewIndex[T broadside.Float, V broadside.Vec[T]](c Config, world broadside.Box[T, V]) (trees.Index[T, V], error) {
	switch c.Structure {
	case BVH:
		return trees.NewBVH[T, V](c.bvhOptions())
	case Loose:
		return newLoose(world, trees.LooseOptions{Capacity: c.Capacity})
	case Grid:
		return trees.NewGrid(world, trees.GridOptions{Capacity: c.Capacity, CellSize: c.CellSize})
	case RTree:
		return trees.NewRTree[T, V](trees.RTreeOptions{Capacity: c.Capacity})
	}
	return nil, fmt.Errorf("%s is not an index", c.Structure)
}

// newLoose asserts types, because the library has a constructor for each dimension.
func newLoose[T broadside.Float, V broadside.Vec[T]](world broadside.Box[T, V], o trees.LooseOptions) (trees.Index[T, V], error) {
	if flat, ok := any(world).(broadside.Box2[T]); ok {
		quadtree, err := trees.NewQuadtree(flat, o)
		return any(quadtree).(trees.Index[T, V]), err
	}
	octree, err := trees.NewOctree(any(world).(broadside.Box3[T]), o)
	return any(octree).(trees.Index[T, V]), err
}

// InsertEach inserts items one by one.
func InsertEach[T broadside.Float, V broadside.Vec[T]](index trees.Index[T, V], items []broadside.Item[T, V]) error {
	for i := range items {
		if err := index.Insert(items[i].ID, items[i].Box, items[i].Category); err != nil {
			return err
		}
	}
	return nil
}

// UpdateEach updates items one by one.
func UpdateEach[T broadside.Float, V broadside.Vec[T]](index trees.Index[T, V], ids []int32, boxes []broadside.Box[T, V]) error {
	for i, id := range ids {
		if _, err := index.Update(id, boxes[i]); err != nil {
			return err
		}
	}
	return nil
}

// RemoveEach removes items one by one, from an index or a Broadphase.
func RemoveEach(from interface{ Remove(id int32) bool }, ids ...int32) error {
	for _, id := range ids {
		if !from.Remove(id) {
			return fmt.Errorf("item %d was lost", id)
		}
	}
	return nil
}
