package main

import (
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestComparisonKeepsTheBestAndPairsRounds(t *testing.T) {
	box := func(best float64, rounds ...float64) figure {
		return figure{Row: "box", Name: "Per query", Value: best, Unit: nanoseconds, Rounds: rounds}
	}
	mean := func(value float64, cut bool) figure {
		return figure{Row: "calm", Name: "Mean", Value: value, Unit: nanoseconds, Cut: cut}
	}
	onlyOurs := figure{Row: "shrink", Name: "heap", Value: 1, Unit: ratio}
	c := &comparison{options: &options{against: "old"}, ratios: map[string][]float64{}}
	c.add([]figure{box(100, 100, 200), mean(5, true), onlyOurs}, []figure{box(300, 300, 600), mean(40, true)})
	c.add([]figure{box(150, 150), mean(10, false), onlyOurs}, []figure{box(200, 200), mean(50, true)})
	var out strings.Builder
	c.write(&out)
	assert.Contains(t, out.String(), `
| box    | Per query |   200 ns |  100 ns | 2.00x |  3.00x |
| calm   | Mean      | *40.0 ns | 10.0 ns | 4.00x |        |
| shrink | heap      |          |    1.00 |       |        |
`)
}

func TestTwoBuildsTakeTurns(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("starts processes")
	}
	self, err := os.Executable()
	require.NoError(t, err)
	out := output(t, quick(t, "-against", self, "-frames", "-items", "200", "-steps", "3", "-rounds", "2", "-filter", "fliers 2d bvh"))
	assert.Regexp(t, `\| fliers 200 2D BVH \| Worst +\| +`+aTime+` \| +`+aTime+` \| +[\d.]+x \|`, out)

	err = run(quick(t, "-against", self, "-filter", "nonsense"), io.Discard, io.Discard)
	require.ErrorContains(t, err, "nothing matches")
	err = run(quick(t, "-against", self+"-absent", "-full", "-filter", "box uniform-100 2d float32 bvh"), io.Discard, io.Discard)
	require.ErrorContains(t, err, "-absent")
}
