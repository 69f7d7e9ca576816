package main

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/trees"
)

// ready is the ability of a pass that needs nothing built.
func ready(p pass) ability { return ability{start: func() (pass, error) { return p, nil }} }

// timedOrFailed is timed for work that can fail.
func timedOrFailed(f func(n int) (work.Tally, error)) pass {
	return func(r request) (_ outcome, err error) {
		o := clock(func() (t work.Tally) {
			t, err = f(r.units)
			return t
		})
		return o, err
	}
}

// ours is a BVH with default options.
func ours[T broadside.Float, V broadside.Vec[T]](s *stage[T, V]) library {
	a := &s.asker
	filling := func(fill func(trees.Index[T, V], []broadside.Item[T, V]) error) ability {
		return ready(timedOrFailed(func(n int) (work.Tally, error) {
			tree := new(trees.BVH[T, V])
			err := fill(tree, s.items[:n])
			return work.Tally{Hits: tree.Len()}, err
		}))
	}
	return library{name: "Broadside", abilities: map[verb]ability{
		box:     ready(timed(func(n int) work.Tally { return a.Boxes(s.QueryBoxes[:n]) })),
		batch:   ready(timedOrFailed(func(n int) (work.Tally, error) { return a.BoxBatches(s.QueryBoxes[:n]) })),
		sphere:  ready(timed(func(n int) work.Tally { return a.Spheres(s.Spheres[:n]) })),
		ray:     ready(timed(func(n int) work.Tally { return a.Rays(s.Rays[:n]) })),
		nearest: ready(timed(func(n int) work.Tally { return a.Nearest(s.Points[:n]) })),
		pairs:   ready(timed(func(int) work.Tally { return work.Tally{Hits: len(a.Pairs())} })),
		frame:   {start: s.ourFrames},
		load:    filling(trees.Index[T, V].Load),
		insert:  filling(work.InsertEach),
		scan: {start: func() (pass, error) {
			columns, err := work.Columns(s.flatBoxes())
			return timed(func(n int) work.Tally { return work.KernelScan(columns, s.QueryBoxes[:n]) }), err
		}},
	}}
}

func (s *stage[T, V]) ourFrames() (pass, error) {
	tree := new(trees.BVH[T, V])
	a, ids := work.Asker[T, V]{Of: tree}, work.NewMotion(s.Workload, 1).IDs
	return func(r request) (outcome, error) {
		boxes := s.at(r.frame)
		return timedOrFailed(func(int) (work.Tally, error) {
			err := tree.UpdateAll(ids, boxes)
			return work.Tally{Hits: len(a.Pairs())}, err
		})(r)
	}, tree.Load(s.items)
}

func plainLoop[T broadside.Float, V broadside.Vec[T]](s *stage[T, V]) library {
	return library{name: "Go loop", abilities: map[verb]ability{
		scan: ready(timed(func(n int) work.Tally { return work.PlainScan(s.flatBoxes(), s.QueryBoxes[:n]) })),
	}}
}
