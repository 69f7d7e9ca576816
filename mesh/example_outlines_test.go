package mesh_test

import (
	"fmt"
	"log"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/mesh"
)

// outlineOf returns the segments of some rings. The last point of a ring joins its first.
func outlineOf(rings ...[][2]float64) (*mesh.Mesh2[float64], error) {
	var vertices [][2]float64
	var indices []int
	for _, points := range rings {
		for i := range points {
			indices = append(indices, len(vertices)+i, len(vertices)+(i+1)%len(points))
		}
		vertices = append(vertices, points...)
	}
	return mesh.New2(vertices, indices, nil)
}

// A guard in a room with a pillar looks at three places.
func ExampleMesh_AnyBatch_lineOfSight() {
	room := [][2]float64{{0, 0}, {10, 0}, {10, 10}, {0, 10}}
	pillar := [][2]float64{{4, 4}, {6, 4}, {6, 6}, {4, 6}}
	walls, err := outlineOf(room, pillar)
	if err != nil {
		log.Fatal(err)
	}
	guard, places := [2]float64{1, 1}, [][2]float64{{9, 2}, {9, 9}, {12, 1}}

	var lines []broadside.Query2[float64]
	for _, place := range places {
		lines = append(lines, broadside.Between2(guard, place))
	}
	hidden := make([]bool, len(lines))
	if err := walls.AnyBatch(hidden, lines); err != nil {
		log.Fatal(err)
	}
	fmt.Println(hidden)
	// Output: [false true true]
}

// One country has an island, and a hole in which the other lies.
func ExampleScene_AppendContaining_countries() {
	mainland := [][2]float64{{16, -35}, {33, -35}, {33, -22}, {16, -22}}
	island := [][2]float64{{37, -47}, {38, -47}, {38, -46}}
	enclave := [][2]float64{{27, -31}, {30, -30}, {28, -28}}
	countries := []struct {
		name  string
		rings [][][2]float64
	}{
		{"Outland", [][][2]float64{mainland, island, enclave}},
		{"Inland", [][][2]float64{enclave}},
	}

	var atlas mesh.Scene2[float64]
	for id, country := range countries {
		border, err := outlineOf(country.rings...)
		if err != nil {
			log.Fatal(err)
		}
		if err := atlas.Place(int32(id), border, broadside.Translation2([2]float64{}), broadside.All); err != nil {
			log.Fatal(err)
		}
	}
	for _, place := range [][2]float64{{18, -34}, {28, -29.5}, {37.9, -46.9}, {0, 0}} {
		for _, id := range atlas.AppendContaining(nil, place) {
			fmt.Println(place, "is in", countries[id].name)
		}
	}
	// Output:
	// [18 -34] is in Outland
	// [28 -29.5] is in Inland
	// [37.9 -46.9] is in Outland
}
