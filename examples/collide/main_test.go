package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/kernels"
)

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scene")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func checkCounts(t *testing.T, boxes, pairs int, files ...string) (notes string) {
	t.Helper()
	var out, errOut strings.Builder
	backend := kernels.Active()
	require.NoError(t, run(files, &out, &errOut))
	assert.Regexp(t, fmt.Sprintf("^boxes: %d\nbackend: %v\npairs: %d\ntime: ", boxes, backend, pairs), out.String())
	assert.Equal(t, backend != kernels.Scalar, strings.Contains(out.String(), "\nscalar time: "))
	assert.Equal(t, backend, kernels.Active())
	return errOut.String()
}

func TestRealScenes(t *testing.T) {
	folder := os.Getenv("BROADSIDE_TESTDATA")
	if folder == "" {
		t.Skip("BROADSIDE_TESTDATA is not set")
	}
	for name, want := range map[string]struct{ boxes, pairs int }{
		"box3d-bounds01.txt": {288, 650},
		"box3d-bounds02.txt": {4221, 14969},
		"box3d-level.obj":    {2654, 16484},
		"spot.obj":           {5856, 36747},
		"natural-earth.txt":  {5115, 10399},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Empty(t, checkCounts(t, want.boxes, want.pairs, filepath.Join(folder, name)))
		})
	}
}

func TestMadeUpScene(t *testing.T) {
	boxes := scene.Uniform[float32, [3]float32](100_000, 0).Boxes
	slices.SortFunc(boxes, func(a, b broadside.Box3[float32]) int { return cmp.Compare(a.Min[0], b.Min[0]) })
	pairs := 0
	for i, a := range boxes {
		for j := i + 1; j < len(boxes) && boxes[j].Min[0] <= a.Max[0]; j++ {
			if boxes[j].Min[1] <= a.Max[1] && a.Min[1] <= boxes[j].Max[1] && a.Overlaps(boxes[j]) {
				pairs++
			}
		}
	}
	checkCounts(t, 100_000, pairs)
}

func TestTouchingBoxesPairAndTitlesAreNoted(t *testing.T) {
	notes := checkCounts(t, 3, 1, saved(t, "My level\n0;0;1;1\n1;1;2;2\n5;5;6;6\n"))
	assert.Contains(t, notes, `line 1: passed over "My level"`)
}

func TestGapTooNarrowForFloat32StaysOpen(t *testing.T) {
	checkCounts(t, 2, 0, saved(t, "0 0 0 100000.001 1 1\n100000.002 0 0 100001 1 1\n"))
}

func TestRefusals(t *testing.T) {
	for want, files := range map[string][]string{
		"want one file, not 2":           {"a", "b"},
		"absent":                         {filepath.Join(t.TempDir(), "absent")},
		`line 2: "wall" is not a number`: {saved(t, "0 0 1 1\n0 0 1 wall\n")},
		"too many to list":               {saved(t, strings.Repeat("0 0 1 1\n", 15_000))},
	} {
		var out strings.Builder
		require.ErrorContains(t, run(files, &out, &out), want)
		assert.NotContains(t, out.String(), "pairs:")
	}
}
