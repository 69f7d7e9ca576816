package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

// traceUse is a scenario that every trace has.
type traceUse struct {
	name, about string
	on          []work.Structure
	in2D, in3D  func(*row, *scene.Trace) measure.Run
}

var traceUses = []traceUse{
	{"trace", "the recorded frames of", players, playTrace[vec2], playTrace[vec3]},
	{"follow", "FollowAll with a margin of 0.1, and a step, on", onlyPhase, followTrace[vec2], followTrace[vec3]},
}

// traceScenarios returns the scenarios for a trace file, or for each in a folder.
func traceScenarios(path string) (traces []scenario, err error) {
	if path == "" {
		return nil, nil
	}
	files, err := work.FilesAt(path, ".trace")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		trace, err := scene.ReadTrace(file)
		if err != nil {
			return nil, err
		}
		for _, use := range traceUses {
			traces = append(traces, use.scenario(work.FileLabel(file), trace))
		}
	}
	return traces, nil
}

func (u traceUse) scenario(file string, trace *scene.Trace) scenario {
	s := scenario{
		name:  u.name + "-" + strings.TrimSuffix(file, filepath.Ext(file)),
		about: u.about + " " + file,
		sizes: []int{trace.Len()},
		on:    u.on,
	}
	if trace.Dims == 2 {
		s.in2D = func(r *row) measure.Run { return u.in2D(r, trace) }
	} else {
		s.in3D = func(r *row) measure.Run { return u.in3D(r, trace) }
	}
	return s
}

func playTrace[V broadside.Vec[float32]](r *row, trace *scene.Trace) measure.Run {
	s, steps := replaying[V](trace)
	return playing(r, r.config(), steps, s)
}

// replaying returns the script of a trace, in a world that holds all its frames, and their number.
func replaying[V broadside.Vec[float32]](trace *scene.Trace) (s script[V], steps int) {
	first, frames := scene.Replay[float32, V](trace)
	all := slices.Clone(first)
	for _, frame := range frames {
		all = append(all, frame.Boxes...)
	}
	world := scene.Around(all, 0).World
	return func() work.Script[float32, V] {
		rest := frames
		next := func() work.Change[float32, V] {
			frame := rest[0]
			rest = rest[1:]
			return work.Change[float32, V]{IDs: frame.IDs, Boxes: frame.Boxes}
		}
		return work.Script[float32, V]{World: world, Items: scene.Items(first), Static: int32(trace.Static), Next: next}
	}, len(frames)
}

// fatMargin is Box2D's.
const fatMargin = 0.1

func followTrace[V broadside.Vec[float32]](_ *row, trace *scene.Trace) measure.Run {
	first, frames := scene.Replay[float32, V](trace)
	var s stage[V]
	for id, box := range first {
		s.bodies = append(s.bodies, trees.Body[float32, V]{Box: box.Expand(fatMargin), Category: broadside.All, Static: id < trace.Static})
	}
	return measure.Run{Steps: len(frames), Start: func() (measure.Step, error) {
		p, err := s.phase()
		rest := frames
		return func() (measure.Lap, error) {
			frame := rest[0]
			rest = rest[1:]
			return timeFrame(func() error { return p.FollowAll(frame.IDs, frame.Boxes, nil, fatMargin) }, func() error { return work.Step(p) })
		}, err
	}}
}
