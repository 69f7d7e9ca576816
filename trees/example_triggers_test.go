package trees_test

import (
	"fmt"
	"log"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// Trigger volumes are standing queries. They need not be in the index.
func ExampleWatch_triggers() {
	const player, arrow = 1 << 0, 1 << 1
	const door, trap = 0, 1
	names := []string{door: "door", trap: "trap"}
	triggers := []int32{door, trap}
	volumes := []broadside.Query2[float32]{
		broadside.InBox(broadside.BoxAt2([2]float32{2, 0}, [2]float32{3, 3})).Only(player),
		broadside.InSphere(broadside.Sphere2[float32]{Center: [2]float32{8, 0}, Radius: 1.5}).Only(player),
	}

	var world trees.BVH2[float32]
	var watch trees.Watch2[float32]
	for frame, x := range []float32{0, 3, 4, 7, 10} {
		box := broadside.BoxAt2([2]float32{x, 0}, [2]float32{1, 2})
		if err := world.Load([]broadside.Item2[float32]{{ID: 7, Box: box, Category: player}, {ID: 8, Box: box, Category: arrow}}); err != nil {
			log.Fatal(err)
		}

		entered, left, err := watch.Step(&world, triggers, volumes)
		if err != nil {
			log.Fatal(err)
		}
		for _, m := range left {
			fmt.Println("frame", frame, "body", m.ID, "leaves the", names[m.Query])
		}
		for _, m := range entered {
			fmt.Println("frame", frame, "body", m.ID, "enters the", names[m.Query])
		}
	}
	// Output:
	// frame 1 body 7 enters the door
	// frame 3 body 7 leaves the door
	// frame 3 body 7 enters the trap
	// frame 4 body 7 leaves the trap
}
