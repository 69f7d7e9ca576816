//go:build !linux && !darwin

package kit

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

// fenced returns size bytes between two canaries, since package syscall cannot protect pages here.
// A write to either fails the test when it ends. A read goes unnoticed, unless it changes a result.
func fenced(tb testing.TB, size int) []byte {
	canary := bytes.Repeat([]byte{0xa5}, 256)
	mem := bytes.Join([][]byte{canary, canary}, make([]byte, size))
	tb.Cleanup(func() {
		assert.True(tb, bytes.HasPrefix(mem, canary), "something wrote before guarded memory")
		assert.True(tb, bytes.HasSuffix(mem, canary), "something wrote after guarded memory")
	})
	return mem[len(canary):][:size]
}

func readOnly(tb testing.TB, _ int) []byte {
	tb.Skip("package syscall cannot protect pages on this platform")
	return nil
}
