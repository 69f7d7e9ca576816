package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/cpuid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCPUsThatShareANameGetTheirOwn(t *testing.T) {
	assert.Equal(t, "AMD EPYC family 25 model 1", cpuName(&cpuid.CPUInfo{BrandName: "AMD EPYC ", Family: 25, Model: 1}))
	assert.Equal(t, "AMD EPYC 7763", cpuName(&cpuid.CPUInfo{BrandName: "AMD EPYC 7763", Family: 25, Model: 1}))
	assert.Empty(t, cpuName(&cpuid.CPUInfo{}), "the user must name it")
}

func TestANewRunReplacesTheFileOfEachBackend(t *testing.T) {
	r := recorder{folder: t.TempDir(), cpu: "../Intel(R) Core(TM) i7 @ 2.6GHz"}
	const fast, slow = "BenchmarkMatrix/op=box/backend=avx2 1 5 ns/op\n", "BenchmarkMatrix/op=box/backend=scalar 1 9 ns/op\n"
	require.NoError(t, r.storeByBackend("cpu: old\n", []string{fast, fast, fast, slow}))
	require.NoError(t, r.storeByBackend("cpu: new\n", []string{fast, slow, fast}))
	r.wasm = true
	require.NoError(t, r.storeByBackend("cpu: wasm\n", []string{slow}))

	files := map[string]string{}
	entries, err := os.ReadDir(r.folder)
	require.NoError(t, err)
	for _, e := range entries {
		text, err := os.ReadFile(filepath.Join(r.folder, e.Name()))
		require.NoError(t, err)
		files[e.Name()] = string(text)
	}
	assert.Equal(t, map[string]string{
		"intel-r-core-tm-i7-2-6ghz-avx2.txt":        "cpu: new\nbackend: avx2\n\n" + fast + fast,
		"intel-r-core-tm-i7-2-6ghz-scalar.txt":      "cpu: new\nbackend: scalar\n\n" + slow,
		"intel-r-core-tm-i7-2-6ghz-wasm-scalar.txt": "cpu: wasm\nbackend: scalar\n\n" + slow,
	}, files)
}

func TestMistakesAreFoundBeforeARun(t *testing.T) {
	t.Setenv(dataVariable, "")
	folder := t.TempDir()
	require.ErrorContains(t, recorder{folder: filepath.Join(folder, "absent"), cpu: "x"}.run(nil), "the repository's root")
	require.ErrorContains(t, recorder{folder: folder}.run(nil), "-cpu")
	require.ErrorContains(t, recorder{folder: folder, cpu: "x", wasm: true}.run([]string{"peers"}), "only with the matrix")
	require.ErrorContains(t, recorder{folder: folder, cpu: "x"}.run([]string{"peers", "pears"}), `no study "pears"`)
	require.ErrorContains(t, recorder{folder: folder, cpu: "x"}.run([]string{"peers", "traces"}), dataVariable)
}
