package main

import (
	"image"
	"image/color"
	"math"
	"slices"
	"time"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/mesh"
)

const (
	grid    = 3 // a pixel has this many samples across, and as many down
	samples = grid * grid
	// lift is how far above a face its shadow ray starts, so that the face does not shade itself.
	lift = 1e-4
)

var (
	sun        = vec{-0.55, 0.75, 0.37}.unit()
	modelColor = vec{0.85, 0.33, 0.09}
	floorColor = vec{0.72, 0.76, 0.82}
)

// tracer draws a row of pixels at a time: one batch of rays finds what the eye sees, and a second one which of that is in shadow.
type tracer struct {
	stage  *stage
	camera camera

	queries []broadside.Query3[float32]
	hits    []mesh.Hit3[float32] // one for each sample of the row
	shaded  []bool               // likewise

	rays    int
	casting time.Duration // the time within the batched calls
}

func (t *tracer) draw() (*image.RGBA, error) {
	picture := image.NewRGBA(image.Rectangle{Max: t.camera.size})
	t.hits = make([]mesh.Hit3[float32], t.camera.size.X*samples)
	t.shaded = make([]bool, len(t.hits))
	onModel := func(hit mesh.Hit3[float32]) bool { return hit.Face >= 0 && !t.stage.isFloor(hit.Face) }
	seen := false
	for y := range t.camera.size.Y {
		if err := t.look(y); err != nil {
			return nil, err
		}
		if err := t.findShadows(); err != nil {
			return nil, err
		}
		for x := range t.camera.size.X {
			picture.SetRGBA(x, y, t.pixel(x))
		}
		seen = seen || slices.ContainsFunc(t.hits, onModel)
	}
	if !seen {
		return nil, errNoArea
	}
	return picture, nil
}

// look finds the closest face for each sample of a row.
func (t *tracer) look(y int) error {
	t.queries = t.queries[:0]
	for x := range t.camera.size.X {
		for sample := range samples {
			across := (float64(sample%grid) + 0.5) / grid
			down := (float64(sample/grid) + 0.5) / grid
			dir := t.camera.toward(float64(x)+across, float64(y)+down)
			t.queries = append(t.queries, broadside.Toward3(t.camera.eye.narrow(), dir.narrow()))
		}
	}
	defer t.count(time.Now())
	return t.stage.mesh.FirstBatch(t.hits, t.queries)
}

// findShadows asks for each hit whether anything is between it and the sun. Any face will do, so this need not find the closest.
func (t *tracer) findShadows() error {
	t.queries = t.queries[:0]
	for _, hit := range t.hits {
		from := widen(hit.Point).add(widen(hit.Normal).times(lift))
		t.queries = append(t.queries, broadside.Toward3(from.narrow(), sun.narrow()))
	}
	defer t.count(time.Now())
	return t.stage.mesh.AnyBatch(t.shaded, t.queries)
}

func (t *tracer) count(start time.Time) {
	t.casting += time.Since(start)
	t.rays += len(t.queries)
}

// pixel returns the mean of a pixel's samples.
func (t *tracer) pixel(x int) color.RGBA {
	var sum vec
	for i := x * samples; i < (x+1)*samples; i++ {
		sum = sum.add(t.shade(&t.hits[i], t.shaded[i]))
	}
	encode := func(light float64) uint8 { return uint8(255 * math.Pow(min(light/samples, 1), 1/2.2)) }
	return color.RGBA{R: encode(sum[0]), G: encode(sum[1]), B: encode(sum[2]), A: 255}
}

// shade lights a hit by the sky, and unless it is in shadow by the sun. A hit's normal is on
// the side that the ray came from, so the winding of the faces does not matter.
func (t *tracer) shade(hit *mesh.Hit3[float32], shaded bool) vec {
	if hit.Face < 0 {
		return floorColor
	}
	normal := widen(hit.Normal)
	light := 0.22 + 0.13*normal[1] + 0.07*normal[2]
	if !shaded {
		light += 0.85 * max(normal.dot(sun), 0)
	}
	if t.stage.isFloor(hit.Face) {
		return floorColor.times(light)
	}
	return modelColor.times(light)
}
