package mesh_test

import (
	"fmt"
	"log"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/mesh"
)

// The measures of a character, in metres and seconds. The y axis points up.
const (
	bodyRadius, bodyHeight, bodySkin = 0.3, 1.8, 0.01

	stepHeight = 0.35
	leastUp    = 0.7 // the y of the normal of the steepest ground, which is about 45°
	gravity    = 9.8
)

type character struct {
	feet     [3]float32
	rise     float32 // the speed upward
	onGround bool
	hits     []mesh.Hit3[float32]
}

// update walks for a frame, at a speed along x and z.
func (c *character) update(level mesh.Searcher3[float32], x, z, dt float32) error {
	if err := c.slide(level, [3]float32{x * dt, 0, z * dt}); err != nil {
		return err
	}

	// Look for ground from a step above the feet. One who is on the ground also follows it a step down.
	c.rise -= gravity * dt
	drop := -c.rise * dt
	if c.onGround {
		drop = stepHeight
	}
	knee := [3]float32{c.feet[0], c.feet[1] + stepHeight, c.feet[2]}
	ground, ok := level.First(broadside.Between3(knee, [3]float32{knee[0], c.feet[1] - drop, knee[2]}))
	c.onGround = ok && c.rise <= 0 && ground.Normal[1] >= leastUp
	if c.onGround {
		c.rise = 0
		return c.slide(level, [3]float32{0, ground.Point[1] - c.feet[1], 0})
	}

	err := c.slide(level, [3]float32{0, c.rise * dt, 0})
	for _, hit := range c.hits {
		if hit.Normal[1] >= leastUp || hit.Normal[1] <= -leastUp { // a ledge or a ceiling
			c.rise = 0
		}
	}
	return err
}

// slide moves the body, which floats a step above the feet.
func (c *character) slide(level mesh.Searcher3[float32], delta [3]float32) (err error) {
	body := broadside.Capsule3[float32]{A: c.feet, B: c.feet, Radius: bodyRadius}
	body.A[1] += stepHeight + bodyRadius
	body.B[1] += bodyHeight - bodyRadius
	var moved [3]float32
	moved, c.hits, err = level.Slide(c.hits[:0], body, delta, bodySkin, broadside.All)
	for k := range moved {
		c.feet[k] += moved[k]
	}
	return err
}

// A character drops onto a path, and walks up a step, up a ramp, off a ledge and against a steep bank.
func ExampleMesh_Slide_character() {
	profile := [][2]float32{{-1, 0}, {3, 0}, {3, 0.3}, {5, 0.3}, {9, 2.3}, {11, 2.3}, {11, 1}, {15, 1}, {17, 5}}
	var vertices [][3]float32
	var indices []int
	for i, p := range profile {
		vertices = append(vertices, [3]float32{p[0], p[1], -5}, [3]float32{p[0], p[1], 5})
		if n := 2 * i; i > 0 {
			indices = append(indices, n-2, n-1, n+1, n-2, n+1, n)
		}
	}
	level, err := mesh.New3(vertices, indices, nil)
	if err != nil {
		log.Fatal(err)
	}

	hero := character{feet: [3]float32{0, 2, 0}}
	for second := 1; second <= 9; second++ {
		for range 60 {
			if err := hero.update(level, 2, 0, 1.0/60); err != nil {
				log.Fatal(err)
			}
		}
		fmt.Printf("after %d s: x %.0f, y %.1f\n", second, hero.feet[0], hero.feet[1])
	}
	// Output:
	// after 1 s: x 2, y 0.0
	// after 2 s: x 4, y 0.3
	// after 3 s: x 6, y 0.8
	// after 4 s: x 8, y 1.8
	// after 5 s: x 10, y 2.3
	// after 6 s: x 12, y 1.0
	// after 7 s: x 14, y 1.0
	// after 8 s: x 15, y 1.0
	// after 9 s: x 15, y 1.0
}
