package forest

import (
	"iter"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/ids"
)

// Repeated returns the position of an item whose id an earlier one has, or -1. No id may be
// negative or above greatest. It changes nothing.
func (f *Forest[T, V]) Repeated(items []broadside.Item[T, V], greatest int32) int {
	if ascending(items) {
		return -1
	}
	defer f.scratch.park()
	seen := &f.scratch.open(len(items)).seen
	seen.Reset(len(items), greatest, idsOf(items))
	return firstSeen(seen, items)
}

func firstSeen[T broadside.Float, V broadside.Vec[T]](seen *ids.Table[uint8], items []broadside.Item[T, V]) int {
	for i := range items {
		if id := items[i].ID; !seen.Claim(id, 1) && !seen.Set(id, 1) {
			return i
		}
	}
	return -1
}

func ascending[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V]) bool {
	for i := 1; i < len(items); i++ {
		if items[i].ID <= items[i-1].ID {
			return false
		}
	}
	return true
}

func greatestID[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V]) (greatest int32) {
	for i := range items {
		greatest = max(greatest, items[i].ID)
	}
	return greatest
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
