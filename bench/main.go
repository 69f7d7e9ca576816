// Command bench times Broadside's kernels and indexes on this CPU, and prints Markdown tables.
// It takes about a minute, and shows its progress on standard error.
//
//	go run ./bench
//	go run ./bench -filter 'box|pairs 3d float32'
//	go run ./bench -scene level.obj
//	go run ./bench -targets
//
// The module in bench/peers compares Broadside with other libraries.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
)

type options struct {
	full, benchstat, targets bool
	filter                   measure.Filter
	files                    work.Files
	plan                     measure.Plan
}

func main() {
	var o options
	flag.BoolVar(&o.full, "full", false, "measure every scene, from 100 items to 10 million; takes over half an hour without a filter")
	flag.Var(&o.filter, "filter", measure.FilterUsage)
	flag.Var(&o.files, "scene", work.FilesUsage)
	flag.BoolVar(&o.benchstat, "benchstat", false, "take more samples, and write them in benchstat's format")
	flag.BoolVar(&o.targets, "targets", false, "check the ratios that Broadside sets itself, in place of the matrix")
	flag.Parse()

	o.plan = measure.Plan{Rounds: 3, Slice: 5 * time.Millisecond, Limit: 300 * time.Millisecond}
	if o.benchstat || o.targets {
		o.plan = measure.Plan{Rounds: 6, Slice: 15 * time.Millisecond, Limit: 10 * time.Second}
	}
	if o.targets {
		o.plan.Span = time.Second
	}
	if err := run(&o, flag.Args(), os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// report is a run's results so far.
type report interface{ write(io.Writer) }

func run(o *options, args []string, out, progress io.Writer) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q: name a file with -scene, and quote a filter of several words", args[0])
	}
	var results report
	var jobs []measure.Job
	switch {
	case !o.targets:
		results, jobs = planMatrix(o)
	case o.full || o.benchstat || len(o.files) > 0:
		return errors.New("-targets has its own scenes and table, so it goes only with -filter")
	default:
		results, jobs = planTargets(o, 100_000)
	}
	if len(jobs) == 0 {
		return o.filter.ErrNothing()
	}
	// What was measured before a failure is still worth having.
	defer results.write(out)
	return measure.RunAll(jobs, progress)
}
