package broadside_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
)

func TestBlocksByCase(t *testing.T) {
	type vec = [2]float64
	const skin = 1.0 / 64
	tile := broadside.BoxAt2(vec{0, 0}, vec{4, 4})
	for name, c := range map[string]struct {
		corner, delta vec // of a unit box
		blocks        bool
		entry         float64
		normal        vec
	}{
		"falls on it":                   {vec{1, 5}, vec{0, -4}, true, 0.25, vec{0, 1}},
		"arrives at the very end":       {vec{1, 5}, vec{0, -1}, true, 1, vec{0, 1}},
		"stops short":                   {vec{1, 5}, vec{0, -0.99}, false, 0, vec{}},
		"presses on it":                 {vec{1, 4}, vec{0, -skin / 8}, true, 0, vec{0, 1}},
		"presses from within the skin":  {vec{1, 4 - skin}, vec{3, -1}, true, 0, vec{0, 1}},
		"presses as it runs off":        {vec{3, 4}, vec{9, -skin / 8}, true, 0, vec{0, 1}},
		"rests on it":                   {vec{1, 4}, vec{}, false, 0, vec{}},
		"slides on it":                  {vec{1, 4}, vec{1, 0}, false, 0, vec{}},
		"slides over its seam":          {vec{-2, 4 - skin}, vec{3, 0}, false, 0, vec{}},
		"is too low for that":           {vec{-2, 4 - 2*skin}, vec{4, 0}, true, 0.25, vec{-1, 0}},
		"jumps off":                     {vec{1, 4 - skin}, vec{1, 1}, false, 0, vec{}},
		"brushes its corner":            {vec{-2, 3}, vec{2, 2}, false, 0, vec{}},
		"clips its corner by the skin":  {vec{-2, 3 - skin}, vec{2, 2}, false, 0, vec{}},
		"dives at its corner":           {vec{-1, 4}, vec{2, -1}, true, 0, vec{0, 1}},
		"is inside and goes deeper":     {vec{1, 3.5}, vec{0, -1}, true, 0, vec{}},
		"is inside and goes along":      {vec{2, 3.5}, vec{1, 0}, true, 0, vec{}},
		"is inside and takes a way out": {vec{1, 3.5}, vec{0, 0.1}, false, 0, vec{}},
	} {
		got, ok := broadside.Sweep2[float64]{Box: broadside.BoxAt2(c.corner, vec{1, 1}), Delta: c.delta}.Blocks(tile, skin)
		assert.Equal(t, c.blocks, ok, name)
		assert.Equal(t, c.entry, got.Entry, name)
		assert.Equal(t, c.normal, got.Normal, name)
	}

	inf := math.Inf(1)
	point := broadside.Sweep2[float64]{Box: broadside.BoxAt2(vec{0, 1}, vec{}), Delta: vec{0, -2}}
	for _, floor := range []broadside.Box2[float64]{{Min: vec{-1, 0}, Max: vec{1, 0}}, {Min: vec{-inf, -inf}, Max: vec{inf, 0}}} {
		for _, skin := range []float64{0, skin, -1, math.NaN()} {
			got, _ := point.Blocks(floor, skin)
			assert.Equal(t, 0.5, got.Entry, "%v with skin %v", floor, skin)
		}
	}
	_, ok := broadside.Sweep2[float64]{Box: tile, Delta: vec{inf, 0}}.Blocks(tile, skin)
	assert.False(t, ok, "an invalid sweep")
}

func TestBlocksIsCrossForAPathThatGoesIn(t *testing.T) {
	kit.Spaces(t, goingIn, goingIn, goingIn, goingIn)
}

