package trees_test

import (
	"fmt"
	"log"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// A blade that points up and to the right strikes one crate. Its bounds hold all three.
func ExampleBVH_turnedBox() {
	var tree trees.BVH2[float32]
	for id, corner := range [][2]float32{{7, 1}, {5, 4}, {1, 6}} {
		if err := tree.Insert(int32(id), broadside.BoxAt2(corner, [2]float32{1, 1}), broadside.All); err != nil {
			log.Fatal(err)
		}
	}

	var planes []broadside.Plane2[float32]
	swing := broadside.Transform2[float32]{X: [2]float32{0.8, 0.6}, Y: [2]float32{-0.6, 0.8}, Origin: [2]float32{1, 1}}
	blade := broadside.Box2[float32]{Min: [2]float32{0, -0.25}, Max: [2]float32{10, 0.25}}
	planes = broadside.AppendBoxPlanes(planes[:0], blade, swing)
	struck := tree.AppendIDs(nil, broadside.InFrustum(planes))

	fmt.Println("struck:", struck)
	fmt.Println("in its bounds:", tree.Count(broadside.InBox(blade.Transformed(swing))))
	// Output:
	// struck: [1]
	// in its bounds: 3
}
