package main

import (
	"encoding"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/trees"
)

func edits[T broadside.Float, V broadside.Vec[T]]() []operation[*work.Fixture[T, V]] {
	return []operation[*work.Fixture[T, V]]{
		{"load", "item", "Load into a new index", indexes, doing[T, V](work.Load)},
		{"load-pairs", "item", "the same, and then AppendPairs", indexes, loadAndPairs[T, V]},
		{"optimize", "item", "Optimize", onlyBVH, editing(optimize[T, V])},
		{"save", "item", "MarshalBinary", indexes, editing(save[T, V])},
		{"open", "item", "UnmarshalBinary into a new index", indexes, open[T, V]},
		{"insert", "item", "Insert, one by one, into a new index", indexes, doing[T, V](work.Insert)},
		{"churn", "item", "Remove an item, and Insert it far away", indexes, editing(churn[T, V])},
		{"move", "item", "Update by up to a twentieth of a box", indexes, editing(move[T, V])},
		{"teleport", "item", "Update to anywhere in the scene", indexes, editing(teleport[T, V])},
		{"static", "mover", "a tenth of the items Update, then query around themselves; Grid has the others as static", indexes, editing(amongStatic[T, V])},
		{"reader", "query", "box queries while another goroutine calls UpdateAll; Locked around all but RTree", indexes, editing(reader[T, V])},
		{"writer", "item", "the other side of that: UpdateAll, 100 items a call", indexes, editing(writer[T, V])},
		{"frame", "frame", "all items move: UpdateAll and AppendPairs; the best early frame, so without upkeep: see -frames", indexes, editing(frame[T, V](1))},
		{"frame-10%", "frame", "the same when 10% move", indexes, editing(frame[T, V](10))},
		{"frame-1%", "frame", "the same when 1% move", indexes, editing(frame[T, V](100))},
		{"step", "frame", "all bodies move: MoveAll and a step; again the best early frame", onlyPhase, step[T, V](1, 1)},
		{"step-workers", "frame", "the same with two Workers", onlyPhase, step[T, V](1, 2)},
		{"step-10%", "frame", "one worker, and 10% move", onlyPhase, step[T, V](10, 1)},
		{"step-1%", "frame", "the same when 1% move", onlyPhase, step[T, V](100, 1)},
	}
}

func loadAndPairs[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], s work.Structure) (measure.Trial, error) {
	var pairs []broadside.Pair
	return measure.Timed(len(f.Items), func() error {
		index, err := f.Loaded(s)
		if err != nil {
			return err
		}
		pairs = index.AppendPairs(pairs[:0])
		return nil
	}), nil
}

// edit makes the trial of an operation that changes a loaded index.
type edit[T broadside.Float, V broadside.Vec[T]] func(*work.Fixture[T, V], trees.Index[T, V]) (measure.Trial, error)

func editing[T broadside.Float, V broadside.Vec[T]](e edit[T, V]) setup[T, V] {
	return func(f *work.Fixture[T, V], s work.Structure) (measure.Trial, error) {
		index, err := f.Loaded(s)
		if err != nil {
			return nil, err
		}
		return e(f, index)
	}
}

func optimize[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	return measure.Timed(len(f.Items), func() error {
		index.Optimize()
		return nil
	}), nil
}

func save[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	return measure.Timed(len(f.Items), func() error {
		_, err := index.(encoding.BinaryMarshaler).MarshalBinary()
		return err
	}), nil
}

func open[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], s work.Structure) (measure.Trial, error) {
	index, err := f.Shared(s)
	if err != nil {
		return nil, err
	}
	data, err := index.(encoding.BinaryMarshaler).MarshalBinary()
	return measure.Timed(len(f.Items), func() error {
		empty, err := work.NewIndex(work.Config{Structure: s}, f.World)
		if err != nil {
			return err
		}
		return empty.(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
	}), err
}

// some returns the motion of at most limit boxes, which bounds a pass in a large scene.
func some[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], limit int) *work.Motion[T, V] {
	return work.NewMotion(f.Workload, (len(f.Boxes)+limit-1)/limit)
}

func churn[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	m := some(f, 10_000)
	return measure.Timed(len(m.IDs), func() error {
		for i, id := range m.IDs {
			if err := work.RemoveEach(index, id); err != nil {
				return err
			}
			if err := index.Insert(id, m.Boxes[i], broadside.All); err != nil {
				return err
			}
		}
		return nil
	}).After(m.Teleport), nil
}

func updating[T broadside.Float, V broadside.Vec[T]](index trees.Index[T, V], m *work.Motion[T, V]) measure.Trial {
	return measure.Timed(len(m.IDs), func() error { return work.UpdateEach(index, m.IDs, m.Boxes) })
}

func move[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	m := some(f, 100_000)
	return updating(index, m).After(m.Bounce), nil
}

func teleport[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	m := some(f, 10_000)
	return updating(index, m).After(m.Teleport), nil
}

func amongStatic[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	m := work.NewMotion(f.Workload, 10)
	if g, ok := index.(*trees.Grid[T, V]); ok {
		var still, moving []broadside.Item[T, V]
		for _, item := range f.Items {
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
		err := work.UpdateEach(index, m.IDs, m.Boxes)
		a.Boxes(m.Boxes)
		return err
	}).After(m.Bounce), nil
}

// contended returns a pass of queries and a pass of edits that may run at the same time.
func contended[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], index trees.Index[T, V]) (read, write measure.Trial) {
	if _, concurrent := index.(*trees.RTree[T, V]); !concurrent {
		index = trees.NewLocked(index)
	}
	a := work.Asker[T, V]{Of: index}
	queries := f.QueryBoxes[:1000]
	m := some(f, 10_000)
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
		started := make(chan struct{})
		ended := make(chan error)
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

func reader[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	return during(contended(f, index)), nil
}

func writer[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], index trees.Index[T, V]) (measure.Trial, error) {
	read, write := contended(f, index)
	return during(write, read), nil
}

func frame[T broadside.Float, V broadside.Vec[T]](stride int) edit[T, V] {
	return func(f *work.Fixture[T, V], index trees.Index[T, V]) (measure.Trial, error) {
		a := work.Asker[T, V]{Of: index}
		m := work.NewMotion(f.Workload, stride)
		return measure.Timed(1, func() error {
			err := index.UpdateAll(m.IDs, m.Boxes)
			a.Pairs()
			return err
		}).After(m.Bounce), nil
	}
}

func step[T broadside.Float, V broadside.Vec[T]](stride, workers int) setup[T, V] {
	return func(f *work.Fixture[T, V], _ work.Structure) (measure.Trial, error) {
		config := work.Config{Structure: work.Broadphase, Workers: workers}
		player, err := work.NewPlayer(config, work.Script[T, V]{World: f.World, Items: f.Items})
		m := work.NewMotion(f.Workload, stride)
		return func() (measure.Sample, error) {
			lap, _, err := work.Play(player, m.Next())
			return measure.Sample{Elapsed: lap.Whole, Units: 1}, err
		}, err
	}
}
