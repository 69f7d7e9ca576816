package engine

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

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
	t := s.enter()
	defer s.leave()
	if t != nil && t.Len > 0 {
		eachBlock(t, t.Root, 0, func(r block.Ref, depth int) bool { return visit(t, r, depth) })
	}
}

func (s *searcher[T, V]) eachItem(yield func(broadside.Item[T, V]) bool) {
	var item broadside.Item[T, V]
	s.eachBlock(func(t *block.Tree[T, V], r block.Ref, _ int) bool {
		for lane := 0; r.IsLeaf() && lane < block.Lanes; lane++ {
			t.Item(r.Addr(lane), &item)
			if item.Category != 0 && !yield(item) {
				return false
			}
		}
		return true
	})
}

func (s *searcher[T, V]) eachNode(yield func(Node[T, V]) bool) {
	s.eachBlock(func(t *block.Tree[T, V], r block.Ref, depth int) bool {
		return yield(Node[T, V]{Box: aroundLanes(t, r), Depth: depth, Items: int(t.Sizes[r.Index()]), Leaf: r.IsLeaf()})
	})
}

// aroundLanes returns the box around a block's lanes.
func aroundLanes[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], r block.Ref) (around broadside.Box[T, V]) {
	var lane broadside.Item[T, V]
	first := true
	for i := range block.Lanes {
		t.Item(r.Addr(i), &lane)
		switch {
		case lane.Category == 0:
		case first:
			around = lane.Box
			first = false
		default:
			around = around.Union(lane.Box)
		}
	}
	return around
}

func (s *searcher[T, V]) stats(bytes int) Stats {
	stats := Stats{Bytes: bytes}
	s.eachBlock(func(t *block.Tree[T, V], _ block.Ref, depth int) bool {
		stats.Items = t.Len
		stats.Blocks++
		stats.Depth = max(stats.Depth, depth+1)
		return true
	})
	return stats
}

// bounds is exact, though lanes may be loose: it opens each block that could reach further.
func (s *searcher[T, V]) bounds() (bounds broadside.Box[T, V], found bool) {
	t := s.read()
	var open func(r block.Ref)
	open = func(r block.Ref) {
		var lane broadside.Item[T, V]
		for i := range block.Lanes {
			t.Item(r.Addr(i), &lane)
			switch {
			case lane.Category == 0 || found && bounds.Contains(lane.Box):
			case !r.IsLeaf():
				open(block.Ref(lane.ID))
			case found:
				bounds = bounds.Union(lane.Box)
			default:
				bounds = lane.Box
				found = true
			}
		}
	}
	if t != nil && t.Len > 0 {
		open(t.Root)
	}
	return bounds, found
}
