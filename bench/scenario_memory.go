package main

import (
	"errors"
	"math"
	"runtime"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

var everyTree = []work.Structure{work.Broadphase, work.BVH, work.Loose, work.Grid, work.RTree}

var memoryScenarios = []scenario{
	{"shrink", "99% are removed, and then comes Shrink", million, everyTree, shrink[vec2], shrink[vec3]},
	{"scratch", "one item moves, and then comes Rebuild", []int{100_000, 1_000_000}, players, scratch[vec2], scratch[vec3]},
	{"fat-boxes", "one BVH.Move without a margin", []int{100_000}, []work.Structure{work.BVH}, fatBoxes[vec2], fatBoxes[vec3]},
	{"collected", "a warm frame follows two garbage collections", frameSizes, players, collected[vec2], collected[vec3]},
}

// heapGrowth returns the live heap of a structure after an edit, over that before it.
func heapGrowth[S any](build func() (S, error), edit func(S) error) (quotient, error) {
	empty := measure.LiveHeap()
	structure, err := build()
	if err != nil {
		return quotient{}, err
	}
	before := measure.LiveHeap()
	err = edit(structure)
	after := measure.LiveHeap()
	runtime.KeepAlive(structure)
	runtime.KeepAlive(build) // or their inputs could be freed in between
	runtime.KeepAlive(edit)
	return byteRatio(after-empty, before-empty), err
}

// holding returns a function that builds the row's structure, without a player's buffers.
func holding[V broadside.Vec[float32]](r *row, w *scene.Workload[float32, V], n int) func() (trees.Searcher[float32, V], error) {
	s := work.Script[float32, V]{World: w.World, Items: scene.Items(w.Boxes[:n])}
	return func() (trees.Searcher[float32, V], error) {
		p, err := work.NewPlayer(r.config(), s)
		if err != nil {
			return nil, err
		}
		return p.Searcher(), nil
	}
}

// Older commits lack Shrink, and a Broadphase's Rebuild, so these are found by assertion.
type (
	shrinker  interface{ Shrink() }
	rebuilder interface{ Rebuild() }
)

var errLacks = errors.New("the library lacks the method")

func shrink[V broadside.Vec[float32]](r *row) error {
	const name = "heap / fresh"
	w := usual[V](r.size)
	kept := r.size / 100
	removed := work.NewMotion(w, 1).IDs[kept:]
	shrunk, err := heapGrowth(holding(r, w, r.size), func(s trees.Searcher[float32, V]) error {
		structure, ok := s.(interface {
			shrinker
			Remove(id int32) bool
		})
		if !ok {
			return errLacks
		}
		err := work.RemoveEach(structure, removed...)
		if phase, ok := s.(*trees.Broadphase[float32, V]); ok {
			err = errors.Join(err, work.Step(phase)) // ends their contacts
		}
		structure.Shrink()
		return err
	})
	if errors.Is(err, errLacks) {
		r.lacks(name, "Shrink", atMost(1.5))
		return nil
	}
	fresh, errFresh := measure.HeapBytes(holding(r, w, kept))
	r.check(name, byteRatio(shrunk.over, fresh), atMost(1.5))
	return errors.Join(err, errFresh)
}

func scratch[V broadside.Vec[float32]](r *row) error {
	const name = "heap after / before"
	w := usual[V](r.size)
	growth, err := heapGrowth(holding(r, w, r.size), func(s trees.Searcher[float32, V]) (err error) {
		structure, ok := s.(rebuilder)
		if !ok {
			return errLacks
		}
		switch s := s.(type) {
		case trees.Index[float32, V]:
			_, err = s.Update(0, w.Boxes[1])
		case *trees.Broadphase[float32, V]:
			var still V
			err = s.Move(0, w.Boxes[1], still)
		}
		structure.Rebuild()
		return err
	})
	if errors.Is(err, errLacks) {
		r.lacks(name, "Rebuild", atMost(1.1))
		return nil
	}
	r.noteGrowth(growth)
	r.check(name, growth, atMost(1.1))
	return err
}

// fatBoxes has no limit: Move stretches a fat box, and so needs room for them all.
func fatBoxes[V broadside.Vec[float32]](r *row) error {
	w := usual[V](r.size)
	growth, err := heapGrowth(holding(r, w, r.size), func(s trees.Searcher[float32, V]) error {
		_, err := s.(*trees.BVH[float32, V]).Move(0, w.Boxes[1], w.Velocities[0])
		return err
	})
	r.noteGrowth(growth)
	return err
}

func (r *row) noteGrowth(growth quotient) {
	r.note("An item before", growth.under/float64(r.size), byteCount)
	r.note("An item after", growth.over/float64(r.size), byteCount)
}

func collected[V broadside.Vec[float32]](r *row) error {
	w := usual[V](r.size)
	all, errAll := allocatedWhenWarm(r, bouncing(w, 1, work.CalmSpeed)())
	few, errFew := allocatedWhenWarm(r, bouncing(w, 200, work.CalmSpeed)())
	r.check("bytes if all move", all, atMost(0))
	r.check("bytes if few move", few, atMost(0))
	return errors.Join(errAll, errFew)
}

// allocatedWhenWarm returns the least that a frame allocates after the collections. A buffer that
// grows does so in one frame, and a pool that was emptied costs in every one.
func allocatedWhenWarm[V broadside.Vec[float32]](r *row, s work.Script[float32, V]) (quotient, error) {
	const frames = 6 // the first only warm it
	p, err := work.NewPlayer(r.config(), s)
	if err != nil {
		return quotient{}, err
	}
	least := math.Inf(1)
	for range frames {
		change := s.Next()
		measure.Collect()
		bytes, err := measure.Allocated(func() error {
			_, _, err := work.Play(p, change)
			return err
		})
		if err != nil {
			return quotient{}, err
		}
		least = min(least, bytes)
	}
	return bytesPer(least, 1), nil
}
