package dispatch_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/testing/kit"
)

// locatesItems skips one row and takes two, in order and by picks.
func locatesItems[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	const n, taken = 3 * block.Lanes, 2 * block.Lanes
	var v V
	for round := range 4 {
		front := round%2 == 0
		items := guarded[broadside.Item[T, V]](t, front, n)
		points := guarded[T](t, front, (len(v)+1)*taken)
		names := guarded[uint32](t, front, n)
		for i := range items {
			items[i].Box.Min, items[i].Box.Max = g.Vec(100), g.Vec(100)
			names[i] = uint32(i)
		}
		s := abi.Locate{Stride: taken, From: n - taken, To: n}
		if round >= 2 {
			for i := range names {
				other := g.Intn(i + 1)
				names[i], names[other] = names[other], names[i]
			}
			s.Picks = names
		}
		dispatch.Locate(&s, items, points)
		require.False(t, s.Endless)

		for i, name := range names[s.From:] {
			b := &items[name].Box
			require.Equal(t, uint64(name), query.Bits(points[len(v)*taken+i]))
			for k := range len(v) {
				require.Equal(t, T((b.Min[k]+b.Max[k])*abi.CenterScale), points[k*taken+i])
			}
		}
		for _, name := range names[s.From:] {
			face := &items[name].Box.Max
			axis := g.Intn(len(v))
			before := (*face)[axis]
			(*face)[axis] = T(math.Inf(1))
			endless := s
			dispatch.Locate(&endless, items, points)
			require.True(t, endless.Endless)
			(*face)[axis] = before
		}
	}
}

func TestLocateWritesCentres(t *testing.T) {
	kit.Everywhere(t, locatesItems, locatesItems, locatesItems, locatesItems)
}
