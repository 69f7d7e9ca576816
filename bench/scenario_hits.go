package main

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

var hitScenarios = []scenario{
	{"hits-20", "the time for each hit, of spheres that hold about 20 points", []int{20_000}, []work.Structure{work.BVH}, hitCost[vec2](20), hitCost[vec3](20)},
	{"hits-100", "the same with 100", []int{20_000}, []work.Structure{work.BVH}, hitCost[vec2](100), hitCost[vec3](100)},
}

// usualPoints is the centres of the usual boxes.
func usualPoints[V broadside.Vec[float32]](n int) *scene.Workload[float32, V] {
	w := usual[V](n)
	for i := range w.Boxes {
		b := &w.Boxes[i]
		for k := range len(b.Min) {
			b.Min[k] = (b.Min[k] + b.Max[k]) / 2
		}
		b.Max = b.Min
	}
	return w
}

// radiusFor returns the radius of a sphere that holds so many of w's points, away from the walls.
func radiusFor[V broadside.Vec[float32]](w *scene.Workload[float32, V], points float64) float32 {
	volume := points / float64(len(w.Boxes))
	for k := range len(w.World.Min) {
		volume *= float64(w.World.Max[k] - w.World.Min[k])
	}
	if len(w.World.Min) == 2 {
		return float32(math.Sqrt(volume / math.Pi))
	}
	return float32(math.Cbrt(volume * 3 / (4 * math.Pi)))
}

func hitCost[V broadside.Vec[float32]](points float64) func(*row) error {
	return func(r *row) error { return timeVerbs[V](r, points) }
}

// timeVerbs is apart from hitCost, since Go inlines nothing into the closures of a function that it has
// inlined. Each loop over Hits would then allocate.
func timeVerbs[V broadside.Vec[float32]](r *row, points float64) error {
	w := usualPoints[V](r.size)
	var tree trees.BVH[float32, V]
	if err := tree.Load(scene.Items(w.Boxes)); err != nil {
		return err
	}
	radius := radiusFor(w, points)
	var qs []broadside.Query[float32, V]
	for _, b := range w.Boxes[:min(r.size, 2000)] {
		qs = append(qs, broadside.InSphere(broadside.Sphere[float32, V]{Center: b.Min, Radius: radius}))
	}
	matches, err := tree.AppendBatch(nil, qs)
	if err != nil {
		return err
	}
	var sum float32
	var ids []int32
	verbs := []struct {
		name string
		pass func() error
	}{
		{"Each", func() error {
			for i := range qs {
				tree.Each(qs[i], func(h broadside.Hit[float32, V]) bool { sum += h.DistSq; return true })
			}
			return nil
		}},
		{"Hits", func() error {
			for i := range qs {
				for h := range tree.Hits(qs[i]) {
					sum += h.DistSq
				}
			}
			return nil
		}},
		{"EachBatch", func() error {
			return tree.EachBatch(qs, func(_ int, h broadside.Hit[float32, V]) bool { sum += h.DistSq; return true })
		}},
		{"AppendIDs", func() error {
			for i := range qs {
				ids = tree.AppendIDs(ids[:0], qs[i])
			}
			return nil
		}},
		{"AppendBatch", func() (err error) {
			matches, err = tree.AppendBatch(matches[:0], qs)
			return err
		}},
	}
	var trials []measure.Trial
	for _, verb := range verbs {
		trials = append(trials, measure.Timed(len(matches), verb.pass))
	}
	results, err := r.plan.Alternate(trials...)
	for i, samples := range results {
		r.note(verbs[i].name, samples.Best(), nanoseconds)
	}
	return err
}
