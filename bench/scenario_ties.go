package main

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

var (
	everyIndex = []work.Structure{work.BVH, work.Loose, work.Grid, work.RTree}

	orderScenarios = []scenario{
		{"ties", "a fifth of the points lie on one spot; First from beside it", []int{100_000}, everyIndex, ties[vec2], ties[vec3]},
		{"first-ordered", "the first hit of Ordered, for a box over most items", million, everyIndex, firstOrdered[vec2], firstOrdered[vec3]},
		{"wires", "wires 300 long in a square of 1,000, half across and half down; Optimize", []int{100_000}, everyIndex, wires, nil},
	}
)

func manyNearest[T broadside.Float, V broadside.Vec[T]](k int) search[T, V] {
	return func(f *work.Fixture[T, V], a *work.Asker[T, V]) measure.Trial {
		var hits []broadside.Hit[T, V]
		return repeated(len(f.Points)/8+1, func(i int) { hits = a.Of.AppendNearest(hits[:0], near[T](f.Points[i]), k) })
	}
}

func near[T broadside.Float, V broadside.Vec[T]](p V) broadside.Query[T, V] {
	return broadside.InSphere(broadside.Sphere[T, V]{Center: p, Radius: T(math.Inf(1))})
}

func exactRays[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], a *work.Asker[T, V]) measure.Trial {
	even := func(h broadside.Hit[T, V], _ T) (T, bool) { return h.Entry, h.ID%2 == 0 }
	return repeated(len(f.Rays), func(i int) { a.Of.First(broadside.OnRay(f.Rays[i]), even) })
}

func ties[V broadside.Vec[float32]](r *row) error {
	nearSpot := func(jitter float32) (measure.Trial, error) {
		w := scene.Uniform[float32, V](r.size, 1)
		spot := w.Points[0]
		random := rand.New(rand.NewPCG(1, 1))
		for i := range w.Boxes {
			b := &w.Boxes[i]
			for k := 0; k < len(spot) && i%5 == 4; k++ {
				b.Min[k] = spot[k] + jitter*(random.Float32()-0.5)
			}
			b.Max = b.Min
		}
		index, err := work.NewFixture(w).Loaded(r.structure)
		spot[0] += 0.02
		return repeated(100, func(int) { index.First(near[float32](spot), nil) }), err
	}
	tied, errTied := nearSpot(0)
	jittered, errJittered := nearSpot(0.02)
	if err := errors.Join(errTied, errJittered); err != nil {
		return err
	}
	q, err := r.timeRatio(tied, jittered)
	r.check("tied / jittered", q, atMost(10))
	return err
}

func firstOrdered[V broadside.Vec[float32]](r *row) error {
	f := work.NewFixture(usual[V](r.size))
	index, err := f.Loaded(r.structure)
	if err != nil {
		return err
	}
	box := broadside.InBox(most(f))
	first := repeated(1, func(int) {
		for range index.Ordered(box) {
			break
		}
	})
	var ids []int32
	q, err := r.timeRatio(first, repeated(1, func(int) { ids = index.AppendIDs(ids[:0], box) }))
	r.check("first / listing all", q, atMost(0.01))
	return err
}

// Older commits lack Optimize, so it is found by assertion.
type optimizer interface{ Optimize() }

func wires(r *row) error {
	const name, side = "queries / an index a direction", 1000
	random := rand.New(rand.NewPCG(1, 1))
	boxAt := func(half vec2) broadside.Box2[float32] {
		return broadside.BoxAt2(vec2{side * random.Float32(), side * random.Float32()}, half)
	}
	var directions [2][]broadside.Box2[float32]
	var boxes []broadside.Box2[float32]
	for i := range r.size {
		var half vec2
		half[i%2] = 150
		boxes = append(boxes, boxAt(half))
		directions[i%2] = append(directions[i%2], boxes[i])
	}
	f := work.NewFixture(scene.Around(boxes, 0))
	for range 1000 {
		f.QueryBoxes = append(f.QueryBoxes, boxAt(vec2{0.5, 0.5}))
	}
	both, err := f.Loaded(r.structure)
	var across, down trees.BVH2[float32]
	err = errors.Join(err, across.Load(scene.Items(directions[0])), down.Load(scene.Items(directions[1])))
	if err != nil {
		return err
	}
	o, ok := both.(optimizer)
	if !ok {
		r.lacks(name, "Optimize", atMost(3))
		return nil
	}
	o.Optimize()
	askers := [2]work.Asker[float32, vec2]{{Of: &across}, {Of: &down}}
	apart := timed(len(f.QueryBoxes), func() int { return askers[0].Boxes(f.QueryBoxes).Hits + askers[1].Boxes(f.QueryBoxes).Hits })
	q, err := r.timeRatio(boxQueries(f, both), apart)
	r.check(name, q, atMost(3))
	return err
}
