package dispatch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/testing/kit"
)

// gathersBoxes writes to each set of lanes, in two blocks of three.
func gathersBoxes[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	const blocks = 3
	for _, front := range []bool{false, true} {
		boxes := guarded[broadside.Box[T, V]](t, front, 5)
		for i := range boxes {
			boxes[i] = g.Box()
		}
		tree := block.Tree[T, V]{Blocks: guarded[block.Block[T, V]](t, front, blocks)}
		s := abi.Gather{Leaves: guarded[abi.Link](t, front, 2), Sources: guarded[[block.Lanes]uint32](t, front, blocks)}
		s.Leaves[0].Child, s.Leaves[1].Child = block.Addr(2*block.Lanes).Leaf(), block.Addr(0).Leaf()
		var want [blocks * block.Lanes]broadside.Item[T, V]
		for mask := range 1 << block.Lanes {
			for addr := range want {
				index, lane := addr/block.Lanes, addr%block.Lanes
				source := (mask >> lane & 1) * (1 + g.Intn(len(boxes)))
				s.Sources[index][lane] = uint32(source)
				if source > 0 && index != 1 {
					want[addr].Box = boxes[source-1]
				}
			}
			dispatch.Gather(&s, boxes, tree.Blocks)
			got := want
			for addr := range got {
				tree.Item(block.Addr(addr), &got[addr])
			}
			require.Equal(t, want, got)
		}
	}
}

func TestGatherWritesOnlyLanesWithASource(t *testing.T) {
	kit.Everywhere(t, gathersBoxes, gathersBoxes, gathersBoxes, gathersBoxes)
}
