package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// Refit writes the bounds of blocks of from into lanes of to.
func Refit[T broadside.Float, V broadside.Vec[T]](s *abi.Refit, from, to []block.Block[T, V]) {
	var box broadside.Box[T, V]
	for _, link := range s.Links {
		enclose(&box, &from[link.Child.Index()])
		to[link.Addr.Index()].SetBox(link.Addr.Lane(), &box)
	}
}

// enclose sets box to the bounds of a block.
func enclose[T broadside.Float, V broadside.Vec[T]](box *broadside.Box[T, V], b *block.Block[T, V]) {
	for k := range len(box.Min) {
		box.Min[k], box.Max[k] = outermost(b.Row(k), b.Row(len(box.Min)+k))
	}
}
