package faces

import "math/bits"

// Hull is the convex hull of some points: a point, a segment, a face, a box, or the way that one of those sweeps.
type Hull []vector

// HullOf returns the hull of finite points.
func HullOf(points ...Vec) (h Hull) {
	for _, p := range points {
		h = append(h, vectorOf(p))
	}
	return h
}

// Moved returns h moved by t*delta.
func (h Hull) Moved(delta Vec, t float64) (moved Hull) {
	by := vectorOf(delta).times(num(t))
	for _, p := range h {
		moved = append(moved, p.plus(by))
	}
	return moved
}

// Swept returns all that h covers as it moves by t*delta, for t between from and to.
func (h Hull) Swept(delta Vec, from, to float64) Hull {
	return append(h.Moved(delta, from), h.Moved(delta, to)...)
}

// Reach returns the greatest direction·p of a point p of h.
func (h Hull) Reach(direction Vec) float64 {
	d := vectorOf(direction)
	return ratio(h.farthest(d).dot(d), num(1))
}

func (h Hull) farthest(direction vector) vector {
	best, most := h[0], h[0].dot(direction)
	for _, p := range h[1:] {
		if reach := p.dot(direction); reach.Cmp(most) > 0 {
			best, most = p, reach
		}
	}
	return best
}

// Gap returns the distance between two hulls, which is zero only if they share a point.
func Gap(a, b Hull) float64 {
	gap, _ := Apart(a, b)
	return gap
}

// Apart returns Gap, and the shortest way from b to a.
//
// It is the search of Gilbert, Johnson and Keerthi for the point of a-b that is nearest to the origin.
// In exact arithmetic that ends, with no tolerance.
func Apart(a, b Hull) (gap float64, way Vec) {
	simplex := []vector{a[0].minus(b[0])}
	for {
		var v vector // the nearest point so far is v/scale
		var scale number
		simplex, v, scale = nearest(simplex)
		square := v.dot(v)
		if square.Sign() == 0 {
			return 0, way
		}
		next := a.farthest(v.times(num(-1))).minus(b.farthest(v))
		if mul(v.dot(next), scale).Cmp(square) >= 0 {
			return ratio(root(square), scale), v.over(scale)
		}
		simplex = append(simplex, next)
	}
}

// nearest returns the point v/scale of a simplex that is nearest to the origin, and the corners that it lies between.
func nearest(simplex []vector) (corners []vector, v vector, scale number) {
	var dots [4][4]number
	for i, p := range simplex {
		for j, q := range simplex[:i+1] {
			dots[i][j] = p.dot(q)
			dots[j][i] = dots[i][j]
		}
	}
	// weights[set][i] is the share of corner i in the nearest point of the flat through a set of corners.
	var weights [16][4]number
	var weight func(set, i int) number
	weight = func(set, i int) number {
		if weights[set][i] != nil {
			return weights[set][i]
		}
		sum, others := num(1), set&^(1<<i)
		if others != 0 {
			sum = num(0)
			first := bits.TrailingZeros(uint(others))
			for j := range simplex {
				if others>>j&1 != 0 {
					sum = add(sum, mul(weight(others, j), sub(dots[j][first], dots[j][i])))
				}
			}
		}
		weights[set][i] = sum
		return sum
	}
	// The last corner is the newest, and always has a share.
sets:
	for set := 1 << (len(simplex) - 1); set < 1<<len(simplex); set++ {
		for i := range simplex {
			if (weight(set|1<<i, i).Sign() > 0) != (set>>i&1 != 0) {
				continue sets
			}
		}
		v, scale = vectorOf(Vec{}), num(0)
		for i, p := range simplex {
			if set>>i&1 != 0 {
				corners, v, scale = append(corners, p), v.plus(p.times(weight(set, i))), add(scale, weight(set, i))
			}
		}
		return corners, v, scale
	}
	panic("faces: a simplex has no nearest point")
}
