package oracle_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
)

type (
	vec   = [2]float32
	box   = broadside.Box2[float32]
	shape = oracle.Shape[float32, vec]
)

func TestAnswersWorkedOutOnPaper(t *testing.T) {
	ray := func(origin, dir vec, tMax float32) shape {
		return shape{Type: oracle.Ray, Ray: broadside.Ray2[float32]{Origin: origin, Dir: dir, TMax: tMax}}
	}
	sweep := func(delta vec) shape {
		return shape{Type: oracle.Sweep, Sweep: broadside.Sweep2[float32]{Box: box{Min: vec{4, 0}, Max: vec{5, 1}}, Delta: delta}}
	}
	disc := func(radius float32) shape {
		return shape{Type: oracle.Sphere, Sphere: broadside.Sphere2[float32]{Center: vec{5, -4}, Radius: radius}}
	}
	half := func(offset float32) shape {
		return shape{Type: oracle.Frustum, Planes: []broadside.Plane2[float32]{{Normal: vec{1, -1}, Offset: offset}}}
	}
	const miss = -1
	target := box{Max: vec{2, 2}}
	for _, c := range []struct {
		shape shape
		want  float32
	}{
		{shape{Box: box{Min: vec{2, 2}, Max: vec{3, 3}}}, 0},
		{shape{Box: box{Min: vec{2, 2.5}, Max: vec{3, 3}}}, miss},
		{disc(5), 25},
		{disc(4.9), miss},
		{ray(vec{-1, 2}, vec{2, 0}, float32(math.Inf(1))), 0.5},
		{ray(vec{-1, 3}, vec{2, 0}, float32(math.Inf(1))), miss},
		{ray(vec{4, 4}, vec{-1, -1}, 2), 2},
		{ray(vec{4, 4}, vec{-1, -1}, 1.9), miss},
		{sweep(vec{-8, 0}), 0.25},
		{sweep(vec{-1, 0}), miss},
		{half(-2), 0},
		{half(-2.5), miss},
	} {
		got, ok := c.shape.Test(target)
		if !ok {
			got = miss
		}
		assert.Equal(t, c.want, got, "%v", &c.shape)
		if c.shape.Type == oracle.Ray || c.shape.Type == oracle.Sweep {
			assert.Equal(t, ok, c.shape.Touches(target, 0), "%v", &c.shape)
		}
	}
}

func TestEpsilon(t *testing.T) {
	assert.Equal(t, math.Nextafter32(1, 2)-1, oracle.Epsilon[float32]())
	assert.Equal(t, math.Nextafter(1, 2)-1, oracle.Epsilon[float64]())
}

func TestPairsEqualAllAgainstAll(t *testing.T) {
	g := kit.NewGen[float32, vec](1)
	g.Style = kit.Wild
	items := g.Items(200)
	want := slices.DeleteFunc(oracle.PairsBetween(items, items), func(p broadside.Pair) bool { return p.A >= p.B })
	assert.NotEmpty(t, want)
	kit.Equal(t, want, oracle.Pairs(items), "pairs")
}
