package trees_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/trees"
)

// checkLonePairs compares trees.AppendPairs with brute force, and returns its pairs.
func checkLonePairs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], name string, boxes []broadside.Box[T, V]) []broadside.Pair {
	want := oracle.Pairs(scene.Items(boxes))
	got := kit.Appended(t, g.Spare(len(want)), broadside.Pair{A: -1}, func(dst []broadside.Pair) []broadside.Pair {
		return must(trees.AppendPairs(dst, boxes))
	})
	g.Log.AddPairs(got)
	sorted := slices.Clone(got)
	slices.SortFunc(sorted, oracle.ComparePairs)
	kit.Equal(t, want, sorted, "%s, %d boxes", name, len(boxes))
	return got
}

func randomLonePairs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], n int) {
	g.Style, g.Span = kit.Style(g.Intn(int(kit.Styles))), 1+g.Intn(40)
	boxes := kit.Guarded[broadside.Box[T, V]](t, n)
	for i := range boxes {
		boxes[i] = g.Box()
	}
	checkLonePairs(t, g, g.Style.String(), boxes)
}

func TestLonePairsEqualBruteForce(t *testing.T) {
	kit.Everywhere(t, lonePairs, lonePairs, lonePairs, lonePairs)
}

func lonePairs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for n := 0; n < 80; n += kit.Scale(1, 7) {
		randomLonePairs(t, g, n)
	}
	for _, layout := range g.Layouts(kit.Scale(1100, 300)) {
		if layout.Name == "heap" {
			layout.Boxes = layout.Boxes[:250]
		}
		checkLonePairs(t, g, layout.Name, layout.Boxes)
	}
}

func scriptedLonePairs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	randomLonePairs(t, g, g.Intn(400))
}

func FuzzAppendPairs(f *testing.F) {
	f.Add([]byte("a seed that steers the first few boxes"))
	f.Fuzz(func(t *testing.T, script []byte) {
		kit.Scripted[float32, [2]float32](t, script, scriptedLonePairs)
		kit.Scripted[float32, [3]float32](t, script, scriptedLonePairs)
		kit.Scripted[float64, [2]float64](t, script, scriptedLonePairs)
		kit.Scripted[float64, [3]float64](t, script, scriptedLonePairs)
	})
}

func TestLonePairsOfRealScenes(t *testing.T) {
	kit.Everywhere(t, realLonePairs, realLonePairs, realLonePairs, realLonePairs)
}

func realLonePairs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	files := map[int]map[string]int{
		2: {"natural-earth.txt": 10399},
		3: {"box3d-bounds01.txt": 650, "box3d-bounds02.txt": 14969, "box3d-level.obj": 16484, "box3d-building.obj": 10992, "spot.obj": 36747},
	}
	for name, want := range files[g.Dim()] {
		boxes := scene.Boxes[T, V](must(scene.ReadFile(dataPath(t, name))))
		assert.Len(t, must(trees.AppendPairs(nil, boxes)), want, name)
	}
	contacts := map[int]map[string]int{
		2: {"pyramid2d": 14950, "rain2d": 48000, "smash2d": 38074, "tumbler2d": 6996},
		3: {"pyramid3d": 14950, "washer3d": 24099},
	}
	for name, want := range contacts[g.Dim()] {
		trace := must(scene.ReadTrace(dataPath(t, "traces/"+name+".trace")))
		pairs := must(trees.AppendPairs(nil, scene.LastBoxes[T, V](trace)))
		pairs = slices.DeleteFunc(pairs, func(p broadside.Pair) bool { return int(p.B) < trace.Static })
		assert.Len(t, pairs, want, name)
	}
}

func TestLonePairsRefuseABadBoxByPosition(t *testing.T) {
	kit.Everywhere(t, loneRefusals, loneRefusals, loneRefusals, loneRefusals)
}

func loneRefusals[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	before := []broadside.Pair{{A: 7, B: 9}}
	for _, n := range []int{1, 13, 1100} {
		good := scene.Uniform[T, V](n, 0).Boxes
		for _, bad := range g.BadBoxes() {
			boxes, first := slices.Clone(good), n-1-g.Intn(n)*g.Intn(2)
			boxes[first], boxes[n-1] = bad, bad
			got, err := trees.AppendPairs(before, boxes)
			require.ErrorIs(t, err, broadside.ErrInvalid)
			require.EqualError(t, err, fmt.Sprintf("box %d: %v", first, bad.Err()))
			require.Equal(t, before, got)
		}
	}
}

func TestLonePairsRefuseTooManyBoxes(t *testing.T) {
	_, err := trees.AppendPairs(nil, kit.Zeros[broadside.Box2[float32]](t, 1<<27+1))
	assert.ErrorIs(t, err, broadside.ErrLimit)
}

// Each goroutine takes the scenes in another order, so this also shows that no call depends on an earlier one.
func TestConcurrentLonePairsKeepTheirOrder(t *testing.T) {
	g := kit.NewGen[float32, [3]float32](1)
	layouts := slices.Concat(g.Layouts(300), g.Layouts(kit.Scale(1100, 150)))
	var want [][]broadside.Pair
	for _, layout := range layouts {
		want = append(want, must(trees.AppendPairs(nil, layout.Boxes)))
	}
	var group sync.WaitGroup
	for _, step := range []int{5, 7, 11, 13} {
		group.Add(1)
		go func() {
			defer group.Done()
			for turn := range layouts {
				i := turn * step % len(layouts)
				assert.True(t, slices.Equal(want[i], must(trees.AppendPairs(nil, layouts[i].Boxes))), layouts[i].Name)
			}
		}()
	}
	group.Wait()
}

func TestLoneCallsDoNotAllocate(t *testing.T) {
	kit.Everywhere(t, loneAllocs, loneAllocs, loneAllocs, loneAllocs)
}

func loneAllocs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	layouts := slices.Concat(g.Layouts(20), g.Layouts(500))
	var pairs []broadside.Pair
	kit.NoAllocs(t, "AppendPairs", func() {
		for _, layout := range layouts {
			pairs = must(trees.AppendPairs(pairs[:0], layout.Boxes))
		}
	})
}
