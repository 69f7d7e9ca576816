package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/broadside/broadside/bench/internal/measure"
)

const (
	// frameRounds is the number of identical runs, of which each frame's least time counts.
	frameRounds = 3
	// reloadLimit is the time of a run in which every frame is like the first.
	reloadLimit = time.Second
)

// framesAttempt is one library's runs of frames.
type framesAttempt struct {
	timing
	startFrames func() (nextFrame, error)
	pairs       *[]int // in each frame; Broadside's first run fills it
}

// start begins a run that checks every frame's answer. After a fault it only fills its turn.
func (a *framesAttempt) start() (measure.Step, error) {
	var next nextFrame
	if a.fault == nil {
		next, a.fault = a.startFrames()
	}
	frame := 0
	return func() (measure.Lap, error) {
		var o outcome
		if a.fault == nil {
			o, a.fault = next()
		}
		if a.fault == nil {
			a.fault = a.check(frame, o.Hits)
		}
		frame++
		return measure.Lap{Whole: o.elapsed}, nil
	}, nil
}

func (a *framesAttempt) check(frame, got int) error {
	if frame == len(*a.pairs) {
		*a.pairs = append(*a.pairs, got)
	}
	if want := (*a.pairs)[frame]; got != want {
		return fmt.Errorf("%w: %d pairs in frame %d, where Broadside has %d", errDiffers, got, frame+1, want)
	}
	return nil
}

// timeFrames returns the results for the mean frame, the 99th percentile and the worst.
// The first library is Broadside.
func timeFrames(o *options, libraries []library, mean result) ([]result, error) {
	var pairs []int
	var attempts []*framesAttempt
	var runs []measure.Run
	for _, l := range libraries {
		if l.startFrames == nil {
			continue
		}
		a := &framesAttempt{timing{library: l.name, native: l.native}, l.startFrames, &pairs}
		run := measure.Run{Steps: o.Steps, Limit: o.Limit, Start: a.start}
		if l.reloads && o.Limit > 0 {
			run.Limit = min(o.Limit, reloadLimit)
		}
		attempts = append(attempts, a)
		runs = append(runs, run)
	}
	runs[0].Limit = 0 // its answers must reach as far as any peer's

	results, err := measure.Plan{Rounds: min(frameRounds, o.plan.Rounds)}.Replay(runs...)
	if err := errors.Join(err, attempts[0].fault); err != nil {
		return nil, err
	}
	mean.hits = pairs[len(pairs)-1]
	slow, worst := mean, mean
	slow.operation = slowFrame
	worst.operation = worstFrame
	for i, laps := range results {
		t := attempts[i].timing
		t.partial = len(laps) < o.Steps
		spread := laps.Whole()
		mean.times = append(mean.times, t.of(spread.Mean))
		if t.fault == nil { // a fault is reported once
			slow.times = append(slow.times, t.of(spread.P99))
			worst.times = append(worst.times, t.of(spread.Worst))
		}
	}
	return []result{mean, slow, worst}, nil
}

func (t timing) of(ns float64) timing {
	t.ns = ns
	return t
}
