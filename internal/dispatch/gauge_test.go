package dispatch_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/testing/kit"
)

// gaugesBoxes puts each kind of odd box at each place, on each axis.
func gaugesBoxes[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	inf, nan := T(math.Inf(1)), T(math.NaN())
	faces := [][2]T{{0, 0}, {-1e6, 1e6}, {-inf, inf}, {1, 0}, {nan, 0}, {0, nan}, {inf, inf}, {-inf, -inf}}
	for n := 1; n <= 19; n++ {
		boxes := guarded[broadside.Box[T, V]](t, n%2 == 0, n)
		items := guarded[broadside.Item[T, V]](t, n%2 == 0, n)
		for round := range n * len(faces) {
			for i := range boxes {
				boxes[i] = g.Box()
			}
			odd, axis := &boxes[round/len(faces)], g.Intn(len(boxes[0].Min))
			odd.Min[axis], odd.Max[axis] = faces[round%len(faces)][0], faces[round%len(faces)][1]

			longest := T(g.Intn(2))
			want, faulty := longest, false
			for i, b := range boxes {
				items[i] = broadside.Item[T, V]{ID: -1, Box: b, Category: math.MaxUint32}
				faulty = faulty || b.Err() != nil
				for k := range len(b.Min) {
					if side := b.Max[k] - b.Min[k]; side > want {
						want = side
					}
				}
			}
			var found bool
			dispatch.Check(&abi.Check{Count: n}, boxes, &found)
			gauge := abi.Gauge{Count: n}
			dispatch.Gauge(&gauge, items, &longest)
			require.Equal(t, faulty, found)
			require.Equal(t, faulty, gauge.Faulty)
			require.Equal(t, want, longest)
		}
	}
}

func TestCheckAndGaugeSeeEveryBox(t *testing.T) {
	kit.Everywhere(t, gaugesBoxes, gaugesBoxes, gaugesBoxes, gaugesBoxes)
}
