package trees

import (
	"iter"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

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

// eachBlock visits the blocks below r, each before its children, until visit returns false.
func eachBlock[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], r block.Ref, depth int, visit func(block.Ref, int) bool) bool {
	more := visit(r, depth)
	for lane := 0; more && !r.IsLeaf() && lane < block.Lanes; lane++ {
		if child := t.Block(r).Child(lane); child != 0 {
			more = eachBlock(t, child, depth+1, visit)
		}
	}
	return more
}

func (s *searcher[T, V]) eachBlock(visit func(t *block.Tree[T, V], r block.Ref, depth int) bool) {
	defer s.leave()
	if t := s.enter(); t != nil && t.Len > 0 {
		eachBlock(t, t.Root, 0, func(r block.Ref, depth int) bool { return visit(t, r, depth) })
	}
}

func (s *searcher[T, V]) eachItem(yield func(broadside.Item[T, V]) bool) {
	var item broadside.Item[T, V]
	s.eachBlock(func(t *block.Tree[T, V], r block.Ref, _ int) bool {
		for lane := 0; r.IsLeaf() && lane < block.Lanes; lane++ {
			if t.Item(r.Slot(lane), &item); item.Category != 0 && !yield(item) {
				return false
			}
		}
		return true
	})
}

func (s *searcher[T, V]) eachNode(yield func(Node[T, V]) bool) {
	s.eachBlock(func(t *block.Tree[T, V], r block.Ref, depth int) bool {
		node, first := Node[T, V]{Depth: depth, Items: int(t.Sizes[r.Index()]), Leaf: r.IsLeaf()}, true
		var lane broadside.Item[T, V]
		for i := range block.Lanes {
			if t.Item(r.Slot(i), &lane); lane.Category != 0 {
				if first {
					node.Box, first = lane.Box, false
				}
				node.Box = node.Box.Union(lane.Box)
			}
		}
		return yield(node)
	})
}

func (s *searcher[T, V]) stats(bytes int) Stats {
	stats := Stats{Bytes: bytes}
	s.eachBlock(func(t *block.Tree[T, V], _ block.Ref, depth int) bool {
		stats.Items, stats.Blocks, stats.Depth = t.Len, stats.Blocks+1, max(stats.Depth, depth+1)
		return true
	})
	return stats
}

// bounds is exact, though lanes may be loose: it opens each block that could reach further.
func (s *searcher[T, V]) bounds() (bounds broadside.Box[T, V], found bool) {
	t := s.current.Load()
	var open func(r block.Ref)
	open = func(r block.Ref) {
		var lane broadside.Item[T, V]
		for i := range block.Lanes {
			switch t.Item(r.Slot(i), &lane); {
			case lane.Category == 0 || found && bounds.Contains(lane.Box):
			case !r.IsLeaf():
				open(block.Ref(lane.ID))
			case found:
				bounds = bounds.Union(lane.Box)
			default:
				bounds, found = lane.Box, true
			}
		}
	}
	if t != nil && t.Len > 0 {
		open(t.Root)
	}
	return bounds, found
}

// Items yields every item.
func (x *index[T, V]) Items() iter.Seq[broadside.Item[T, V]] {
	return func(yield func(broadside.Item[T, V]) bool) { x.eachItem(yield) }
}

// Nodes yields the structure, each node before its children, for drawing.
func (x *index[T, V]) Nodes() iter.Seq[Node[T, V]] {
	return func(yield func(Node[T, V]) bool) { x.eachNode(yield) }
}

// Bounds returns the smallest box around all items, or false if there are none.
func (x *index[T, V]) Bounds() (broadside.Box[T, V], bool) { return x.bounds() }

// Stats measures the index, by visiting all of it.
func (x *index[T, V]) Stats() Stats { return x.stats(x.bytes()) }

func (x *index[T, V]) bytes() int {
	if x.forest == nil {
		return 0
	}
	return x.forest.Bytes()
}
