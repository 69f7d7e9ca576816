package main_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

// BenchmarkLonePairs is trees.AppendPairs beside a BVH's Load and AppendPairs, as in LonePairs/2D/uniform-1000/by=call.
// It adds the scenes in BROADSIDE_TESTDATA, and of each trace there the last frame.
func BenchmarkLonePairs(b *testing.B) {
	b.Run("2D", lonePairs[[2]float32])
	b.Run("3D", lonePairs[[3]float32])
}

func lonePairs[V broadside.Vec[float32]](b *testing.B) {
	run := func(name string, frames ...[]broadside.Box[float32, V]) {
		b.Run(name+"/by=tree", func(b *testing.B) { pairsByTree(b, frames) })
		b.Run(name+"/by=call", func(b *testing.B) { pairsByCall(b, frames) })
	}
	for _, n := range []int{100, 1000, 10_000} {
		run(fmt.Sprint("uniform-", n), movingBoxes(scene.Uniform[float32, V](n, 0))...)
	}
	run("clustered", movingBoxes(scene.Clustered[float32, V](10_000, 0))...)
	run("mixed", movingBoxes(scene.Mixed[float32, V](10_000, 0))...)
	g := kit.NewGen[float32, V](1)
	for _, layout := range g.Layouts(4000) {
		run(layout.Name, layout.Boxes)
	}

	for _, path := range dataFiles(b, "*.txt", "*.obj") {
		s, err := scene.ReadFile(path)
		require.NoError(b, err)
		if s.Dims == g.Dim() {
			run(filepath.Base(path), scene.Boxes[float32, V](s))
		}
	}
	for _, path := range dataFiles(b, "traces/*.trace") {
		trace, err := scene.ReadTrace(path)
		require.NoError(b, err)
		if trace.Dims == g.Dim() {
			run(filepath.Base(path), scene.LastBoxes[float32, V](trace))
		}
	}
}

func dataFiles(b *testing.B, patterns ...string) (paths []string) {
	folder := os.Getenv("BROADSIDE_TESTDATA")
	if folder == "" {
		return nil
	}
	for _, pattern := range patterns {
		found, err := filepath.Glob(filepath.Join(folder, pattern))
		require.NoError(b, err)
		paths = append(paths, found...)
	}
	return paths
}

// movingBoxes returns enough frames of a workload's motion that the branch predictor cannot learn them.
func movingBoxes[V broadside.Vec[float32]](w *scene.Workload[float32, V]) (frames [][]broadside.Box[float32, V]) {
	boxes := w.Boxes
	for range 1 + 20_000/len(boxes) {
		boxes = slices.Clone(boxes)
		for i, velocity := range w.Velocities {
			for k := range len(velocity) {
				// Each box turns back at the edge of the world, which keeps the density.
				if boxes[i].Min[k] < w.World.Min[k] || boxes[i].Max[k] > w.World.Max[k] {
					w.Velocities[i][k] = float32(math.Copysign(float64(velocity[k]), float64(w.World.Min[k]-boxes[i].Min[k])))
				}
			}
			boxes[i] = kit.Shifted(boxes[i], w.Velocities[i])
		}
		frames = append(frames, boxes)
	}
	return frames
}

// perBox times find on the frames in turn, and reports the time for each box.
func perBox[F any](b *testing.B, frames [][]F, find func(frame []F) error) {
	require.NoError(b, find(frames[0]))
	for i := 0; b.Loop(); i++ {
		if err := find(frames[i%len(frames)]); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(len(frames[0])), "ns/box")
}

func pairsByCall[V broadside.Vec[float32]](b *testing.B, frames [][]broadside.Box[float32, V]) {
	var pairs []broadside.Pair
	perBox(b, frames, func(boxes []broadside.Box[float32, V]) (err error) {
		pairs, err = trees.AppendPairs(pairs[:0], boxes)
		return err
	})
}

// pairsByTree leaves the making of items out of the time.
func pairsByTree[V broadside.Vec[float32]](b *testing.B, frames [][]broadside.Box[float32, V]) {
	var loads [][]broadside.Item[float32, V]
	for _, boxes := range frames {
		loads = append(loads, scene.Items(boxes))
	}
	var tree trees.BVH[float32, V]
	var pairs []broadside.Pair
	perBox(b, loads, func(items []broadside.Item[float32, V]) error {
		err := tree.Load(items)
		pairs = tree.AppendPairs(pairs[:0])
		return err
	})
}

// BenchmarkScalarGame is the pairs of moving 2D boxes on the scalar back end, beside a grid that a game might write.
func BenchmarkScalarGame(b *testing.B) {
	useScalar(b)
	for _, n := range []int{500, 2000} {
		w := scene.Uniform[float32, [2]float32](n, 0)
		frames := movingBoxes(w)
		b.Run(fmt.Sprint(n, "/by=grid"), func(b *testing.B) {
			grid := newGameGrid(w.World, 2*float32(w.Scale))
			want, err := trees.AppendPairs(nil, frames[0])
			require.NoError(b, err)
			require.NoError(b, grid.find(frames[0]))
			require.Len(b, grid.pairs, len(want))
			perBox(b, frames, grid.find)
		})
		b.Run(fmt.Sprint(n, "/by=call"), func(b *testing.B) { pairsByCall(b, frames) })
		b.Run(fmt.Sprint(n, "/by=tree"), func(b *testing.B) { pairsByTree(b, frames) })
	}
}

// gameGrid lists each box in the cell of its lowest corner. It knows the world, and that no box is longer than a cell.
type gameGrid struct {
	origin      [2]float32
	scale       float32
	side        int     // cells on each axis, with an empty one at each end
	heads, next []int32 // lists of positions plus one
	pairs       []broadside.Pair
}

func newGameGrid(world broadside.Box2[float32], cell float32) *gameGrid {
	side := int(max(world.Max[0]-world.Min[0], world.Max[1]-world.Min[1])/cell) + 3
	return &gameGrid{origin: world.Min, scale: 1 / cell, side: side, heads: make([]int32, side*side)}
}

// find tests each box against those that are already in the nine cells around it.
func (g *gameGrid) find(boxes []broadside.Box2[float32]) error {
	clear(g.heads)
	g.next, g.pairs = g.next[:0], g.pairs[:0]
	for i := range boxes {
		b := &boxes[i]
		x := 1 + min(max(int((b.Min[0]-g.origin[0])*g.scale), 0), g.side-3)
		y := 1 + min(max(int((b.Min[1]-g.origin[1])*g.scale), 0), g.side-3)
		for row := y - 1; row <= y+1; row++ {
			for _, j := range g.heads[row*g.side+x-1:][:3] {
				for ; j != 0; j = g.next[j-1] {
					if o := &boxes[j-1]; b.Min[0] <= o.Max[0] && o.Min[0] <= b.Max[0] && b.Min[1] <= o.Max[1] && o.Min[1] <= b.Max[1] {
						g.pairs = append(g.pairs, broadside.Pair{A: j - 1, B: int32(i)})
					}
				}
			}
		}
		g.next = append(g.next, g.heads[y*g.side+x])
		g.heads[y*g.side+x] = int32(i + 1)
	}
	return nil
}
