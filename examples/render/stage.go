package main

import (
	"errors"
	"image"
	"math"

	"github.com/broadside/broadside/mesh"
)

var errNoArea = errors.New("there is nothing to see: the faces have no area, or are too small beside the space between them")

// stage is a model that stands on a floor, around the origin and with y up.
type stage struct {
	model []vec // three corners for each triangle
	mesh  *mesh.Mesh3[float32]
}

func (s *stage) isFloor(face int32) bool { return int(face) >= len(s.model)/3 }

func newStage(corners []vec, turn float64, zUp bool) (*stage, error) {
	if len(corners) == 0 {
		return nil, errNoArea
	}
	s := &stage{model: normalized(corners)}
	sin, cos := math.Sincos(math.Mod(turn, 360) * math.Pi / 180)
	var vertices [][3]float32
	for i, p := range s.model {
		if zUp {
			p = vec{p[0], p[2], -p[1]}
		}
		s.model[i] = vec{cos*p[0] + sin*p[2], p[1], cos*p[2] - sin*p[0]}
		vertices = append(vertices, s.model[i].narrow())
	}

	// The floor is one triangle that fills the view. It lies a little lower than the model, which may be flat.
	low, _ := bounds(s.model)
	y := float32(low[1] - 0.005)
	vertices = append(vertices, [3]float32{-200, y, 100}, [3]float32{200, y, 100}, [3]float32{0, y, -200})

	indices := make([]int32, len(vertices))
	for i := range indices {
		indices[i] = int32(i)
	}
	var err error
	s.mesh, err = mesh.New3(vertices, indices, nil)
	return s, err
}

// camera looks at the stage from the front, a little to the right and above.
type camera struct {
	size                image.Point
	eye                 vec
	corner, right, down vec // the direction through the picture's top left, and its change for each pixel
}

// toward returns the direction through a point of the picture.
func (c *camera) toward(x, y float64) vec { return c.corner.add(c.right.times(x)).add(c.down.times(y)) }

// frame returns a camera that has all the points in its picture, with a border.
func frame(points []vec, size image.Point) camera {
	const border = 1.25
	eye := vec{2.5, 4, 5}
	ahead := eye.unit().times(-1)
	right := ahead.cross(vec{0, 1, 0}).unit()
	down := ahead.cross(right)
	projected := make([]vec, len(points))
	for i, p := range points {
		to := p.sub(eye)
		projected[i] = vec{to.dot(right), to.dot(down)}.times(1 / to.dot(ahead))
	}
	low, high := bounds(projected)
	width, height := float64(size.X), float64(size.Y)
	pixel := border * max((high[0]-low[0])/width, (high[1]-low[1])/height)
	left := (low[0] + high[0] - pixel*width) / 2
	top := (low[1] + high[1] - pixel*height) / 2
	return camera{
		size:   size,
		eye:    eye,
		corner: ahead.add(right.times(left)).add(down.times(top)),
		right:  right.times(pixel),
		down:   down.times(pixel),
	}
}
