package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/kernels"
)

// aTime matches a time that is not 0.
const aTime = `[\d.]*[1-9][\d.]* [nµm]?s`

func TestMatrixHasEveryOperation(t *testing.T) {
	backend := kernels.Active()
	out := output(t, quick(t, "-full", "-filter", "mixed-100 2d float32 "+backend.String()))
	assert.Contains(t, out, measure.CPU())
	for _, op := range operations[float32, vec2]() {
		for _, s := range op.on {
			assert.Regexp(t, fmt.Sprintf(`\| %s +\| %s +\| mixed-100 +\| %s +\| +%s \|`, op.name, op.unit, s, aTime), out)
		}
	}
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
