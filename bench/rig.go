package main

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

// structure is what holds the boxes.
type structure string

const (
	flat       structure = "flat"
	bvh        structure = "BVH"
	loose      structure = "Loose"
	grid       structure = "Grid"
	rtree      structure = "RTree"
	broadphase structure = "Broadphase"
)

var indexes = []structure{bvh, loose, grid, rtree}

// queryCount is enough queries that the branch predictor cannot learn them.
const queryCount = 10_000

// rig is a workload, and the indexes that have been loaded with it.
type rig[T broadside.Float, V broadside.Vec[T]] struct {
	*scene.Workload[T, V]
	items  []broadside.Item[T, V]
	loaded map[structure]trees.Index[T, V]
}

func newRig[T broadside.Float, V broadside.Vec[T]](w *scene.Workload[T, V]) *rig[T, V] {
	return &rig[T, V]{w, scene.Items(w.Boxes), map[structure]trees.Index[T, V]{}}
}

// empty returns an index with default options.
func (r *rig[T, V]) empty(s structure) (trees.Index[T, V], error) {
	switch s {
	case bvh:
		return trees.NewBVH[T, V](trees.BVHOptions{})
	case loose:
		return newLoose(r.World)
	case grid:
		return trees.NewGrid(r.World, trees.GridOptions{})
	case rtree:
		return trees.NewRTree[T, V](trees.RTreeOptions{})
	}
	return nil, fmt.Errorf("%s is not an index", s)
}

func newLoose[T broadside.Float, V broadside.Vec[T]](world broadside.Box[T, V]) (trees.Index[T, V], error) {
	var tree trees.Index[T, V]
	var err error
	switch world := any(world).(type) {
	case broadside.Box2[T]:
		quadtree, failure := trees.NewQuadtree(world, trees.LooseOptions{})
		tree, err = any(quadtree).(trees.Index[T, V]), failure
	case broadside.Box3[T]:
		octree, failure := trees.NewOctree(world, trees.LooseOptions{})
		tree, err = any(octree).(trees.Index[T, V]), failure
	}
	return tree, err
}

func (r *rig[T, V]) filled(s structure, fill func(trees.Index[T, V], []broadside.Item[T, V]) error) (trees.Index[T, V], error) {
	index, err := r.empty(s)
	if err != nil {
		return nil, err
	}
	return index, fill(index, r.items)
}

// fresh returns a loaded index that the caller may edit.
func (r *rig[T, V]) fresh(s structure) (trees.Index[T, V], error) {
	return r.filled(s, trees.Index[T, V].Load)
}

// inserted is fresh, filled one item at a time.
func (r *rig[T, V]) inserted(s structure) (trees.Index[T, V], error) {
	return r.filled(s, work.InsertEach)
}

// shared returns a loaded index to query.
func (r *rig[T, V]) shared(s structure) (trees.Index[T, V], error) {
	if r.loaded[s] == nil {
		index, err := r.fresh(s)
		if err != nil {
			return nil, err
		}
		r.loaded[s] = index
	}
	return r.loaded[s], nil
}

// most returns a box around the middle 95% of each axis of the world.
func (r *rig[T, V]) most() broadside.Box[T, V] {
	b := r.World
	for k := range len(b.Min) {
		trim := (b.Max[k] - b.Min[k]) / 40
		b.Min[k], b.Max[k] = b.Min[k]+trim, b.Max[k]-trim
	}
	return b
}

// sweep moves a typical box five of its sides along ray i.
func (r *rig[T, V]) sweep(i int) broadside.Query[T, V] {
	ray := &r.Rays[i]
	s := broadside.Sweep[T, V]{Box: broadside.Box[T, V]{Min: ray.Origin, Max: ray.Origin}.Expand(T(r.Scale / 2))}
	for k := range len(s.Delta) {
		s.Delta[k] = ray.Dir[k] * T(5*r.Scale)
	}
	return broadside.OnSweep(s)
}

// frustums returns right-angled views along x from each point, eight typical boxes deep.
func (r *rig[T, V]) frustums() []broadside.Query[T, V] {
	queries := make([]broadside.Query[T, V], len(r.Points))
	for i, eye := range r.Points {
		planes := make([]broadside.Plane[T, V], 2*len(eye))
		planes[0].Normal[0], planes[0].Offset = 1, -eye[0]-T(r.Scale)
		planes[1].Normal[0], planes[1].Offset = -1, eye[0]+T(8*r.Scale)
		for j := 2; j < len(planes); j++ {
			side, axis, sign := &planes[j], j/2, T(1-j%2*2)
			side.Normal[0], side.Normal[axis], side.Offset = 1, sign, -eye[0]-sign*eye[axis]
		}
		queries[i] = broadside.InFrustum(planes)
	}
	return queries
}

const squadSize = 64

// squads returns spheres in runs of squadSize, each run within three typical boxes of one point.
func (r *rig[T, V]) squads() []broadside.Query[T, V] {
	queries := make([]broadside.Query[T, V], len(r.Spheres))
	for i := range queries {
		s := r.Spheres[i/squadSize]
		for k := range len(s.Center) {
			s.Center[k] += r.Rays[i].Dir[k] * T(3*r.Scale*float64(i%squadSize)/squadSize)
		}
		queries[i] = broadside.InSphere(s)
	}
	return queries
}
