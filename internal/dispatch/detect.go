// Package dispatch sends each kernel call to the assembly or to the fallback. Only the detect files,
// which choose the back end, are not generated.
package dispatch

import (
	"fmt"
	"os"
	"sync/atomic"
)

// Backend is a set of kernels.
type Backend uint8

func (b Backend) String() string {
	if int(b) >= len(names) {
		return fmt.Sprintf("Backend(%d)", b)
	}
	return names[b]
}

// Best is the fastest back end that this build and CPU have.
var Best = best()

var simd atomic.Bool

func init() {
	Use(Best)
	switch name := os.Getenv("BROADSIDE_BACKEND"); name {
	case "", Best.String():
	case Scalar.String():
		Use(Scalar)
	default:
		fmt.Fprintf(os.Stderr, "broadside: BROADSIDE_BACKEND=%q is unknown or not available here; using %v\n", name, Best)
	}
}

// Use switches to b, and reports whether it is available. A walk may change back ends between two
// calls, since they share its state.
func Use(b Backend) bool {
	if b != Scalar && b != Best {
		return false
	}
	simd.Store(b != Scalar)
	return true
}

// Active returns the back end in use.
func Active() Backend {
	if simd.Load() {
		return Best
	}
	return Scalar
}
