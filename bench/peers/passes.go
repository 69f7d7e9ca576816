package main

import (
	"errors"
	"time"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
)

// attempt is one library's work on one verb.
type attempt struct {
	timing
	question
	pass  timedPass
	check func(question, work.Tally) error
}

// trial does one pass, and checks its answer. After a fault it only fills its turn.
func (a *attempt) trial() (measure.Sample, error) {
	var o outcome
	if a.fault == nil {
		o, a.fault = a.pass(a.units)
	}
	if a.fault == nil {
		a.fault = a.check(a.question, o.Tally)
	}
	if a.fault != nil {
		o.elapsed = time.Nanosecond
	}
	return measure.Sample{Elapsed: o.elapsed, Units: a.units}, nil
}

// fit cuts a slow peer's work to a first part that takes about the budget. That errs in its
// favour: fewer queries stay in the cache, and fewer items make a shallower tree.
func (a *attempt) fit(budget time.Duration) {
	all := a.units
	for a.units = min(all, 256); a.units < all; a.units = min(all, 8*a.units) {
		sample, _ := a.trial()
		if sample.Elapsed > budget/8 {
			affordable := float64(budget) / sample.PerUnit()
			a.units = max(a.units, int(min(affordable, float64(all))))
			break
		}
	}
	a.partial = a.units < all
}

// timePasses returns the best time of each library that can do a verb. The first library is Broadside.
func timePasses[T broadside.Float, V broadside.Vec[T]](f *fixture[T, V], libraries []library, v work.Verb, plan measure.Plan) ([]timing, error) {
	var attempts []*attempt
	for _, l := range libraries {
		if setup := l.setupFor(v); setup != nil {
			a := &attempt{timing: timing{library: l.name, native: l.native}, question: question{v, f.Units(v)}, check: f.check}
			a.pass, a.fault = setup()
			attempts = append(attempts, a)
		}
	}

	// A peer anywhere near our speed does all the work.
	ours := attempts[0]
	first, _ := ours.trial()
	if ours.fault != nil {
		return nil, ours.fault
	}
	budget := max(10*time.Millisecond, 4*first.Elapsed)
	trials := []measure.Trial{ours.trial}
	for _, a := range attempts[1:] {
		if !a.native || v != work.Pairs {
			a.fit(budget)
		}
		trials = append(trials, a.trial)
	}

	plan.Limit = 10 * max(budget, plan.Slice)
	results, err := plan.Alternate(trials...)
	var times []timing
	for i, samples := range results {
		t := attempts[i].timing
		t.ns = samples.Best()
		if v == work.Scan {
			t.ns /= float64(len(f.FlatBoxes()))
		}
		times = append(times, t)
	}
	return times, errors.Join(err, ours.fault)
}
