package flat_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/flat"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/testkit"
)

// The collector waits for an assembly call to end, so none may grow with the input.
func TestEachCallIsShort(t *testing.T) {
	const n = 1 << 22
	zeros, words := make([]float32, n), make([]uint64, n/64)
	data := columns.Data[float32]{Rows: [6][]float32{zeros, zeros, zeros, zeros}}
	testkit.Backends(t, func(t *testing.T) {
		for planes, most := range map[int]int{0: 2048, query.MaxPlanes: 128} {
			q := broadside.InFrustum(make([]broadside.Plane2[float32], planes))
			clear(words)
			done := flat.Scan(&data, (*query.Query[float32, [2]float32])(&q).Params(), 0, words, nil)
			require.Equal(t, most, done)
			require.Equal(t, []uint64{1<<64 - 1, 0}, words[done/64-1:done/64+1])
		}
	})
}
