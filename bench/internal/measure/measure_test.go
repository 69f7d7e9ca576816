package measure

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTrialsAlternateAndDropTheWarmUp(t *testing.T) {
	var order string
	scripted := func(name string, times ...time.Duration) Trial {
		return func() (s Sample, _ error) {
			order += name
			s = Sample{times[0], 2}
			times = times[1:]
			return s, nil
		}
	}
	results, err := Plan{Rounds: 2, Limit: time.Hour}.Alternate(scripted("a", 1, 8, 6), scripted("b", 90, 20, 30))
	require.NoError(t, err)
	assert.Equal(t, "ababab", order)
	assert.Equal(t, 3.0, results[0].Best())
	assert.Equal(t, 10.0, results[1].Best())

	results, err = Plan{Rounds: 2, Limit: -1}.Alternate(scripted("c", 8))
	require.NoError(t, err)
	assert.Equal(t, []Samples{{{8, 2}}}, results, "a trial over its limit keeps its only sample")

	results, err = Plan{Rounds: 5, Least: 2, Limit: -1}.Alternate(scripted("d", 900, 8, 6))
	require.NoError(t, err)
	assert.Equal(t, []Samples{{{8, 2}, {6, 2}}}, results)
}

func TestRoundsFillTheirSpan(t *testing.T) {
	plan := Plan{Rounds: 1, Span: 20 * time.Millisecond, Limit: time.Hour}
	start := Now()
	instant := func() (Sample, error) { return Sample{1, 1}, nil }
	results, err := plan.Alternate(instant, instant)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, Now()-start, plan.Span)
	assert.Len(t, results[1], len(results[0]), "every trial takes part in every round")
}

func TestFailedTrialGivesNoTimes(t *testing.T) {
	failure := errors.New("failure")
	results, err := Plan{Rounds: 1}.Alternate(Timed(1, func() error { return failure }))
	require.ErrorIs(t, err, failure)
	assert.Nil(t, results)
}

func TestTable(t *testing.T) {
	table := NewTable("op").Columns("unused", "b")
	table.Set([]string{"x|y"}, "a", "1 µs")
	table.Set([]string{"z"}, "b", "2")
	table.Set([]string{"x|y"}, "b", "3")
	var out strings.Builder
	table.Write(&out, "Title")
	assert.Equal(t, `
## Title

| op   |   b |    a |
| ---- | --: | ---: |
| x\|y |   3 | 1 µs |
| z    |   2 |      |
`, out.String())
}

func TestTime(t *testing.T) {
	for ns, want := range map[float64]string{0.1234: "0.123 ns", 99.99: "100 ns", 999.7: "1.00 µs", 1.234e7: "12.3 ms", 2e12: "2000 s"} {
		assert.Equal(t, want, Time(ns))
	}
}

func TestFilter(t *testing.T) {
	var f Filter
	assert.True(t, f.Takes("anything"))
	require.NoError(t, f.Set("3d box|ray"))
	assert.True(t, f.Takes("ray", "3D"))
	assert.False(t, f.Takes("box-batch", "3D"))
	assert.False(t, f.Takes("box", "2D"))
	require.Error(t, f.Set("a)(b"))
}
