package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
)

// quick returns options under which everything is done once, on little work.
func quick(b builder) *options {
	b.progress = io.Discard
	return &options{Choice: work.Choice{Steps: 3}, queries: 300, builder: b}
}

// compare runs every operation on a small scene, and returns the operations that each library did.
func compare(t *testing.T, o *options) (done map[string][]string, r report) {
	t.Helper()
	source := work.Mixed.Sized(500)
	jobs := append(suiteJobs[float32, [2]float32](o, source, &r), suiteJobs[float64, [3]float64](o, source, &r)...)
	require.NoError(t, measure.RunAll(jobs, io.Discard))
	assert.Empty(t, r.faults)
	done = map[string][]string{}
	for _, res := range r.results {
		assert.Positive(t, res.hits, res.name)
		for _, timing := range res.times {
			done[timing.library] = append(done[timing.library], res.name)
		}
	}
	return done, r
}

func TestGoPeersAgree(t *testing.T) {
	done, _ := compare(t, quick(builder{}))
	for _, op := range append(operations, slowFrame, worstFrame) {
		assert.Contains(t, done["Broadside"], op.name)
	}
	for library, want := range map[string]string{
		tidwallName:      "box box-batch sphere ray nearest pairs frame frame-worst load insert box-scalar",
		"simplefeatures": "box sphere nearest pairs frame load",
		"box2d":          "box sphere ray pairs frame load insert",
		"rtreego":        "box sphere nearest pairs frame load insert",
		"orb":            "nearest-points load-points",
		"gonum":          "nearest-points load-points",
		"Go loop":        "scan",
	} {
		assert.Subset(t, done[library], strings.Fields(want), library)
	}
}

func TestNativePeersAgree(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles C++")
	}
	for _, peer := range nativePeers {
		t.Run(peer.name, func(t *testing.T) {
			o := quick(builder{peers: []nativePeer{peer}, embree: os.Getenv("EMBREE_ROOT")})
			o.Steps = 70 // past a rebuild
			done, r := compare(t, o)
			// Only what is not installed may be skipped. A harness that does not compile is a failure.
			if why := r.missing[peer.name]; why != nil {
				require.Regexp(t, "(?i)no such file|not found|cannot find", why.Error())
				t.Skip(why)
			}
			assert.Subset(t, done[peer.name], []string{"box", "sphere", "ray", "pairs", "frame", "load"})
		})
	}
}

func TestMeshesAgreeWithGoPeers(t *testing.T) {
	o := quick(builder{})
	require.NoError(t, o.Filter.Set("islands"))
	var out strings.Builder
	require.NoError(t, runMeshes(o, &out, io.Discard))
	assert.Equal(t, 5, strings.Count(out.String(), "| islands "))

	o = quick(builder{})
	require.NoError(t, o.Filter.Set("cast-.*|overlap-.*"))
	require.NoError(t, runMeshes(o, &out, io.Discard))
	assert.Equal(t, 6, strings.Count(out.String(), "| AppendOverlaps "))
}

func TestMeshesAgreeWithEmbree(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles C++")
	}
	var out strings.Builder
	err := runMeshes(quick(builder{embree: os.Getenv("EMBREE_ROOT")}), &out, io.Discard)
	if err != nil && strings.Contains(err.Error(), "meshes need Embree") {
		require.Regexp(t, "(?i)no such file|not found|cannot find", err.Error())
		t.Skip(err)
	}
	require.NoError(t, err)
	for _, op := range solidOperations {
		assert.Contains(t, out.String(), "| "+op.name+" ")
	}
	assert.Regexp(t, `\| rock +\| \d+ +\| +0 \|`, out.String(), "the leaks")
}

// against measures one operation beside a peer that is made from Broadside itself.
func against(t *testing.T, v work.Verb, change func(*library)) report {
	t.Helper()
	f, err := newFixture(work.Make[float32, [2]float32](work.Uniform.Sized(100), 50))
	require.NoError(t, err)
	peer := ours(f)
	change(&peer)
	var r report
	s := suite[float32, [2]float32]{options: quick(builder{}), report: &r, lineups: map[bool]*lineup[float32, [2]float32]{
		false: {f, []library{ours(f), peer}},
	}}
	require.NoError(t, s.measure(result{operation: operation{verb: v}}))
	return r
}

// changeFrames passes the outcome of each frame, counted from 1, through change.
func changeFrames(change func(frame int, o *outcome)) func(*library) {
	return func(l *library) {
		start := l.startFrames
		l.startFrames = func() (nextFrame, error) {
			next, err := start()
			frame := 0
			return func() (outcome, error) {
				o, err := next()
				frame++
				change(frame, &o)
				return o, err
			}, err
		}
	}
}

func TestWrongAnswerGetsNoTime(t *testing.T) {
	for verb, lose := range map[work.Verb]func(*library){
		work.Box: func(l *library) {
			pass, err := l.setups[work.Box]()
			require.NoError(t, err)
			l.setups[work.Box] = ready(func(units int) (outcome, error) {
				o, err := pass(units)
				o.Hits--
				return o, err
			})
		},
		work.Frame: changeFrames(func(frame int, o *outcome) {
			if frame == 3 {
				o.Hits--
			}
		}),
	} {
		r := against(t, verb, lose)
		require.Len(t, r.faults, 1)
		require.ErrorIs(t, r.faults[0], errDiffers)
		assert.Equal(t, "FAILED", r.results[0].times[1].String())
		for _, res := range r.results {
			_, ok := res.lead(anyPeer)
			assert.False(t, ok, "a wrong answer gives no lead")
		}
	}
}

func TestEveryFrameCounts(t *testing.T) {
	r := against(t, work.Frame, changeFrames(func(frame int, o *outcome) { o.elapsed = []time.Duration{10, 70, 10}[frame-1] }))
	require.Len(t, r.results, 3)
	for i, want := range []float64{30, 70, 70} {
		assert.Equal(t, want, r.results[i].times[1].ns)
	}
}

func TestMissingPeersAreReported(t *testing.T) {
	t.Setenv("CXX", filepath.Join(t.TempDir(), "absent"))
	o := quick(builder{peers: nativePeers})
	require.NoError(t, o.Filter.Set("box uniform-1k float32"))
	var out strings.Builder
	require.NoError(t, run(o, &out, io.Discard))
	assert.Contains(t, out.String(), "**Boost is missing**")

	out.Reset()
	o.Benchstat = true
	require.ErrorContains(t, run(o, &out, io.Discard), "Boost is missing")
	assert.Regexp(t, `\nBenchmarkPeers/op=box/scene=uniform-1k/dims=2D/width=float32/by=tidwall_rtree 1 [\d.]+ ns/op\n`, out.String())
}
