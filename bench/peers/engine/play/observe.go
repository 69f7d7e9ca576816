package main

import (
	"math"

	"github.com/ByteArena/box2d"

	"github.com/broadside/broadside/bench/peers/engine/record"
)

// digest is a hash of words that depends on their order.
type digest uint64

func (d *digest) add(values ...float64) {
	for _, v := range values {
		*d = (*d ^ digest(math.Float64bits(v))) * 0x9e3779b97f4a7c15
		*d ^= *d >> 32
	}
}

func number(f *box2d.B2Fixture) float64 { return float64(f.GetUserData().(int)) }

func observe(world *box2d.B2World, step int) record.State {
	s := record.State{Proxies: world.GetProxyCount(), Contacts: world.GetContactCount(), Lowest: math.MaxFloat64}
	var bodies, contacts digest
	for b := world.GetBodyList(); b != nil; b = b.GetNext() {
		at, velocity := b.GetPosition(), b.GetLinearVelocity()
		bodies.add(at.X, at.Y, b.GetAngle(), velocity.X, velocity.Y, b.GetAngularVelocity(), b.M_sleepTime, float64(b.M_flags))
		if b.GetType() == dynamic {
			s.Lowest = min(s.Lowest, at.Y)
		}
	}
	for c := world.GetContactList(); c != nil; c = c.GetNext() {
		contacts.add(number(c.GetFixtureA()), number(c.GetFixtureB()), float64(c.GetFlags()))
	}
	s.BodyHash = uint64(bodies)
	s.ContactHash = uint64(contacts)
	probe(world, float64(step%20)/2-5, &s)
	return s
}

// probe asks about a box and a ray near x. It notes nothing that depends on the order of the hits.
func probe(world *box2d.B2World, x float64, s *record.State) {
	world.QueryAABB(func(f *box2d.B2Fixture) bool {
		s.InBox += number(f)
		return true
	}, box2d.B2AABB{LowerBound: vec(x-2, -2), UpperBound: vec(x+2, 3)})

	from, to := vec(x+0.01, 20), vec(-x, -20)
	world.RayCast(func(f *box2d.B2Fixture, _, _ box2d.B2Vec2, _ float64) float64 {
		s.OnRay += number(f)
		return -1
	}, from, to)
	world.RayCast(func(_ *box2d.B2Fixture, _, _ box2d.B2Vec2, fraction float64) float64 {
		s.Closest = float32(fraction) // each hit shortens the ray, which can round the next one differently
		return fraction
	}, from, to)
}
