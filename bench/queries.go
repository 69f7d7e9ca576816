package main

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
)

// queryList returns a scene's queries of one shape.
type queryList[T broadside.Float, V broadside.Vec[T]] func(*work.Fixture[T, V]) []broadside.Query[T, V]

func listOf[T broadside.Float, V broadside.Vec[T]](queryAt func(*work.Fixture[T, V], int) broadside.Query[T, V]) queryList[T, V] {
	return func(f *work.Fixture[T, V]) []broadside.Query[T, V] {
		queries := make([]broadside.Query[T, V], len(f.Points))
		for i := range queries {
			queries[i] = queryAt(f, i)
		}
		return queries
	}
}

func boxAt[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], i int) broadside.Query[T, V] {
	return broadside.InBox(f.QueryBoxes[i])
}

func sphereAt[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], i int) broadside.Query[T, V] {
	return broadside.InSphere(f.Spheres[i])
}

func rayAt[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], i int) broadside.Query[T, V] {
	return broadside.OnRay(f.Rays[i])
}

// sweepAt moves a typical box five of its sides along ray i.
func sweepAt[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], i int) broadside.Query[T, V] {
	ray := &f.Rays[i]
	s := broadside.Sweep[T, V]{Box: broadside.Box[T, V]{Min: ray.Origin, Max: ray.Origin}.Expand(T(f.Scale / 2))}
	for k := range len(s.Delta) {
		s.Delta[k] = ray.Dir[k] * T(5*f.Scale)
	}
	return broadside.OnSweep(s)
}

// frustumAt is a right-angled view along x from point i, eight typical boxes deep.
func frustumAt[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], i int) broadside.Query[T, V] {
	eye := f.Points[i]
	var forward, backward V
	forward[0] = 1
	backward[0] = -1
	planes := []broadside.Plane[T, V]{
		{Normal: forward, Offset: -eye[0] - T(f.Scale)},
		{Normal: backward, Offset: eye[0] + T(8*f.Scale)},
	}
	for axis := 1; axis < len(eye); axis++ {
		for _, sign := range []T{1, -1} {
			side := broadside.Plane[T, V]{Normal: forward, Offset: -eye[0] - sign*eye[axis]}
			side.Normal[axis] = sign
			planes = append(planes, side)
		}
	}
	return broadside.InFrustum(planes)
}

const squadSize = 64

// squadMemberAt is a sphere. Each squad of them lies within three typical boxes of one point.
func squadMemberAt[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], i int) broadside.Query[T, V] {
	s := f.Spheres[i/squadSize]
	for k := range len(s.Center) {
		s.Center[k] += f.Rays[i].Dir[k] * T(3*f.Scale*float64(i%squadSize)/squadSize)
	}
	return broadside.InSphere(s)
}

// most returns a box around the middle 95% of each axis of the world.
func most[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V]) broadside.Box[T, V] {
	b := f.World
	for k := range len(b.Min) {
		trim := (b.Max[k] - b.Min[k]) / 40
		b.Min[k] += trim
		b.Max[k] -= trim
	}
	return b
}
