package measure

import "runtime"

// HeapBytes returns how much live heap the result of build holds.
func HeapBytes[R any](build func() (R, error)) (float64, error) {
	before := LiveHeap()
	result, err := build()
	after := LiveHeap()
	runtime.KeepAlive(result)
	runtime.KeepAlive(build) // or its inputs could be freed in between
	return after - before, err
}

// Collect frees all that is not in use, pools included.
func Collect() {
	runtime.GC()
	runtime.GC() // a sync.Pool takes two collections to empty
}

// LiveHeap returns the bytes in use.
func LiveHeap() float64 {
	Collect()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// Allocated returns how many bytes f allocates.
func Allocated(f func() error) (float64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := f()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc), err
}
