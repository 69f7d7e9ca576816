package work

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

// Fixture is a scene, and the indexes that have been loaded with it.
type Fixture[T broadside.Float, V broadside.Vec[T]] struct {
	*scene.Workload[T, V]
	Items  []broadside.Item[T, V]
	shared map[Structure]trees.Index[T, V]
}

// NewFixture returns the fixture of a scene. An item's id is the position of its box.
func NewFixture[T broadside.Float, V broadside.Vec[T]](w *scene.Workload[T, V]) *Fixture[T, V] {
	return &Fixture[T, V]{Workload: w, Items: scene.Items(w.Boxes), shared: map[Structure]trees.Index[T, V]{}}
}

// Loaded returns a new index with default options, filled by Load.
func (f *Fixture[T, V]) Loaded(s Structure) (trees.Index[T, V], error) {
	return f.filled(s, trees.Index[T, V].Load, len(f.Items))
}

type filler[T broadside.Float, V broadside.Vec[T]] func(trees.Index[T, V], []broadside.Item[T, V]) error

func (f *Fixture[T, V]) filled(s Structure, fill filler[T, V], items int) (trees.Index[T, V], error) {
	index, err := NewIndex(Config{Structure: s}, f.World)
	if err != nil {
		return nil, err
	}
	return index, fill(index, f.Items[:items])
}

// Shared is Loaded for callers that only query, and loads each structure once.
func (f *Fixture[T, V]) Shared(s Structure) (trees.Index[T, V], error) {
	if f.shared[s] == nil {
		index, err := f.Loaded(s)
		if err != nil {
			return nil, err
		}
		f.shared[s] = index
	}
	return f.shared[s], nil
}

// FlatBoxes returns the boxes of a flat scan: few enough to stay in the nearest cache.
func (f *Fixture[T, V]) FlatBoxes() []broadside.Box[T, V] {
	return f.Boxes[:min(len(f.Boxes), FlatBoxes)]
}

// Verb is a kind of work that other libraries can do too.
type Verb string

// A unit of work is a query, or from Pairs on an item.
const (
	Box     Verb = "box"
	Batch   Verb = "box-batch"
	Sphere  Verb = "sphere"
	Ray     Verb = "ray"
	Nearest Verb = "nearest"
	Scan    Verb = "scan"
	Pairs   Verb = "pairs"
	Load    Verb = "load"
	Insert  Verb = "insert"
	Frame   Verb = "frame" // has no Pass: a [Player] does it
)

// Pass does the first units of a verb's work.
type Pass func(units int) (Tally, error)

// Units returns the number of units in all of a verb's work.
func (f *Fixture[T, V]) Units(v Verb) int {
	switch v {
	case Pairs, Load, Insert, Frame:
		return len(f.Boxes)
	case Scan:
		return min(len(f.QueryBoxes), flatQueries)
	}
	return len(f.QueryBoxes)
}

// Pass returns how Broadside does a verb. It can only find all the pairs, whatever the units.
func (f *Fixture[T, V]) Pass(v Verb, s Structure) (Pass, error) {
	switch v {
	case Load:
		return f.filling(s, trees.Index[T, V].Load), nil
	case Insert:
		return f.filling(s, InsertEach), nil
	case Scan:
		columns, err := Columns(f.FlatBoxes())
		return func(n int) (Tally, error) { return KernelScan(columns, f.QueryBoxes[:n]), nil }, err
	}
	index, err := f.Shared(s)
	if err != nil {
		return nil, err
	}
	return f.Asking(v, index)
}

// Asking is Pass for a verb that only queries, on the caller's own index.
func (f *Fixture[T, V]) Asking(v Verb, of trees.Searcher[T, V]) (Pass, error) {
	a := &Asker[T, V]{Of: of}
	switch v {
	case Box:
		return func(n int) (Tally, error) { return a.Boxes(f.QueryBoxes[:n]), nil }, nil
	case Batch:
		return func(n int) (Tally, error) { return a.BoxBatches(f.QueryBoxes[:n]) }, nil
	case Sphere:
		return func(n int) (Tally, error) { return a.Spheres(f.Spheres[:n]), nil }, nil
	case Ray:
		return func(n int) (Tally, error) { return a.Rays(f.Rays[:n]), nil }, nil
	case Nearest:
		return func(n int) (Tally, error) { return a.Nearest(f.Points[:n]), nil }, nil
	case Pairs:
		return func(int) (Tally, error) { return Tally{Hits: len(a.Pairs())}, nil }, nil
	}
	return nil, fmt.Errorf("%s is not a query", v)
}

func (f *Fixture[T, V]) filling(s Structure, fill filler[T, V]) Pass {
	return func(n int) (Tally, error) {
		index, err := f.filled(s, fill, n)
		if err != nil {
			return Tally{}, err
		}
		return Tally{Hits: index.Len()}, nil
	}
}
