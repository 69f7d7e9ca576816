package engine

import "github.com/broadside/broadside"

// Each type here has the fields of the type of the same name in package trees, which documents it.
// An alias there would show users this package. Generated code checks that the two agree.

// BVHOptions is trees.BVHOptions.
type BVHOptions struct {
	Margin, Stretch   float64
	Capacity, Workers int
}

// LooseOptions is trees.LooseOptions.
type LooseOptions struct {
	MaxDepth, MaxItems int
	Looseness          float64
	Strict             bool
	Capacity           int
}

// GridOptions is trees.GridOptions.
type GridOptions struct {
	CellSize float64
	Capacity int
}

// RTreeOptions is trees.RTreeOptions.
type RTreeOptions struct {
	Margin   float64
	Capacity int
}

// Stats is trees.Stats.
type Stats struct{ Items, Blocks, Depth, Bytes int }

// Node is trees.Node.
type Node[T broadside.Float, V broadside.Vec[T]] struct {
	Box          broadside.Box[T, V]
	Depth, Items int
	Leaf         bool
}

// Body is trees.Body.
type Body[T broadside.Float, V broadside.Vec[T]] struct {
	Box              broadside.Box[T, V]
	Category, Ignore uint32
	Group            int32
	Static           bool
}

// Contact is trees.Contact.
type Contact struct{ A, B, Slot int32 }
