package faces

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKnownGaps(t *testing.T) {
	triangle := HullOf(Vec{}, Vec{4, 0, 0}, Vec{0, 4, 0})
	require.Equal(t, 3.0, Gap(triangle, HullOf(Vec{1, 1, 3})))
	require.Equal(t, 3.0, Gap(triangle, HullOf(Vec{-1, -2, 2})))
	require.Equal(t, 0.0, Gap(triangle, HullOf(Vec{2, 2, -1}, Vec{2, 2, 7})))
	require.Equal(t, 0x1p-500, Gap(triangle, HullOf(Vec{1, 1, 0x1p-500}).Swept(Vec{1, 0, 1}, 0, 0x1p400)))
	gap, way := Apart(HullOf(Vec{-2, -3, 4}, Vec{6, -3, 4}), triangle)
	require.Equal(t, 5.0, gap)
	require.Equal(t, Vec{0, -3, 4}, way)
}

// Meet and Gap have no arithmetic in common, so each checks the other. A lattice makes many ties.
func TestMeetAgreesWithGap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for dim := 2; dim <= 3; dim++ {
		point := func() (p Vec) {
			for k := range dim {
				p[k] = float64(random.IntN(5) - 2)
			}
			return p
		}
		met := 0
		for range 500 {
			f, origin, dir := Face{point(), point(), point()}[:dim], point(), point()
			n := f.front()
			line := HullOf(origin).Swept(dir, -100, 100)
			m, ok := f.Meet(origin, dir)
			require.Equal(t, Gap(f.Hull(), line) == 0 && n.dot(vectorOf(dir)).Sign() != 0, ok, "%v from %v along %v", f, origin, dir)
			if ok {
				met++
				require.Less(t, Gap(f.Hull(), HullOf(origin).Moved(dir, m.T)), 1e-14)
				require.True(t, m.T <= 0 || m.Back == (f.Height(origin) < 0))
			}
		}
		require.Greater(t, met, 40)
	}
}

func TestInside(t *testing.T) {
	square := []Face{{{0, 0}, {2, 0}}, {{2, 0}, {2, 2}}, {{2, 2}, {0, 2}}, {{0, 2}, {0, 0}}}
	normal, _ := square[0].Normal()
	require.Equal(t, Vec{0, -1}, normal)
	for p, want := range map[Vec]bool{{1, 1}: true, {2, 1}: true, {-1, 0}: false, {-1, 1}: false, {1, 2 - 0x1p-30}: true, {3, 1}: false} {
		require.Equal(t, want, Inside(square, p), "%v", p)
	}
}
