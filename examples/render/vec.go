package main

import "math"

// vec is a point or a direction. Models stay in float64 until they are centred, so that one far from its origin keeps its detail.
type vec [3]float64

func (a vec) add(b vec) vec       { return vec{a[0] + b[0], a[1] + b[1], a[2] + b[2]} }
func (a vec) sub(b vec) vec       { return vec{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }
func (a vec) times(s float64) vec { return vec{a[0] * s, a[1] * s, a[2] * s} }
func (a vec) dot(b vec) float64   { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }
func (a vec) unit() vec           { return a.times(1 / math.Sqrt(a.dot(a))) }

func (a vec) cross(b vec) vec {
	return vec{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

func (a vec) narrow() [3]float32 { return [3]float32{float32(a[0]), float32(a[1]), float32(a[2])} }
func widen(a [3]float32) vec     { return vec{float64(a[0]), float64(a[1]), float64(a[2])} }

// bounds returns the least and the greatest coordinates of some points.
func bounds(points []vec) (low, high vec) {
	low, high = points[0], points[0]
	for _, p := range points {
		for axis, x := range p {
			low[axis] = min(low[axis], x)
			high[axis] = max(high[axis], x)
		}
	}
	return low, high
}

// normalized returns the points centred on the origin, and scaled to reach from -1 to 1 on their longest axis.
func normalized(points []vec) []vec {
	low, high := bounds(points)
	low, high = low.times(0.5), high.times(0.5) // so that their sum and difference cannot overflow
	center, half := high.add(low), high.sub(low)
	reach := max(half[0], half[1], half[2], math.SmallestNonzeroFloat64)
	scaled := make([]vec, len(points))
	for i, p := range points {
		for axis, x := range p {
			scaled[i][axis] = (x - center[axis]) / reach
		}
	}
	return scaled
}
