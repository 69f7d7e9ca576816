package main

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
)

// ours is a BVH with default options, and does each verb as bench does.
func ours[T broadside.Float, V broadside.Vec[T]](f *fixture[T, V]) library {
	l := library{name: "Broadside", setups: map[work.Verb]setup{}, startFrames: f.ourFrames}
	for _, v := range []work.Verb{work.Box, work.Batch, work.Sphere, work.Ray, work.Nearest, work.Pairs, work.Load, work.Insert, work.Scan} {
		l.setups[v] = func() (timedPass, error) {
			pass, err := f.Pass(v, work.BVH)
			return timed(pass), err
		}
	}
	return l
}

func (f *fixture[T, V]) ourFrames() (nextFrame, error) {
	player, err := work.NewPlayer(work.Config{Structure: work.BVH}, work.Script[T, V]{World: f.World, Items: f.Items})
	m := f.motion()
	return func() (outcome, error) {
		lap, pairs, err := work.Play(player, m.Next())
		return outcome{lap.Whole, work.Tally{Hits: pairs}}, err
	}, err
}

func plainLoop[T broadside.Float, V broadside.Vec[T]](f *fixture[T, V]) library {
	return library{name: "Go loop", setups: map[work.Verb]setup{work.Scan: ready(timed(f.plainScan))}}
}
