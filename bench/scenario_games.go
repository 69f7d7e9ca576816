//go:build !baseline

package main

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

func init() {
	sizes := []int{20_000}
	bvh := []work.Structure{work.BVH}
	scenarios = append(scenarios,
		scenario{"neighbors", "points bounce; UpdateAll, then FindNeighbors with about 20 hits for each", sizes, bvh, neighbors[vec2](false), neighbors[vec3](false)},
		scenario{"neighbors-load", "the same with a Load in each frame", sizes, bvh, neighbors[vec2](true), neighbors[vec3](true)},
		scenario{"watch", "points bounce; Watch.Step for a view of about 100 around one in twenty", sizes, bvh, watching[vec2](100, 0), watching[vec3](100, 0)},
		scenario{"watch-narrow", "the same with views of 20", sizes, bvh, watching[vec2](20, 0), watching[vec3](20, 0)},
		scenario{"watch-wide", "the same with views of 500", sizes, bvh, watching[vec2](500, 0), watching[vec3](500, 0)},
		scenario{"watch-forget", "views of 100, and 20 calls of Forget a frame", sizes, bvh, watching[vec2](100, 20), watching[vec3](100, 20)},
	)
}

// flock is moving points in an index.
type flock[V broadside.Vec[float32]] struct {
	*work.Motion[float32, V]
	index trees.Index[float32, V]
	items []broadside.Item[float32, V]
	qs    []broadside.Query[float32, V]
}

func newFlock[V broadside.Vec[float32]](r *row, w *scene.Workload[float32, V]) (*flock[V], error) {
	index, err := work.NewIndex(r.config(), w.World)
	if err != nil {
		return nil, err
	}
	items := scene.Items(w.Boxes)
	return &flock[V]{Motion: work.NewMotion(w, 1).Hasten(0.25), index: index, items: items}, index.Load(items)
}

// look makes qs a sphere around one point in every stride, that leaves that point out.
func (f *flock[V]) look(stride int, radius float32) {
	f.qs = f.qs[:0]
	for i := 0; i < len(f.Boxes); i += stride {
		f.qs = append(f.qs, broadside.InSphere(broadside.Sphere[float32, V]{Center: f.Boxes[i].Min, Radius: radius}).Except(int32(i)))
	}
}

// lapOf times a frame.
func lapOf(frame func() error) (measure.Lap, error) {
	sample, err := measure.Timed(1, frame)()
	return measure.Lap{Whole: sample.Elapsed}, err
}

// follow gives the index the points' new places.
func (f *flock[V]) follow(anew bool) error {
	if !anew {
		return f.index.UpdateAll(f.IDs, f.Boxes)
	}
	for i := range f.items {
		f.items[i].Box = f.Boxes[i]
	}
	return f.index.Load(f.items)
}

func neighbors[V broadside.Vec[float32]](anew bool) func(*row) error {
	return func(r *row) error { return raceGrid[V](r, anew) }
}

func raceGrid[V broadside.Vec[float32]](r *row, anew bool) error {
	w := usualPoints[V](r.size)
	radius := radiusFor(w, 20)
	var found trees.Neighbors[float32]
	ours := func() (measure.Step, error) {
		f, err := newFlock(r, w)
		return func() (measure.Lap, error) {
			f.Bounce()
			return lapOf(func() error {
				if err := f.follow(anew); err != nil {
					return err
				}
				f.look(1, radius)
				return f.index.FindNeighbors(&found, f.qs, 0)
			})
		}, err
	}
	grid := newPlainGrid(w.World, radius, r.size)
	theirs := func() (measure.Step, error) {
		f, err := newFlock(r, w)
		points := make([]V, r.size)
		return func() (measure.Lap, error) {
			f.Bounce()
			for i := range points {
				points[i] = f.Boxes[i].Min
			}
			return lapOf(func() error { grid.find(points); return nil })
		}, err
	}
	results, err := r.plan.Replay(measure.Run{Steps: r.Steps, Start: ours}, measure.Run{Steps: r.Steps, Start: theirs})
	if err != nil {
		return err
	}
	hits := 0
	for i := range r.size {
		hits += len(found.Of(i))
	}
	// The grid's rounding may put a point at the very radius two cells away.
	if lost := hits - len(grid.found); lost < 0 || lost > hits/10_000 {
		return fmt.Errorf("the last frame has %d neighbours, and %d by the grid", hits, len(grid.found))
	}
	r.laps = results[0]
	r.note("Hits each", float64(hits)/float64(r.size), ratio)
	r.check("plain grid / ours", timeRatio(results[1].Whole().Mean, results[0].Whole().Mean), atLeast(1.5))
	return nil
}

// watching returns a scenario with views of about so many points, and so many calls of Forget in a frame.
func watching[V broadside.Vec[float32]](seen float64, forgotten int) func(*row) error {
	const stride = 20
	return func(r *row) error {
		w := usualPoints[V](r.size)
		radius := radiusFor(w, seen)
		var watchers []int32
		for i := 0; i < r.size; i += stride {
			watchers = append(watchers, int32(i))
		}
		var watch trees.Watch[float32, V]
		var matches []broadside.Match
		changes := 0
		step := func(f *flock[V]) error {
			for i := range forgotten {
				watch.Forget(int32((changes + i*r.size/forgotten) % r.size))
			}
			entered, left, err := watch.Step(f.index, watchers, f.qs)
			changes = len(entered) + len(left)
			return err
		}
		batch := func(f *flock[V]) (err error) {
			matches, err = f.index.AppendBatch(matches[:0], f.qs)
			return err
		}
		run := func(ask func(*flock[V]) error) measure.Run {
			return measure.Run{Steps: r.Steps, Start: func() (measure.Step, error) {
				f, err := newFlock(r, w)
				if err != nil {
					return nil, err
				}
				f.look(stride, radius)
				return func() (measure.Lap, error) {
					f.Bounce()
					if err := f.index.UpdateAll(f.IDs, f.Boxes); err != nil {
						return measure.Lap{}, err
					}
					f.look(stride, radius)
					return lapOf(func() error { return ask(f) })
				}, ask(f)
			}}
		}
		results, err := r.plan.Replay(run(step), run(batch))
		if err != nil {
			return err
		}
		r.laps = results[0]
		r.note("Hits each", float64(len(matches))/float64(len(watchers)), ratio)
		r.note("Changes each", float64(changes)/float64(len(watchers)), ratio)
		r.check("Step / AppendBatch", timeRatio(results[0].Whole().Mean, results[1].Whole().Mean), atMost(2))
		return nil
	}
}
