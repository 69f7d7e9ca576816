package trees_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
)

func dataPath(t *testing.T, name string) string {
	dir := os.Getenv("BROADSIDE_TESTDATA")
	if dir == "" {
		t.Skip("BROADSIDE_TESTDATA is not set")
	}
	return filepath.Join(dir, name)
}

func TestRealScenes(t *testing.T) { kit.Spaces(t, realScenes, realScenes, realScenes, realScenes) }

func realScenes[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, file := range []struct {
		name               string
		dims, boxes, pairs int
	}{
		{"box3d-bounds01.txt", 3, 288, 650},
		{"box3d-bounds02.txt", 3, 4221, 14969},
		{"box3d-level.obj", 3, 2654, 16484},
		{"spot.obj", 3, 5856, 36747},
		{"natural-earth.txt", 2, 5115, 10399},
	} {
		if file.dims != g.Dim() {
			continue
		}
		t.Run(file.name, func(t *testing.T) {
			if testing.Short() && (!kit.Is32[T]() || file.pairs > 15000) {
				t.Skip("it is slow")
			}
			items := scene.Items(scene.Boxes[T, V](must(scene.ReadFile(dataPath(t, file.name)))))
			require.Len(t, items, file.boxes)
			want := oracle.Pairs(items)
			require.Len(t, want, file.pairs)
			kit.AllBackends(func(t *testing.T, g *kit.Gen[T, V]) {
				eachSearcher(t, g, around(items), items, func(c checker[T, V]) {
					c.requirePairs(c.allowed(want), "AppendPairs", c.searcher.AppendPairs)
					from, to := items[g.Intn(len(items))].Box, items[g.Intn(len(items))].Box
					var way V
					for a := range len(way) {
						way[a] = to.Min[a] - from.Min[a]
					}
					c.query(&oracle.Shape[T, V]{Box: from})
					c.query(&oracle.Shape[T, V]{Type: oracle.Sphere, Sphere: broadside.Sphere[T, V]{Center: to.Max, Radius: to.Max[0] - to.Min[0]}})
					c.query(&oracle.Shape[T, V]{Type: oracle.Ray, Ray: broadside.Ray[T, V]{Origin: from.Min, Dir: way, TMax: 1}})
					c.query(&oracle.Shape[T, V]{Type: oracle.Sweep, Sweep: broadside.Sweep[T, V]{Box: from, Delta: way}})
				})
			})(t, g)
		})
	}
}

// The files hold the inputs and answers of the tests of mourner/flatbush and mourner/rbush-knn.
func TestOtherLibrariesAnswers(t *testing.T) {
	for _, name := range []string{"flatbush.json", "rbush-knn.json"} {
		t.Run(name, func(t *testing.T) {
			data := must(os.ReadFile(dataPath(t, name)))
			kit.Backends(t, func(t *testing.T) {
				t.Run("float32", func(t *testing.T) { publishedAnswers[float32](t, data) })
				t.Run("float64", func(t *testing.T) { publishedAnswers[float64](t, data) })
			})
		})
	}
}

func publishedAnswers[T broadside.Float](t *testing.T, data []byte) {
	var file struct {
		Boxes [][4]T
		Cases []struct {
			Op       string
			Box      [4]T
			Point    [2]T
			R        T
			K        int
			EvenOnly bool `json:"even_ids_only"`
			IDs      []int32
		}
	}
	require.NoError(t, json.Unmarshal(data, &file))
	require.NotEmpty(t, file.Cases)
	box := func(b [4]T) broadside.Box2[T] { return broadside.Box2[T]{Min: [2]T(b[:2]), Max: [2]T(b[2:])} }
	items := series(len(file.Boxes), func(i int) broadside.Box2[T] { return box(file.Boxes[i]) })
	const even, odd = 1, 2
	for i := 1; i < len(items); i += 2 {
		items[i].Category = odd
	}
	eachSearcher(t, kit.NewGen[T, [2]T](1), around(items), items, func(c checker[T, [2]T]) {
		for _, k := range file.Cases {
			switch k.Op {
			case "overlap":
				require.ElementsMatch(c.t, k.IDs, c.searcher.AppendIDs(nil, broadside.InBox(box(k.Box))))
			case "radius":
				require.ElementsMatch(c.t, k.IDs, c.searcher.AppendIDs(nil, broadside.InSphere(broadside.Sphere2[T]{Center: k.Point, Radius: k.R})))
			default:
				require.Equal(c.t, "knn", k.Op)
				q := broadside.Near2(k.Point)
				if k.EvenOnly {
					q = q.Only(even)
				}
				require.Equal(c.t, k.IDs, oracle.IDs(c.searcher.AppendNearest(nil, q, k.K)))
			}
		}
	})
}
