package broadside_test

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
)

func exactly[T broadside.Float](x T) *big.Rat { return new(big.Rat).SetFloat64(float64(x)) }

func TestCapsules(t *testing.T) { kit.Spaces(t, capsules, capsules, capsules, capsules) }

func capsules[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	c := broadside.Capsule[T, V]{A: g.At(1, 5, -2), B: g.At(3, 2, -2), Radius: 1}
	require.NoError(t, c.Err())
	require.Equal(t, broadside.Box[T, V]{Min: g.At(0, 1, -3), Max: g.At(4, 6, -1)}, c.Bounds())
	require.NoError(t, broadside.Capsule[T, V]{}.Err())
	for _, v := range g.BadVecs() {
		require.ErrorIs(t, broadside.Capsule[T, V]{A: v}.Err(), broadside.ErrInvalid)
		require.ErrorContains(t, broadside.Capsule[T, V]{B: v}.Err(), "an end")
	}
	for _, radius := range []T{-1, kit.NaN[T](), kit.Inf[T]()} {
		require.ErrorContains(t, broadside.Capsule[T, V]{Radius: radius}.Err(), "radius")
	}
	for range 200 {
		c := broadside.Capsule[T, V]{A: g.Vec(100), B: g.Vec(1), Radius: g.Between(0, 10) / 7}
		b := c.Bounds()
		for k := range g.Dim() {
			hi := new(big.Rat).Add(exactly(max(c.A[k], c.B[k])), exactly(c.Radius))
			lo := new(big.Rat).Sub(exactly(min(c.A[k], c.B[k])), exactly(c.Radius))
			require.True(t, exactly(b.Max[k]).Cmp(hi) >= 0 && exactly(kit.Nudge(b.Max[k], -1000)).Cmp(hi) < 0, "%v", c)
			require.True(t, exactly(b.Min[k]).Cmp(lo) <= 0 && exactly(kit.Nudge(b.Min[k], 1000)).Cmp(lo) > 0, "%v", c)
		}
	}
}

func TestApply(t *testing.T) {
	require.Equal(t, [2]float32{4, 6}, broadside.Translation2([2]float32{1, 2}).Apply([2]float32{3, 4}))
	require.Equal(t, [3]float64{5, 7, 9}, broadside.Translation3([3]float64{1, 2, 3}).Apply([3]float64{4, 5, 6}))
	quarter := broadside.Transform2[float64]{X: [2]float64{0, 1}, Y: [2]float64{-1, 0}, Z: [2]float64{kit.NaN[float64]()}}
	require.Equal(t, [2]float64{-4, 3}, quarter.Apply([2]float64{3, 4}))
	require.NoError(t, broadside.Box2[float64]{}.Transformed(quarter).Err(), "Z is unused")

	m := [16]float64{1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 10, 0, 11, 12, 13, 1}
	want := transform(m, [4]float64{2, -3, 5, 1})
	require.Equal(t, [3]float64(want[:]), broadside.TransformOf(m).Apply([3]float64{2, -3, 5}))
}

func TestTurnedBoxes(t *testing.T) { kit.Spaces(t, turnedBoxes, turnedBoxes, turnedBoxes, turnedBoxes) }

func inPlanes[T broadside.Float, V broadside.Vec[T]](planes []broadside.Plane[T, V], p V) bool {
	point := []broadside.Item[T, V]{{Box: broadside.Box[T, V]{Min: p, Max: p}, Category: 1}}
	return len((&oracle.Shape[T, V]{Type: oracle.Frustum, Planes: planes}).Hits(point)) == 1
}

func turnedBoxes[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for range 100 {
		scale := []T{1, 0x1p-40, 0x1p40}[g.Intn(3)]
		x := broadside.Transform[T, V]{X: g.Vec(scale), Y: g.Vec(scale), Z: g.Vec(scale), Origin: g.Vec(scale * T(g.Intn(2)*100))}
		if g.OneIn(5) {
			x.Y = x.X // flat
		}
		b := kit.Shifted(g.Cube(0, g.Between(0, 3)), g.Vec(5))
		bounds, planes := b.Transformed(x), broadside.AppendBoxPlanes(nil, b, x)
		require.Len(t, planes, 4*g.Dim())
		tight := broadside.Box[T, V]{Min: x.Apply(b.Min), Max: x.Apply(b.Min)}
		for corner := range 1 << g.Dim() {
			var p V
			for k := range g.Dim() {
				p[k] = [2]V{b.Min, b.Max}[corner>>k&1][k]
			}
			at := x.Apply(p)
			tight = tight.Union(broadside.Box[T, V]{Min: at, Max: at})
			require.True(t, inPlanes(planes, at), "%v under %v", p, x)
			for k := range g.Dim() {
				sum := exactly(x.Origin[k])
				for i, column := range []V{x.X, x.Y, x.Z}[:g.Dim()] {
					sum.Add(sum, new(big.Rat).Mul(exactly(p[i]), exactly(column[k])))
				}
				require.True(t, exactly(bounds.Min[k]).Cmp(sum) <= 0 && sum.Cmp(exactly(bounds.Max[k])) <= 0, "%v under %v", p, x)
			}
		}
		require.True(t, bounds.Contains(tight))
		require.True(t, tight.Expand(scale/1000).Contains(bounds))
	}

	// A turn, a shear and a mirror: the planes hold just what the box held.
	x := broadside.Transform[T, V]{X: g.At(3, 4, 1), Y: g.At(5, -3, 0), Z: g.At(1, 1, 2), Origin: g.At(7, 8, 9)}
	b := g.Cube(-1, 1)
	planes := broadside.AppendBoxPlanes([]broadside.Plane[T, V]{{Offset: 7}}, b, x)
	require.EqualValues(t, 7, planes[0].Offset)
	for range 300 {
		p := g.Vec(1.5)
		require.Equal(t, b.Contains(broadside.Box[T, V]{Min: p, Max: p}), inPlanes(planes, x.Apply(p)), "%v", p)
	}

	for _, bad := range g.BadBoxes() {
		require.Error(t, bad.Transformed(x).Err())
		require.Error(t, broadside.InFrustum(broadside.AppendBoxPlanes(nil, bad, x)).Err())
	}
	for _, v := range g.BadVecs() {
		for _, bad := range []broadside.Transform[T, V]{{X: v}, {Y: v}, {Origin: v}} {
			require.Error(t, b.Transformed(bad).Err())
			require.Error(t, broadside.InFrustum(broadside.AppendBoxPlanes(nil, b, bad)).Err())
		}
	}
	kit.NoAllocs(t, "AppendBoxPlanes", func() { planes = broadside.AppendBoxPlanes(planes[:0], b, x) })
}

func TestEndlessBoxesTurn(t *testing.T) {
	inf := kit.Inf[float32]()
	ground := broadside.Box2[float32]{Min: [2]float32{-inf, -inf}, Max: [2]float32{inf, 1}}
	quarter := broadside.Transform2[float32]{X: [2]float32{0, 1}, Y: [2]float32{-1, 0}}
	wall := ground.Transformed(quarter)
	require.InDelta(t, -1, wall.Min[0], 1e-5)
	require.Equal(t, [3]float32{-inf, inf, inf}, [3]float32{wall.Min[1], wall.Max[0], wall.Max[1]})

	planes := broadside.AppendBoxPlanes(nil, ground, quarter)
	require.NoError(t, broadside.InFrustum(planes).Err())
	require.True(t, inPlanes(planes, [2]float32{-1, 1e30}))
	require.False(t, inPlanes(planes, [2]float32{-1.01, 0}))
}
