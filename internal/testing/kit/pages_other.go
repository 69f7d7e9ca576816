//go:build !linux && !darwin

package kit

import "testing"

func fenced(tb testing.TB, size int) []byte { return readOnly(tb, size) }

func readOnly(tb testing.TB, _ int) []byte {
	tb.Skip("package syscall cannot protect pages on this platform")
	return nil
}
