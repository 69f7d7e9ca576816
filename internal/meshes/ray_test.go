package meshes

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/dispatch"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/unwrap"
)

// closeCall draws a face and a ray. Each way to be a close call comes in every degree: the face is thin or far
// away, or the ray passes near an edge, grazes the plane, or starts near it.
func closeCall[T broadside.Float, V broadside.Vec[T]](g *kit.Gen[T, V]) (face Face[T, V], ray broadside.Ray[T, V]) {
	digits, scales := 26, 30
	if query.Wide[T]() {
		digits, scales = 55, 400
	}
	small := func() float64 { return math.Ldexp(float64(g.Between(-1, 1)), -g.Intn(2)*g.Intn(digits)) }
	point := func() vec {
		v := g.Vec(1)
		return geom.Of[T](&v).Wide()
	}
	size, length := math.Ldexp(1, g.Intn(2*scales)-scales), math.Ldexp(1, g.Intn(2*scales)-scales)
	a, e := point(), point()
	f := e.Scale(small()).Add(point().Scale(small()))
	target := a.Add(e.Scale(small())).Add(f.Scale(small() * float64(g.Dim()-2)))
	way := e.Scale(small()).Add(point().Scale(small()))
	geom.Put[T](&face.Corners[0], a.Scale(size))
	geom.Put[T](&face.Corners[1], a.Add(e).Scale(size))
	geom.Put[T](&face.Corners[2], a.Add(f).Scale(size))
	geom.Put[T](&ray.Origin, target.Sub(way.Scale(math.Ldexp(small(), g.Intn(12)))).Scale(size))
	geom.Put[T](&ray.Dir, way.Scale(length))
	face.Category, ray.TMin, ray.TMax = 1, T(float64(g.Intn(2))*math.Abs(small())*size/length), kit.Inf[T]()
	return face, ray
}

// A kernel may always leave a face to Go. But where it is sure, exact arithmetic must agree.
func sureCallsAreRight[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	var hits, misses, doubts int
	var room Leaf
	rounds := kit.Scale(60_000, 3000)
	for range rounds {
		face, ray := closeCall(g)
		m, q := Patch(&room, []Face[T, V]{face}), broadside.OnRay(ray)
		var f facet
		load(&f, m.leaf(m.root), 0)
		want, meets := f.meetsRay(geom.Of[T](&ray.Origin).Wide(), geom.Of[T](&ray.Dir).Wide(), 0)
		var w abi.Walker[T, V]
		dispatch.Seek(m.start(&w, unwrap.Query(&q), nil, false), &w, m.slab, nil)
		margin, right := float64(abi.RayMargin[T]())/2, true
		switch {
		case w.Lanes == 0:
			misses++
			right = !meets || want < float64(ray.TMin)*(1+margin) || want > float64(query.Largest[T]())/2
		case w.Dist[0] == abi.Doubt:
			doubts++
		default:
			hits++
			right = meets && math.Abs(float64(w.Dist[0])-want) <= want*margin
		}
		if !right {
			require.FailNow(t, "a kernel is sure, and wrong", "%v, %+v: %v and not %v, %v", face, ray, w.Dist[0], want, meets)
		}
	}
	require.Greater(t, min(hits, misses, doubts), rounds/100)
}

func TestSureCallsAreRight(t *testing.T) {
	kit.Spaces(t, sureCallsAreRight[float32, [2]float32], sureCallsAreRight[float32, [3]float32],
		sureCallsAreRight[float64, [2]float64], sureCallsAreRight[float64, [3]float64])
}
