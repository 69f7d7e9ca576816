//go:build !purego

package dispatch

// detect does not ask: Go itself needs NEON, and cpuid cannot see it on Windows, iOS or most BSDs.
func detect() Backend { return NEON }
