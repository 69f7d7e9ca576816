//go:build !purego

package dispatch

import "github.com/klauspost/cpuid/v2"

// detect asks for every extension that the generator allows the kernels.
func detect() Backend {
	if cpuid.CPU.Supports(cpuid.AVX, cpuid.AVX2, cpuid.BMI1, cpuid.POPCNT) {
		return AVX2
	}
	return Scalar
}
