package main

import (
	"time"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
)

// outcome is what some work took, and found.
type outcome struct {
	elapsed time.Duration
	work.Tally
}

// timedPass is a [work.Pass] that times itself, since a peer's conversions and pipes do not count.
type timedPass func(units int) (outcome, error)

// nextFrame moves every box, and lists all pairs.
type nextFrame func() (outcome, error)

// setup builds what a pass needs.
type setup func() (timedPass, error)

// library is Broadside or a peer, bound to a scene.
type library struct {
	name   string
	native bool // it is in C++, and can only find all pairs, not a first part of them
	setups map[work.Verb]setup

	startFrames func() (nextFrame, error) // nil if it has no frames
	reloads     bool                      // it builds anew in each frame, so all take about as long
}

// setupFor falls back to single queries for a batch. It returns nil if l cannot do the verb.
func (l *library) setupFor(v work.Verb) setup {
	if v == work.Batch && l.setups[v] == nil {
		return l.setups[work.Box]
	}
	return l.setups[v]
}

// ready is the setup of a pass that needs nothing built.
func ready(p timedPass) setup { return func() (timedPass, error) { return p, nil } }

// timed times all of a pass.
func timed(pass work.Pass) timedPass {
	return func(units int) (outcome, error) {
		start := measure.Now()
		tally, err := pass(units)
		return outcome{measure.Now() - start, tally}, err
	}
}

// clock times work that cannot fail.
func clock(f func() work.Tally) outcome {
	start := measure.Now()
	tally := f()
	return outcome{measure.Now() - start, tally}
}
