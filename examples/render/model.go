package main

import (
	"fmt"
	"io"
	"math"

	"github.com/broadside/broadside/internal/scene"
)

// load returns three corners for each triangle of an OBJ file, or of the knot if path is empty.
func load(path string, notes io.Writer) (corners []vec, err error) {
	if path == "" {
		return knot(), nil
	}
	s, err := scene.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read a Wavefront OBJ file: %w", err)
	}
	if len(s.Faces) == 0 {
		return nil, fmt.Errorf("%s is a table of numbers, want a Wavefront OBJ file with faces", path)
	}
	for _, note := range s.Notes {
		fmt.Fprintln(notes, "render:", note)
	}
	var polygon []vec
	for i, face := range s.Faces {
		polygon = polygon[:0]
		for _, corner := range face {
			polygon = append(polygon, corner)
		}
		if corners, err = appendTriangles(corners, polygon); err != nil {
			return nil, fmt.Errorf("%s: face %d: %w", path, i+1, err)
		}
	}
	return corners, nil
}

// knot returns a rope of five strands, tied in a trefoil.
func knot() (corners []vec) {
	const along, around = 1500, 60
	path := func(t float64) vec {
		return vec{math.Sin(t) + 2*math.Sin(2*t), -0.55 * math.Sin(3*t), math.Cos(t) - 2*math.Cos(2*t)}
	}
	surface := func(i, j int) vec {
		t := 2 * math.Pi * float64(i%along) / along
		angle := 2 * math.Pi * float64(j%around) / around
		ahead := path(t + 0.001).sub(path(t)).unit()
		side := ahead.cross(vec{0, 1, 0}).unit()
		radius := 0.26 + 0.11*math.Abs(math.Sin(2.5*angle))
		sin, cos := math.Sincos(angle + 12*t)
		return path(t).add(side.times(radius * cos)).add(side.cross(ahead).times(radius * sin))
	}
	for i := range along {
		for j := range around {
			a, b, c, d := surface(i, j), surface(i+1, j), surface(i+1, j+1), surface(i, j+1)
			corners = append(corners, a, b, c, a, c, d)
		}
	}
	return corners
}
