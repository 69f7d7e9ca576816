package measure

import (
	"runtime"
	"slices"
	"time"
)

// Lap is the time of one step of a run: a frame, or a single call.
type Lap struct {
	Whole time.Duration
	Edits time.Duration // the part of a frame before its pairs
}

// Step does the next step of a run, and times the part that counts.
type Step func() (Lap, error)

// Run is steps that build on each other, and are the same each time that it starts.
type Run struct {
	Steps int
	Limit time.Duration // if not 0, the run is cut short after this long
	Start func() (Step, error)
}

// Laps holds a lap for each step of a run.
type Laps []Lap

// Replay plays the runs in turn, round after round, and keeps the least time of each step. Noise falls
// on other steps in each round, and so drops out. A slow step is slow in every round, and stays.
func (p Plan) Replay(runs ...Run) ([]Laps, error) {
	results := make([]Laps, len(runs))
	for round := range max(p.Rounds, 1) {
		for i, run := range runs {
			if round > 0 {
				// Go exactly as far as the first round did.
				run = Run{Steps: len(results[i]), Start: run.Start}
			}
			laps, err := run.play()
			if err != nil {
				return nil, err
			}
			for step, before := range results[i] {
				laps[step].Whole = min(laps[step].Whole, before.Whole)
				laps[step].Edits = min(laps[step].Edits, before.Edits)
			}
			results[i] = laps
		}
	}
	return results, nil
}

func (r Run) play() (Laps, error) {
	step, err := r.Start()
	if err != nil {
		return nil, err
	}
	laps := make(Laps, 0, r.Steps)
	runtime.GC() // or the steps would pay for the garbage of the start
	start := Now()
	for range r.Steps {
		lap, err := step()
		if err != nil {
			return nil, err
		}
		laps = append(laps, lap)
		if r.Limit > 0 && Now()-start > r.Limit {
			break
		}
	}
	return laps, nil
}

// Spread sums up the times of a run's steps, in nanoseconds.
type Spread struct {
	Mean, Median, P99, Worst float64
	WorstAt                  int // the first step is 1
}

// Whole returns the spread of the whole steps.
func (laps Laps) Whole() Spread { return laps.spread(func(l Lap) time.Duration { return l.Whole }) }

// Edits returns the spread of the frames' edits.
func (laps Laps) Edits() Spread { return laps.spread(func(l Lap) time.Duration { return l.Edits }) }

func (laps Laps) spread(part func(Lap) time.Duration) (s Spread) {
	times := make([]float64, len(laps))
	sum := 0.0
	for i, lap := range laps {
		times[i] = float64(part(lap))
		sum += times[i]
	}
	s.Mean = sum / float64(len(times))
	s.Worst = slices.Max(times)
	s.WorstAt = 1 + slices.Index(times, s.Worst)
	slices.Sort(times)
	s.Median = percentile(times, 50)
	s.P99 = percentile(times, 99)
	return s
}

// Median returns the middle one of some values, or the lower of two.
func Median(values []float64) float64 { return percentile(slices.Sorted(slices.Values(values)), 50) }

// percentile is by nearest rank: sorted[ceil(n * p/100) - 1].
func percentile(sorted []float64, p int) float64 { return sorted[(len(sorted)*p+99)/100-1] }
