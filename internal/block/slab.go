package block

import (
	"unsafe"

	"github.com/broadside/broadside"
)

const cacheLine = 64

// Size returns the bytes in a block.
func Size[T broadside.Float, V broadside.Vec[T]]() int { return int(unsafe.Sizeof(Block[T, V]{})) }

// Grow returns slab with room for at least n blocks in all, starting on a cache line.
func Grow[T broadside.Float, V broadside.Vec[T]](slab []Block[T, V], n int) []Block[T, V] {
	if n <= cap(slab) {
		return slab
	}
	n = max(n, cap(slab)+cap(slab)/2)
	raw := make([]uint64, n*(Size[T, V]()/8)+cacheLine/8)
	skip := -uintptr(unsafe.Pointer(&raw[0])) % cacheLine / 8
	grown := unsafe.Slice((*Block[T, V])(unsafe.Pointer(&raw[skip])), n)
	return grown[:copy(grown, slab)]
}
