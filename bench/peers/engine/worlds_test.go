package engine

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

func spawn(world *box2d.B2World, kind uint8, x, y float64, shapes ...box2d.B2ShapeInterface) *box2d.B2Body {
	def := box2d.MakeB2BodyDef()
	def.Type, def.Position = kind, vec(x, y)
	body := world.CreateBody(&def)
	for _, shape := range shapes {
		fixture := box2d.MakeB2FixtureDef()
		fixture.Shape, fixture.Density, fixture.Friction, fixture.Filter = shape, 5, 0.5, box2d.MakeB2Filter()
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

// pyramid settles and falls asleep, and then a bullet knocks it down.
func pyramid(world *box2d.B2World) func(int) {
	const rows = 14
	spawn(world, static, 0, 0, line(60))
	for row := range rows {
		for i := range rows - row {
			spawn(world, dynamic, 1.125*(float64(i)+float64(row-rows)/2), 0.75+1.25*float64(row), slab(0, 0, 0.5, 0.5))
		}
	}
	return func(step int) {
		if step == 400 {
			bullet := spawn(world, dynamic, -30, 4, ball(1))
			bullet.SetBullet(true)
			bullet.SetLinearVelocity(vec(120, 0))
		}
	}
}

// tumbler is a drum of four walls on a motor, which fills with small boxes.
func tumbler(world *box2d.B2World) func(int) {
	stand := spawn(world, static, 0, -4, slab(0, 0, 2, 0.5)) // the drum's corners pass through it
	drum := spawn(world, dynamic, 0, 0, slab(3, 0, 0.3, 3), slab(-3, 0, 0.3, 3), slab(0, 3, 3, 0.3), slab(0, -3, 3, 0.3))
	motor := box2d.MakeB2RevoluteJointDef()
	motor.Initialize(stand, drum, vec(0, 0))
	motor.EnableMotor, motor.MotorSpeed, motor.MaxMotorTorque = true, math.Pi/4, 1e8
	world.CreateJoint(&motor)
	return func(step int) {
		if step < 400 && step%2 == 0 {
			spawn(world, dynamic, float64(step%10)/5-1, 0, slab(0, 0, 0.125, 0.125))
		}
	}
}

// churn creates, destroys and refilters bodies of every kind, in a bin with a paddle.
func churn(world *box2d.B2World) func(int) {
	random := rand.New(rand.NewPCG(5, 6))
	refilter := func(body *box2d.B2Body) {
		for f := body.GetFixtureList(); f != nil; f = f.GetNext() {
			f.SetFilterData(box2d.B2Filter{
				CategoryBits: []uint16{1, 2, 2, 4, 4, 6, 0x8000, 0}[random.IntN(8)],
				MaskBits:     []uint16{0xffff, 0xffff, 3, 5, 1}[random.IntN(5)],
				GroupIndex:   []int16{0, 0, 0, 0, -1, -2, 1, 2}[random.IntN(8)],
			})
		}
	}
	spawn(world, static, 0, 0, line(40), slab(-6, 5, 0.5, 5))
	spawn(world, static, 6, 5, slab(0, 0, 0.5, 5))
	spawn(world, kinematic, 0, 1.5, slab(0, 0, 2, 0.2)).SetAngularVelocity(1)
	spawn(world, dynamic, 20, 0.1, slab(0, 0, 0.5, 0.05), line(1)) // so low that its edge meets the ground's
	sleeper := spawn(world, dynamic, 30, 0.5, slab(0, 0, 0.5, 0.5))

	var bodies []*box2d.B2Body
	return func(step int) {
		switch step {
		case 200:
			sleeper.SetTransform(vec(30, 10), 0) // does not wake it
		case 260:
			sleeper.SetAwake(true)
		}
		x, y := 10*random.Float64()-5, 1+6*random.Float64()
		if len(bodies) > 120 || len(bodies) > 0 && random.IntN(3) == 0 {
			i, last := random.IntN(len(bodies)), len(bodies)-1
			if at := bodies[i].GetPosition(); at.Y > 0 {
				x, y = at.X, at.Y // its successor takes its place, and so its id and neighbours
			}
			world.DestroyBody(bodies[i])
			bodies[i], bodies = bodies[last], bodies[:last]
		}
		shapes := [][]box2d.B2ShapeInterface{
			{ball(0.4)},
			{slab(0, 0, 0.4, 0.3)},
			{slab(0, 0, 0.6, 0.1), slab(0, 0, 0.1, 0.6)},
		}[random.IntN(3)]
		kind := dynamic
		if random.IntN(16) == 0 {
			kind = static
		}
		bodies = append(bodies, spawn(world, kind, x, y, shapes...))
		refilter(bodies[len(bodies)-1])
		refilter(bodies[random.IntN(len(bodies))])
	}
}
