package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/kernels"
)

// quick returns options under which each trial runs once.
func quick(t *testing.T, filter string) *options {
	t.Helper()
	o := new(options)
	require.NoError(t, o.filter.Set(filter))
	return o
}

func output(t *testing.T, o *options) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, run(o, nil, &out, io.Discard))
	return out.String()
}

func TestMatrixHasEveryOperation(t *testing.T) {
	backend := kernels.Active()
	o := quick(t, "mixed-100 2d float32 "+backend.String())
	o.full = true
	out := output(t, o)
	assert.Contains(t, out, measure.CPU())
	for _, op := range operations[float32, [2]float32]() {
		for _, s := range op.on {
			assert.Regexp(t, fmt.Sprintf(`\| %s +\| %s +\| mixed-100 +\| %s +\| +[\d.]+ [nµm]?s \|`, op.name, op.unit, s), out)
		}
	}
	assert.Equal(t, backend, kernels.Active())
}

func TestSceneFileInBenchstatFormat(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "my level.txt"), []byte("0 0 0 1 1 1\n1 1 1 2 2 2\n"), 0o600))
	o := quick(t, "pairs float64 scalar")
	o.benchstat = true
	require.NoError(t, o.files.Set(folder))
	assert.Regexp(t, `\ncpu: .+\nBenchmarkMatrix/op=pairs/scene=my_level.txt/dims=3D/width=float64/structure=BVH/backend=scalar \d+ [\d.]+ ns/op\n$`, output(t, o))
	require.ErrorContains(t, o.files.Set(folder), "two scenes are named")
	require.ErrorContains(t, o.files.Set(t.TempDir()), "has no .obj")
}

func TestEveryTargetGivesAVerdict(t *testing.T) {
	results, jobs := planTargets(quick(t, "2d"), 200)
	require.NoError(t, measure.RunAll(jobs, io.Discard))
	var out strings.Builder
	results.write(&out)
	assert.Equal(t, len(jobs), strings.Count(out.String(), " met |")+strings.Count(out.String(), " MISSED |"))
}

func TestLimits(t *testing.T) {
	assert.True(t, atMost(2).met(2))
	assert.False(t, atMost(2).met(2.1))
	assert.True(t, atLeast(2).met(2.1))
	assert.False(t, atLeast(2).met(1.9))
}

func TestBadCommandLines(t *testing.T) {
	require.ErrorContains(t, run(quick(t, "nonsense"), nil, io.Discard, io.Discard), "nothing matches")
	require.ErrorContains(t, run(quick(t, ""), []string{"3d"}, io.Discard, io.Discard), "unexpected argument")
	require.ErrorContains(t, run(&options{targets: true, full: true}, nil, io.Discard, io.Discard), "goes only with -filter")
}

func TestMotionStaysInTheWorld(t *testing.T) {
	w := work.Make[float32, [2]float32](work.Uniform.Sized(100), 0)
	m := work.NewMotion(w, 10)
	require.Len(t, m.IDs, 10)
	for frame := range 2000 {
		before := m.Boxes[0]
		if m.Bounce(); frame%1000 == 999 {
			m.Teleport()
		}
		require.NotEqual(t, before, m.Boxes[0])
		for _, b := range m.Boxes {
			require.True(t, w.World.Overlaps(b))
		}
	}
}
