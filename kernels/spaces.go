package kernels

import (
	_ "math" // as for fallback below, whose loops call it
	"unsafe"

	"github.com/broadside/broadside"
	_ "github.com/broadside/broadside/fallback" // without a direct import, its helpers are not inlined
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/query"
)

// Generic code is compiled again in each package that uses it. The functions below are not generic,
// so the scan is compiled once, here, and the linker drops the spaces that a program does not use.

// scanNext is scanRange. The size of V tells the four spaces apart, and the compiler folds the switch.
func scanNext[T broadside.Float, V broadside.Vec[T]](s *abi.Scan[T], d *columns.Data[T], q *query.Params[T, V]) {
	var v V
	switch unsafe.Sizeof(v) {
	case 2 * 4:
		scan2F32(unsafe.Pointer(s), unsafe.Pointer(d), unsafe.Pointer(q))
	case 3 * 4:
		scan3F32(unsafe.Pointer(s), unsafe.Pointer(d), unsafe.Pointer(q))
	case 2 * 8:
		scan2F64(unsafe.Pointer(s), unsafe.Pointer(d), unsafe.Pointer(q))
	case 3 * 8:
		scan3F64(unsafe.Pointer(s), unsafe.Pointer(d), unsafe.Pointer(q))
	}
}

// scanIn gives the pointers their types back.
func scanIn[T broadside.Float, V broadside.Vec[T]](s, d, q unsafe.Pointer) {
	scanRange((*abi.Scan[T])(s), (*columns.Data[T])(d), (*query.Params[T, V])(q))
}

//go:noinline
func scan2F32(s, d, q unsafe.Pointer) { scanIn[float32, [2]float32](s, d, q) }

//go:noinline
func scan3F32(s, d, q unsafe.Pointer) { scanIn[float32, [3]float32](s, d, q) }

//go:noinline
func scan2F64(s, d, q unsafe.Pointer) { scanIn[float64, [2]float64](s, d, q) }

//go:noinline
func scan3F64(s, d, q unsafe.Pointer) { scanIn[float64, [3]float64](s, d, q) }
