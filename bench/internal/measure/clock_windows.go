package measure

import (
	"syscall"
	"time"
	"unsafe"
)

// ShortestSlice is the least [Plan.Slice] that this system times well: ten ticks of its 15.6 ms clock.
const ShortestSlice = 156 * time.Millisecond

var (
	kernel32  = syscall.NewLazyDLL("kernel32.dll")
	counter   = kernel32.NewProc("QueryPerformanceCounter")
	frequency = query(kernel32.NewProc("QueryPerformanceFrequency"))
)

func query(proc *syscall.LazyProc) (value int64) {
	_, _, _ = syscall.SyscallN(proc.Addr(), uintptr(unsafe.Pointer(&value))) // neither call can fail
	return value
}

// Now reads the performance counter, since a frame is shorter than a tick of [time.Now].
// Only differences have a meaning.
func Now() time.Duration {
	count := query(counter)
	seconds, rest := count/frequency, count%frequency
	return time.Duration(seconds)*time.Second + time.Duration(rest)*time.Second/time.Duration(frequency)
}
