package kernels_test

import (
	"fmt"
	"log"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/soa"
)

// An entity component system that keeps its bounds in columns can cull them where they are.
func Example_frustumCulling() {
	const mesh, trigger = 1 << 0, 1 << 1
	var (
		names      = []string{"tree", "behind", "aside", "trap", "tower"}
		minX, maxX = []float32{-1, -1, 30, 0, 10}, []float32{1, 1, 32, 2, 14}
		minY, maxY = []float32{0, 0, 0, 0, 0}, []float32{5, 2, 2, 1, 30}
		minZ, maxZ = []float32{-11, 4, -11, -6, -44}, []float32{-9, 6, -9, -4, -40}
		layers     = []uint32{mesh, mesh, mesh, trigger, mesh}
	)
	var boxes soa.Boxes3[float32]
	if err := boxes.Wrap([][]float32{minX, minY, minZ}, [][]float32{maxX, maxY, maxZ}, layers); err != nil {
		log.Fatal(err)
	}

	// Column-major: from the origin down -z, 90 degrees wide, from 1 to 65 units away.
	viewProjection := [16]float32{
		1, 0, 0, 0,
		0, 1, 0, 0,
		0, 0, -66.0 / 64, -1,
		0, 0, -130.0 / 64, 0,
	}
	planes := broadside.AppendFrustum(nil, viewProjection, broadside.DepthMinusOneToOne)
	view := broadside.InFrustum(planes).Only(mesh)
	for _, row := range kernels.AppendIDs(nil, &boxes, view) {
		fmt.Println("draw", names[row])
	}

	// Nothing was copied, so a write to the columns shows at once.
	minX[2], maxX[2] = 3, 5
	fmt.Println(kernels.Count(&boxes, view), "in view after the move")
	// Output:
	// draw tree
	// draw tower
	// 3 in view after the move
}
