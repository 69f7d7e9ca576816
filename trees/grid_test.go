package trees_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

func TestGridCells(t *testing.T) { kit.Everywhere(t, gridCells, gridCells, gridCells, gridCells) }

func gridCells[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	// By default the longest axis has 64 cells, so both grids have cells of size 1.
	world := broadside.Box[T, V]{Min: g.At(-8, -32, -4), Max: g.At(8, 32, 4)}
	for _, o := range []trees.GridOptions{{}, {CellSize: 1}} {
		grid := must(trees.NewGrid(world, o))
		require.NoError(t, grid.Insert(0, g.Point(-0.25), 1))
		rim := broadside.InSphere(broadside.Sphere[T, V]{Center: g.At(0.25), Radius: 0.5})
		require.Equal(t, []int32{0}, grid.AppendIDs(nil, rim))

		require.True(t, must(grid.Update(0, g.Cube(2.1, 2.2))))
		require.False(t, must(grid.Update(0, g.Cube(2.8, 2.9))), "it stays in its cell")
		require.Equal(t, 1, grid.Count(broadside.InBox(g.Cube(2.85, 2.85))))
		require.Zero(t, grid.Count(broadside.InBox(g.Cube(2.1, 2.2))))
		require.True(t, must(grid.Update(0, kit.Shifted(g.Cube(2.8, 2.9), g.At(0, 1)))))

		inf := kit.Inf[T]()
		items := numbered([]broadside.Box[T, V]{
			g.Cube(-3, 3), g.Cube(-inf, inf), g.Cube(1, inf), g.Cube(-inf, -50), g.Cube(100, 101), g.Cube(-1e30, -1e30), world,
			{Min: world.Max, Max: world.Max}, {Min: world.Min, Max: world.Min},
		})
		require.NoError(t, grid.Load(items))
		c := checker[T, V]{t, g, grid, items}
		c.structure()
		c.everyVerb()
		for _, s := range g.Everything() {
			c.query(s)
		}
	}
}

func TestGridStatics(t *testing.T) {
	kit.Spaces(t, gridStatics, gridStatics, gridStatics, gridStatics)
}

func gridStatics[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	const wall, walls = 1 << 8, 300
	grid := must(trees.NewGrid(arena(g), trees.GridOptions{CellSize: 6}))
	items := g.Items(2 * walls)
	for i := range items {
		items[i].Category = 1
	}
	for i := range walls {
		items[i].Category = wall
	}
	require.NoError(t, grid.InsertStatic(items[:walls-1]...))
	require.NoError(t, grid.InsertStatic(items[walls-1]))
	require.NoError(t, grid.InsertStatic())
	require.NoError(t, grid.InsertAll(items[walls:]))

	// If a static cluster were touched, the order of its items would be likely to change.
	onlyWalls := broadside.InFrustum[T, V](nil).Only(wall)
	before := grid.AppendIDs(nil, onlyWalls)
	for range 5 {
		for i := walls; i < len(items); i++ {
			items[i].Box = g.Box()
			must(grid.Update(items[i].ID, items[i].Box))
		}
		kit.Equal(t, before, grid.AppendIDs(nil, onlyWalls), "the order of static items")
	}

	fine := broadside.Item[T, V]{ID: absentID, Box: g.Box(), Category: 1}
	requireRefused(t, grid.InsertStatic(fine, items[walls+11]), broadside.ErrExists, walls+11)
	requireRefused(t, grid.InsertStatic(fine, broadside.Item[T, V]{ID: presentID}), broadside.ErrInvalid, presentID)
	requireRefused(t, grid.Insert(111, g.Box(), 1), broadside.ErrExists, 111)

	items[1].Box, items[2].Box = g.Cube(7, 8), g.Cube(50, 51) // they stay static when they move
	must(grid.Update(1, items[1].Box))
	require.NoError(t, grid.UpdateAll([]int32{2}, []broadside.Box[T, V]{items[2].Box}))
	rebuilt := grid.Clone()
	rebuilt.Rebuild()
	for _, each := range []*trees.Grid[T, V]{grid, rebuilt} {
		for id := int32(-1); id <= 2*walls; id++ {
			require.Equal(t, 0 <= id && id < walls, each.IsStatic(id), "id %d", id)
		}
		c := checker[T, V]{t, g, each, items}
		c.structure()
		c.everyVerb()
	}
	require.True(t, grid.Remove(0))
	require.False(t, grid.IsStatic(0))
	require.NoError(t, grid.Insert(0, g.Box(), 1))
	require.False(t, grid.IsStatic(0))
	require.NoError(t, grid.Load(items))
	require.False(t, grid.IsStatic(1))
}

func TestGridEmptyCellsCostLittle(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	const side = 1024
	bytes := kit.AllocatedBytes(func() {
		grid := must(trees.NewGrid(g.Cube(0, side), trees.GridOptions{CellSize: 1}))
		require.NoError(t, grid.Load(series(100, func(i int) broadside.Box2[float32] { return g.Point(float32(10*i), 500) })))
	})
	require.Less(t, bytes, int64(side*side/8), "an empty cell must cost less than a bit")
}

func TestGridCrowdedCellIsATree(t *testing.T) {
	type vec = [2]float32
	g := kit.NewGen[float32, vec](1)
	grid := must(trees.NewGrid(g.Cube(0, 640), trees.GridOptions{}))
	items := series(2000, func(int) broadside.Box2[float32] { return g.Point(g.Between(1, 9), g.Between(1, 9)) })
	for _, item := range items {
		require.NoError(t, grid.Insert(item.ID, item.Box, 1))
	}
	// A point query has to test the items of the leaves that hold the point, and those of no leaf.
	tested := len(items)
	for node := range grid.Nodes() {
		if node.Leaf && !node.Box.Overlaps(g.Point(5, 5)) {
			tested -= node.Items
		}
	}
	require.Less(t, tested, len(items)/20)
	checker[float32, vec]{t, g, grid, items}.structure()
}
