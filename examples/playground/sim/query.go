package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/broadside/broadside"
)

// Shapes are the values of Settings.Shape.
var Shapes = []string{"circle", "box", "ray", "nearest"}

const (
	reach   = 70 // of the box and the circle, from the pointer
	nearest = 16
)

// ask answers the query at the pointer. The ray runs to there from the middle of the world.
func (w *World) ask() error {
	pointer := w.settings.Pointer
	point := box{Min: pointer, Max: pointer}
	w.frame.Query = point.Expand(reach)
	var q broadside.Query2[float32]
	switch w.settings.Shape {
	case "box":
		q = broadside.InBox(w.frame.Query)
	case "circle":
		q = broadside.InSphere(broadside.Sphere2[float32]{Center: pointer, Radius: reach})
	case "ray":
		w.frame.Query = box{Min: vec{Width / 2, Height / 2}, Max: pointer}
		q = broadside.Between2(w.frame.Query.Min, pointer)
	case "nearest":
		q = broadside.Near2(pointer)
		w.hits = w.index.AppendNearest(w.hits[:0], q, nearest)
		if n := len(w.hits); n > 0 {
			w.frame.Query = point.Expand(float32(math.Sqrt(float64(w.hits[n-1].DistSq))))
		}
		return q.Err()
	default:
		return fmt.Errorf("unknown shape %q, want one of %v", w.settings.Shape, Shapes)
	}
	w.hits = slices.AppendSeq(w.hits[:0], w.index.Hits(q))
	return q.Err()
}
