package main

import (
	"math/rand/v2"

	"github.com/ByteArena/box2d"
)

// churn creates, destroys, refilters, retypes and switches off bodies of every kind, in a bin with a paddle.
func churn(world *box2d.B2World, size int) func(int) {
	r := 6 * float64(size)
	world.DestroyBody(spawn(world, dynamic, 0, 0, crate(), crate(), crate())) // so that the first ids are reused ones
	spawn(world, static, 0, 0, line(10*r), slab(-r, r, 0.5, r))
	spawn(world, static, r, r, slab(0, 0, 0.5, r))
	spawn(world, kinematic, 0, 1.5, slab(0, 0, 2, 0.2)).SetAngularVelocity(1)
	c := churner{world: world, random: rand.New(rand.NewPCG(5, 6)), radius: r}
	for range 80 * size * size {
		c.add(c.anywhere())
	}
	return func(step int) {
		if step == 150 {
			world.ShiftOrigin(vec(0.3, -0.7))
		}
		for range size * size {
			c.replace(c.random.IntN(3))
			c.refilter(c.pick())
			c.disturb(c.pick())
		}
	}
}

type churner struct {
	world  *box2d.B2World
	random *rand.Rand
	radius float64
	bodies []*box2d.B2Body
}

func (c *churner) anywhere() box2d.B2Vec2 {
	return vec((c.radius-1)*(2*c.random.Float64()-1), 1+2*c.radius*c.random.Float64())
}

func (c *churner) pick() *box2d.B2Body { return c.bodies[c.random.IntN(len(c.bodies))] }

func (c *churner) kind() uint8 {
	return []uint8{static, kinematic, dynamic}[min(c.random.IntN(16), 2)]
}

func (c *churner) add(at box2d.B2Vec2) {
	shapes := [][]box2d.B2ShapeInterface{
		{ball(0.4)},
		{slab(0, 0, 0.4, 0.3)},
		{slab(0, 0, 0.6, 0.1), slab(0, 0, 0.1, 0.6)},
	}[c.random.IntN(3)]
	body := spawn(c.world, c.kind(), at.X, at.Y, shapes...)
	c.refilter(body)
	c.bodies = append(c.bodies, body)
}

// replace destroys n bodies and creates as many. The first takes the place of the last, and so its id and neighbours.
func (c *churner) replace(n int) {
	var at box2d.B2Vec2
	for range n {
		i, last := c.random.IntN(len(c.bodies)), len(c.bodies)-1
		at = c.bodies[i].GetPosition()
		c.world.DestroyBody(c.bodies[i])
		c.bodies[i] = c.bodies[last]
		c.bodies = c.bodies[:last]
	}
	for i := range n {
		if i > 0 || at.Y < 0 {
			at = c.anywhere()
		}
		c.add(at)
	}
}

func (c *churner) refilter(body *box2d.B2Body) {
	for f := body.GetFixtureList(); f != nil; f = f.GetNext() {
		f.SetFilterData(box2d.B2Filter{
			CategoryBits: []uint16{1, 2, 2, 4, 4, 6, 0x8000, 0}[c.random.IntN(8)],
			MaskBits:     []uint16{0xffff, 0xffff, 3, 5, 1}[c.random.IntN(5)],
			GroupIndex:   []int16{0, 0, 0, 0, -1, -2, 1, 2}[c.random.IntN(8)],
		})
	}
}

func (c *churner) disturb(body *box2d.B2Body) {
	switch c.random.IntN(6) {
	case 0, 1:
		body.SetType(c.kind())
	case 2:
		body.SetActive(!body.IsActive())
	case 3:
		body.SetTransform(c.anywhere(), 1)
	}
}
