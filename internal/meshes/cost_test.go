package meshes

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/scene"
)

// opened counts the nodes and leaves whose boxes a ray crosses.
func opened(m *Mesh[float32, [3]float32], ref abi.Ref, ray broadside.Ray3[float32]) (count int) {
	if ref&abi.IsLeaf != 0 {
		return 1
	}
	node := abi.NodeAt[float32, [3]float32](m.slab, ref)
	for lane, category := range node.Cats {
		var box broadside.Box3[float32]
		node.Box(lane, &box)
		if _, crosses := ray.Cross(box); category != 0 && crosses {
			count += opened(m, abi.Ref(node.Refs[lane]), ray)
		}
	}
	return count + 1
}

func TestAHugeFloorBlursNoDetail(t *testing.T) {
	rock := scene.Rock(22) // about as many triangles as Spot
	rays := rock.Rays(500, 2, 10)
	work := func(triangles scene.Mesh) (count int) {
		vertices, _ := triangles.Indexed()
		indices := make([]int, len(vertices))
		for i := range indices {
			indices[i] = i
		}
		m, err := New[float32](vertices, indices, nil)
		require.NoError(t, err)
		for _, ray := range rays {
			count += opened(m, m.root, ray)
		}
		return count
	}
	alone := work(rock)
	require.Greater(t, alone, 3*len(rays))
	require.Less(t, work(append(rock, scene.Triangle{{-5e5, -1.2, -5e5}, {0, -1.2, 5e5}, {5e5, -1.2, -5e5}})), 2*alone)
}
