package trees_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

// tiled is a level of cubes. In 3D, each cell of the picture is three tiles deep.
type tiled[T broadside.Float, V broadside.Vec[T]] struct {
	t     *testing.T
	index trees.Index[T, V]
	items []broadside.Item[T, V]
	skin  T
}

// newTiled reads a picture whose last row lies just below y = origin.
func newTiled[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], origin, side T, rows ...string) *tiled[T, V] {
	l := &tiled[T, V]{t: t, index: new(trees.BVH[T, V])}
	for y, row := range rows {
		for x, letter := range row {
			for z := range 2*g.Dim() - 3 {
				if letter == '#' {
					corner := g.At(origin+T(T(x)*side), origin+T(T(len(rows)-2-y)*side), origin+T(T(z)*side))
					l.items = append(l.items, broadside.Item[T, V]{ID: int32(len(l.items)), Box: kit.Shifted(g.Cube(0, side), corner), Category: 1})
				}
			}
		}
	}
	require.NoError(t, l.index.Load(l.items))
	return l
}

func (l *tiled[T, V]) slide(b broadside.Box[T, V], delta V) (moved, normal V) {
	moved, normal, err := trees.Slide(l.index, broadside.OnSweep(broadside.Sweep[T, V]{Box: b, Delta: delta}), l.skin)
	require.NoError(l.t, err)
	return moved, normal
}

func (l *tiled[T, V]) expect(b broadside.Box[T, V], delta, moved, normal V) {
	l.t.Helper()
	gotMoved, gotNormal := l.slide(b, delta)
	require.Equal(l.t, [2]V{moved, normal}, [2]V{gotMoved, gotNormal}, "%v by %v", b, delta)
}

