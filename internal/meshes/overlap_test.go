package meshes

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/testing/kit"
)

// Go's contacts are slow, so few may be left to it. The others must be nearly as good as Go's.
func TestTheKernelFindsMostContacts(t *testing.T) {
	for _, triangles := range []scene.Mesh{scene.Rock(12), scene.Building()} {
		faces := make([]Face[float32, [3]float32], len(triangles))
		for i, corners := range triangles {
			faces[i].Category, faces[i].Corners = broadside.All, corners
		}
		m := meshOfFaces(t, faces)
		size := geom.Of[float32](&m.bounds.Max).Sub(geom.Of[float32](&m.bounds.Min)).Reach()
		var contacts, doubts int
		var worst float64
		for i, ray := range triangles.Rays(kit.Scale(4000, 1000), 1, 1) {
			c := broadside.Capsule3[float32]{A: ray.Origin, B: ray.Origin, Radius: size / 30}
			c.B[1] += float32(i%2) * c.Radius
			var w abi.Walker[float32, [3]float32]
			var shape abi.Capsule[float32, [3]float32]
			m.startOverlaps(&w, &c, broadside.All)
			overlapShape(&shape, &c)
			for m.advance(abi.EachOverlap, &w, &shape) {
				lane := takeLane(&w)
				var f facet
				load(&f, m.leaf(w.Leaf), lane)
				want := f.segmentContact(geom.Of[float32](&c.A).Wide(), geom.Of[float32](&c.B).Wide())
				if w.Dist[lane] != abi.Doubt {
					normal := geom.Vec[float32]{X: shape.Normal[0][lane], Y: shape.Normal[1][lane], Z: shape.Normal[2][lane]}
					worst = max(worst, normal.Wide().Sub(want.normal).Reach())
				}
				if want.gap > float64(c.Radius)/2 {
					contacts++
					doubts += query.Bit(w.Dist[lane] == abi.Doubt)
				}
			}
		}
		t.Logf("%d of %d shallow contacts are in doubt; the worst normal is off by %.2g", doubts, contacts, worst)
		require.Less(t, 50*doubts, contacts)
		require.Less(t, worst, 1e-4)
	}
}

func TestContactsWithALevelFloorAreExact(t *testing.T) {
	m := meshOfFaces(t, []Face[float32, [3]float32]{{Category: 1, Corners: [3][3]float32{{-7, 0.1, -9}, {0, 0.1, 11}, {13, 0.1, -3}}}})
	for i := range 100 {
		feet := [3]float32{0.3, 0.11 + float32(i)/256, 0.7}
		hits := m.AppendOverlaps(nil, &broadside.Capsule3[float32]{A: feet, B: [3]float32{0.3, 2, 0.7}, Radius: 0.5}, broadside.All)
		require.Len(t, hits, 1)
		require.Equal(t, [3]float32{0.3, 0.1, 0.7}, hits[0].Point)
		require.Equal(t, [3]float32{0, 1, 0}, hits[0].Normal)
	}
}
