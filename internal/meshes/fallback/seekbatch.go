package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
)

// SeekBatch takes each listed walker on, in its own slab, and lists those that are still under way.
// How far each gets in one call differs by back end. Where each stops does not.
func SeekBatch[T broadside.Float, V broadside.Vec[T]](search abi.Search, b *abi.Batch, walkers []abi.Walker[T, V], slabs []*abi.Word) {
	listed := *b
	b.Nodes, b.Leaves = 0, 0
	for _, members := range [2][]uint32{listed.AtNode[:listed.Nodes], listed.AtLeaf[:listed.Leaves]} {
		for _, member := range members {
			w := &walkers[member]
			Seek(search, w, slabs[member], nil)
			if w.Lanes == 0 {
				b.Add(member, w.Next)
			}
		}
	}
}
