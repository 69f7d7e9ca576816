package broadside_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
)

// transform multiplies a column-major matrix by a column vector.
func transform(m [16]float64, v [4]float64) (out [4]float64) {
	for i, x := range m {
		out[i%4] += x * v[i/4]
	}
	return out
}

func TestAppendFrustumTakesADirect3DMatrixUntransposed(t *testing.T) {
	// Left-handed, with a right angle of view, from z = 1 to z = 5, row by row.
	projection := [16]float64{
		1, 0, 0, 0,
		0, 1, 0, 0,
		0, 0, 1.25, 1,
		0, 0, -1.25, 0,
	}
	require.Equal(t, []broadside.Plane3[float64]{
		{Normal: [3]float64{1, 0, 1}},
		{Normal: [3]float64{-1, 0, 1}},
		{Normal: [3]float64{0, 1, 1}},
		{Normal: [3]float64{0, -1, 1}},
		{Normal: [3]float64{0, 0, 1.25}, Offset: -1.25},
		{Normal: [3]float64{0, 0, -0.25}, Offset: 1.25},
	}, broadside.AppendFrustum(nil, projection, broadside.DepthZeroToOne))
}

func TestAppendFrustumAgreesWithClipping(t *testing.T) {
	// The camera is turned about two axes and moved, so that no entry of the product is zero.
	view := [16]float64{0.6, 0.48, -0.64, 0, 0, 0.8, 0.6, 0, 0.8, -0.36, 0.48, 0, 1, -2, -3, 1}
	perspective := func(zScale, zOffset float64) [16]float64 {
		return [16]float64{0: 1.5, 5: 2, 10: zScale, 11: -1, 14: zOffset}
	}
	for name, c := range map[string]struct {
		projection [16]float64 // sees from 1 to 9 along -z, unless endless
		depth      broadside.DepthRange
	}{
		"OpenGL":           {perspective(-10.0/8, -18.0/8), broadside.DepthMinusOneToOne},
		"Vulkan":           {perspective(-9.0/8, -9.0/8), broadside.DepthZeroToOne},
		"reversed":         {perspective(1.0/8, 9.0/8), broadside.DepthZeroToOne},
		"reversed endless": {perspective(0, 1), broadside.DepthZeroToOne},
		"orthographic":     {[16]float64{0: 0.2, 5: 0.25, 10: -0.25, 14: -1.25, 15: 1}, broadside.DepthMinusOneToOne},
	} {
		t.Run(name, func(t *testing.T) {
			var m [16]float64
			for col := 0; col < 16; col += 4 {
				*(*[4]float64)(m[col:]) = transform(c.projection, [4]float64(view[col:]))
			}
			planes := kit.Appended(t, 9, broadside.Plane3[float64]{Offset: 7}, func(dst []broadside.Plane3[float64]) []broadside.Plane3[float64] {
				return broadside.AppendFrustum(dst, m, c.depth)
			})
			require.Len(t, planes, 6)
			require.NoError(t, broadside.InFrustum(planes).Err())

			g := kit.NewGen[float64, [3]float64](1)
			for range 500 {
				p := g.Vec(12)
				clip := transform(m, [4]float64{p[0], p[1], p[2], 1})
				x, y, z, w := clip[0], clip[1], clip[2], clip[3]
				lowest := -w
				if c.depth == broadside.DepthZeroToOne {
					lowest = 0
				}
				for i, want := range []bool{x >= -w, x <= w, y >= -w, y <= w, z >= lowest, z <= w} {
					n := planes[i].Normal
					require.Equal(t, want, n[0]*p[0]+n[1]*p[1]+n[2]*p[2]+planes[i].Offset >= 0, "plane %d, point %v", i, p)
				}
			}
		})
	}
}
