package kernels_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/soa"
)

var everyBackend = []kernels.Backend{kernels.Scalar, kernels.AVX2, kernels.NEON, kernels.SIMD128}

// reportEnv makes the test binary a small program that scans, and prints its back ends.
const reportEnv = "BROADSIDE_TEST_REPORT"

func TestMain(m *testing.M) {
	if os.Getenv(reportEnv) == "" {
		os.Exit(m.Run())
	}
	var boxes soa.Boxes2[float32]
	if err := boxes.Append(broadside.Box2[float32]{}, 1); err != nil {
		panic(err)
	}
	for range 3 {
		kernels.Count(&boxes, broadside.Near2([2]float32{}))
	}
	fmt.Println(kernels.Active())
	for _, b := range kernels.Available() {
		fmt.Println(b)
	}
}

// startWith runs that program with a value of BROADSIDE_BACKEND. It asks the child what is available,
// because the child of an emulated process may run on the real CPU.
func startWith(t *testing.T, value string) (active string, available []string, stderr string) {
	self, err := os.Executable()
	if err != nil {
		t.Skip("cannot start a process:", err)
	}
	var out, errOut strings.Builder
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), reportEnv+"=1", "BROADSIDE_BACKEND="+value)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Start(); err != nil {
		t.Skip("cannot start a process:", err)
	}
	require.NoError(t, cmd.Wait(), errOut.String())
	names := strings.Fields(out.String())
	require.NotEmpty(t, names)
	return names[0], names[1:], errOut.String()
}

func TestBackendFromEnvironment(t *testing.T) {
	usual, available, stderr := startWith(t, "")
	require.Empty(t, stderr)
	require.Equal(t, len(available) == 1, usual == "scalar", "SIMD is the default wherever there is any")

	for _, value := range []string{"scalar", "avx2", "neon", "simd128", "sse9"} {
		active, _, stderr := startWith(t, value)
		if slices.Contains(available, value) {
			assert.Equal(t, value, active)
			assert.Empty(t, stderr)
			continue
		}
		assert.Equal(t, usual, active, value)
		assert.Contains(t, stderr, "BROADSIDE_BACKEND")
		assert.Contains(t, stderr, value)
		assert.Equal(t, 1, strings.Count(stderr, "\n"), "want one line: %q", stderr)
	}
}

func TestBackendNames(t *testing.T) {
	for i, name := range []string{"scalar", "avx2", "neon", "simd128"} {
		assert.Equal(t, name, everyBackend[i].String())
	}
	assert.NotContains(t, []string{"", "scalar", "avx2", "neon", "simd128"}, kernels.Backend(200).String())
}

func TestUse(t *testing.T) {
	require.Contains(t, kernels.Available(), kernels.Scalar)
	kit.OnBackends(t, func(active kernels.Backend) {
		for _, b := range append(everyBackend, 4, 255) {
			if !slices.Contains(kernels.Available(), b) {
				require.ErrorIs(t, kernels.Use(b), broadside.ErrInvalid)
				require.Equal(t, active, kernels.Active())
			}
		}
	})

	mine := kernels.Available()
	mine[0] = 255
	assert.NotContains(t, kernels.Available(), mine[0], "Available hands out its own list")
}

func TestUseDuringScans(t *testing.T) {
	before := kernels.Active()
	defer func() { require.NoError(t, kernels.Use(before)) }()
	g := kit.NewGen[float32, [3]float32](1)
	items := g.Items(kit.Scale(50_000, 5_000))
	boxes := misaligned(t, g, items, true)
	kit.Meanwhile(len(kernels.Available()), func(i int) { assert.NoError(t, kernels.Use(kernels.Available()[i])) }, func() {
		for i := range 20 {
			check(t, g, boxes, items, g.Shape(oracle.Type(i)%oracle.Types))
		}
	})
}
