package trees_test

import (
	"fmt"
	"log"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// rigidMesh keeps its triangles in a space of its own, so moving it is only a change of origin.
type rigidMesh struct {
	origin    point
	triangles [][3]point // by id
	tree      trees.BVH3[float64]
}

// groundBelow returns the nearest mesh straight below the feet, within drop, and how far down it is.
func groundBelow(meshes []*rigidMesh, feet point, drop float64) (ground *rigidMesh, distance float64) {
	down := point{0, -1, 0}
	for _, m := range meshes {
		from := feet.sub(m.origin)
		ray := broadside.OnRay(broadside.Ray3[float64]{Origin: from, Dir: down, TMax: drop})
		hit, ok := m.tree.First(ray, func(h broadside.Hit3[float64], _ float64) (float64, bool) {
			return rayTriangle(from, down, m.triangles[h.ID])
		})
		if ok {
			ground, drop = m, hit.Entry // the next mesh has to beat this
		}
	}
	return ground, drop
}

// canSee stops at any triangle in the way, since it does not need the nearest.
func canSee(meshes []*rigidMesh, eye, target point) bool {
	for _, m := range meshes {
		from, to := eye.sub(m.origin), target.sub(m.origin)
		for h := range m.tree.Hits(broadside.Between3(from, to)) {
			if t, ok := rayTriangle(from, to.sub(from), m.triangles[h.ID]); ok && t < 1 {
				return false
			}
		}
	}
	return true
}

func newRigidMesh(triangles ...[3]point) *rigidMesh {
	m := &rigidMesh{triangles: triangles}
	items := make([]broadside.Item3[float64], len(triangles))
	for id, corners := range triangles {
		items[id] = broadside.Item3[float64]{ID: int32(id), Box: triangleBox(corners), Category: broadside.All}
	}
	if err := m.tree.Load(items); err != nil {
		log.Fatal(err)
	}
	return m
}

// A platform rises beside a ramp. Its tree is never edited: the rays move the other way instead.
func ExampleBVH_First_terrain() {
	ramp := newRigidMesh([3]point{{0, 0, -9}, {0, 0, 9}, {16, 8, 0}})
	platform := newRigidMesh([3]point{{-1, 0, -1}, {-1, 0, 1}, {1, 0, 0}})
	meshes := []*rigidMesh{ramp, platform}
	names := map[*rigidMesh]string{ramp: "ramp", platform: "platform"}

	for _, origin := range []point{{9, 3, 0}, {4, 3, 0}, {4, 4.5, 0}} {
		platform.origin = origin
		ground, distance := groundBelow(meshes, point{4, 5, 0}, 10)
		// Both ends of this line are in the ramp's box, and above the ramp.
		sees := canSee(meshes, point{2, 4, 0}, point{6, 5, 0})
		fmt.Printf("the %s is %.1f below; a clear line: %v\n", names[ground], distance, sees)
	}
	// Output:
	// the ramp is 3.0 below; a clear line: true
	// the platform is 2.0 below; a clear line: true
	// the platform is 0.5 below; a clear line: false
}
