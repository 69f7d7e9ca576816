//go:build linux || darwin

package kit

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// fenced maps at least size writable bytes, with one forbidden page before and one after.
func fenced(tb testing.TB, size int) []byte {
	page := os.Getpagesize()
	mem := mapPages(tb, (size/page+3)*page, syscall.PROT_NONE)
	writable := mem[page : len(mem)-page]
	require.NoError(tb, syscall.Mprotect(writable, syscall.PROT_READ|syscall.PROT_WRITE))
	return writable
}

func readOnly(tb testing.TB, size int) []byte { return mapPages(tb, size, syscall.PROT_READ) }

func mapPages(tb testing.TB, size, protection int) []byte {
	mem, err := syscall.Mmap(-1, 0, size, protection, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, syscall.Munmap(mem)) })
	return mem
}
