package dispatch_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/testing/kit"
)

// fillsLeaves fills blocks 1 and up, last first, as the children of block 0.
func fillsLeaves[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for leaves := 1; leaves <= block.Lanes; leaves++ {
		front, n := leaves%2 == 0, leaves*block.Lanes
		items := guarded[broadside.Item[T, V]](t, front, n)
		tree := block.Tree[T, V]{Blocks: guarded[block.Block[T, V]](t, front, 1+leaves)}
		s := abi.Fill{Leaves: guarded[abi.Link](t, front, leaves), Order: guarded[uint32](t, front, n)}
		s.Addrs = guarded[block.Addr](t, front, g.Intn(n+1))
		s.LeastIDs = guarded[uint32](t, front, 1+leaves)
		for i := range items {
			items[i] = broadside.Item[T, V]{ID: int32(i), Box: g.Box(), Category: 1 << g.Intn(32)}
			other := g.Intn(i + 1)
			s.Order[i], s.Order[other] = s.Order[other], uint32(i)
		}
		for i := range s.Leaves {
			s.Leaves[i] = abi.Link{Child: block.Ref((leaves-i)*block.Lanes) | block.Leaf, Addr: block.Addr(i)}
		}
		if leaves%3 == 0 {
			s.Ahead = s.Order
		}
		dispatch.Fill(&s, items, tree.Blocks)

		var categories [block.Lanes]uint32
		for i, at := range s.Order {
			var got broadside.Item[T, V]
			addr := s.Leaves[i/block.Lanes].Child.Addr(i % block.Lanes)
			tree.Item(addr, &got)
			require.Equal(t, items[at], got)
			if int(at) < len(s.Addrs) {
				require.Equal(t, addr, s.Addrs[at])
			}
			require.Equal(t, slices.Min(s.Order[i&^(block.Lanes-1):][:block.Lanes]), s.LeastIDs[addr.Index()])
			categories[i/block.Lanes] |= got.Category
		}
		require.Equal(t, block.Block[T, V]{Cats: categories}, tree.Blocks[0])
	}
}

func TestFillWritesLeaves(t *testing.T) {
	kit.Everywhere(t, fillsLeaves, fillsLeaves, fillsLeaves, fillsLeaves)
}
