// Package kit holds what the tests of several packages share: running one body on every back
// end and in every space, seeded inputs, exact comparisons, and memory beside guard pages.
package kit

import (
	"os"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/kernels"
)

var startupBackend = kernels.Active()

// OnBackends calls f with each available back end active in turn. It fails unless the one that
// BROADSIDE_EXPECT_BACKEND names, if any, is the default and is among them.
// The choice is global, so tests that use it must not be parallel.
func OnBackends(tb testing.TB, f func(kernels.Backend)) {
	tb.Helper()
	if want := os.Getenv("BROADSIDE_EXPECT_BACKEND"); want != "" {
		require.Equal(tb, want, startupBackend.String(), "the default back end is not BROADSIDE_EXPECT_BACKEND")
	}
	require.Contains(tb, kernels.Available(), startupBackend)
	before := kernels.Active()
	defer func() { require.NoError(tb, kernels.Use(before)) }()
	for _, b := range kernels.Available() {
		require.NoError(tb, kernels.Use(b))
		require.Equal(tb, b, kernels.Active())
		f(b)
	}
}

// Backends runs body as a subtest on each available back end.
func Backends(t *testing.T, body func(*testing.T)) {
	t.Helper()
	OnBackends(t, func(b kernels.Backend) { t.Run(b.String(), body) })
}

// Body is a test in one space, that is, one dimension and width.
type Body[T broadside.Float, V broadside.Vec[T]] func(*testing.T, *Gen[T, V])

// Spaces runs a body in each of the four spaces. Go cannot pass a generic function as such, but
// infers each instance: write Spaces(t, body, body, body, body).
func Spaces(t *testing.T, a Body[float32, [2]float32], b Body[float32, [3]float32], c Body[float64, [2]float64], d Body[float64, [3]float64]) {
	t.Run("2D-float32", a.run)
	t.Run("3D-float32", b.run)
	t.Run("2D-float64", c.run)
	t.Run("3D-float64", d.run)
}

// Everywhere is Spaces on every back end, as by AllBackends.
func Everywhere(t *testing.T, a Body[float32, [2]float32], b Body[float32, [3]float32], c Body[float64, [2]float64], d Body[float64, [3]float64]) {
	Spaces(t, AllBackends(a), AllBackends(b), AllBackends(c), AllBackends(d))
}

func (body Body[T, V]) run(t *testing.T) { body(t, NewGen[T, V](1)) }

// AllBackends returns a body that gives the same inputs to body on each back end, and fails unless
// it logs the same on all.
func AllBackends[T broadside.Float, V broadside.Vec[T]](body Body[T, V]) Body[T, V] {
	return func(t *testing.T, g *Gen[T, V]) {
		start := *g
		logs := map[Digest]kernels.Backend{}
		Backends(t, func(t *testing.T) {
			*g = start
			body(t, g)
			logs[g.Log] = kernels.Active()
		})
		if !t.Failed() {
			require.LessOrEqual(t, len(logs), 1, "back ends differ in results or their order: %v", logs)
		}
	}
}

// Scripted runs body as AllBackends does, with its choices taken from a fuzzer's script.
func Scripted[T broadside.Float, V broadside.Vec[T]](t *testing.T, script []byte, body Body[T, V]) {
	g := NewGen[T, V](1)
	g.Follow(script)
	AllBackends(body)(t, g)
}

// Scale returns full, or short under -short.
func Scale(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

// Long skips a test under -short. It is for one that is slow, and that the race detector and the emulators
// could tell nothing new about, such as one that counts work.
func Long(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("it takes too long for -short")
	}
}

// NoAllocs runs f four times to warm up, and fails if four more runs allocate even once. It skips
// the rest of the test under the race detector, which allocates, and under -short, which also serves
// builds without inlining.
func NoAllocs(tb testing.TB, what string, f func()) {
	tb.Helper()
	if Race || testing.Short() {
		tb.Skip("allocations count only in a full run without the race detector")
	}
	// A collection can make the runtime allocate.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	// AllocsPerRun rounds its mean down, so it gets all four as one run. It warms up with another.
	n := testing.AllocsPerRun(1, func() {
		for range 4 {
			f()
		}
	})
	if n != 0 {
		tb.Errorf("%s: %v allocations in four runs, want none", what, n)
	}
}

// AllocatedBytes returns how much the process allocates while f runs.
func AllocatedBytes(f func()) int64 {
	// With an idle processor the runtime may start a thread, which allocates. AllocsPerRun does this too.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}
