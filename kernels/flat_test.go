package kernels_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/unwrap"
	"github.com/broadside/broadside/kernels"
)

// The collector waits for an assembly call to end, so none may grow with the input.
func TestEachCallIsShort(t *testing.T) {
	const n = 1 << 22
	zeros := make([]float32, n)
	words := make([]uint64, n/64)
	data := columns.Data[float32]{Rows: [6][]float32{zeros, zeros, zeros, zeros}}
	kit.Backends(t, func(t *testing.T) {
		for planes, most := range map[int]int{0: 2048, query.MaxPlanes: 128} {
			q := broadside.InFrustum(make([]broadside.Plane2[float32], planes))
			clear(words)
			s := abi.Scan[float32]{Bits: words}
			kernels.ScanNext(&s, &data, unwrap.Query(&q))
			require.Equal(t, most, s.To)
			require.Equal(t, most, s.Found)
			require.Equal(t, []uint64{1<<64 - 1, 0}, words[most/64-1:most/64+1])
		}
	})
}
