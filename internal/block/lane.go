package block

import (
	"unsafe"

	"github.com/broadside/broadside"
)

// Lane reads one lane of a block. Each read is a load at a constant offset. Indexing a row
// would take two more instructions, which shows in a loop over hits.
type Lane[T broadside.Float, V broadside.Vec[T]] struct {
	float, word unsafe.Pointer // the lane in the first row, and in Refs
}

// Lane returns a lane, which must be under Lanes.
func (b *Block[T, V]) Lane(lane int) Lane[T, V] {
	return Lane[T, V]{unsafe.Add(unsafe.Pointer(b), uintptr(lane)*unsafe.Sizeof(T(0))), unsafe.Pointer(&b.Refs[lane])}
}

// Row returns the lane's number in row r, which must be under twice the dimension.
func (l Lane[T, V]) Row(r int) T { return *(*T)(unsafe.Add(l.float, r*int(unsafe.Sizeof([Lanes]T{})))) }

// Ref returns the lane's id or child.
func (l Lane[T, V]) Ref() uint32 { return *(*uint32)(l.word) }

// Category returns the lane's category. Cats follows Refs.
func (l Lane[T, V]) Category() uint32 {
	return *(*uint32)(unsafe.Add(l.word, unsafe.Sizeof([Lanes]uint32{})))
}
