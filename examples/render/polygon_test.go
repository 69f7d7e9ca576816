package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// encloses counts the edges on one side of a point, in the plane of x and y.
func encloses(polygon []vec, x, y float64) (inside bool) {
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		if (a[1] > y) != (b[1] > y) && x < a[0]+(y-a[1])/(b[1]-a[1])*(b[0]-a[0]) {
			inside = !inside
		}
	}
	return inside
}

// star has corners at random distances from the origin, on a slope.
func star(random *rand.Rand, corners int) (polygon []vec) {
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
		polygon = append(polygon, vec{cos, sin, 2 * cos}.times(0.5+3*random.Float64()))
	}
	return polygon
}

func TestTrianglesCoverAPolygonOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	polygons := [][]vec{
		{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}, {0, 1}},            // corners in line
		{{0, 0}, {3, 0}, {3, 1}, {1, 1}, {1, 1}, {1, 3}, {0, 3}, {0, 0}},                                    // corners twice
		{{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}},                    // a hole
		{{0, 0}, {2, 0}, {2, -2}, {-2, -2}, {-2, 3}, {3, 3}, {3, 2}, {-1, 2}, {-1, -1}, {1, -1}, {0, -0.5}}, // a spiral
	}
	for corners := 3; corners < 30; corners++ {
		polygons = append(polygons, star(random, corners))
	}
	for _, polygon := range polygons {
		for range 2 {
			slices.Reverse(polygon)
			for start := range polygon {
				triangles, err := appendTriangles(nil, slices.Concat(polygon[start:], polygon[:start]))
				require.NoError(t, err)
				for range 100 {
					x, y := 7*random.Float64()-3.5, 7*random.Float64()-3.5
					covers := 0
					for triangle := range slices.Chunk(triangles, 3) {
						if encloses(triangle, x, y) {
							covers++
						}
					}
					if covers > 1 || (covers == 1) != encloses(polygon, x, y) {
						t.Fatalf("%d triangles cover (%v, %v) of %v, from corner %d", covers, x, y, polygon, start)
					}
				}
			}
		}
	}
}

func TestAHugeConcaveFaceIsRefused(t *testing.T) {
	_, err := appendTriangles(nil, star(rand.New(rand.NewPCG(1, 2)), maxConcave+1))
	require.ErrorContains(t, err, "export the mesh as triangles")
}
