// Package measure times work in alternating rounds, and writes the results as Markdown.
//
// Work that can be repeated is a [Trial], and its best round counts. Work whose steps build on each
// other, as frames do, is a [Run], and every step counts. A [Job] measures what must take turns.
package measure

import (
	"math"
	"runtime"
	"time"
)

// Sample is the time that some units of work took.
type Sample struct {
	Elapsed time.Duration
	Units   int
}

// PerUnit returns the nanoseconds that one unit took.
func (s Sample) PerUnit() float64 { return float64(s.Elapsed) / float64(s.Units) }

// Trial does one pass of some work, and times the part that counts.
type Trial func() (Sample, error)

// Timed is the trial that times all of pass.
func Timed(units int, pass func() error) Trial {
	return func() (Sample, error) {
		start := Now()
		err := pass()
		return Sample{Now() - start, units}, err
	}
}

// After returns t with an untimed step before each pass.
func (t Trial) After(prepare func()) Trial {
	return func() (Sample, error) {
		prepare()
		return t()
	}
}

// Plan says how long to measure.
type Plan struct {
	Rounds int
	Span   time.Duration // rounds go on for at least this long, since a burst of noise can outlast a few
	Slice  time.Duration // a trial repeats for this long in each round
	Limit  time.Duration // a trial that has used this much sits out the remaining rounds
	Least  int           // but takes part in this many, so that one stall cannot leave it without a fair sample
}

// Samples holds one sample for each round of a trial.
type Samples []Sample

// Best returns the least nanoseconds for a unit. Noise from the machine only ever adds time.
func (samples Samples) Best() float64 {
	best := math.Inf(1)
	for _, s := range samples {
		best = min(best, s.PerUnit())
	}
	return best
}

// Alternate runs the trials in turn, round after round, so that a change in the machine's speed
// falls on all alike. A first round warms caches and buffers, and counts only if it is the last.
func (p Plan) Alternate(trials ...Trial) ([]Samples, error) {
	runtime.GC()
	results := make([]Samples, len(trials))
	used := make([]time.Duration, len(trials))
	end := Now() + p.Span
	for round := 0; round <= p.Rounds || Now() < end; round++ {
		slice := p.Slice
		if round == 0 {
			slice = 0
		}
		for i, trial := range trials {
			if round > p.Least && used[i] > p.Limit && Now() >= end {
				continue
			}
			start := Now()
			s, err := trial.repeat(slice)
			if err != nil {
				return nil, err
			}
			used[i] += Now() - start
			if round == 1 {
				results[i] = nil
			}
			results[i] = append(results[i], s)
		}
	}
	return results, nil
}

func (t Trial) repeat(slice time.Duration) (sum Sample, err error) {
	start := Now()
	for {
		s, err := t()
		if err != nil {
			return Sample{}, err
		}
		sum = Sample{sum.Elapsed + s.Elapsed, sum.Units + s.Units}
		// A coarse clock can show no time at all for a short pass.
		if Now()-start >= slice && sum.Elapsed > 0 {
			return sum, nil
		}
	}
}
