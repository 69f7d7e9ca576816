package main

import (
	"flag"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/bench/internal/measure"
)

func parsed(args ...string) (*options, error) {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return parse(flags, args)
}

// quick returns options under which each trial and each run is done once, and no trace is played.
func quick(t testing.TB, args ...string) *options {
	t.Helper()
	t.Setenv("BROADSIDE_TESTDATA", "")
	o, err := parsed(args...)
	require.NoError(t, err)
	o.plan = measure.Plan{}
	return o
}

func output(t *testing.T, o *options) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, run(o, &out, io.Discard))
	return out.String()
}

func TestBadCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"-filter nonsense":           "nothing matches",
		"-frames -filter nonsense":   "nothing matches",
		"3d":                         "unexpected argument",
		"-frames -full":              "does not go with",
		"-items 1000":                "need -frames",
		"-frames -items 7":           "at least 200",
		"-frames -steps 0":           "at least 1",
		"-rounds -1":                 "must not be negative",
		"-frames -traces absent.bin": "absent.bin",
		"-frames -traces internal":   "has no .trace file",
		"-frames -traces main.go":    "main.go: not a trace",
	} {
		o, err := parsed(strings.Fields(line)...)
		if err == nil {
			err = run(o, io.Discard, io.Discard)
		}
		assert.ErrorContains(t, err, want, line)
	}
}

func TestSlicesSuitTheSystemsClock(t *testing.T) {
	for _, mode := range []string{"-full", "-benchstat", "-frames"} {
		o, err := parsed(mode)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, o.plan.Slice, measure.ShortestSlice, mode)
	}
}
