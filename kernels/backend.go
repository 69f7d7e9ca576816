package kernels

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/dispatch"
)

// Backend is a set of kernels, used by these scans and by every index. All give the same answers.
//
// The fastest one that the CPU has is chosen at start-up, unless the environment variable
// BROADSIDE_BACKEND names another. The build tag purego leaves only Scalar, and so does noasm,
// on every CPU. WebAssembly cannot detect SIMD, so a host without it needs one of these tags.
type Backend uint8

// The back ends.
const (
	Scalar  = Backend(dispatch.Scalar)  // plain Go, on every CPU
	AVX2    = Backend(dispatch.AVX2)    // amd64 with AVX2, BMI1 and POPCNT
	NEON    = Backend(dispatch.NEON)    // arm64
	SIMD128 = Backend(dispatch.SIMD128) // WebAssembly, if built with Go 1.27 or later
)

// String returns "scalar", "avx2", "neon" or "simd128".
func (b Backend) String() string { return dispatch.Backend(b).String() }

// Active returns the back end in use.
func Active() Backend { return Backend(dispatch.Active()) }

// Available returns the back ends that this build and CPU have, slowest first.
func Available() []Backend {
	if dispatch.Best == dispatch.Scalar {
		return []Backend{Scalar}
	}
	return []Backend{Scalar, Backend(dispatch.Best)}
}

// Use switches the whole program to b. That is safe at any time, since answers do not differ.
func Use(b Backend) error {
	if !dispatch.Use(dispatch.Backend(b)) {
		return fmt.Errorf("%w: back end %v is not available, only %v", broadside.ErrInvalid, b, Available())
	}
	return nil
}
