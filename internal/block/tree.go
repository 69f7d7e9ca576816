package block

import "github.com/broadside/broadside"

// Tree is all that a query needs of an index. Its leaves may lie at any depth.
type Tree[T broadside.Float, V broadside.Vec[T]] struct {
	Blocks []Block[T, V]
	Sizes  []int32 // per block, the items below it
	Root   Ref     // meaningful unless Len is 0
	Len    int
}

// Block returns the block that r names.
func (t *Tree[T, V]) Block(r Ref) *Block[T, V] { return &t.Blocks[r.Index()] }

// Item reads the item in a slot.
func (t *Tree[T, V]) Item(s Slot, to *broadside.Item[T, V]) {
	b, lane := &t.Blocks[s.Index()], s.Lane()
	to.ID, to.Category = int32(b.Refs[lane]), b.Cats[lane]
	b.Box(lane, &to.Box)
}
