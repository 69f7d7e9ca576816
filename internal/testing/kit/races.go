package kit

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// childEnv marks a test binary that has been started to run one racing subtest.
const childEnv = "BROADSIDE_TEST_RACE_CHILD"

// Sides prepares two actions, to run on two goroutines that do not synchronise.
type Sides func(t *testing.T) (first, second func())

// RaceReported fails unless the race detector reports the two sides on each back end. A report fails
// the process that makes it, so they run in a child process. It skips without the detector.
func RaceReported(t *testing.T, sides Sides) {
	t.Helper()
	skipWithoutDetector(t)
	Backends(t, func(t *testing.T) {
		if os.Getenv(childEnv) != "" {
			RunUnordered(sides(t))
			return
		}
		self, err := os.Executable()
		require.NoError(t, err)
		child := exec.Command(self, "-test.run="+onlyTest(t.Name()))
		child.Env = append(os.Environ(), childEnv+"=1", "GORACE=halt_on_error=1 atexit_sleep_ms=0")
		output, err := child.CombinedOutput()
		require.Contains(t, string(output), "WARNING: DATA RACE", "the child ended with: %v", err)
	})
}

// RaceNotReported is the opposite of RaceReported. It needs no child, since a report fails the test.
func RaceNotReported(t *testing.T, sides Sides) {
	t.Helper()
	skipWithoutDetector(t)
	Backends(t, func(t *testing.T) { RunUnordered(sides(t)) })
}

func skipWithoutDetector(t *testing.T) {
	t.Helper()
	if !Race {
		t.Skip("needs the race detector")
	}
}

// onlyTest returns the pattern for -test.run that matches one subtest.
func onlyTest(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

// RunUnordered runs first and then second, in an order that the detector does not learn of. So a race
// does not depend on timing, and cannot crash the test.
func RunUnordered(first, second func()) {
	firstDone := make(chan struct{})
	joined := make(chan struct{})
	go func() {
		defer close(joined)
		first()
		unseen(func() { close(firstDone) })
	}()
	unseen(func() { <-firstDone })
	second()
	<-joined
}
