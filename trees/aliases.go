package trees

import "github.com/broadside/broadside"

// Searcher2 is [Searcher] in 2D.
type Searcher2[T broadside.Float] = Searcher[T, [2]T]

// Searcher3 is [Searcher] in 3D.
type Searcher3[T broadside.Float] = Searcher[T, [3]T]

// Index2 is [Index] in 2D.
type Index2[T broadside.Float] = Index[T, [2]T]

// Index3 is [Index] in 3D.
type Index3[T broadside.Float] = Index[T, [3]T]

// Node2 is [Node] in 2D.
type Node2[T broadside.Float] = Node[T, [2]T]

// Node3 is [Node] in 3D.
type Node3[T broadside.Float] = Node[T, [3]T]

// BVH2 is [BVH] in 2D.
type BVH2[T broadside.Float] = BVH[T, [2]T]

// BVH3 is [BVH] in 3D.
type BVH3[T broadside.Float] = BVH[T, [3]T]

// Loose2 is [Loose] in 2D.
type Loose2[T broadside.Float] = Loose[T, [2]T]

// Loose3 is [Loose] in 3D.
type Loose3[T broadside.Float] = Loose[T, [3]T]

// Grid2 is [Grid] in 2D.
type Grid2[T broadside.Float] = Grid[T, [2]T]

// Grid3 is [Grid] in 3D.
type Grid3[T broadside.Float] = Grid[T, [3]T]

// RTree2 is [RTree] in 2D.
type RTree2[T broadside.Float] = RTree[T, [2]T]

// RTree3 is [RTree] in 3D.
type RTree3[T broadside.Float] = RTree[T, [3]T]

// Snapshot2 is [Snapshot] in 2D.
type Snapshot2[T broadside.Float] = Snapshot[T, [2]T]

// Snapshot3 is [Snapshot] in 3D.
type Snapshot3[T broadside.Float] = Snapshot[T, [3]T]

// Locked2 is [Locked] in 2D.
type Locked2[T broadside.Float] = Locked[T, [2]T]

// Locked3 is [Locked] in 3D.
type Locked3[T broadside.Float] = Locked[T, [3]T]

// Body2 is [Body] in 2D.
type Body2[T broadside.Float] = Body[T, [2]T]

// Body3 is [Body] in 3D.
type Body3[T broadside.Float] = Body[T, [3]T]

// Broadphase2 is [Broadphase] in 2D.
type Broadphase2[T broadside.Float] = Broadphase[T, [2]T]

// Broadphase3 is [Broadphase] in 3D.
type Broadphase3[T broadside.Float] = Broadphase[T, [3]T]

// Watch2 is [Watch] in 2D.
type Watch2[T broadside.Float] = Watch[T, [2]T]

// Watch3 is [Watch] in 3D.
type Watch3[T broadside.Float] = Watch[T, [3]T]

// Map2 is [Map] in 2D.
type Map2[K comparable, T broadside.Float] = Map[K, T, [2]T]

// Map3 is [Map] in 3D.
type Map3[K comparable, T broadside.Float] = Map[K, T, [3]T]
