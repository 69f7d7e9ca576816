// Package reuse helps to keep buffers between calls, and to let go of those that a burst made huge.
package reuse

import (
	"slices"
	"unsafe"
)

const (
	// Small is the most elements that a buffer may keep for good.
	Small = 8192
	// patience is how many calls in a row must leave most of a buffer unused before it goes.
	patience = 128
)

// Resize returns s with n elements, whose values are undefined. A small buffer grows by more than it must,
// so that a slightly larger call does not allocate again.
func Resize[E any](s []E, n int) []E {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]E, n, n+max(n/8, min(n, Small/2)))
}

// Exact returns a copy of s that does not keep the memory of s alive, as an empty slices.Clone would.
func Exact[E any](s []E) []E { return slices.Concat(s) }

// Meter watches how much of some buffers is in use. It counts calls and not time, so that a
// program allocates at the same points on every run. The zero value is ready.
type Meter struct {
	peak int
	calm int // calls in a row that needed under a quarter of peak
}

// Oversized notes a call that needed n elements, and reports whether to drop the buffers now.
func (m *Meter) Oversized(n int) bool {
	if n >= m.peak/4 || m.peak <= Small {
		m.peak = max(m.peak, n)
		m.calm = 0
		return false
	}
	m.calm++
	if m.calm < patience {
		return false
	}
	*m = Meter{}
	return true
}

// Bytes returns the memory that a slice holds.
func Bytes[E any](s []E) int {
	var e E
	return cap(s) * int(unsafe.Sizeof(e))
}
