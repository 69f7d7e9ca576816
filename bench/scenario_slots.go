//go:build !baseline

package main

import (
	"cmp"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

func init() {
	traceUses = append(traceUses, traceUse{"slots", "MoveAll and StepContacts on", onlyPhase, slotsTrace[vec2], slotsTrace[vec3]})
}

func slotsTrace[V broadside.Vec[float32]](r *row, trace *scene.Trace) error {
	rec := newRecording[V](trace, 0)
	var failure error
	withSlots := rec.playing(func(p *trees.Broadphase[float32, V]) engine[V] {
		return engine[V]{move: p.MoveAll, step: func() {
			_, _, err := p.StepContacts()
			failure = cmp.Or(failure, err)
		}}
	})
	without := rec.playing(func(p *trees.Broadphase[float32, V]) engine[V] {
		return engine[V]{move: p.MoveAll, step: func() { p.Step() }}
	})
	err := r.race("mean / Step", atMost(1.2), len(rec.frames), withSlots, without)
	return cmp.Or(err, failure)
}
