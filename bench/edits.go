package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/trees"
)

func edits[T broadside.Float, V broadside.Vec[T]]() []operation[T, V] {
	phase := []structure{broadphase}
	return []operation[T, V]{
		{"load", "item", "Load into a new index", indexes, load[T, V]},
		{"insert", "item", "Insert, one by one, into a new index", indexes, insert[T, V]},
		{"churn", "item", "Remove an item, and Insert it far away", indexes, editing(churn[T, V])},
		{"move", "item", "Update by up to a twentieth of a box", indexes, editing(move[T, V])},
		{"teleport", "item", "Update to anywhere in the scene", indexes, editing(teleport[T, V])},
		{"static", "mover", "a tenth of the items Update, then query around themselves; Grid has the others as static", indexes, editing(amongStatic[T, V])},
		{"reader", "query", "box queries while another goroutine calls UpdateAll; Locked around all but RTree", indexes, editing(reader[T, V])},
		{"writer", "item", "the other side of that: UpdateAll, 100 items a call", indexes, editing(writer[T, V])},
		{"frame", "frame", "all items move: UpdateAll and AppendPairs", indexes, editing(frame[T, V](1))},
		{"frame-10%", "frame", "the same when 10% move", indexes, editing(frame[T, V](10))},
		{"frame-1%", "frame", "the same when 1% move", indexes, editing(frame[T, V](100))},
		{"step", "frame", "all bodies move: MoveAll and Step", phase, step[T, V](1, 1)},
		{"step-10%", "frame", "the same when 10% move", phase, step[T, V](10, 1)},
		{"step-1%", "frame", "the same when 1% move", phase, step[T, V](100, 1)},
	}
}

func load[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], s structure) (measure.Trial, error) {
	return measure.Timed(len(r.items), func() error {
		_, err := r.fresh(s)
		return err
	}), nil
}

func insert[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], s structure) (measure.Trial, error) {
	return measure.Timed(len(r.items), func() error {
		_, err := r.inserted(s)
		return err
	}), nil
}

// edit makes the trial of an operation that changes a loaded index.
type edit[T broadside.Float, V broadside.Vec[T]] func(*rig[T, V], trees.Index[T, V]) (measure.Trial, error)

func editing[T broadside.Float, V broadside.Vec[T]](e edit[T, V]) setup[T, V] {
	return func(r *rig[T, V], s structure) (measure.Trial, error) {
		index, err := r.fresh(s)
		if err != nil {
			return nil, err
		}
		return e(r, index)
	}
}

// some returns the motion of at most limit boxes, which bounds a pass in a large scene.
func (r *rig[T, V]) some(limit int) *work.Motion[T, V] {
	return work.NewMotion(r.Workload, (len(r.Boxes)+limit-1)/limit)
}

func churn[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	m := r.some(10_000)
	return measure.Timed(len(m.IDs), func() error {
		for i, id := range m.IDs {
			if err := removeEach(index, id); err != nil {
				return err
			}
			if err := index.Insert(id, m.Boxes[i], broadside.All); err != nil {
				return err
			}
		}
		return nil
	}).After(m.Teleport), nil
}

func removeEach[T broadside.Float, V broadside.Vec[T]](index trees.Index[T, V], ids ...int32) error {
	for _, id := range ids {
		if !index.Remove(id) {
			return fmt.Errorf("item %d was lost", id)
		}
	}
	return nil
}

func updateEach[T broadside.Float, V broadside.Vec[T]](index trees.Index[T, V], ids []int32, boxes []broadside.Box[T, V]) error {
	for i, id := range ids {
		if _, err := index.Update(id, boxes[i]); err != nil {
			return err
		}
	}
	return nil
}

func updating[T broadside.Float, V broadside.Vec[T]](index trees.Index[T, V], m *work.Motion[T, V]) measure.Trial {
	return measure.Timed(len(m.IDs), func() error { return updateEach(index, m.IDs, m.Boxes) })
}

