package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

func TestEveryScenarioPlaysToItsEnd(t *testing.T) {
	const items, steps = 1000, 6
	results, jobs, err := planScenarios(quick(t, "-frames", "-items", fmt.Sprint(items), "-steps", fmt.Sprint(steps), "-filter", "broadphase|bvh|none"))
	require.NoError(t, err)
	require.NoError(t, measure.RunAll(jobs, io.Discard))
	want := map[string]int{
		"few": longer * steps, "tiles": longer * steps, "arrive": 1 + steps, "crowd": steps/3 + steps,
		"inserts": items, "updates": items, "removes": items,
	}
	seen := map[string]bool{}
	for _, r := range results.rows {
		seen[r.scenario.name] = true
		assert.Len(t, r.laps, cmp.Or(want[r.scenario.name], steps), r.labels())
	}
	assert.Len(t, seen, len(scenarios))
}

func TestPlainGridFindsTheSameNeighbors(t *testing.T) {
	t.Run("2D", testPlainGrid[vec2])
	t.Run("3D", testPlainGrid[vec3])
}

func testPlainGrid[V broadside.Vec[float32]](t *testing.T) {
	const n = 2000
	f, err := newFlock[V](n, neighborsSeen)
	require.NoError(t, err)
	require.NoError(t, f.findNeighbors())
	var points []V
	for _, b := range f.Boxes {
		points = append(points, b.Min)
	}
	grid := newPlainGrid(f.world, f.radius, n)
	grid.find(points)
	start := 0
	for i, end := range grid.ends {
		require.ElementsMatch(t, f.found.Of(i), grid.found[start:end], "point %d", i)
		start = end
	}
	assert.InEpsilon(t, neighborsSeen*n, len(grid.found), 0.2)
}

func TestScenarioReport(t *testing.T) {
	out := output(t, quick(t, "-frames", "-steps", "4", "-filter", "bounce 1k 3d grid"))
	assert.Regexp(t, `\| Steps \| +Mean \| +Median \| +99% \| +Worst \|`, out)
	assert.Regexp(t, `\| bounce +\| 1k +\| 3D +\| Grid +\| +4 (\| +`+aTime+` ){4}\|`, out)

	out = output(t, quick(t, "-frames", "-limit", "1ns", "-filter", "bounce 1k 3d grid"))
	assert.Contains(t, out, "cut at 1 ")

	out = output(t, quick(t, "-frames", "-benchstat", "-steps", "4", "-filter", "bounce 1k 3d grid"))
	assert.Regexp(t, `\nBenchmarkFrames/scenario=bounce/items=1k/dims=3D/structure=Grid 4 [\d.]+ ns/op [\d.]+ worst-ns/op\n$`, out)
}

func everyScript[V broadside.Vec[float32]](n int) map[string]script[V] {
	w := usual[V](n)
	return map[string]script[V]{
		"bouncing":    bouncing(w, 1, 2),
		"few":         bouncing(w, 200, 0.25),
		"flying":      flying(w),
		"teleporting": teleporting(w),
		"respawning":  respawning(w),
		"tiles":       replacingTiles[V](n),
		"arriving":    arriving(w),
		"crowding":    crowding(w, 3),
	}
}

func TestPlayersFollowTheirScripts(t *testing.T) {
	t.Run("2D", testPlayersFollow[vec2])
	t.Run("3D", testPlayersFollow[vec3])
}

// testPlayersFollow keeps the items by another start of the same script, which shows that starts are alike.
func testPlayersFollow[V broadside.Vec[float32]](t *testing.T) {
	for name, start := range everyScript[V](200) {
		structures := players
		if name == "arriving" {
			structures = unbounded
		}
		for _, structure := range structures {
			script, twin := start(), start()
			want := slices.Clone(twin.Items)
			p, err := work.NewPlayer(work.Config{Structure: structure}, script)
			require.NoError(t, err, name)
			for range 10 {
				_, _, err := work.Play(p, script.Next())
				require.NoError(t, err, name)
				change := twin.Next()
				require.Positive(t, len(change.Added)+len(change.IDs), name)
				require.Len(t, change.Added, len(change.Removed), name)
				for _, item := range change.Added {
					want[item.ID] = item
				}
				for i, id := range change.IDs {
					want[id].Box = change.Boxes[i]
				}
			}
			assert.Equal(t, want, contents(p.Searcher()), "%s on %s", name, structure)
		}
	}
}

