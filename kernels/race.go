//go:build race

package kernels

import (
	"runtime"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/columns"
)

const raceEnabled = true

// declareAccesses tells the race detector, which cannot see into assembly, what a scan has read and
// written. It need not name the sketch, since every edit of that also writes a column or its length.
func declareAccesses[T broadside.Float](s *abi.Scan[T], d *columns.Data[T], dims int) {
	for _, column := range d.Rows[:2*dims] {
		runtime.RaceReadRange(memory(column[s.From:s.To]))
	}
	if s.Masked {
		runtime.RaceReadRange(memory(d.Cats[s.From:s.To]))
	}
	n := s.To - s.From
	if s.Distances != nil {
		runtime.RaceWriteRange(memory(s.Distances[:n]))
	} else {
		runtime.RaceWriteRange(memory(s.Bits[:(n+63)/64]))
	}
}

// memory returns where a slice lies, and its size in bytes.
func memory[E broadside.Float | uint32 | uint64](s []E) (unsafe.Pointer, int) {
	return unsafe.Pointer(unsafe.SliceData(s)), len(s) * int(unsafe.Sizeof(s[0]))
}
