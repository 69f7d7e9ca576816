package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// These tests use no conversion, so they also check at compile time that none is needed.

func TestMgl32VectorsPassStraightInAndOut(t *testing.T) {
	var tree trees.BVH3[float32]
	at, size := mgl32.Vec3{4, 0, 0}, mgl32.Vec3{1, 1, 1}
	require.NoError(t, tree.Insert(1, broadside.Box3[float32]{Min: at, Max: at.Add(size)}, broadside.All))
	delta := mgl32.Vec3{2, 0, 0}
	_, err := tree.Move(1, broadside.BoxAt3(at.Add(delta), size), delta)
	require.NoError(t, err)
	require.NoError(t, tree.Shift(delta))

	eye := mgl32.Vec3{0, 0.5, 0.5}
	for _, q := range []broadside.Query3[float32]{
		broadside.Near3(eye),
		broadside.Toward3(eye, delta),
		broadside.Between3(eye, eye.Add(delta.Mul(8))),
		broadside.InSphere(broadside.Sphere3[float32]{Center: eye, Radius: 8}),
		broadside.OnSweep(broadside.Sweep3[float32]{Box: broadside.BoxAt3(eye, size), Delta: delta.Mul(4)}),
	} {
		hit, found := tree.First(q, nil)
		require.True(t, found)
		require.Equal(t, mgl32.Vec3{-1, 0, 0}, at.Add(mgl32.Vec3{3, 0, 0}).Sub(hit.Box.Min))
	}
}

func TestMgl64VectorsPassStraightInAndOut(t *testing.T) {
	var broad trees.Broadphase2[float64]
	size, delta := mgl64.Vec2{1, 1}, mgl64.Vec2{-4, 0}
	for id, at := range []mgl64.Vec2{{0, 0}, {5, 0}} {
		require.NoError(t, broad.Add(int32(id), trees.Body2[float64]{Box: broadside.BoxAt2(at, size), Category: 1}))
	}
	require.NoError(t, broad.Move(1, broadside.BoxAt2(mgl64.Vec2{5, 0}.Add(delta), size), delta))
	began, _, err := broad.StepContacts()
	require.NoError(t, err)
	require.Equal(t, []trees.Contact{{A: 0, B: 1}}, began)

	ray := broadside.Ray2[float64]{Origin: mgl64.Vec2{10, 0.5}, Dir: delta, TMax: 10}
	hit, found := broad.First(broadside.OnRay(ray), nil)
	require.True(t, found)
	crossing, _ := ray.Cross(hit.Box)
	require.Equal(t, 2.0, crossing.Entry)
	require.Equal(t, -4.0, delta.Dot(crossing.Normal))
}

func TestMgl32Frustum(t *testing.T) {
	view := mgl32.LookAtV(mgl32.Vec3{3, 4, 25}, mgl32.Vec3{1, 0, 0}, mgl32.Vec3{0, 1, 0})
	toZeroOne := mgl32.Translate3D(0, 0, 0.5).Mul4(mgl32.Scale3D(1, 1, 0.5))
	for _, projection := range []mgl32.Mat4{mgl32.Perspective(0.9, 1.5, 10, 35), mgl32.Ortho(-9, 12, -7, 8, 10, 35)} {
		m := projection.Mul4(view)
		clip := func(p [3]float32) [4]float32 { return m.Mul4x1(mgl32.Vec4{p[0], p[1], p[2], 1}) }
		checkFrustum(t, broadside.AppendFrustum(nil, m, broadside.DepthMinusOneToOne), clip)
		checkFrustum(t, broadside.AppendFrustum(nil, toZeroOne.Mul4(m), broadside.DepthZeroToOne), clip)
	}
}

func TestMgl64Frustum(t *testing.T) {
	view := mgl64.LookAtV(mgl64.Vec3{-22, 9, 2}, mgl64.Vec3{}, mgl64.Vec3{0, 0, 1})
	m := mgl64.Frustum(-3, 6, -4, 2, 9, 33).Mul4(view)
	checkFrustum(t, broadside.AppendFrustum(nil, m, broadside.DepthMinusOneToOne),
		func(p [3]float64) [4]float64 { return m.Mul4x1(mgl64.Vec4{p[0], p[1], p[2], 1}) })
}

// checkFrustum requires that planes select the points that mathgl's own product puts in the clip volume.
func checkFrustum[T broadside.Float](t *testing.T, planes []broadside.Plane3[T], clip func([3]T) [4]T) {
	t.Helper()
	var (
		tree trees.BVH3[T]
		want []int32
	)
	random := rand.New(rand.NewPCG(7, 8))
	for id := range int32(3000) {
		var p [3]T
		for axis := range p {
			p[axis] = T(40*random.Float64() - 20)
		}
		c := clip(p)
		inside := float64(c[3] - max(c[0], -c[0], c[1], -c[1], c[2], -c[2]))
		if math.Abs(inside) < 1e-3 {
			continue // on a face, where the two ways round differently
		}
		require.NoError(t, tree.Insert(id, broadside.Box3[T]{Min: p, Max: p}, broadside.All))
		if inside > 0 {
			want = append(want, id)
		}
	}
	require.Greater(t, len(want), 100)
	require.Less(t, len(want), tree.Len()/2)
	require.ElementsMatch(t, want, tree.AppendIDs(nil, broadside.InFrustum(planes)))
}
