package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/kernels"
)

// aTime matches a time.
const aTime = `[\d.]+ [nµm]?s`

func TestMatrixHasEveryOperation(t *testing.T) {
	out := output(t, quick(t, "-full", "-filter", "mixed-100 2d float32 "+kernels.Active().String()))
	assert.Contains(t, out, measure.CPU())
	requireRows(t, out, "mixed-100", operations[float32, vec2]())
}

func TestAnOBJFileIsTimedAsAMesh(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ramp.obj")
	require.NoError(t, os.WriteFile(path, []byte("v 0 0 0\nv 4 0 0\nv 4 1 4\nv 0 1 4\nf 1 2 3 4\n"), 0o600))
	requireRows(t, output(t, quick(t, "-scene", path, "-filter", "mesh float64 "+kernels.Active().String())), "ramp.obj", meshOperations[float64]())
}

func requireRows[F any](t *testing.T, out, scene string, ops []operation[F]) {
	for _, op := range ops {
		for _, s := range op.on {
			require.Regexp(t, fmt.Sprintf(`\| %s +\| %s +\| %s +\| %s +\| +%s \|`, op.name, op.unit, scene, s, aTime), out)
		}
	}
}

// Queries that all miss, or all stop at once, would time little.
func TestMeshQueriesBothHitAndMiss(t *testing.T) {
	l, err := newLevel[float32](scene.Building())
	require.NoError(t, err)
	const n = 1000
	var overlapping, stopped int
	for i, c := range l.capsules[:n] {
		if len(l.mesh.AppendOverlaps(nil, c, broadside.All)) > 0 {
			overlapping++
		}
		if hit, ok := l.mesh.Cast(c, l.moves[i], broadside.All); ok && hit.Entry > 0 {
			stopped++
		}
	}
	assert.InDelta(t, n/2, overlapping, 0.35*n)
	assert.InDelta(t, n/2, stopped, 0.35*n)
}

func TestSceneFileInBenchstatFormat(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "my level.txt"), []byte("0 0 0 1 1 1\n1 1 1 2 2 2\n"), 0o600))
	backend := kernels.Active()
	o := quick(t, "-benchstat", "-scene", folder, "-filter", "pairs float64 bvh scalar")
	assert.Regexp(t, `\ncpu: .+\nBenchmarkMatrix/op=pairs/scene=my_level.txt/dims=3D/width=float64/structure=BVH/backend=scalar \d+ [\d.]+ ns/op\n$`, output(t, o))
	assert.Equal(t, backend, kernels.Active(), "the back end is put back")
	require.ErrorContains(t, o.Files.Set(folder), "two scenes are named")
	require.ErrorContains(t, o.Files.Set(t.TempDir()), "has no .obj")
}
