package sim

import (
	"math"

	"github.com/broadside/broadside/mesh"
)

// Outlines returns the polygons of the second scene. The first is the room, and the others stand in it.
func Outlines() [][][2]float32 {
	return [][]vec{
		{{10, 10}, {850, 10}, {950, 110}, {950, 590}, {560, 590}, {500, 500}, {440, 590}, {10, 590}},
		// A house with a door, a funnel that ends in a crease, and a slanted wall.
		{{90, 80}, {300, 80}, {300, 140}, {288, 140}, {288, 92}, {102, 92}, {102, 228}, {288, 228}, {288, 190}, {300, 190}, {300, 240}, {90, 240}},
		{{700, 330}, {890, 420}, {700, 510}, {696, 498}, {860, 420}, {696, 342}},
		{{560, 130}, {570, 122}, {660, 250}, {650, 258}},
		// Stairs, and two pillars whose gap is too narrow for the disc.
		{{80, 520}, {80, 380}, {130, 380}, {130, 415}, {180, 415}, {180, 450}, {230, 450}, {230, 485}, {280, 485}, {280, 520}},
		regular(vec{400, 110}, 30, 32),
		regular(vec{474, 110}, 30, 32),
		regular(vec{810, 170}, 55, 48),
		regular(vec{370, 400}, 38, 3),
		regular(vec{590, 420}, 32, 5),
		regular(vec{200, 310}, 20, 4),
	}
}

// regular returns a polygon with equal sides.
func regular(center vec, radius float32, sides int) (corners []vec) {
	for _, dir := range directions(sides) {
		corners = append(corners, vec{center[0] + radius*dir[0], center[1] + radius*dir[1]})
	}
	return corners
}

// directions returns unit vectors at equal angles, once around.
func directions(n int) []vec {
	dirs := make([]vec, n)
	for i := range dirs {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		dirs[i] = vec{float32(cos), float32(sin)}
	}
	return dirs
}

// meshOf returns the sides of some polygons as one mesh.
func meshOf(outlines [][]vec) (*mesh.Mesh2[float32], error) {
	var vertices []vec
	var indices []int
	for _, outline := range outlines {
		first := len(vertices)
		vertices = append(vertices, outline...)
		for i := range outline {
			indices = append(indices, first+i, first+(i+1)%len(outline))
		}
	}
	return mesh.New2(vertices, indices, nil)
}