// depth returns the deepest overlap of b with a tile.
func (l *tiled[T, V]) depth(b broadside.Box[T, V]) (deepest T) {
	for _, item := range l.items {
		depth := kit.Inf[T]()
		for k := range len(b.Min) {
			depth = min(depth, b.Max[k]-item.Box.Min[k], item.Box.Max[k]-b.Min[k])
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

func TestSlideOverSeams(t *testing.T) { kit.Everywhere(t, seams, seams, seams, seams) }

func seams[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	l := newTiled(t, g, 0, 16,
		"     #",
		"     #",
		"     #",
		"######")
	var none V
	up, left := g.At(0, 1, 0), g.At(-1, 0, 0)
	for _, l.skin = range []T{0, 0.01} {
		for i := range 17 {
			x := T(16 + i)
			for _, size := range []T{12, 16, 2, 0} {
				for _, sunk := range []T{0, 3, 9} {
					b := kit.Shifted(g.Cube(0, size), g.At(x, -sunk, x-4))
					if size <= sunk && sunk > 3 {
						continue // the underside is nearer
					}
					l.expect(b, g.At(-2, -4, -1), g.At(-2, 0, -1), up)
					l.expect(b, g.At(20, -1, 1), g.At(20, 0, 1), up)
					l.expect(b, g.At(0, -30, 0), none, up)
					l.expect(b, g.At(0, 1, 0), g.At(0, 1, 0), none)
					l.expect(b, g.At(-1, 20, 1), g.At(-1, 20, 1), none)
				}
				l.expect(kit.Shifted(g.Cube(0, size), g.At(x, 5, x-4)), g.At(0, -50, 0), g.At(0, -5, 0), up)
				l.expect(kit.Shifted(g.Cube(0, size), g.At(x, 5, 16)), g.At(500, -50, 0), g.At(80-x-size, -5, 0), g.At(-1, 1, 0))
				// Up the wall and down it, while pressed against it.
				onWall := kit.Shifted(g.Cube(0, size), g.At(80-size, x-8, 16))
				l.expect(onWall, g.At(4, 2, 0), g.At(0, 2, 0), left)
				l.expect(onWall, g.At(0, -50, 0), g.At(0, 8-x, 0), up)
			}
		}
		inCorner := kit.Shifted(g.Cube(0, 12), g.At(70, -3, 10))
		l.expect(inCorner, g.At(1, -1, 2), g.At(0, 0, 2), g.At(-1, 1, 0))
		l.expect(inCorner, g.At(-1, 1, 0), g.At(-1, 1, 0), none)
		l.expect(inCorner, g.At(-9, -1, 0), g.At(-9, 0, 0), up)
		// A corner that meets a corner keeps the faster axis.
		l.expect(kit.Shifted(g.Cube(0, 12), g.At(64, 50, 10)), g.At(8, -4, 0), g.At(8, -2, 0), up)
		l.expect(kit.Shifted(g.Cube(0, 12), g.At(66, 52, 10)), g.At(4, -8, 0), g.At(2, -8, 0), left)
		// A box with no width passes the outer face of a tile.
		l.expect(g.Point(0, 5, 8), g.At(0, -50, 0), g.At(0, -50, 0), none)
	}

	shaft := newTiled(t, g, 0, 16, "# #", "# #", "###")
	shaft.expect(kit.Shifted(g.Cube(0, 16), g.At(16, 40, 5)), g.At(0, -99, 0), g.At(0, -40, 0), up)
	shaft.expect(kit.Shifted(g.Cube(0, 18), g.At(15, 9, 5)), g.At(3, -99, 0), g.At(0, -9, 0), g.At(-1, 1, 0))
}

func TestSlideWanders(t *testing.T) { kit.Spaces(t, wanderers, wanderers, wanderers, wanderers) }

// Sizes that no float holds exactly leave a body a little inside or outside what it touches.
func wanderers[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, c := range []struct{ origin, side, skin T }{{0, 1, 0}, {-3.3, 0.7, 0.002}, {1000.1, 1.3, 0.002}} {
		l := newTiled(t, g, c.origin, c.side,
			"##########",
			"#        #",
			"#  ## #  #",
			"#   #    #",
			"#        #",
			"##########")
		l.skin = c.skin
		room := kit.Shifted(broadside.Box[T, V]{Min: g.At(c.side, 0, 0), Max: g.At(9*c.side, 4*c.side, 3*c.side)}, g.At(c.origin, c.origin, c.origin))
		for range kit.Scale(20, 4) {
			size := c.side * g.Between(0.1, 0.9) * T(min(g.Intn(4), 1))
			at := g.At(c.origin+c.side, c.origin, c.origin+c.side)
			for range 100 {
				delta := g.Vec(c.side * []T{0.01, 1, 30}[g.Intn(3)])
				if z := g.Dim() - 1; z == 2 {
					delta[z] = (c.origin + c.side*g.Between(0.5, 1.5)) - at[z]
				}
				moved, normal := l.slide(kit.Shifted(g.Cube(0, size), at), delta)
				for k := range g.Dim() {
					at[k] += moved[k]
				}
				b := kit.Shifted(g.Cube(0, size), at)
				require.Less(t, l.depth(b), T(0.003), "it sinks")
				require.True(t, room.Expand(0.003).Contains(b), "it got out")
				for k := range g.Dim() {
					require.True(t, normal[k]*delta[k] < 0 || moved[k] == delta[k])
				}
				if b.Max[1] < c.origin+c.side*0.95 && b.Max[1]-moved[1] < c.origin+c.side*0.95 && normal[0] != 0 {
					require.Less(t, min(b.Min[0]-room.Min[0], room.Max[0]-b.Max[0]), T(0.003), "it snags on the floor")
				}
			}
		}
	}
}

func TestSlideOnEveryIndex(t *testing.T) {
	kit.Spaces(t, slideOnAll, slideOnAll, slideOnAll, slideOnAll)
}

func slideOnAll[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	fall := broadside.OnSweep(broadside.Sweep[T, V]{Box: g.Cube(2, 3), Delta: g.At(0, -9, 0)})
	for _, s := range subjects[T, V]() {
		index, err := s.create(g.Cube(-20, 20))
		require.NoError(t, err)
		drop := func(q broadside.Query[T, V]) T {
			moved, _, err := trees.Slide(index, q, kit.NaN[T]())
			require.NoError(t, err)
			return -moved[1]
		}
		require.EqualValues(t, 9, drop(fall), s.name)
		for id := range int32(3) { // flat floors
			require.NoError(t, index.Insert(id, broadside.Box[T, V]{Min: g.At(0, T(-id), 0), Max: g.At(5, T(-id), 5)}, 1<<id))
		}
		require.Equal(t, []T{2, 3, 4}, []T{drop(fall), drop(fall.Except(0)), drop(fall.Only(6).Except(1))}, s.name)

		at := g.At(1, 7, 1)
		for range 4 {
			at[1] -= drop(broadside.OnSweep(broadside.Sweep[T, V]{Box: broadside.Box[T, V]{Min: at, Max: at}, Delta: g.At(0, -g.Between(7, 20), 0)}))
			require.True(t, at[1] > 0 && at[1] < 1e-4, "a point rests on a flat floor, not at %v", at)
		}
		for _, q := range []broadside.Query[T, V]{{}, broadside.InBox(g.Cube(0, 1)), broadside.OnRay(broadside.Ray[T, V]{TMax: 1})} {
			_, _, err := trees.Slide(index, q, 0)
			require.ErrorIs(t, err, broadside.ErrInvalid)
		}
		if !kit.Race {
			kit.NoAllocs(t, s.name, func() { _, _, _ = trees.Slide(index, fall, 0) })
		}
	}

	var solid trees.BVH[T, V]
	require.NoError(t, solid.Insert(0, g.Cube(-kit.Inf[T](), kit.Inf[T]()), 1))
	moved, normal, err := trees.Slide(&solid, fall, 0)
	require.NoError(t, err)
	require.Equal(t, [2]V{g.At(0, 0, 0), g.At(0, 1, 0)}, [2]V{moved, normal}, "there is no way out")
	require.PanicsWithValue(t, "broadside: the argument s is nil", func() { _, _, _ = trees.Slide(nil, fall, 0) })
}
