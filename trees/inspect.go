package trees

import "github.com/broadside/broadside"

// Stats measures an index. The figures may change between releases.
type Stats struct {
	Items  int
	Blocks int // of eight boxes each
	Depth  int // the levels of Nodes
	Bytes  int // held, spare capacity included
}

// Node is a part of an index's structure.
type Node[T broadside.Float, V broadside.Vec[T]] struct {
	Box   broadside.Box[T, V] // around its items; of a [Loose], the tight bounds of its cell
	Depth int                 // the root has 0
	Items int                 // in it and below it
	Leaf  bool                // it has no child nodes
}