// On a lattice with steps of 0, 1, 2 or 4, every event falls on a quarter of t, so eighths see all.
func goingIn[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	box := func() (b broadside.Box[T, V]) {
		for k := range g.Dim() {
			b.Min[k] = T(g.Intn(4))
			b.Max[k] = b.Min[k] + T(1+g.Intn(2))
		}
		return b
	}
	blocked := 0
	for range 5000 {
		s, b := broadside.Sweep[T, V]{Box: box()}, box()
		for k := range g.Dim() {
			s.Delta[k] = []T{-4, -2, -1, 0, 0, 1, 2, 4}[g.Intn(8)]
		}
		inside := func(eighths int) bool {
			for k := range g.Dim() {
				if shift := s.Delta[k] * T(eighths) / 8; s.Box.Max[k]+shift <= b.Min[k] || s.Box.Min[k]+shift >= b.Max[k] {
					return false
				}
			}
			return true
		}
		goesIn := false
		for eighths := range 9 {
			goesIn = goesIn || inside(eighths)
		}
		got, ok := s.Blocks(b, 0)
		if ok {
			want, _ := s.Cross(b)
			require.Equal(t, want, got, "%v at %v", s, b)
			require.True(t, goesIn || got.Entry == 1 && inside(9), "%v only grazes %v", s, b)
			blocked++
		} else {
			require.False(t, goesIn && !inside(0), "%v goes into %v", s, b)
		}
	}
	require.Greater(t, blocked, 300)
}

func TestWalkersSlide(t *testing.T) { kit.Spaces(t, walkers, walkers, walkers, walkers) }

// A walker under gravity crosses a floor of tiles to a wall of tiles, an axis at a time, and then jumps
// along that wall. Sizes that no float holds exactly leave it a little inside or outside what it touches.
func walkers[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	const length, skin, up = 12, 0.002, 1
	for _, c := range []struct{ origin, side T }{{0, 1}, {0, 16}, {-3.3, 0.7}, {1000.1, 1.3}} {
		var tiles []broadside.Item[T, V]
		add := func(cell ...int) {
			var b broadside.Box[T, V]
			for k := range g.Dim() {
				b.Min[k] = c.origin + T(cell[k])*c.side
				b.Max[k] = b.Min[k] + c.side
			}
			tiles = append(tiles, broadside.Item[T, V]{Box: b, Category: 1})
		}
		for z := range 1 + (g.Dim()-2)*length {
			for i := range length {
				add(i, -1, z)
				add(length, i, z)
			}
		}
		for range 10 {
			var at, size V
			for k := range g.Dim() {
				at[k], size[k] = c.origin+c.side*g.Between(0, 2), c.side*g.Between(0.3, 1.5)
			}
			// move returns the part of the way that was free.
			move := func(axis int, by T) T {
				s := broadside.Sweep[T, V]{Box: broadside.Box[T, V]{Min: at}}
				for k := range g.Dim() {
					s.Box.Max[k] = at[k] + size[k]
				}
				s.Delta[axis] = by
				free := T(1)
				for _, h := range (&oracle.Shape[T, V]{Type: oracle.Sweep, Sweep: s}).Hits(tiles) {
					if crossing, ok := s.Blocks(h.Box, skin); ok {
						require.Equal(t, -T(math.Copysign(1, float64(by))), crossing.Normal[axis], "%v at %v", s, h.Box)
						free = min(free, crossing.Entry)
					}
				}
				at[axis] += by * free
				return free
			}
			wall, pace := c.origin+length*c.side, c.side*g.Between(0.2, 0.6)
			for range 70 {
				move(up, -c.side*g.Between(0, 0.5))
				require.GreaterOrEqual(t, at[up], c.origin-skin, "it sinks")
				if move(0, pace) < 1 {
					require.InDelta(t, wall, at[0]+size[0], skin, "it snags")
				}
				if g.Dim() == 3 {
					require.EqualValues(t, 1, move(2, pace/5), "it snags sideways")
				}
			}
			require.InDelta(t, wall, at[0]+size[0], skin)
			require.InDelta(t, c.origin, at[up], skin)
			for range 10 {
				require.EqualValues(t, 1, move(up, pace), "it sticks to the floor or the wall")
				move(0, pace)
			}
			require.EqualValues(t, 1, move(0, -pace), "it cannot turn back")
		}
	}
}
