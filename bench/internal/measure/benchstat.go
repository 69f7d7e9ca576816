package measure

import (
	"fmt"
	"io"
	"runtime"
	"strings"
)

// WriteBenchstatMachine is WriteMachine in benchstat's format.
func WriteBenchstatMachine(w io.Writer) {
	fmt.Fprintf(w, "goos: %s\ngoarch: %s\ncpu: %s\n", runtime.GOOS, runtime.GOARCH, CPU())
}

// Name returns the name of a benchmark, from keys and their values in turn. Blanks and slashes would split it.
func Name(family string, keysAndValues ...string) string {
	name := "Benchmark" + family
	for i := 0; i < len(keysAndValues); i += 2 {
		name += "/" + keysAndValues[i] + "=" + strings.NewReplacer(" ", "_", "/", "_").Replace(keysAndValues[i+1])
	}
	return name
}

// WriteTime writes the nanoseconds that each of some units took, as a line for benchstat.
func WriteTime(w io.Writer, name string, units int, ns float64) {
	fmt.Fprintf(w, "%s %d %s ns/op\n", name, units, Number(ns))
}

// WriteLaps writes the mean and the worst of a run's steps, as a line for benchstat.
func WriteLaps(w io.Writer, name string, steps int, s Spread) {
	fmt.Fprintf(w, "%s %d %s ns/op %s worst-ns/op\n", name, steps, Number(s.Mean), Number(s.Worst))
}
