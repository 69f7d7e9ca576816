package main

import (
	"errors"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

var (
	million  = []int{1_000_000}
	editable = []work.Structure{work.BVH, work.Loose, work.Grid}
)

var editScenarios = []scenario{
	{"inserts", "each item is inserted singly, within Capacity; CellSize 4", million, editable, inserts[vec2], inserts[vec3]},
	{"updates", "after such a Load, each moves singly by up to 1, or one in four to anywhere", million, editable, updates[vec2], updates[vec3]},
	{"removes", "after such a Load, each is removed singly", million, editable, removes[vec2], removes[vec3]},
	{"after-load", "after a Load without Capacity, 1% more are inserted singly", million, players, afterLoad[vec2], afterLoad[vec3]},
	{"lines", "endless lines, half across and half down, are inserted singly", []int{20_000}, editable, lines[vec2], lines[vec3]},
	{"transact", "UpdateAll of all items, inside Transact and outside", []int{20_000}, []work.Structure{work.RTree}, transact[vec2], transact[vec3]},
}

// call is call i of a run of single edits.
type call func(i int) error

// timeCalls checks that no single edit takes over 1% of the time in which a BVH loads the scene.
func timeCalls[V broadside.Vec[float32]](r *row, w *scene.Workload[float32, V], calls int, start func() (call, error)) error {
	results, err := r.plan.Replay(measure.Run{Steps: calls, Start: func() (measure.Step, error) {
		call, err := start()
		done := 0
		return func() (measure.Lap, error) {
			start := measure.Now()
			err := call(done)
			lap := measure.Lap{Whole: measure.Now() - start}
			done++
			return lap, err
		}, err
	}})
	if err != nil {
		return err
	}
	r.laps = results[0]
	load, err := loadTime(r, w)
	r.check("worst / Load", timeRatio(r.laps.Whole().Worst, load), atMost(0.01))
	return err
}

// roomy returns an index with room for all of a scene, that holds the given items.
func roomy[V broadside.Vec[float32]](r *row, w *scene.Workload[float32, V], items []broadside.Item[float32, V]) (trees.Index[float32, V], error) {
	index, err := work.NewIndex(work.Config{Structure: r.structure, Capacity: len(w.Boxes), CellSize: fittingCell}, w.World)
	if err != nil || len(items) == 0 {
		return index, err
	}
	return index, index.Load(items)
}

func inserts[V broadside.Vec[float32]](r *row) error {
	w := usual[V](r.size)
	return timeCalls(r, w, r.size, func() (call, error) {
		index, err := roomy(r, w, nil)
		return func(i int) error { return index.Insert(int32(i), w.Boxes[i], broadside.All) }, err
	})
}

func updates[V broadside.Vec[float32]](r *row) error {
	w := usual[V](r.size)
	m := work.NewMotion(w, 1).Hasten(1)
	m.Bounce()
	for i := 0; i < r.size; i += 4 {
		m.Send(i)
	}
	return timeCalls(r, w, r.size, func() (call, error) {
		index, err := roomy(r, w, scene.Items(w.Boxes))
		return func(i int) error { return work.UpdateEach(index, m.IDs[i:i+1], m.Boxes[i:]) }, err
	})
}

func removes[V broadside.Vec[float32]](r *row) error {
	w := usual[V](r.size)
	return timeCalls(r, w, r.size, func() (call, error) {
		index, err := roomy(r, w, scene.Items(w.Boxes))
		return func(i int) error { return work.RemoveEach(index, int32(i)) }, err
	})
}

func afterLoad[V broadside.Vec[float32]](r *row) error {
	more := r.size / 100
	w := usual[V](r.size + more)
	items := scene.Items(w.Boxes)
	load := func() (work.Player[float32, V], error) {
		return work.NewPlayer(r.config(), work.Script[float32, V]{World: w.World, Items: items[:r.size]})
	}
	added := items[r.size:]
	err := timeCalls(r, w, more, func() (call, error) {
		p, err := load()
		return func(i int) error { return p.Edit(work.Change[float32, V]{Added: added[i : i+1]}) }, err
	})
	if err != nil {
		return err
	}
	growth, err := heapGrowth(load, func(p work.Player[float32, V]) error { return p.Edit(work.Change[float32, V]{Added: added}) })
	r.check("heap after / before", growth, atMost(1.1))
	return err
}

func lines[V broadside.Vec[float32]](r *row) error {
	w := scene.Uniform[float32, V](r.size, queryCount)
	endless := float32(math.Inf(1))
	for i := range w.Boxes {
		b := &w.Boxes[i]
		b.Min[i%2], b.Max[i%2] = -endless, endless
	}
	f := work.NewFixture(w)
	inserted, errInserted := f.Inserted(r.structure)
	loaded, errLoaded := f.Loaded(r.structure)
	if err := errors.Join(errInserted, errLoaded); err != nil {
		return err
	}
	q, err := r.timeRatio(boxQueries(f, inserted), boxQueries(f, loaded))
	r.check("queries / loaded", q, atMost(2))
	return err
}

func transact[V broadside.Vec[float32]](r *row) error {
	w := usual[V](r.size)
	var runs []measure.Run
	allocated := make([]float64, 2) // in each one's latest run
	for side, inside := range []bool{true, false} {
		runs = append(runs, measure.Run{Steps: r.Steps, Start: func() (measure.Step, error) {
			allocated[side] = 0
			return publishing(w, inside, &allocated[side])
		}})
	}
	results, err := r.plan.Replay(runs...)
	if err != nil {
		return err
	}
	r.laps = results[0]
	r.check("time inside / outside", timeRatio(results[0].Whole().Mean, results[1].Whole().Mean), atMost(1.3))
	r.check("bytes inside / outside", byteRatio(allocated[0]/float64(r.Steps), allocated[1]/float64(r.Steps)), atMost(1.3))
	return nil
}

// publishing starts a run that moves all of an RTree's items, and adds up the bytes that this allocates.
func publishing[V broadside.Vec[float32]](w *scene.Workload[float32, V], inTransaction bool, allocated *float64) (measure.Step, error) {
	tree, err := trees.NewRTree[float32, V](trees.RTreeOptions{})
	if err != nil {
		return nil, err
	}
	m := work.NewMotion(w, 1)
	update := func(index trees.Index[float32, V]) error { return index.UpdateAll(m.IDs, m.Boxes) }
	trial := measure.Timed(1, func() error {
		if inTransaction {
			return tree.Transact(update)
		}
		return update(tree)
	})
	return func() (lap measure.Lap, err error) {
		m.Bounce()
		bytes, err := measure.Allocated(func() error {
			sample, err := trial()
			lap.Whole = sample.Elapsed
			return err
		})
		*allocated += bytes
		return lap, err
	}, tree.Load(scene.Items(w.Boxes))
}
