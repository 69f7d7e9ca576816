package main

import (
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/bench/internal/measure"
)

// Whether a target is met depends on the machine, so this leaves verdicts to the tests below.
func TestEveryTargetMeasuresBothSides(t *testing.T) {
	results, jobs := planTargets(quick(t, "-filter", "2d"), 200)
	require.NoError(t, measure.RunAll(jobs, io.Discard))
	require.Len(t, results.checks, len(jobs))
	names := map[string]bool{}
	for i, c := range results.checks {
		names[c.name] = true
		for _, side := range []float64{c.quotient.over, c.quotient.under} {
			assert.True(t, side > 0 && side < math.Inf(1), "%v: %v", results.rows[i], c.quotient)
		}
	}
	for _, name := range strings.Fields("flat count early-stop index aged step resting workers width bytes scaling degenerate degenerate-memory") {
		assert.Contains(t, names, name)
	}
}

func TestTimeRatioDividesTheBestRounds(t *testing.T) {
	taking := func(sample measure.Sample) measure.Trial {
		return func() (measure.Sample, error) { return sample, nil }
	}
	q, err := quick(t).timeRatio(taking(measure.Sample{Elapsed: 600, Units: 2}), taking(measure.Sample{Elapsed: 100, Units: 1}))
	require.NoError(t, err)
	assert.Equal(t, 3.0, q.value())
}

func TestVerdictsFollowTheFigures(t *testing.T) {
	for want, checks := range map[string][]check{
		met: {
			{quotient: timeRatio(4, 2), limit: atMost(2)},
			{quotient: timeRatio(4, 2), limit: atLeast(2)},
			{quotient: bytesPer(0, 1), limit: atMost(0)},
		},
		missed: {
			{quotient: timeRatio(4.1, 2), limit: atMost(2)},
			{quotient: timeRatio(3.9, 2), limit: atLeast(2)},
			{quotient: timeRatio(4.1, 2), limit: atMost(2), cut: true},
			{quotient: timeRatio(0, 0), limit: atMost(2)},
		},
		"cut short": {{quotient: timeRatio(1, 2), limit: atMost(2), cut: true}},
		"no Shrink": {{lacks: "Shrink", limit: atMost(2)}},
	} {
		for _, c := range checks {
			assert.Equal(t, want, c.verdict(), "%+v", c)
		}
	}
}

func TestChecksAreWrittenAndCounted(t *testing.T) {
	var out strings.Builder
	writeChecks(&out, measure.NewTable("Case"), [][]string{{"a"}, {"b"}, {"c"}}, []check{
		{quotient: timeRatio(3000, 200), limit: atLeast(10)},
		{quotient: bytesPer(500, 10), limit: atMost(48)},
		{lacks: "Shrink", limit: atMost(1.5)},
	})
	assert.Equal(t, `
## 1 met, 1 missed, 1 undecided

| Case |             From | Figure | Limit |   Verdict |
| ---- | ---------------: | -----: | ----: | --------: |
| a    | 3.00 µs / 200 ns |   15.0 |  ≥ 10 |       met |
| b    |       500 B / 10 |   50.0 |  ≤ 48 |    MISSED |
| c    |                  |        | ≤ 1.5 | no Shrink |
`, out.String())
}
