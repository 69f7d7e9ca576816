package meshes

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/unwrap"
)

// Each face in doubt costs as much as a whole ray. So the roundoff must stay tight, even on a thin axis.
func TestAnInstanceLeavesFewFacesInDoubt(t *testing.T) {
	type vector = [3]float32
	rock := scene.Rock(20)
	var faces []Face[float32, vector]
	for _, corners := range rock {
		faces = append(faces, Face[float32, vector]{Category: 1, Corners: corners})
	}
	m := meshOfFaces(t, faces)
	for name, at := range map[string]broadside.Transform3[float32]{
		"turned":   {X: vector{0.6, 0.8, 0}, Y: vector{-0.8, 0.6, 0}, Z: vector{2: 1}, Origin: vector{30, 2, -50}},
		"a plain":  {X: vector{0: 1000}, Y: vector{1: 0.1}, Z: vector{2: 1000}},
		"far away": {X: vector{0: 10}, Y: vector{1: 10}, Z: vector{2: 10}, Origin: vector{0: 2000}},
	} {
		var s Scene[float32, vector]
		require.NoError(t, s.Place(0, m, &at, 1))
		turn := at
		turn.Origin = vector{}
		var sure, doubts int
		for _, ray := range rock.Rays(2000, 1, query.Inf[float32]()) {
			ray.Origin = at.Apply(ray.Origin)
			ray.Dir = turn.Apply(ray.Dir)
			q := broadside.OnRay(ray)
			var local query.Params[float32, vector]
			var world worldRay[float32, vector]
			require.True(t, s.instances[0].localRay(&local, &world, unwrap.Query(&q), ray.TMax))
			var w abi.Walker[float32, vector]
			for search := m.start(&w, &local, &world, false); m.advance(search, &w, nil); {
				if w.Dist[takeLane(&w)] == abi.Doubt {
					doubts++
				} else {
					sure++
				}
			}
		}
		t.Logf("%s: %d faces in doubt, and %d sure", name, doubts, sure)
		require.Less(t, doubts, sure/10, name)
	}
}
