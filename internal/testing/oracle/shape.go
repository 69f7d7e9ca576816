// Package oracle answers queries by brute force, for tests. It takes plain data types from the
// library and none of its code, so that one mistake cannot appear on both sides of a comparison.
package oracle

import (
	"fmt"
	"math"

	"github.com/broadside/broadside"
)

// Type says which field of a Shape holds its geometry.
type Type uint8

// The types of shape. Types is their number.
const (
	Box Type = iota
	Sphere
	Ray
	Sweep
	Frustum
	Types
)

func (k Type) String() string { return [...]string{"box", "sphere", "ray", "sweep", "frustum"}[k] }

// Shape describes a valid query.
type Shape[T broadside.Float, V broadside.Vec[T]] struct {
	Type   Type
	Box    broadside.Box[T, V]
	Sphere broadside.Sphere[T, V]
	Ray    broadside.Ray[T, V]
	Sweep  broadside.Sweep[T, V]
	Planes []broadside.Plane[T, V]

	Hidden    uint32 // the categories that the query's mask leaves out
	Except    int32
	HasExcept bool
}

func (s *Shape[T, V]) String() string {
	text := fmt.Sprintf("%v %+v", s.Type, [...]any{s.Box, s.Sphere, s.Ray, s.Sweep, s.Planes}[s.Type])
	if s.Hidden != 0 {
		text += fmt.Sprintf(" only %#x", ^s.Hidden)
	}
	if s.HasExcept {
		text += fmt.Sprint(" except ", s.Except)
	}
	return text
}

// Reach is the greatest distance that a hit can have.
func (s *Shape[T, V]) Reach() T {
	switch s.Type {
	case Sphere:
		return s.Sphere.Radius * s.Sphere.Radius
	case Ray:
		return s.Ray.TMax
	case Sweep:
		return 1
	}
	return 0
}

// Test reports whether the geometry of s matches b, and at what Entry or DistSq.
func (s *Shape[T, V]) Test(b broadside.Box[T, V]) (distance T, ok bool) {
	switch s.Type {
	case Box:
		return 0, Overlap(s.Box, b)
	case Sphere:
		distance = distSq(s.Sphere.Center, b)
		return distance, distance <= s.Reach()
	case Frustum:
		return 0, insidePlanes(s.Planes, b)
	}
	return s.path().enter(b)
}

// Hit returns the hit of an item at a distance.
func (s *Shape[T, V]) Hit(item broadside.Item[T, V], distance T) broadside.Hit[T, V] {
	if s.Type == Sphere {
		return broadside.Hit[T, V]{Item: item, DistSq: distance}
	}
	return broadside.Hit[T, V]{Item: item, Entry: distance}
}

// Hits returns the hits among items, in their order.
func (s *Shape[T, V]) Hits(items []broadside.Item[T, V]) (hits []broadside.Hit[T, V]) {
	for _, item := range items {
		if item.Category&^s.Hidden == 0 || s.HasExcept && item.ID == s.Except {
			continue
		}
		if distance, ok := s.Test(item.Box); ok {
			hits = append(hits, s.Hit(item, distance))
		}
	}
	return hits
}

// First returns the one of some hits that wins by an exact test, if any, and its value.
func (s *Shape[T, V]) First(hits []broadside.Hit[T, V], exact func(broadside.Hit[T, V]) (T, bool)) (first []broadside.Hit[T, V], least T) {
	for _, h := range hits {
		value, ok := exact(h)
		switch s.Type {
		case Box, Frustum:
			ok = ok && !math.IsNaN(float64(value))
		default:
			behind := s.Type == Ray && value < s.Ray.TMin || s.Type == Sweep && value < 0
			ok = ok && !behind && value <= s.Reach()
			value = max(value, Distance(h))
			h = s.Hit(h.Item, value)
		}
		if ok && (first == nil || value < least || value == least && h.ID < first[0].ID) {
			first, least = []broadside.Hit[T, V]{h}, value
		}
	}
	return first, least
}
