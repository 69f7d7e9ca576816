package trees_test

import (
	"fmt"
	"log"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// First gives the boxes along a ray to an exact test, and returns the nearest true hit.
func ExampleBVH_First_picking() {
	mesh := [][3]point{
		{{4, 0, 1}, {4, 4, 1}, {1, 4, 1}}, // the ray crosses its box, but misses it
		{{0, 0, 2}, {4, 0, 10}, {0, 8, 10}},
		{{0, 0, 4}, {4, 0, 4}, {0, 4, 4}}, // its box is behind the last one's, yet it is in front
	}
	var tree trees.BVH3[float64]
	for id, triangle := range mesh {
		if err := tree.Insert(int32(id), triangleBox(triangle), broadside.All); err != nil {
			log.Fatal(err)
		}
	}

	eye, dir := point{1.5, 1, 0}, point{0, 0, 1}
	hit, ok := tree.First(broadside.Toward3(eye, dir), func(h broadside.Hit3[float64], _ float64) (float64, bool) {
		return rayTriangle(eye, dir, mesh[h.ID])
	})
	if ok {
		fmt.Printf("triangle %d at t = %.2f\n", hit.ID, hit.Entry)
	}
	// Output: triangle 2 at t = 4.00
}

type point [3]float64

func (a point) sub(b point) point   { return point{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }
func (a point) dot(b point) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }
func (a point) cross(b point) point {
	return point{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

func triangleBox(corners [3]point) broadside.Box3[float64] {
	box := broadside.Box3[float64]{Min: corners[0], Max: corners[0]}
	for _, corner := range corners[1:] {
		box = box.Union(broadside.Box3[float64]{Min: corner, Max: corner})
	}
	return box
}

// rayTriangle is the Möller-Trumbore test.
func rayTriangle(origin, dir point, corners [3]point) (t float64, ok bool) {
	e1, e2, s := corners[1].sub(corners[0]), corners[2].sub(corners[0]), origin.sub(corners[0])
	p, q := dir.cross(e2), s.cross(e1)
	det := e1.dot(p)
	u, v, t := s.dot(p)/det, dir.dot(q)/det, e2.dot(q)/det
	return t, det != 0 && u >= 0 && v >= 0 && u+v <= 1 && t >= 0
}
