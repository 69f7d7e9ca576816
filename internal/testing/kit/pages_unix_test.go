//go:build linux || darwin

package kit_test

import (
	"runtime/debug"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/internal/testing/kit"
)

var sink byte

//go:nocheckptr
func peek(p *byte, offset int) { sink = *(*byte)(unsafe.Add(unsafe.Pointer(p), offset)) }

func TestGuardPagesFault(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for _, n := range []int{1, 100, 4096, 4097} {
		back, front := kit.Guarded[byte](t, n), kit.GuardedFront[byte](t, n)
		require.Len(t, back, n)
		require.Len(t, front, n)
		clear(back)
		clear(front)
		assert.Panics(t, func() { peek(&back[n-1], 1) })
		assert.Panics(t, func() { peek(&front[0], -1) })
		assert.Zero(t, sink)
	}
}
