package mesh_test

import (
	"fmt"
	"log"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/mesh"
)

// The categories of instances.
const solid, glass = 1 << 0, 1 << 1

// groundBelow returns what is straight below the feet, within drop.
func groundBelow(world *mesh.Scene3[float32], feet [3]float32, drop float32) (mesh.Hit3[float32], bool) {
	return world.First(broadside.OnRay(broadside.Ray3[float32]{Origin: feet, Dir: [3]float32{0, -1, 0}, TMax: drop}))
}

// canSee looks through glass, and stops at any other face in the way, since it does not need the nearest.
func canSee(world *mesh.Scene3[float32], eye, target [3]float32) bool {
	return !world.Any(broadside.Between3(eye, target).Only(solid))
}

// A platform rises beside a ramp, and behind a pane of glass. All three are the same square.
func ExampleScene_sightLines() {
	square, err := mesh.New3([][3]float32{{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {1, 0, -1}}, []int{0, 1, 2, 0, 2, 3}, nil)
	if err != nil {
		log.Fatal(err)
	}
	const ramp, platform, pane = 0, 1, 2
	names := []string{ramp: "ramp", platform: "platform", pane: "pane"}
	var world mesh.Scene3[float32]
	for id, at := range []broadside.Transform3[float32]{
		ramp:     {X: [3]float32{8, 4, 0}, Y: [3]float32{0, 1, 0}, Z: [3]float32{0, 0, 9}, Origin: [3]float32{8, 4, 0}},
		platform: broadside.Translation3([3]float32{}),
		pane:     {X: [3]float32{0, 2, 0}, Y: [3]float32{1, 0, 0}, Z: [3]float32{0, 0, 2}, Origin: [3]float32{2.5, 4, 0}},
	} {
		if err := world.Place(int32(id), square, at, []uint32{solid, solid, glass}[id]); err != nil {
			log.Fatal(err)
		}
	}

	for _, origin := range [][3]float32{{9, 3, 0}, {4, 3, 0}, {4, 4.5, 0}} {
		if err := world.MoveAll([]int32{platform}, []broadside.Transform3[float32]{broadside.Translation3(origin)}); err != nil {
			log.Fatal(err)
		}
		ground, _ := groundBelow(&world, [3]float32{4, 5, 0}, 10)
		sees := canSee(&world, [3]float32{2, 4, 0}, [3]float32{6, 5, 0})
		fmt.Printf("the %s is %.1f below; a clear line: %v\n", names[ground.ID], ground.Entry, sees)
	}
	// Output:
	// the ramp is 3.0 below; a clear line: true
	// the platform is 2.0 below; a clear line: true
	// the platform is 0.5 below; a clear line: false
}

// A ray through the pointer finds a triangle, and its weights give the place in the texture.
func ExampleMesh_Weights_picking() {
	vertices := [][3]float32{{0, 0, 0}, {4, 0, 0}, {4, 4, 0}, {0, 4, 0}}
	uvs := [][2]float32{{0, 0}, {1, 0}, {1, 1}, {0, 1}}
	indices := []uint16{0, 1, 2, 0, 2, 3}
	poster, err := mesh.New3(vertices, indices, nil)
	if err != nil {
		log.Fatal(err)
	}
	eye, dir := [3]float32{2, 2, 5}, [3]float32{-1, 1, -5}

	if hit, ok := poster.First(broadside.Toward3(eye, dir)); ok {
		var u, v float32
		for corner, weight := range poster.Weights(hit.Face, hit.Point) {
			uv := uvs[indices[3*int(hit.Face)+corner]]
			u, v = u+weight*uv[0], v+weight*uv[1]
		}
		fmt.Printf("triangle %d at %.2f, %.2f\n", hit.Face, u, v)
	}
	// Output: triangle 1 at 0.25, 0.75
}
