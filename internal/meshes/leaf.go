package meshes

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/exact"
	"github.com/broadside/broadside/internal/meshes/geom"
)

// setFace writes a face to a lane of a leaf.
func setFace[T broadside.Float, V broadside.Vec[T]](leaf *abi.Leaf[T, V], lane int, f *Face[T, V]) {
	lane &= abi.Lanes - 1
	leaf.Faces[lane], leaf.Cats[lane] = uint32(f.ID), f.Category
	a, b, c := geom.Of[T](&f.Corners[0]), geom.Of[T](&f.Corners[1]), geom.Of[T](&f.Corners[2])
	normal, scale := normalOf(f)
	if len(f.Corners[0]) == 2 {
		leaf.Row(0)[lane], leaf.Row(1)[lane], leaf.Row(2)[lane], leaf.Row(3)[lane] = a.X, b.X, a.Y, b.Y
		leaf.Row(4)[lane], leaf.Row(5)[lane] = T(normal.X), T(normal.Y)
		return
	}
	leaf.Row(0)[lane], leaf.Row(1)[lane], leaf.Row(2)[lane] = a.X, b.X, c.X
	leaf.Row(3)[lane], leaf.Row(4)[lane], leaf.Row(5)[lane] = a.Y, b.Y, c.Y
	leaf.Row(6)[lane], leaf.Row(7)[lane], leaf.Row(8)[lane] = a.Z, b.Z, c.Z
	leaf.Row(9)[lane], leaf.Row(10)[lane], leaf.Row(11)[lane] = T(normal.X), T(normal.Y), T(normal.Z)
	e, g := b.Sub(a), c.Sub(a)
	leaf.Row(abi.ScaleRow)[lane] = T(scale)
	leaf.Row(abi.SizeRow)[lane] = -min(e.X, -e.X, e.Y, -e.Y, min(e.Z, -e.Z, g.X, -g.X), min(g.Y, -g.Y, g.Z, -g.Z))
}

// fillSpares fills the lanes of a leaf from the nth on.
func fillSpares[T broadside.Float, V broadside.Vec[T]](leaf *abi.Leaf[T, V], n int) {
	var v V
	for lane := n; lane < abi.Lanes; lane++ {
		leaf.Faces[lane], leaf.Cats[lane] = leaf.Faces[0], 0
		for r := range abi.Rows(len(v)) {
			leaf.Row(r)[lane] = leaf.Row(r)[0]
		}
	}
}

// normalOf returns the normal of a face's front as a leaf keeps it, and the power of two that it was divided by.
// Each coordinate is good to 2^-42 of itself, even in a sliver.
func normalOf[T broadside.Float, V broadside.Vec[T]](f *Face[T, V]) (normal vec, scale float64) {
	a, b := geom.Of[T](&f.Corners[0]).Wide(), geom.Of[T](&f.Corners[1]).Wide()
	normal = vec{X: b.Y - a.Y, Y: a.X - b.X}
	if len(f.Corners[0]) == 3 {
		normal = exact.Normal(a, b, geom.Of[T](&f.Corners[2]).Wide())
	}
	const exponent = 0x7ff << 52
	scale = math.Float64frombits(max(math.Float64bits(normal.X)&exponent, math.Float64bits(normal.Y)&exponent, math.Float64bits(normal.Z)&exponent))
	if scale == 0 || scale > math.MaxFloat64 {
		return vec{}, scale
	}
	return normal.Scale(1 / scale), scale
}
