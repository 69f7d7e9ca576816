package engine

import (
	"fmt"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/reuse"
	"github.com/broadside/broadside/internal/strips"
)

// pairFinder is the memory that AppendPairs reuses.
type pairFinder struct {
	strips strips.Finder
	// trees has a *pairTree for each space that has needed one, by the words in its vectors.
	trees [7]any
}

// pairTree serves the scenes that package strips declines.
type pairTree[T broadside.Float, V broadside.Vec[T]] struct {
	bvh   *BVH[T, V]
	items []broadside.Item[T, V]
}

var pairFinders = reuse.NewFreeList[pairFinder]()

// pairFinderBytes is about what a pairFinder needs for each box.
const pairFinderBytes = 128

// AppendPairs is trees.AppendPairs.
func AppendPairs[T broadside.Float, V broadside.Vec[T]](dst []broadside.Pair, boxes []broadside.Box[T, V]) ([]broadside.Pair, error) {
	if len(boxes) > maxItems {
		return dst, fmt.Errorf("%w: there are %d boxes, and may be at most %d", broadside.ErrLimit, len(boxes), maxItems)
	}
	loan := pairFinders.Get()
	defer pairFinders.Put(loan, len(boxes)*pairFinderBytes)
	if dst, done := strips.AppendPairs(&loan.Value.strips, dst, boxes); done {
		return dst, nil
	}

	kept := &loan.Value.trees[unsafe.Sizeof(boxes[0].Min)/4]
	t, found := (*kept).(*pairTree[T, V])
	if !found {
		t = &pairTree[T, V]{bvh: zeroBVH[T, V]()}
		*kept = t
	}
	items := reuse.Resize(t.items, len(boxes))
	for i := range items {
		items[i].ID, items[i].Box, items[i].Category = int32(i), boxes[i], broadside.All
	}
	t.items = items
	if t.bvh.index.Load(items) != nil { // only a box can be at fault
		i := 0
		for boxes[i].Err() == nil {
			i++
		}
		return dst, fmt.Errorf("box %d: %w", i, boxes[i].Err())
	}
	return t.bvh.index.searcher.AppendPairs(dst), nil
}