func move[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	m := r.some(100_000)
	return updating(index, m).After(m.Bounce), nil
}

func teleport[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	m := r.some(10_000)
	return updating(index, m).After(m.Teleport), nil
}

func amongStatic[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	m := work.NewMotion(r.Workload, 10)
	if g, ok := index.(*trees.Grid[T, V]); ok {
		var still, moving []broadside.Item[T, V]
		for _, item := range r.items {
			if _, moves := slices.BinarySearch(m.IDs, item.ID); moves {
				moving = append(moving, item)
			} else {
				still = append(still, item)
			}
		}
		if err := errors.Join(g.Load(moving), g.InsertStatic(still...)); err != nil {
			return nil, err
		}
	}
	a := work.Asker[T, V]{Of: index}
	return measure.Timed(len(m.IDs), func() error {
		err := updateEach(index, m.IDs, m.Boxes)
		a.Boxes(m.Boxes)
		return err
	}).After(m.Bounce), nil
}

// contended returns a pass of queries and a pass of edits that may run at the same time.
func contended[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], index trees.Index[T, V]) (read, write measure.Trial) {
	if _, concurrent := index.(*trees.RTree[T, V]); !concurrent {
		index = trees.NewLocked(index)
	}
	a, queries, m := work.Asker[T, V]{Of: index}, r.QueryBoxes[:1000], r.some(10_000)
	read = timed(len(queries), func() work.Tally { return a.Boxes(queries) })
	write = measure.Timed(len(m.IDs), func() error {
		for from := 0; from < len(m.IDs); from += 100 {
			to := min(from+100, len(m.IDs))
			if err := index.UpdateAll(m.IDs[from:to], m.Boxes[from:to]); err != nil {
				return err
			}
		}
		return nil
	})
	return read, write.After(m.Bounce)
}

// during times one pass of trial while another goroutine repeats background.
func during(trial, background measure.Trial) measure.Trial {
	return func() (measure.Sample, error) {
		var done atomic.Bool
		started, ended := make(chan struct{}), make(chan error)
		go func() {
			_, err := background()
			close(started)
			for err == nil && !done.Load() {
				_, err = background()
				runtime.Gosched() // wasm has one thread, and does not preempt
			}
			ended <- err
		}()
		<-started
		sample, err := trial()
		done.Store(true)
		return sample, errors.Join(err, <-ended)
	}
}

func reader[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	return during(contended(r, index)), nil
}

func writer[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	read, write := contended(r, index)
	return during(write, read), nil
}

func frame[T broadside.Float, V broadside.Vec[T]](stride int) edit[T, V] {
	return func(r *rig[T, V], index trees.Index[T, V]) (measure.Trial, error) {
		a, m := work.Asker[T, V]{Of: index}, work.NewMotion(r.Workload, stride)
		return measure.Timed(1, func() error {
			err := index.UpdateAll(m.IDs, m.Boxes)
			a.Pairs()
			return err
		}).After(m.Bounce), nil
	}
}

func step[T broadside.Float, V broadside.Vec[T]](stride, workers int) setup[T, V] {
	return func(r *rig[T, V], _ structure) (measure.Trial, error) {
		phase, err := trees.NewBroadphase[T, V](trees.BVHOptions{Workers: workers})
		if err != nil {
			return nil, err
		}
		ids, bodies := make([]int32, len(r.items)), make([]trees.Body[T, V], len(r.items))
		for i, item := range r.items {
			ids[i], bodies[i] = item.ID, trees.Body[T, V]{Box: item.Box, Category: item.Category}
		}
		if err := phase.AddAll(ids, bodies); err != nil {
			return nil, err
		}
		phase.Step()
		m := work.NewMotion(r.Workload, stride)
		return measure.Timed(1, func() error {
			err := phase.MoveAll(m.IDs, m.Boxes)
			phase.Step()
			return err
		}).After(m.Bounce), nil
	}
}
