package forest

import (
	"iter"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/ids"
)

// Repeated returns the position of an item whose id an earlier one has, or -1. No id may be
// negative or above greatest. It changes nothing.
func (f *Forest[T, V]) Repeated(items []broadside.Item[T, V], greatest int32) int {
	b := f.scratch.builder
	if b == nil {
		b = f.scratch.borrow()
	}
	defer f.scratch.giveBack(b)
	seen := &b.seen
	seen.Reset(len(items), greatest, idsOf(items))
	if dense := seen.Dense(); int(greatest) < len(dense) {
		return firstMarked(dense, items)
	}
	return firstSeen(seen, items)
}

// firstMarked is firstSeen for ids that are all dense. It does not count the ids that it marks, so the table
// must be Reset before its next use.
func firstMarked[T broadside.Float, V broadside.Vec[T]](marks []uint8, items []broadside.Item[T, V]) int {
	for i := range items {
		mark := &marks[items[i].ID]
		if *mark != 0 {
			return i
		}
		*mark = 1
	}
	return -1
}

func firstSeen[T broadside.Float, V broadside.Vec[T]](seen *ids.Table[uint8], items []broadside.Item[T, V]) int {
	for i := range items {
		if id := items[i].ID; !seen.Claim(id, 1) && !seen.Set(id, 1) {
			return i
		}
	}
	return -1
}

func idsOf[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V]) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i := range items {
			if !yield(items[i].ID) {
				return
			}
		}
	}
}
