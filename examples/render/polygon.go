package main

import (
	"fmt"
	"slices"
)

// maxConcave limits the corners of a concave face, since clipping its ears takes time by their square.
const maxConcave = 10_000

// outline is a polygon in space, whose corners run counter-clockwise around its normal.
type outline struct {
	points []vec
	normal vec
}

// turn is positive if the way through three corners bends to the left, and negative if to the right.
func (o *outline) turn(a, b, c int) float64 {
	return o.points[b].sub(o.points[a]).cross(o.points[c].sub(o.points[b])).dot(o.normal)
}

// appendTriangles cuts a polygon into triangles, and appends their corners. A fan would fill the notches of a concave one.
func appendTriangles(dst, polygon []vec) ([]vec, error) {
	polygon = slices.Compact(polygon) // a corner that comes twice in a row would hide a bend
	if last := len(polygon) - 1; polygon[last] == polygon[0] {
		polygon = polygon[:last]
	}
	n := len(polygon)
	if n < 3 {
		return dst, nil
	}
	o := outline{points: normalized(polygon)}
	for i, p := range o.points {
		o.normal = o.normal.add(p.cross(o.points[(i+1)%n]))
	}
	ring, concave := make([]int, n), false
	for i := range ring {
		ring[i] = i
		concave = concave || o.turn(i, (i+1)%n, (i+2)%n) < 0
	}
	if concave && n > maxConcave {
		return nil, fmt.Errorf("it is concave and has %d corners, over the limit of %d; export the mesh as triangles", n, maxConcave)
	}
	if concave {
		ring = o.clipEars(ring, func(a, b, c int) { dst = append(dst, polygon[a], polygon[b], polygon[c]) })
	}
	for i := 2; i < len(ring); i++ {
		dst = append(dst, polygon[ring[0]], polygon[ring[i-1]], polygon[ring[i]])
	}
	return dst, nil
}

// clipEars cuts off one triangle after another, and returns the corners that are left.
// Those are three, unless the polygon crosses itself.
func (o *outline) clipEars(ring []int, cut func(a, b, c int)) []int {
	ears := make([]bool, len(ring))
	for i := range ears {
		ears[i] = o.isEar(ring, i)
	}
	for len(ring) > 3 {
		i := slices.Index(ears, true)
		if i < 0 {
			break
		}
		cut(cornersAt(ring, i))
		ring = slices.Delete(ring, i, i+1)
		ears = slices.Delete(ears, i, i+1)
		for _, neighbor := range []int{(i + len(ring) - 1) % len(ring), i % len(ring)} {
			ears[neighbor] = o.isEar(ring, neighbor)
		}
	}
	return ring
}

// cornersAt returns a corner of a ring between its two neighbours.
func cornersAt(ring []int, i int) (a, b, c int) {
	return ring[(i+len(ring)-1)%len(ring)], ring[i], ring[(i+1)%len(ring)]
}

// isEar reports whether the triangle at a corner lies in the polygon, so that it can be cut off.
func (o *outline) isEar(ring []int, i int) bool {
	a, b, c := cornersAt(ring, i)
	if bend := o.turn(a, b, c); bend <= 0 {
		return bend == 0 // a triangle with no area covers nothing
	}
	return !slices.ContainsFunc(ring, func(other int) bool {
		// The cut that joins a hole to the rim has each of its ends twice, so compare places.
		p := o.points[other]
		return p != o.points[a] && p != o.points[b] && p != o.points[c] &&
			o.turn(a, b, other) >= 0 && o.turn(b, c, other) >= 0 && o.turn(c, a, other) >= 0
	})
}
