//go:build !purego && !noasm

package dispatch

import "github.com/klauspost/cpuid/v2"

// hasAVX2 asks for every extension that the generator allows the kernels.
func hasAVX2() bool { return cpuid.CPU.Supports(cpuid.AVX, cpuid.AVX2, cpuid.BMI1, cpuid.POPCNT) }
