package main

import (
	"math"
	"math/rand/v2"

	"github.com/ByteArena/box2d"
)

var (
	static    = box2d.B2BodyType.B2_staticBody
	kinematic = box2d.B2BodyType.B2_kinematicBody
	dynamic   = box2d.B2BodyType.B2_dynamicBody
	vec       = box2d.MakeB2Vec2
)

// A builder fills a world, with more bodies for a greater size, and returns the edits to make before each step.
type builder func(world *box2d.B2World, size int) (edit func(step int))

var builders = map[string]builder{
	"pyramid": pyramid, "tumbler": tumbler, "tiles": tiles, "bullets": bullets, "churn": churn,
	"welded": welded, "thrown": thrown,
}

// fixtures counts those made. Each has its number as its user data.
var fixtures int

func spawn(world *box2d.B2World, kind uint8, x, y float64, shapes ...box2d.B2ShapeInterface) *box2d.B2Body {
	def := box2d.MakeB2BodyDef()
	def.Type, def.Position = kind, vec(x, y)
	body := world.CreateBody(&def)
	for _, shape := range shapes {
		fixture := box2d.MakeB2FixtureDef()
		fixture.Shape, fixture.Density, fixture.Friction, fixture.Filter = shape, 5, 0.5, box2d.MakeB2Filter()
		fixtures++
		fixture.UserData = fixtures
		body.CreateFixtureFromDef(&fixture)
	}
	return body
}

func slab(x, y, halfWidth, halfHeight float64) box2d.B2ShapeInterface {
	shape := box2d.NewB2PolygonShape()
	shape.SetAsBoxFromCenterAndAngle(halfWidth, halfHeight, vec(x, y), 0)
	return shape
}

func ball(radius float64) box2d.B2ShapeInterface {
	shape := box2d.NewB2CircleShape()
	shape.M_radius = radius
	return shape
}

func line(halfLength float64) box2d.B2ShapeInterface {
	shape := box2d.NewB2EdgeShape()
	shape.Set(vec(-halfLength, 0), vec(halfLength, 0))
	return shape
}

func crate() box2d.B2ShapeInterface { return slab(0, 0, 0.5, 0.5) }

func stack(world *box2d.B2World, rows int) {
	for row := range rows {
		for i := range rows - row {
			spawn(world, dynamic, 1.125*(float64(i)+float64(row-rows)/2), 0.75+1.25*float64(row), crate())
		}
	}
}

func fire(world *box2d.B2World, x, y, radius float64, velocity box2d.B2Vec2) *box2d.B2Body {
	bullet := spawn(world, dynamic, x, y, ball(radius))
	bullet.SetBullet(true)
	bullet.SetLinearVelocity(velocity)
	return bullet
}

// pyramid settles, and then a bullet knocks it down.
func pyramid(world *box2d.B2World, size int) func(int) {
	spawn(world, static, 0, 0, line(200))
	stack(world, 10*size)
	return func(step int) {
		if step == 200 {
			fire(world, -30, 4, 1, vec(120, 0))
		}
	}
}

// tumbler is a drum of four walls on a motor, full of small boxes.
func tumbler(world *box2d.B2World, size int) func(int) {
	r := 3 * float64(size)
	stand := spawn(world, static, 0, -r-1, slab(0, 0, r, 0.5)) // the drum's corners pass through it
	drum := spawn(world, dynamic, 0, 0, slab(r, 0, 0.3, r), slab(-r, 0, 0.3, r), slab(0, r, r, 0.3), slab(0, -r, r, 0.3))
	motor := box2d.MakeB2RevoluteJointDef()
	motor.Initialize(stand, drum, vec(0, 0))
	motor.EnableMotor, motor.MotorSpeed, motor.MaxMotorTorque = true, math.Pi/4, 1e8
	world.CreateJoint(&motor)
	side := 10 * size
	for i := range side * side {
		spawn(world, dynamic, 0.4*float64(i%side-side/2), 0.4*float64(i/side-side/2), slab(0, 0, 0.125, 0.125))
	}
	return func(int) {}
}

// tiles is a ground of many static boxes, on which a pyramid lands and balls roll.
func tiles(world *box2d.B2World, size int) func(int) {
	across := 100 * size
	for i := range across * 10 * size {
		spawn(world, static, float64(i%across-across/2), -0.5-float64(i/across), crate())
	}
	stack(world, 6*size)
	for i := range 20 * size {
		side := float64(i%2*2 - 1)
		spawn(world, dynamic, side*float64(10*size+i), 2, ball(0.4)).SetLinearVelocity(vec(5*side, 0))
	}
	return func(int) {}
}

// bullets bounce among crates in a room whose walls only continuous collision can hold them in.
func bullets(world *box2d.B2World, size int) func(int) {
	r := 15 * float64(size)
	spawn(world, static, 0, r, slab(r, 0, 0.05, r), slab(-r, 0, 0.05, r), slab(0, r, r, 0.05), slab(0, -r, r, 0.05))
	stack(world, 5*size)
	random := rand.New(rand.NewPCG(3, 4))
	for range 20 * size * size {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		bullet := fire(world, r*1.8*(random.Float64()-0.5), r*(1+0.9*random.Float64()), 0.1, vec(100*cos, 100*sin))
		bullet.GetFixtureList().SetRestitution(0.9)
	}
	return func(int) {}
}

// welded is a crate that has no contact with the floor until their joint is destroyed.
func welded(world *box2d.B2World, _ int) func(int) {
	weld := box2d.MakeB2WeldJointDef()
	weld.Initialize(spawn(world, static, 0, -0.5, slab(0, 0, 10, 0.5)), spawn(world, dynamic, 0, 0.5, crate()), vec(0, 0))
	joint := world.CreateJoint(&weld)
	return func(step int) {
		if step == 10 {
			world.DestroyJoint(joint)
		}
	}
}

// thrown is a crate that leaves the floor and is back within a step. The engine drops their contact,
// though the boxes overlap whenever it asks for pairs.
func thrown(world *box2d.B2World, _ int) func(int) {
	spawn(world, static, 0, -0.5, slab(0, 0, 10, 0.5))
	body := spawn(world, dynamic, 0, 0.5, crate())
	return func(step int) {
		if step == 10 {
			body.SetTransform(vec(0, 1.2), 0)
			body.SetLinearVelocity(vec(0, -30))
		}
	}
}