// travel returns how far each box's centre has gone in some frames, on the axis on which it went farthest.
func travel(s work.Script[float32, vec2], frames int) (distances []float64) {
	var change work.Change[float32, vec2]
	for range frames {
		change = s.Next()
	}
	for i, id := range change.IDs {
		from, to := centre(s.Items[id].Box), centre(change.Boxes[i])
		distances = append(distances, max(math.Abs(float64(to[0]-from[0])), math.Abs(float64(to[1]-from[1]))))
	}
	return distances
}

func TestScriptsMoveAsTheySay(t *testing.T) {
	w := usual[vec2](10_000)
	beyond := func(distance float64, s script[vec2]) int {
		return len(slices.DeleteFunc(travel(s(), 1), func(d float64) bool { return d < distance }))
	}
	assert.InDelta(t, 0.25, slices.Max(travel(bouncing(w, 1, 0.25)(), 1)), 0.001)
	assert.Len(t, travel(bouncing(w, 200, 0.25)(), 1), 50)
	assert.Equal(t, 200, beyond(7, flying(w)))
	assert.Equal(t, 100, beyond(0.1, teleporting(w)))
	assert.Equal(t, 100, beyond(0.1, respawning(w)))

	calm := bouncing(w, 1, work.CalmSpeed)
	assert.InEpsilon(t, 10, measure.Median(travel(calm(), 300))/measure.Median(travel(calm(), 30)), 0.1, "motion keeps going")

	crowd := crowding(w, 5)()
	assert.InEpsilon(t, 10, scene.Around(boxesOf(crowd.Items), 0).World.Max[0]/100-1, 0.02, "the usual world is 200 wide")
	for range 4 {
		crowd.Next()
	}
	assert.Equal(t, w.Boxes, crowd.Next().Boxes)
}

func boxesOf(items []broadside.Item[float32, vec2]) (boxes []broadside.Box[float32, vec2]) {
	for _, item := range items {
		boxes = append(boxes, item.Box)
	}
	return boxes
}

func TestTracesEndWithTheKnownContacts(t *testing.T) {
	data := os.Getenv("BROADSIDE_TESTDATA")
	if data == "" {
		t.Skip("BROADSIDE_TESTDATA is not set")
	}
	// These are from an independent sweep.
	for name, want := range map[string]int{
		"pyramid2d": 14_950, "pyramid3d": 14_950, "rain2d": 48_000, "smash2d": 38_074, "tumbler2d": 6996, "washer3d": 24_099,
	} {
		trace, err := scene.ReadTrace(filepath.Join(data, "traces", name+".trace"))
		require.NoError(t, err)
		count := contactsAfter[vec2]
		if trace.Dims == 3 {
			count = contactsAfter[vec3]
		}
		assert.Equal(t, want, count(t, trace), name)
	}
}

func contactsAfter[V broadside.Vec[float32]](t *testing.T, trace *scene.Trace) int {
	t.Helper()
	script, steps := replaying[V](trace)
	s := script()
	p, err := work.NewPlayer(work.Config{Structure: work.Broadphase}, s)
	require.NoError(t, err)
	for range steps {
		_, _, err := work.Play(p, s.Next())
		require.NoError(t, err)
	}
	return len(slices.Collect(p.Searcher().(*trees.Broadphase[float32, V]).Contacts()))
}

// contents returns all that a structure holds, by rising id.
func contents[V broadside.Vec[float32]](of trees.Searcher[float32, V]) (items []broadside.Item[float32, V]) {
	everywhere := broadside.Box[float32, V]{}.Expand(float32(math.Inf(1)))
	for hit := range of.Hits(broadside.InBox(everywhere)) {
		items = append(items, hit.Item)
	}
	slices.SortFunc(items, func(a, b broadside.Item[float32, V]) int { return int(a.ID - b.ID) })
	return items
}
