package forest

import (
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
)

// ShapedChunk makes a chunk for a zone from a node of a hierarchy of the builder's items. It returns
// the root, which hangs from no lane yet. The chunk's leaves may lie at any depth.
func (b *Builder[T, V]) ShapedChunk(zone int, h *build.Hierarchy[T, V], node build.NodeID) block.Ref {
	b.placed += len(h.Order(node))
	b.unhung++
	return b.shape(uint8(zone), h, node)
}

func (b *Builder[T, V]) shape(zone uint8, h *build.Hierarchy[T, V], node build.NodeID) block.Ref {
	f := b.f
	if order := h.Order(node); len(order) <= block.Lanes {
		r := f.alloc(leaf, zone)
		f.meta[r.Index()].live = uint8(1<<len(order) - 1)
		f.Sizes[r.Index()] = int32(len(order))
		b.fillLast(abi.Link{Child: r}, order)
		return r
	}
	var nodes [block.Lanes]build.NodeID
	var links [block.Lanes]abi.Link
	children := h.AppendLanes(nodes[:0], node)
	for lane, child := range children {
		links[lane].Child = b.shape(zone, h, child)
	}
	r := f.adopt(links[:len(children)], zone)
	f.describe(links[:len(children)])
	return r
}
