package main

import (
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
)

// compare runs every operation on a small scene, and returns the libraries that took part.
func compare(t *testing.T, b builder) (libraries map[string]bool, r report) {
	t.Helper()
	b.progress = io.Discard
	o, source := &options{queries: 300, builder: b}, work.Mixed.Sized(500)
	jobs := append(contests[float32, [2]float32](o, source, &r), contests[float64, [3]float64](o, source, &r)...)
	require.NoError(t, measure.RunAll(jobs, io.Discard))
	assert.Empty(t, r.faults)
	libraries = map[string]bool{}
	for _, res := range r.results {
		assert.Positive(t, res.hits, res.name)
		for _, timing := range res.times {
			libraries[timing.library] = true
		}
	}
	return libraries, r
}

func TestGoPeersAgree(t *testing.T) {
	libraries, _ := compare(t, builder{})
	for _, name := range []string{tidwallName, "simplefeatures", "box2d", "rtreego", "orb", "gonum", "Go loop"} {
		assert.Contains(t, libraries, name)
	}
}

func TestNativePeersAgree(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles C++")
	}
	for _, peer := range nativePeers {
		t.Run(peer.name, func(t *testing.T) {
			libraries, r := compare(t, builder{peers: []nativePeer{peer}, embree: os.Getenv("EMBREE_ROOT")})
			if why := r.missing[peer.name]; why != nil {
				t.Skip(why)
			}
			assert.Contains(t, libraries, peer.name)
		})
	}
}

func TestWrongAnswerGetsNoTime(t *testing.T) {
	s, err := newStage(work.Make[float32, [2]float32](work.Uniform.Sized(100), 50))
	require.NoError(t, err)
	lossy := library{name: "lossy", abilities: map[verb]ability{box: ready(timed(func(n int) work.Tally {
		return work.Tally{Hits: s.asker.Boxes(s.QueryBoxes[:n]).Hits - 1}
	}))}}
	var r report
	a := arena[float32, [2]float32]{options: new(options), report: &r, fields: map[bool]*field[float32, [2]float32]{
		false: {s, ours(s), []library{lossy}},
	}}
	require.NoError(t, a.hold(result{operation: operations[0]}))
	require.Len(t, r.faults, 1)
	require.ErrorIs(t, r.faults[0], errDiffers)
	assert.Equal(t, "FAILED", r.results[0].times[1].String())
	assert.Empty(t, r.results[0].verdict())
}

func TestVerdicts(t *testing.T) {
	verdict := func(scene string, nativeTime, goTime float64) string {
		r := result{operation: operation{must: 2, goal: 4}, scene: scene, width: "float32"}
		r.times = []timing{{ns: 10}, {ns: nativeTime, native: true}, {ns: goTime}}
		return r.verdict()
	}
	assert.Equal(t, "goal met", verdict(reference.Name, 40, 90))
	assert.Equal(t, "must met", verdict(reference.Name, 90, 39))
	assert.Equal(t, "MISSED", verdict(reference.Name, 19, 90))
	assert.Equal(t, "ahead", verdict("other", 19, 90))
	assert.Equal(t, "behind C++", verdict("other", 9, 90))
	assert.Equal(t, "BEHIND GO", verdict("other", 90, 9))
}

func TestMissingPeersAreReportedAndCharted(t *testing.T) {
	t.Setenv("CXX", filepath.Join(t.TempDir(), "absent"))
	o := &options{queries: 100, builder: builder{peers: nativePeers}, chart: filepath.Join(t.TempDir(), "chart.svg")}
	require.NoError(t, o.filter.Set("box uniform-1k float32"))
	var out strings.Builder
	require.NoError(t, run(o, nil, &out, io.Discard))
	assert.Contains(t, out.String(), "**Boost is missing**")

	svg, err := os.ReadFile(o.chart)
	require.NoError(t, err)
	var chart struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &chart))
	assert.Subset(t, chart.Texts, []string{"2D", "3D", "Box query"})
	assert.Contains(t, strings.Join(chart.Texts, "\n"), "not measured: Boost, Bullet, Embree")
}
