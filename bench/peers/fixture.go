package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

// fixture is a [work.Fixture], and the answers that every library must give on it.
type fixture[T broadside.Float, V broadside.Vec[T]] struct {
	*work.Fixture[T, V]
	tree trees.Index[T, V]
	// order has the ids with neighbours close together. Peers that pair by querying get it free.
	order   []int32
	answers map[question]work.Tally
}

// question is the first units of a verb's work.
type question struct {
	verb  work.Verb
	units int
}

func newFixture[T broadside.Float, V broadside.Vec[T]](w *scene.Workload[T, V]) (*fixture[T, V], error) {
	shared := work.NewFixture(w)
	tree, err := shared.Shared(work.BVH)
	if err != nil {
		return nil, err
	}
	everywhere := broadside.Box[T, V]{}.Expand(T(math.Inf(1)))
	order := tree.AppendIDs(nil, broadside.InBox(everywhere))
	return &fixture[T, V]{Fixture: shared, tree: tree, order: order, answers: map[question]work.Tally{}}, nil
}

// centres returns w with each box shrunk to its centre, kept within the world.
func centres[T broadside.Float, V broadside.Vec[T]](w scene.Workload[T, V]) *scene.Workload[T, V] {
	w.Boxes = slices.Clone(w.Boxes)
	for i := range w.Boxes {
		b := &w.Boxes[i]
		for k := range len(b.Min) {
			b.Min[k] = (max(b.Min[k], w.World.Min[k]) + min(b.Max[k], w.World.Max[k])) / 2
		}
		b.Max = b.Min
	}
	return &w
}

func (f *fixture[T, V]) space() space {
	return space{dims: len(f.World.Min), double: unsafe.Sizeof(T(0)) == 8}
}

// motion starts the frames, which are the same for every library.
func (f *fixture[T, V]) motion() *work.Motion[T, V] { return work.NewMotion(f.Workload, 1) }

// inOrder returns a copy of boxes in f.order.
func (f *fixture[T, V]) inOrder(boxes []broadside.Box[T, V]) []broadside.Box[T, V] {
	ordered := make([]broadside.Box[T, V], len(boxes))
	for i, id := range f.order {
		ordered[i] = boxes[id]
	}
	return ordered
}

func (f *fixture[T, V]) plainScan(queries int) (work.Tally, error) {
	return work.PlainScan(f.FlatBoxes(), f.QueryBoxes[:queries]), nil
}

var errDiffers = errors.New("answers differ")

// check compares a library's tally with Broadside's.
func (f *fixture[T, V]) check(q question, got work.Tally) error {
	want, known := f.answers[q]
	if !known {
		var err error
		want, err = f.answer(q)
		if err != nil {
			return err
		}
		f.answers[q] = want
	}
	if !agree(q.verb, want, got) {
		return fmt.Errorf("%w: %+v in %d units, where Broadside has %+v", errDiffers, got, q.units, want)
	}
	return nil
}

func (f *fixture[T, V]) answer(q question) (work.Tally, error) {
	switch q.verb {
	case work.Load, work.Insert:
		return work.Tally{Hits: q.units}, nil
	case work.Scan:
		return f.plainScan(q.units)
	case work.Pairs:
		return work.Tally{Hits: f.pairsOf(f.order[:q.units])}, nil
	case work.Batch:
		q.verb = work.Box
	}
	pass, err := f.Pass(q.verb, work.BVH)
	if err != nil {
		return work.Tally{}, err
	}
	return pass(q.units)
}

// pairsOf counts the pairs whose lower id is one of ids.
func (f *fixture[T, V]) pairsOf(ids []int32) (count int) {
	among := make([]bool, len(f.Boxes))
	for _, id := range ids {
		among[id] = true
	}
	for _, p := range f.tree.AppendPairs(nil) {
		if among[p.A] {
			count++
		}
	}
	return count
}

// agree compares tallies. Hits must be equal, except that libraries differ on rays that graze a box.
func agree(v work.Verb, a, b work.Tally) bool {
	slack := 0
	tolerance := 1e-5
	if v == work.Ray {
		slack = a.Hits / 5000
		tolerance = 1e-3
	}
	return max(a.Hits-b.Hits, b.Hits-a.Hits) <= slack && math.Abs(a.Distance-b.Distance) <= tolerance*a.Distance
}
