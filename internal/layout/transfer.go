package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// Other returns the layer that l is not.
func (l Layer) Other() Layer { return Static + Dynamic - l }

// Zones returns a bit for each lane of the top block that belongs to the layer.
func (l Layer) Zones() uint8 { return (1<<zonesPerLayer - 1) << l.Anchor(0).Lane() }

// Transfer moves the item at an address to the other layer, with its fat box.
func (t *Tree[T, V]) Transfer(s block.Addr) {
	var item broadside.Item[T, V]
	var fat broadside.Box[T, V]
	t.f.Item(s, &item)
	t.f.Fat(s, &fat)
	from := LayerOf(t.f, s)
	t.remove(s)
	t.place(forest.Entry[T, V]{ID: item.ID, Category: item.Category, Box: &item.Box, Fat: &fat}, from.Other())
	t.upkeep(from)
	t.upkeep(from.Other())
}

// LeafAt returns the leaf that has the item of some rank in a layer, and the rank that follows that leaf.
func LeafAt[T broadside.Float, V broadside.Vec[T]](f *forest.Forest[T, V], l Layer, rank int) (leaf block.Ref, next int) {
	for s := l.Anchor(0); ; {
		size := f.SizeAt(s)
		switch r := f.At(s); {
		case next+size <= rank:
			next += size
			s++
		case r.IsLeaf():
			return r, next + size
		default:
			s = r.Addr(0)
		}
	}
}
