package broadside_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/soa"
)

func TestQueryErr(t *testing.T) { kit.Spaces(t, queryErr, queryErr, queryErr, queryErr) }

func queryErr[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, bad := range g.BadQueries() {
		err := bad.Query.Err()
		require.ErrorIs(t, err, bad.Err, bad.Name)
		require.NotEqual(t, bad.Err.Error(), err.Error(), "%s: no cause is given", bad.Name)
		require.ErrorIs(t, bad.Query.Only(1).Except(2).Err(), bad.Err, bad.Name)
	}

	g.Style = kit.Wild
	for range 3000 {
		shape := g.AnyShape(nil)
		require.NoError(t, kit.Query(shape).Err(), shape)
	}
	minusZero := T(math.Copysign(0, -1))
	for name, q := range map[string]broadside.Query[T, V]{
		"radius -0":    broadside.InSphere(broadside.Sphere[T, V]{Radius: minusZero}),
		"t of -0":      broadside.OnRay(broadside.Ray[T, V]{Dir: g.At(1), TMin: minusZero, TMax: minusZero}),
		"no direction": broadside.OnRay(broadside.Ray[T, V]{TMax: 1}),
		"no motion":    broadside.OnSweep(broadside.Sweep[T, V]{}),
		"from 0 to -0": broadside.InBox(g.Cube(0, minusZero)),
		"32 planes":    broadside.InFrustum(make([]broadside.Plane[T, V], 32)),
		"empty mask":   broadside.InBox(g.Cube(0, 1)).Only(0),
	} {
		assert.NoError(t, q.Err(), name)
	}
}

// row returns unit cubes that start at x = 0, 2 and 4, of categories 1, 2 and 4.
func row[V broadside.Vec[float32]](t *testing.T) *soa.Boxes[float32, V] {
	g := kit.NewGen[float32, V](1)
	var boxes soa.Boxes[float32, V]
	for i := range 3 {
		require.NoError(t, boxes.Append(kit.Shifted(g.Cube(0, 1), g.At(float32(2*i))), 1<<i))
	}
	return &boxes
}

func TestShorthands(t *testing.T) {
	type v2 = [2]float32
	type v3 = [3]float32
	flat, solid := row[v2](t), row[v3](t)
	assert.Equal(t, []float32{5, 13, 29}, kernels.AppendDistances(nil, flat, broadside.Near2(v2{-1, 3})))
	assert.Equal(t, []float32{5, 13, 29}, kernels.AppendDistances(nil, solid, broadside.Near3(v3{-1, 0, 3})))
	assert.Equal(t, []float32{-1, 1, 5}, kernels.AppendDistances(nil, flat, broadside.Toward2(v2{1.5, 1}, v2{0.5, 0})))
	assert.Equal(t, []float32{-1, 1, 5}, kernels.AppendDistances(nil, solid, broadside.Toward3(v3{1.5, 1, 1}, v3{0.5, 0, 0})))
	assert.Equal(t, []float32{-1, 1, 0.5}, kernels.AppendDistances(nil, flat, broadside.Between2(v2{7, 1}, v2{3, 1})))
	assert.Equal(t, []float32{-1, 1, 0.5}, kernels.AppendDistances(nil, solid, broadside.Between3(v3{7, 1, 1}, v3{3, 1, 1})))

	nan, inf := kit.NaN[float32](), kit.Inf[float32]()
	for i, err := range []error{
		broadside.Near2(v2{nan}).Err(), broadside.Near3(v3{0, 0, inf}).Err(),
		broadside.Toward2(v2{}, v2{inf}).Err(), broadside.Toward3(v3{nan}, v3{1}).Err(),
		broadside.Between2(v2{}, v2{inf}).Err(), broadside.Between3(v3{0, nan}, v3{}).Err(),
	} {
		assert.ErrorIs(t, err, broadside.ErrInvalid, i)
	}
}

func TestFiltersReplaceAndLeaveTheOriginal(t *testing.T) {
	boxes, all := row[[2]float32](t), broadside.Near2([2]float32{})
	assert.Equal(t, []int32{1, 2}, kernels.AppendIDs(nil, boxes, all.Only(1).Only(6)))
	assert.Equal(t, []int32{0, 1}, kernels.AppendIDs(nil, boxes, all.Except(0).Except(2)))
	assert.Equal(t, []int32{2}, kernels.AppendIDs(nil, boxes, all.Except(0).Only(5)))
	assert.Empty(t, kernels.AppendIDs(nil, boxes, all.Only(0)))
	assert.Equal(t, []int32{0, 1, 2}, kernels.AppendIDs(nil, boxes, all))
}

func TestNamedVectorTypesAssign(t *testing.T) {
	type vec3 [3]float32 // as in mathgl
	box := broadside.Box3[float32]{Min: vec3{2, 0, 0}, Max: vec3{9, 1, 1}}
	assert.Equal(t, 2, kernels.Count(row[[3]float32](t), broadside.InBox(box)))
	assert.Equal(t, 3, kernels.Count(row[[3]float32](t), broadside.Near3(vec3{1, 2, 3})))
}
