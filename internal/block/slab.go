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
	n = max(n, 2*cap(slab))
	raw := make([]uint64, n*(Size[T, V]()/8)+cacheLine/8)
	skip := -uintptr(unsafe.Pointer(&raw[0])) % cacheLine / 8
	grown := unsafe.Slice((*Block[T, V])(unsafe.Pointer(&raw[skip])), n)
	return grown[:copy(grown, slab)]
}

// Unused views the capacity beyond a slab's length as Es, which must hold no pointer.
func Unused[E any, T broadside.Float, V broadside.Vec[T]](slab []Block[T, V]) []E {
	var e E
	rest := slab[len(slab):cap(slab)]
	if len(rest) == 0 {
		return nil
	}
	return unsafe.Slice((*E)(unsafe.Pointer(&rest[0])), len(rest)*Size[T, V]()/int(unsafe.Sizeof(e)))
}
