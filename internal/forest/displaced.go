package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

// AsPublished reports whether the open transaction has left the block of an address alone.
func (f *Forest[T, V]) AsPublished(at block.Addr) bool { return !f.journal.dirty[at.Index()] }

// EachDisplaced visits the published items of the blocks that the open transaction has changed. It skips
// the given number of those blocks, and returns how many there are, so that the next call can go on from there.
func (f *Forest[T, V]) EachDisplaced(skip int, visit func(broadside.Item[T, V])) (blocks int) {
	j := f.journal
	var item broadside.Item[T, V]
	for _, was := range j.undo.images[skip:] {
		for live := was.meta.live; was.meta.role == leaf && live != 0; live &= live - 1 {
			j.public.Item(j.copies[was.index].Addr(bits.TrailingZeros8(live)), &item)
			visit(item)
		}
	}
	return len(j.undo.images)
}
