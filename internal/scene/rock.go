package scene

import "math"

// Rock returns a closed surface of 12*n*n triangles around the origin, from 0.8 to 1.2 away, with its fronts outward.
// It is a cube with n by n squares a side, whose corners are drawn onto a bumpy ball.
func Rock(n int) (m Mesh) {
	for axis := range 3 {
		for _, side := range []int{-1, 1} {
			corner := func(u, v int) (p point) {
				p[axis], p[(axis+1)%3], p[(axis+2)%3] = float64(side*n), float64(side*(2*u-n)), float64(2*v-n)
				length := math.Sqrt(p[0]*p[0] + p[1]*p[1] + p[2]*p[2])
				scale := (1 + 0.2*math.Sin((7*p[0]+4*p[1])/length)*math.Cos(5*p[2]/length)) / length
				return point{scale * p[0], scale * p[1], scale * p[2]}
			}
			for u := range n {
				for v := range n {
					m.addFan(corner(u, v), corner(u+1, v), corner(u+1, v+1), corner(u, v+1))
				}
			}
		}
	}
	return m
}

// Indexed returns the triangles as package mesh takes them.
func (m Mesh) Indexed() (vertices [][3]float32, indices []int32) {
	for _, triangle := range m {
		for _, corner := range triangle {
			vertices, indices = append(vertices, corner), append(indices, int32(len(indices)))
		}
	}
	return vertices, indices
}
