package main

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

// fatMargin is Box2D's.
const fatMargin = 0.1

// follower is what older commits lack.
type follower[V broadside.Vec[float32]] interface {
	FollowAll(ids []int32, boxes []broadside.Box[float32, V], deltas []V, margin float32) error
}

// recording is a trace, ready to play on a Broadphase.
type recording[V broadside.Vec[float32]] struct {
	stage[V]
	frames []scene.TraceFrame[float32, V]
}

func newRecording[V broadside.Vec[float32]](trace *scene.Trace, margin float32) (r recording[V]) {
	first, frames := scene.Replay[float32, V](trace)
	r.frames = frames
	for id, box := range first {
		r.bodies = append(r.bodies, trees.Body[float32, V]{Box: box.Expand(margin), Category: broadside.All, Static: id < trace.Static})
	}
	return r
}

// engine is one way to use a Broadphase.
type engine[V broadside.Vec[float32]] struct {
	move func(ids []int32, boxes []broadside.Box[float32, V]) error
}

// playing returns the start of a run in which an engine is given the frames.
func (r recording[V]) playing(newEngine func(*trees.Broadphase[float32, V]) engine[V]) func() (measure.Step, error) {
	return func() (measure.Step, error) {
		p, err := r.phase()
		e, rest := newEngine(p), r.frames
		return func() (measure.Lap, error) {
			frame := rest[0]
			rest = rest[1:]
			return timeFrame(func() error { return e.move(frame.IDs, frame.Boxes) }, func() error { return work.Step(p) })
		}, err
	}
}

// bestLoop is the best that a caller can do without FollowAll. It keeps fat boxes by id, and moves only those that are left.
func (r recording[V]) bestLoop(p *trees.Broadphase[float32, V]) engine[V] {
	var fat, boxes []broadside.Box[float32, V]
	var escaped []int32
	for _, b := range r.bodies {
		fat = append(fat, b.Box)
	}
	return engine[V]{move: func(ids []int32, tight []broadside.Box[float32, V]) error {
		escaped = escaped[:0]
		boxes = boxes[:0]
		for i, id := range ids {
			f, b, z := &fat[id], &tight[i], len(fat[id].Min)-1
			if f.Min[0] <= b.Min[0] && f.Min[1] <= b.Min[1] && b.Max[0] <= f.Max[0] && b.Max[1] <= f.Max[1] &&
				(z == 1 || f.Min[z] <= b.Min[z] && b.Max[z] <= f.Max[z]) {
				continue
			}
			*f = b.Expand(fatMargin)
			escaped = append(escaped, id)
			boxes = append(boxes, *f)
		}
		return p.MoveAll(escaped, boxes)
	}}
}

// followTrace times FollowAll. In a build that lacks it, the row has the best loop's times, for -against.
func followTrace[V broadside.Vec[float32]](r *row, trace *scene.Trace) error {
	rec := newRecording[V](trace, fatMargin)
	return r.race("mean / best loop", atMost(1), len(rec.frames), rec.playing(func(p *trees.Broadphase[float32, V]) engine[V] {
		f, ok := any(p).(follower[V])
		if !ok {
			return rec.bestLoop(p)
		}
		return engine[V]{move: func(ids []int32, boxes []broadside.Box[float32, V]) error {
			return f.FollowAll(ids, boxes, nil, fatMargin)
		}}
	}), rec.playing(rec.bestLoop))
}
