package trees_test

import (
	"fmt"
	"log"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// First gives the boxes along a ray to an exact test, and returns the nearest true hit.
// For triangles and segments, package mesh has the test built in.
func ExampleBVH_First_picking() {
	discs := []broadside.Sphere2[float64]{
		{Center: [2]float64{9, 4.8}, Radius: 5}, // the ray enters its box first, but meets the disc late
		{Center: [2]float64{6, 0}, Radius: 1},
	}
	var tree trees.BVH2[float64]
	for id, d := range discs {
		box := broadside.Box2[float64]{Min: d.Center, Max: d.Center}.Expand(d.Radius)
		if err := tree.Insert(int32(id), box, broadside.All); err != nil {
			log.Fatal(err)
		}
	}

	alongX := broadside.Toward2([2]float64{0, 0}, [2]float64{1, 0})
	hit, ok := tree.First(alongX, func(h broadside.Hit2[float64], _ float64) (float64, bool) {
		d := discs[h.ID]
		halfChordSq := d.Radius*d.Radius - d.Center[1]*d.Center[1]
		return d.Center[0] - math.Sqrt(halfChordSq), halfChordSq >= 0
	})
	if ok {
		fmt.Printf("disc %d at t = %.2f\n", hit.ID, hit.Entry)
	}
	// Output: disc 1 at t = 5.00
}
