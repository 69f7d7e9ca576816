// Package measure times rivals in alternating rounds, and writes the results as Markdown.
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
		start := time.Now()
		err := pass()
		return Sample{time.Since(start), units}, err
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
	for round, end := 0, time.Now().Add(p.Span); round <= p.Rounds || time.Now().Before(end); round++ {
		slice := p.Slice
		if round == 0 {
			slice = 0
		}
		for i, trial := range trials {
			if round > 0 && used[i] > p.Limit && !time.Now().Before(end) {
				continue
			}
			start := time.Now()
			s, err := trial.repeat(slice)
			if err != nil {
				return nil, err
			}
			used[i] += time.Since(start)
			if round == 1 {
				results[i] = nil
			}
			results[i] = append(results[i], s)
		}
	}
	return results, nil
}

func (t Trial) repeat(slice time.Duration) (sum Sample, err error) {
	for start := time.Now(); ; {
		s, err := t()
		if err != nil {
			return Sample{}, err
		}
		sum = Sample{sum.Elapsed + s.Elapsed, sum.Units + s.Units}
		// A coarse clock can show no time at all for a short pass.
		if time.Since(start) >= slice && sum.Elapsed > 0 {
			return sum, nil
		}
	}
}

// HeapBytes returns how much live heap the result of build holds.
func HeapBytes[R any](build func() (R, error)) (float64, error) {
	before := liveHeap()
	result, err := build()
	after := liveHeap()
	runtime.KeepAlive(result)
	runtime.KeepAlive(build) // or its inputs could be freed in between
	return after - before, err
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // a sync.Pool takes two collections to empty
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
