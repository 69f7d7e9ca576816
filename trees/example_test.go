package trees_test

import (
	"fmt"
	"log"
	"slices"
	"sync"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

func Example() {
	var tree trees.BVH2[float32]
	for id, corner := range [][2]float32{{0, 0}, {1, 1}, {10, 0}} {
		box := broadside.BoxAt2(corner, [2]float32{2, 2})
		if err := tree.Insert(int32(id), box, broadside.All); err != nil {
			log.Fatal(err)
		}
	}

	ids := tree.AppendIDs(nil, broadside.InSphere(broadside.Sphere2[float32]{Radius: 5}))
	slices.Sort(ids)
	fmt.Println("within 5 of the origin:", ids)

	if hit, ok := tree.First(broadside.Toward2([2]float32{20, 1}, [2]float32{-1, 0}), nil); ok {
		fmt.Println("the ray hits", hit.ID, "after", hit.Entry)
	}

	fmt.Println("overlapping:", tree.AppendPairs(nil))
	// Output:
	// within 5 of the origin: [0 1]
	// the ray hits 2 after 8
	// overlapping: [{0 1}]
}

// A physics step moves the bodies, and then learns which contacts began and ended.
func ExampleBroadphase() {
	const floor, crate, ball = 0, 1, 2
	names := []string{floor: "floor", crate: "crate", ball: "ball"}
	size := [2]float32{1, 1}
	at, velocity := [2]float32{0, 4}, [2]float32{0, -1.5}

	var world trees.Broadphase2[float32]
	err := world.AddAll([]int32{floor, crate, ball}, []trees.Body2[float32]{
		{Box: broadside.BoxAt2([2]float32{-10, -1}, [2]float32{20, 1}), Category: 1, Static: true},
		{Box: broadside.BoxAt2([2]float32{5, 0}, size), Category: 1},
		{Box: broadside.BoxAt2(at, size), Category: 1},
	})
	if err != nil {
		log.Fatal(err)
	}

	for step := range 5 {
		at[1] += velocity[1]
		if err := world.Move(ball, broadside.BoxAt2(at, size), velocity); err != nil {
			log.Fatal(err)
		}
		began, ended, err := world.StepContacts()
		if err != nil {
			log.Fatal(err)
		}
		for _, p := range ended {
			fmt.Println("step", step, "ended:", names[p.A], names[p.B])
		}
		for _, p := range began {
			fmt.Println("step", step, "began:", names[p.A], names[p.B])
			if p.B == ball {
				velocity[1] = -velocity[1]
			}
		}
	}
	// The crate never moved, and has kept its contact.
	for c := range world.Contacts() {
		fmt.Println("contact:", names[c.A], names[c.B])
	}
	// Output:
	// step 0 began: floor crate
	// step 2 began: floor ball
	// step 3 ended: floor ball
	// contact: floor crate
}

// A bullet is past a thin wall by the end of its step. A sweep finds the wall, and when it was hit.
func ExampleBroadphase_bullet() {
	const solid, smoke = 1 << 0, 1 << 1
	const bullet, cloud, wall = 0, 1, 2
	flight := broadside.Sweep2[float64]{
		Box:   broadside.BoxAt2([2]float64{0, 1}, [2]float64{1, 0.25}),
		Delta: [2]float64{64, 0},
	}

	var world trees.Broadphase2[float64]
	err := world.AddAll([]int32{bullet, cloud, wall}, []trees.Body2[float64]{
		{Box: flight.Box, Category: solid},
		{Box: broadside.BoxAt2([2]float64{5, 0}, [2]float64{4, 4}), Category: smoke},
		{Box: broadside.BoxAt2([2]float64{17, 0}, [2]float64{0.1, 3}), Category: solid, Static: true},
	})
	if err != nil {
		log.Fatal(err)
	}

	if hit, ok := world.First(broadside.OnSweep(flight).Only(solid).Except(bullet), nil); ok {
		crossing, _ := flight.Cross(hit.Box)
		fmt.Println("body", hit.ID, "at t =", hit.Entry, "with normal", crossing.Normal)
	}
	// Output: body 2 at t = 0.25 with normal [-1 0]
}

// In a flock, each bird steers toward the centre of its nearest neighbours.
func ExampleBVH_AppendNearest_flocking() {
	birds := [][2]float32{{0, 0}, {2, 0}, {0, 3}, {9, 8}, {12, 8}}
	var tree trees.BVH2[float32]
	for id, at := range birds {
		if err := tree.Insert(int32(id), broadside.Box2[float32]{Min: at, Max: at}, broadside.All); err != nil {
			log.Fatal(err)
		}
	}

	var near []broadside.Hit2[float32] // reused, so that the queries do not allocate
	for id, at := range birds {
		near = tree.AppendNearest(near[:0], broadside.Near2(at).Except(int32(id)), 2)
		var steer [2]float32
		for _, h := range near {
			for axis := range steer {
				steer[axis] += (birds[h.ID][axis] - at[axis]) / float32(len(near))
			}
		}
		fmt.Println("bird", id, "follows", near[0].ID, "and", near[1].ID, "by", steer)
	}
	// Output:
	// bird 0 follows 1 and 2 by [1 1.5]
	// bird 1 follows 0 and 2 by [-2 1.5]
	// bird 2 follows 0 and 1 by [1 -3]
	// bird 3 follows 4 and 2 by [-3 -2.5]
	// bird 4 follows 3 and 1 by [-6.5 -4]
}

// A server edits the world tick by tick, while other goroutines work out from snapshots what each
// tick's players saw. Neither waits for the other.
func ExampleRTree_Snapshot_server() {
	const players, ticks = 3, 4
	world, err := trees.NewRTree2[float32](trees.RTreeOptions{})
	if err != nil {
		log.Fatal(err)
	}
	place := func(id int32, tick int) broadside.Box2[float32] {
		return broadside.BoxAt2([2]float32{float32(4 * int(id) * tick), 0}, [2]float32{1, 1})
	}
	for id := range int32(players) {
		if err := world.Insert(id, place(id, 0), broadside.All); err != nil {
			log.Fatal(err)
		}
	}

	view := broadside.InSphere(broadside.Sphere2[float32]{Radius: 10})
	var (
		readers sync.WaitGroup
		visible [ticks][]int32
	)
	for tick := range ticks {
		// No query sees some players moved and others not.
		err := world.Transact(func(next trees.Index2[float32]) error {
			for id := range int32(players) {
				if _, err := next.Update(id, place(id, tick)); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			log.Fatal(err)
		}

		snapshot := world.Snapshot()
		readers.Add(1)
		go func() {
			defer readers.Done()
			visible[tick] = snapshot.AppendIDs(nil, view)
			slices.Sort(visible[tick])
		}()
	}
	readers.Wait()
	for tick, ids := range visible {
		fmt.Println("tick", tick, ids)
	}
	// Output:
	// tick 0 [0 1 2]
	// tick 1 [0 1 2]
	// tick 2 [0 1]
	// tick 3 [0]
}
