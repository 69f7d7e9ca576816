package measure

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReplayDropsNoiseAndKeepsSlowSteps(t *testing.T) {
	var order string
	scripted := func(name string, times ...time.Duration) Run {
		return Run{Steps: 3, Start: func() (Step, error) {
			order += name
			return func() (Lap, error) {
				lap := Lap{Whole: 2 * times[0], Edits: times[0]}
				times = times[1:]
				return lap, nil
			}, nil
		}}
	}
	results, err := Plan{Rounds: 2}.Replay(scripted("a", 70, 50, 1, 1, 51, 90), scripted("b", 3, 3, 3, 4, 4, 2))
	require.NoError(t, err)
	assert.Equal(t, "abab", order)
	assert.Equal(t, []Laps{{{2, 1}, {100, 50}, {2, 1}}, {{6, 3}, {6, 3}, {4, 2}}}, results)
}

func TestLaterRoundsStopWhereTheFirstWasCut(t *testing.T) {
	steps := 0
	results, err := Plan{Rounds: 3}.Replay(Run{Steps: 100, Limit: 1, Start: func() (Step, error) {
		return func() (Lap, error) {
			steps++
			time.Sleep(time.Millisecond)
			return Lap{}, nil
		}, nil
	}})
	require.NoError(t, err)
	assert.Len(t, results[0], 1)
	assert.Equal(t, 3, steps)
}

func TestFailedRunGivesNoTimes(t *testing.T) {
	failure := errors.New("failure")
	results, err := Plan{}.Replay(Run{Steps: 1, Start: func() (Step, error) {
		return func() (Lap, error) { return Lap{}, failure }, nil
	}})
	require.ErrorIs(t, err, failure)
	assert.Nil(t, results)
}

func TestSpread(t *testing.T) {
	laps := make(Laps, 200)
	for i := range laps {
		laps[i] = Lap{Whole: time.Duration(1 + (i+50)%200), Edits: 1}
	}
	assert.Equal(t, Spread{Mean: 100.5, Median: 100, P99: 198, Worst: 200, WorstAt: 150}, laps.Whole())
	assert.Equal(t, Spread{Mean: 1, Median: 1, P99: 1, Worst: 1, WorstAt: 1}, laps.Edits())
}

func TestClockResolvesAFrame(t *testing.T) {
	// The least of many steps is the clock's own, whatever else the machine is doing.
	tick := time.Hour
	for range 100 {
		start := Now()
		next := start
		for next == start {
			next = Now()
		}
		tick = min(tick, next-start)
	}
	assert.Positive(t, tick)
	assert.Less(t, tick, 100*time.Microsecond)
}
