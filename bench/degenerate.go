package main

import (
	"errors"
	"math"
	"sync"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

// degeneracy bends item i of a uniform scene into a shape that breaks naive indexes.
type degeneracy[V broadside.Vec[float32]] struct {
	name string
	bend func(i int, item *broadside.Item[float32, V])
}

func degeneracies[V broadside.Vec[float32]]() []degeneracy[V] {
	type item = broadside.Item[float32, V]
	unitAt := func(x float64) (b broadside.Box[float32, V]) {
		b.Min[0], b.Max[0] = float32(x), float32(x)
		return b.Expand(0.5)
	}
	return []degeneracy[V]{
		{"identical", func(_ int, it *item) { it.Box = unitAt(3) }},
		{"line", func(i int, it *item) { it.Box = unitAt(float64(i)) }},
		// A float32 runs out of doublings, so the gaps start again, a row higher, after every 100.
		{"doubling", func(i int, it *item) {
			it.Box = unitAt(math.Ldexp(1, i%100))
			it.Box.Min[1], it.Box.Max[1] = float32(i/100), float32(i/100+1)
		}},
		{"huge-among-tiny", func(i int, it *item) {
			if i%100 == 0 {
				it.Box = it.Box.Expand(1e6)
			}
		}},
		{"high-ids", func(i int, it *item) { it.ID = math.MaxInt32 - int32(i)*1021 }},
	}
}

func (d degeneracy[V]) fixture(n int) func() *work.Fixture[float32, V] {
	return sync.OnceValue(func() *work.Fixture[float32, V] {
		items := scene.Items(scene.Uniform[float32, V](n, 0).Boxes)
		boxes := make([]broadside.Box[float32, V], n)
		for i := range items {
			d.bend(i, &items[i])
			boxes[i] = items[i].Box
		}
		f := work.NewFixture(scene.Around(boxes, 0))
		f.Items = items
		return f
	})
}

// Ten times the items cost about 1.25 times as much an edit if that is logarithmic, and 10 times if
// it is linear. The limit between them leaves room for cache misses.
var (
	degenerateEdits  = target{"degenerate", "one edit among all the items, over one among a tenth as many", atMost(3)}
	degenerateMemory = target{"degenerate-memory", "live heap after inserting all the items, over a tenth as many", atMost(15)}
)

func (s *suite[V]) addDegenerate() {
	for _, d := range degeneracies[V]() {
		large, small := d.fixture(s.size), d.fixture(s.size/10)
		for _, index := range indexes {
			add := func(verb string, edit setup[float32, V]) {
				s.add(degenerateEdits, s.ratio(on(large, index, edit), on(small, index, edit)), d.name, string(index), verb)
			}
			add("insert", doing[float32, V](work.Insert))
			add("move", moveInserted)
			add("remove", removeInserted)
			s.add(degenerateMemory, func() (quotient, error) {
				return heapRatio(large(), small(), func(f *work.Fixture[float32, V]) (float64, error) {
					return measure.HeapBytes(func() (trees.Index[float32, V], error) { return f.Inserted(index) })
				})
			}, d.name, string(index))
		}
	}
}

// sample returns a thousand items in random order, or all if there are fewer.
func sample[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V]) (items []broadside.Item[T, V], ids []int32) {
	for _, i := range shuffled(len(f.Items))[:min(len(f.Items), 1000)] {
		items = append(items, f.Items[i])
		ids = append(ids, f.Items[i].ID)
	}
	return items, ids
}

// moveInserted moves items to the places of others, and back.
func moveInserted[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], s work.Structure) (measure.Trial, error) {
	index, err := f.Inserted(s)
	items, ids := sample(f)
	var places []broadside.Box[T, V]
	for _, item := range append(items, items[0]) {
		places = append(places, item.Box)
	}
	return measure.Timed(2*len(ids), func() error {
		return errors.Join(work.UpdateEach(index, ids, places[1:]), work.UpdateEach(index, ids, places))
	}), err
}

func removeInserted[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], s work.Structure) (measure.Trial, error) {
	index, err := f.Inserted(s)
	items, ids := sample(f)
	remove := measure.Timed(len(ids), func() error { return work.RemoveEach(index, ids...) })
	return func() (measure.Sample, error) {
		sample, err := remove()
		return sample, errors.Join(err, work.InsertEach(index, items))
	}, err
}
