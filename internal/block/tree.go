package block

import "github.com/broadside/broadside"

// Tree is all that a query needs of an index. Its leaves may lie at any depth.
type Tree[T broadside.Float, V broadside.Vec[T]] struct {
	Blocks   []Block[T, V]
	Sizes    []int32  // per block, the items below it
	LeastIDs []uint32 // per block, the least id below it, so that a search can skip blocks that could only tie
	Root     Ref      // meaningful unless Len is 0
	Len      int
}

// Block returns the block that r names.
func (t *Tree[T, V]) Block(r Ref) *Block[T, V] { return &t.Blocks[r.Index()] }

// Item reads the item at an address.
func (t *Tree[T, V]) Item(s Addr, to *broadside.Item[T, V]) {
	b, lane := &t.Blocks[s.Index()], s.Lane()
	to.ID, to.Category = int32(b.Refs[lane]), b.Cats[lane]
	// Box is too long to inline, and this runs for every hit.
	box, dims := &to.Box, len(to.Box.Min)
	box.Min[0], box.Min[1], box.Min[dims-1] = b.Row(0)[lane], b.Row(1)[lane], b.Row(dims - 1)[lane]
	box.Max[0], box.Max[1], box.Max[dims-1] = b.Row(dims)[lane], b.Row(dims + 1)[lane], b.Row(2*dims - 1)[lane]
}
