package trees_test

import (
	"fmt"
	"log"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// wrappedFlock lives in a square whose opposite edges are joined. sight must be under half of side.
type wrappedFlock struct {
	side, sight float32
	birds       [][2]float32 // by id
	tree        trees.BVH2[float32]

	eyes  []birdEye
	views []broadside.Query2[float32] // one for each eye
	near  trees.Neighbors[float32]
}

// birdEye is a place that a bird looks from: its own, or the same one beyond an edge.
type birdEye struct {
	bird int32
	at   [2]float32
}

// visit calls f for each bird and each other one in its sight, with the shortest way to that one.
func (w *wrappedFlock) visit(f func(bird int32, other trees.Neighbor[float32], way [2]float32)) error {
	w.eyes, w.views = w.eyes[:0], w.views[:0]
	for id, at := range w.birds {
		first := len(w.eyes)
		w.eyes = append(w.eyes, birdEye{int32(id), at})
		for axis, x := range at {
			for _, eye := range w.eyes[first:] {
				switch {
				case x <= w.sight:
					eye.at[axis] += w.side
				case x >= w.side-w.sight:
					eye.at[axis] -= w.side
				default:
					continue
				}
				w.eyes = append(w.eyes, eye)
			}
		}
	}
	for _, eye := range w.eyes {
		view := broadside.InSphere(broadside.Sphere2[float32]{Center: eye.at, Radius: w.sight})
		w.views = append(w.views, view.Except(eye.bird))
	}
	if err := w.tree.FindNeighbors(&w.near, w.views, 0); err != nil {
		return err
	}
	for i, eye := range w.eyes {
		for _, other := range w.near.Of(i) {
			to := w.birds[other.ID]
			f(eye.bird, other, [2]float32{to[0] - eye.at[0], to[1] - eye.at[1]})
		}
	}
	return nil
}

// In a world that wraps, a bird near an edge also looks from beyond the opposite edge.
func ExampleBVH_FindNeighbors_wrapping() {
	flock := wrappedFlock{side: 100, sight: 5, birds: [][2]float32{{1, 1}, {98, 97}, {50, 2}, {50, 99}, {20, 50}}}
	var items []broadside.Item2[float32]
	for id, at := range flock.birds {
		items = append(items, broadside.Item2[float32]{ID: int32(id), Box: broadside.Box2[float32]{Min: at, Max: at}, Category: broadside.All})
	}
	if err := flock.tree.Load(items); err != nil {
		log.Fatal(err)
	}
	err := flock.visit(func(bird int32, other trees.Neighbor[float32], way [2]float32) {
		fmt.Println("bird", bird, "sees", other.ID, "at", way, "and a squared distance of", other.Dist)
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// bird 0 sees 1 at [-3 -4] and a squared distance of 25
	// bird 1 sees 0 at [3 4] and a squared distance of 25
	// bird 2 sees 3 at [0 -3] and a squared distance of 9
	// bird 3 sees 2 at [0 3] and a squared distance of 9
}
