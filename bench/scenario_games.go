package main

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

var (
	flockSizes = []int{20_000}
	onlyBVH    = []work.Structure{work.BVH}
)

var gameScenarios = []scenario{
	{"neighbors", "points bounce; UpdateAll, then FindNeighbors with about 20 hits for each", flockSizes, onlyBVH, neighbors[vec2], neighbors[vec3]},
	{"neighbors-load", "the same with a Load in each frame", flockSizes, onlyBVH, neighborsAfterLoad[vec2], neighborsAfterLoad[vec3]},
	{"neighbors-grid", "the same with a plain grid in Go", flockSizes, onlyNone, neighborsByGrid[vec2], neighborsByGrid[vec3]},
	{"watch", "points bounce; Watch.Step alone, for a view of about 100 around one in twenty", flockSizes, onlyBVH, watch[vec2], watch[vec3]},
}

// usualPoints is the centres of the usual boxes.
func usualPoints[V broadside.Vec[float32]](n int) *scene.Workload[float32, V] {
	w := usual[V](n)
	for i, b := range w.Boxes {
		w.Boxes[i] = broadside.Box[float32, V]{Min: centre(b), Max: centre(b)}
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

// flock is moving points in a BVH, each of which sees some others.
type flock[V broadside.Vec[float32]] struct {
	*work.Motion[float32, V]
	world  broadside.Box[float32, V]
	radius float32
	tree   trees.BVH[float32, V]
	items  []broadside.Item[float32, V]
	views  []broadside.Query[float32, V]
	found  trees.Neighbors[float32]
}

func newFlock[V broadside.Vec[float32]](n int, seen float64) (*flock[V], error) {
	w := usualPoints[V](n)
	f := &flock[V]{Motion: work.NewMotion(w, 1).Hasten(0.25), world: w.World, radius: radiusFor(w, seen), items: scene.Items(w.Boxes)}
	return f, f.tree.Load(f.items)
}

func (f *flock[V]) update() error { return f.tree.UpdateAll(f.IDs, f.Boxes) }

func (f *flock[V]) load() error {
	for i := range f.items {
		f.items[i].Box = f.Boxes[i]
	}
	return f.tree.Load(f.items)
}

// look returns a sphere around each of some points, that leaves that point out.
func (f *flock[V]) look(ids []int32) []broadside.Query[float32, V] {
	f.views = f.views[:0]
	for _, id := range ids {
		f.views = append(f.views, broadside.InSphere(broadside.Sphere[float32, V]{Center: f.Boxes[id].Min, Radius: f.radius}).Except(id))
	}
	return f.views
}

func (f *flock[V]) findNeighbors() error { return f.tree.FindNeighbors(&f.found, f.look(f.IDs), 0) }

// flocking returns a run in which the points bounce, and then comes the step that begin returns.
func flocking[V broadside.Vec[float32]](r *row, seen float64, begin func(*flock[V]) measure.Step) measure.Run {
	return measure.Run{Steps: r.Steps, Limit: r.Limit, Start: func() (measure.Step, error) {
		f, err := newFlock[V](r.size, seen)
		step := begin(f)
		return func() (measure.Lap, error) {
			f.Bounce()
			return step()
		}, err
	}}
}

const neighborsSeen = 20

func neighbors[V broadside.Vec[float32]](r *row) measure.Run {
	return flocking(r, neighborsSeen, func(f *flock[V]) measure.Step {
		return func() (measure.Lap, error) { return timeFrame(f.update, f.findNeighbors) }
	})
}

func neighborsAfterLoad[V broadside.Vec[float32]](r *row) measure.Run {
	return flocking(r, neighborsSeen, func(f *flock[V]) measure.Step {
		return func() (measure.Lap, error) { return timeFrame(f.load, f.findNeighbors) }
	})
}

func neighborsByGrid[V broadside.Vec[float32]](r *row) measure.Run {
	return flocking(r, neighborsSeen, func(f *flock[V]) measure.Step {
		grid, points := newPlainGrid(f.world, f.radius, r.size), make([]V, r.size)
		return func() (measure.Lap, error) {
			for i := range points {
				points[i] = f.Boxes[i].Min
			}
			return timeCall(func() error {
				grid.find(points)
				return nil
			})
		}
	})
}

func watch[V broadside.Vec[float32]](r *row) measure.Run {
	return flocking(r, 100, func(f *flock[V]) measure.Step {
		var w trees.Watch[float32, V]
		watchers := drawing(r.size, 20)()
		return func() (measure.Lap, error) {
			if err := f.update(); err != nil {
				return measure.Lap{}, err
			}
			views := f.look(watchers)
			return timeCall(func() error {
				_, _, err := w.Step(&f.tree, watchers, views)
				return err
			})
		}
	})
}
