//go:build !linux && !darwin

package kit_test

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/broadside/broadside/internal/testing/kit"
)

func TestCanariesSeeAWrite(t *testing.T) {
	const n = 100
	for offset, outside := range map[int]bool{-1: true, 0: false, n - 1: false, n: true} {
		var r recorder
		t.Run("", func(t *testing.T) {
			r.TB = t
			*(*byte)(unsafe.Add(unsafe.Pointer(&kit.Guarded[byte](&r, n)[0]), offset)) = 1
		})
		assert.Equal(t, outside, r.failed, offset)
	}
}
