package main

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/paulmach/orb"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/mesh"
)

// These tests use no conversion, so they also check at compile time that none is needed.

func TestMgl32VerticesMakeAMesh(t *testing.T) {
	vertices := []mgl32.Vec3{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}
	m, err := mesh.New3(vertices, []uint32{0, 1, 2}, nil)
	require.NoError(t, err)
	var world mesh.Scene3[float32]
	require.NoError(t, world.Place(7, m, broadside.TransformOf(mgl32.Translate3D(0, 0, 2).Mul4(mgl32.Scale3D(3, 1, 1))), broadside.All))

	eye := mgl32.Vec3{6, 1, 5}
	hit, ok := world.First(broadside.Toward3(eye, mgl32.Vec3{0, 0, -1}))
	require.True(t, ok)
	require.Equal(t, mgl32.Vec3{0, 0, 3}, eye.Sub(hit.Point))
}

func TestOrbPointsMakeAMesh(t *testing.T) {
	m, err := mesh.New2([]orb.Point{{0, 0}, {4, 0}, {0, 4}}, []int{0, 1, 1, 2, 2, 0}, nil)
	require.NoError(t, err)
	require.True(t, m.Contains(orb.Point{1, 1}))
	require.False(t, m.Contains(orb.Point{3, 3}))
}
