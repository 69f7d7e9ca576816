package block

import (
	"unsafe"

	"github.com/broadside/broadside"
)

// Size returns the bytes in a block.
func Size[T broadside.Float, V broadside.Vec[T]]() int { return int(unsafe.Sizeof(Block[T, V]{})) }

// Grow returns slab with room for at least n blocks in all. A block is whole cache lines, so Go's
// allocator starts a slab on one. Only speed depends on that.
func Grow[T broadside.Float, V broadside.Vec[T]](slab []Block[T, V], n int) []Block[T, V] {
	if n <= cap(slab) {
		return slab
	}
	// Go need not clear memory that is fresh from the system, so the spare room then costs no pages.
	return append(make([]Block[T, V], 0, max(n, 2*cap(slab))), slab...)
}
