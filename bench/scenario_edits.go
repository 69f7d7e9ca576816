package main

import (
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
}

// singleEdits returns a run of one edit for each box of a scene. The index has room for all, and starts with the given items.
func singleEdits[V broadside.Vec[float32]](
	r *row, w *scene.Workload[float32, V], items []broadside.Item[float32, V], edit func(index trees.Index[float32, V], i int) error,
) measure.Run {
	return measure.Run{Steps: len(w.Boxes), Start: func() (measure.Step, error) {
		index, err := work.NewIndex(work.Config{Structure: r.structure, Capacity: len(w.Boxes), CellSize: fittingCell}, w.World)
		if err == nil && len(items) > 0 {
			err = index.Load(items)
		}
		i := -1
		return func() (measure.Lap, error) {
			i++
			return timeCall(func() error { return edit(index, i) })
		}, err
	}}
}

func inserts[V broadside.Vec[float32]](r *row) measure.Run {
	w := usual[V](r.size)
	return singleEdits(r, w, nil, func(index trees.Index[float32, V], i int) error {
		return index.Insert(int32(i), w.Boxes[i], broadside.All)
	})
}

func updates[V broadside.Vec[float32]](r *row) measure.Run {
	w := usual[V](r.size)
	m := work.NewMotion(w, 1).Hasten(1)
	m.Bounce()
	for i := 0; i < r.size; i += 4 {
		m.Send(i)
	}
	return singleEdits(r, w, scene.Items(w.Boxes), func(index trees.Index[float32, V], i int) error {
		return work.UpdateEach(index, m.IDs[i:i+1], m.Boxes[i:])
	})
}

func removes[V broadside.Vec[float32]](r *row) measure.Run {
	w := usual[V](r.size)
	return singleEdits(r, w, scene.Items(w.Boxes), func(index trees.Index[float32, V], i int) error {
		return work.RemoveEach(index, int32(i))
	})
}
