package forest

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/dispatch"
)

// Greatest is the greatest id and the longest side of some items.
type Greatest[T broadside.Float] struct {
	ID   int32
	Side T
}

// Longest returns the longest side of the items.
func (b *Builder[T, V]) Longest() T {
	if b.longest >= 0 {
		return b.longest
	}
	longest, _ := Gauge(b.Items)
	return longest
}

// Gauge returns the longest side of some items, and whether all their boxes can be stored.
func Gauge[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V]) (longest T, storable bool) {
	var s abi.Gauge
	for ; len(items) > 0; items = items[s.Count:] {
		s.Count = min(len(items), boxesPerCall)
		dispatch.Gauge(&s, items, &longest)
	}
	return longest, !s.Faulty
}

// allStorable reports whether all of some boxes can be stored.
func allStorable[T broadside.Float, V broadside.Vec[T]](boxes []broadside.Box[T, V]) bool {
	var s abi.Check
	var faulty bool
	for ; len(boxes) > 0; boxes = boxes[s.Count:] {
		s.Count = min(len(boxes), boxesPerCall)
		dispatch.Check(&s, boxes, &faulty)
	}
	return !faulty
}
