package kit

import (
	"testing"
	"unsafe"
)

// Guarded returns n zero elements that end at a page which faults when touched. E must hold no
// pointers. The memory lasts until the test ends. Where pages cannot be protected, only writes are caught.
func Guarded[E any](tb testing.TB, n int) []E {
	tb.Helper()
	size := n * int(unsafe.Sizeof(*new(E)))
	mem := fenced(tb, size)
	return view[E](mem[len(mem)-size:], n)
}

// GuardedFront is like Guarded, but the elements start right after such a page.
func GuardedFront[E any](tb testing.TB, n int) []E {
	tb.Helper()
	return view[E](fenced(tb, n*int(unsafe.Sizeof(*new(E)))), n)
}

// Zeros returns n read-only zero elements that take address space but no memory, for inputs that
// are over a limit. The test skips on 32-bit platforms, and where pages cannot be protected.
func Zeros[E any](tb testing.TB, n int) []E {
	tb.Helper()
	if unsafe.Sizeof(n) < 8 {
		tb.Skip("too little address space")
	}
	return view[E](readOnly(tb, n*int(unsafe.Sizeof(*new(E)))), n)
}

func view[E any](mem []byte, n int) []E {
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(mem))), n)
}
